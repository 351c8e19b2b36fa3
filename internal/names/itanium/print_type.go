package itanium

// A C++ type is written around what it declares: "void (*" and ")(int)".
// printLeft and printRight write the two halves.

// shape says what the left half of a type leaves to be written.
type shape uint8

const (
	shapePlain    shape = iota // nothing
	shapeFunction              // its parameters
	shapeArray                 // its length
	shapeWrapped               // a closing parenthesis, then one of those
)

func (d *demangler) printType(n *node) {
	if d.printLeft(n, 0) != shapePlain {
		// The library would print the enclosing pointers and qualifiers inside this type.
		d.mayDifferIf(d.wrappers > 0)
		d.declarators++
		d.printRight(n, 0)
	}
}

func (d *demangler) printEncoding(n *node) {
	wrappers, declarators := d.wrappers, d.declarators
	d.wrappers = 0
	if result := n.right.left; result != nil {
		d.printResult(result)
	}
	d.print(n.left)
	d.printRight(n.right, 0)
	d.wrappers, d.declarators = wrappers, declarators
}

// printResult prints the left half of a return type.
func (d *demangler) printResult(n *node) {
	switch d.printLeft(n, 0) {
	case shapePlain:
		d.write(" ")
	case shapeFunction, shapeArray:
		d.mayDiffer = true
	}
}

// printLeft prints the left half of a type to which quals are added.
func (d *demangler) printLeft(n *node, quals uint8) shape {
	d.step()
	s := shapePlain
	n = d.resolve(n)
	switch n.kind {
	case kindQualified:
		d.mayDifferIf(quals != 0 && n.quals&^quals != 0)
		return d.printLeft(n.left, quals|n.quals)
	case kindArray:
		s = d.printLeft(n.right, quals)
		d.mayDifferIf(s != shapePlain && s != shapeArray)
		return shapeArray
	case kindFunction:
		d.printResult(n.left)
		d.mayDifferIf(quals != 0 && n.quals != 0)
		return shapeFunction
	case kindPointer, kindLvalue, kindRvalue:
		symbol, target := d.indirection(n)
		s = d.wrap(d.printLeft(target, 0))
		d.write(symbol)
	case kindMember:
		s = d.wrap(d.printLeft(n.right, 0))
		if !d.endsWith('(') {
			d.write(" ")
		}
		d.mayDifferIf(n.right.kind == kindAuto)
		d.printWrapped(n.left)
		d.write("::*")
	default:
		d.printWrapped(n)
	}
	d.printQualifiers(quals)
	return s
}

func (d *demangler) printWrapped(n *node) {
	d.wrappers++
	d.print(n)
	d.wrappers--
}

// wrap opens the parenthesis that a pointer to a function or an array needs.
func (d *demangler) wrap(target shape) shape {
	switch target {
	case shapePlain:
		return shapePlain
	case shapeFunction:
		d.mayDifferIf(!d.endsWith(' ')) // it returns a pointer to a function
		d.write("(")
	case shapeArray:
		d.write(" (")
	}
	return shapeWrapped
}

// indirection returns the symbol and target of a pointer or reference. References to references collapse.
func (d *demangler) indirection(n *node) (symbol string, target *node) {
	if n.kind == kindPointer {
		return "*", n.left
	}
	symbol = "&&"
	for ; n.kind == kindLvalue || n.kind == kindRvalue; n = d.resolve(n.left) {
		if n.kind == kindLvalue {
			symbol = "&"
		}
	}
	return symbol, n
}

// printRight prints the right half of a type to which quals are added.
func (d *demangler) printRight(n *node, quals uint8) {
	n = d.resolve(n)
	switch n.kind {
	case kindQualified:
		d.printRight(n.left, quals|n.quals)
	case kindFunction:
		d.write("(")
		d.printArguments(n.right)
		d.write(")")
		d.printQualifiers(quals | n.quals)
		if n.left != nil {
			d.printRight(n.left, 0)
		}
	case kindArray:
		d.write(" ")
		for ; n.kind == kindArray; n = d.unqualified(n.right) {
			d.write("[")
			d.printWrapped(n.left)
			d.write("]")
		}
	case kindPointer, kindLvalue, kindRvalue:
		_, target := d.indirection(n)
		d.unwrap(target)
	case kindMember:
		d.unwrap(n.right)
	}
}

// unwrap closes what wrap opened, and prints the right half of the target.
func (d *demangler) unwrap(target *node) {
	if k := d.unqualified(target).kind; k == kindFunction || k == kindArray {
		d.write(")")
	}
	d.printRight(target, 0)
}

func (d *demangler) unqualified(n *node) *node {
	n = d.resolve(n)
	for n.kind == kindQualified {
		n = d.resolve(n.left)
	}
	return n
}

var qualifierWords = [...]struct {
	qual uint8
	word string
}{
	{qualNoexcept, " noexcept"}, {qualConst, " const"}, {qualVolatile, " volatile"},
	{qualRestrict, " restrict"}, {qualLvalue, " &"}, {qualRvalue, " &&"},
}

func (d *demangler) printQualifiers(quals uint8) {
	for i := 0; quals != 0; i++ {
		if q := &qualifierWords[i]; quals&q.qual != 0 {
			d.write(q.word)
			quals &^= q.qual
		}
	}
}
