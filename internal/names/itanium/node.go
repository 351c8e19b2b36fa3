package itanium

type kind uint8

// The kinds of node, with the fields that each uses.
const (
	kindName        kind = iota // text
	kindBuiltin                 // text
	kindOperator                // text
	kindNested                  // left::right
	kindLocal                   // left::right, where left is a function
	kindTemplate                // left<right>
	kindTagged                  // left[abi:text]
	kindConstructor             // of the class named left; right is the base that it is inherited from
	kindDestructor              // ~left
	kindConversion              // operator left
	kindLambda                  // {lambda(right)#number}
	kindUnnamed                 // {unnamed type#number}
	kindDefaultArg              // {default arg#number}::left
	kindEncoding                // the function named left, of type right
	kindText                    // left, text, right; any may be missing

	kindPointer   // left*
	kindLvalue    // left&
	kindRvalue    // left&&
	kindQualified // left quals
	kindArray     // right [left]
	kindFunction  // left (right) quals
	kindMember    // right left::*

	kindList      // left, then the list right
	kindPack      // the list right
	kindParameter // template parameter number, which stands for bound
	kindAuto      // parameter number of a generic lambda
	kindExpansion // left, once for each element of the pack bound
	kindDeclared  // the argument right, for the parameter declared as left

	kindLiteral  // text, of type left
	kindArgument // function parameter number
	kindCount    // number
	kindPrefix   // text left
	kindPostfix  // left text
	kindBinary   // left text right
	kindCall     // left(right)
	kindCast     // (left)right
	kindBraces   // left{right}
	kindTernary  // the list right
)

// The bits of node.contains. They mark the descendants whose meaning depends on where the node is substituted.
const (
	hasParameter = 1 << iota
	hasAuto
)

// Qualifiers of a type or a member function.
const (
	qualConst = 1 << iota
	qualVolatile
	qualRestrict
	qualNoexcept
	qualLvalue
	qualRvalue
)

type node struct {
	kind        kind
	contains    uint8
	quals       uint8
	number      int32
	start, end  int32 // its text in the output, once printed
	left, right *node
	bound       *node
	text        string
}

func (d *demangler) alloc() *node {
	if len(d.slab) == cap(d.slab) {
		d.slab = make([]node, 0, max(256, 2*cap(d.slab))) // nodes in the full slab stay where they are
	}
	d.slab = d.slab[:len(d.slab)+1]
	n := &d.slab[len(d.slab)-1]
	*n = node{}
	return n
}

func (d *demangler) node(k kind, left, right *node) *node {
	n := d.alloc()
	n.kind, n.left, n.right = k, left, right
	if left != nil {
		n.contains = left.contains
	}
	if right != nil {
		n.contains |= right.contains
	}
	if k == kindLambda {
		n.contains &^= hasAuto // they refer to this lambda wherever it is substituted
	}
	return n
}

func (d *demangler) leaf(k kind, text string) *node {
	n := d.alloc()
	n.kind, n.text = k, text
	return n
}

func (d *demangler) withText(k kind, left *node, text string, right *node) *node {
	n := d.node(k, left, right)
	n.text = text
	return n
}

func (d *demangler) numbered(k kind, left, right *node, number int) *node {
	n := d.node(k, left, right)
	n.number = int32(number)
	return n
}

// list returns a list of the items from index mark on. The empty list is nil.
func (d *demangler) list(mark int) *node {
	var list *node
	for i := len(d.items) - 1; i >= mark; i-- {
		list = d.node(kindList, d.items[i], list)
	}
	return list
}

// popList is like list, and also removes those items from the stack.
func (d *demangler) popList(mark int) *node {
	list := d.list(mark)
	d.items = d.items[:mark]
	return list
}

func (d *demangler) push(item *node) { d.items = append(d.items, item) }

// addCandidate records a node that later substitutions may refer to.
func (d *demangler) addCandidate(n *node) *node {
	d.subs = append(d.subs, n)
	return n
}
