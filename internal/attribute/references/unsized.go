package references

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// Reach says what is known of a symbol's end. Unless it is ReachExact, the symbol's
// size is only an upper bound, which [Collect] replaces with what the references show.
type Reach uint8

const (
	// ReachExact is that of a symbol whose size is known.
	ReachExact Reach = iota
	// ReachListed is that of a symbol from a table that has all named functions and
	// variables. Only anonymous things, such as constants, can lie before the next symbol.
	ReachListed
	// ReachSparse is that of an export or the like. Anything can lie before the next symbol.
	ReachSparse
	// ReachLabel is that of a label in the code of a symbol without a size. Unless
	// other code uses the label, that symbol gets its bytes and it gets the size 0.
	ReachLabel
	// ReachMarked is that of data between two labels such as font_start and font_end.
	// If the references show that several things lie there, it gets the size 0.
	ReachMarked
)

// unsizedFunction is a function whose end is to be found.
type unsizedFunction struct {
	node  int32
	reach Reach
	// start is its key, and limit is the key that it cannot reach past, even with the labels after it.
	start, limit uint64
	looksLikeA32 bool
}

func (u *unsizedFunction) isListed() bool { return u != nil && u.reach != ReachSparse }

// needsEnd reports whether a node's end is found from references.
func (c *collector) needsEnd(node *Symbol) bool {
	if node.Reach == ReachExact || !c.scans || c.bin.SeparateCode {
		return false
	}
	// Functions are found only in the contents of sections of code.
	section := &c.bin.Sections[node.Section]
	return !node.Code || section.Kind == format.SectionCode && section.Loaded && node.Address-section.Address < uint64(section.Size)
}

// openFunctions turns the bytes of the functions without a size into gaps, and returns those functions in order.
func (c *collector) openFunctions() []unsizedFunction {
	var unsized []unsizedFunction
	shifts := sectionShifts(c.bin)
	for i := range c.FirstImport {
		node := &c.Nodes[i]
		if !node.Code || !c.needsEnd(node) {
			continue
		}
		start := node.Address + shifts[node.Section]
		unsized = append(unsized, unsizedFunction{i, node.Reach, start, start + node.Size, c.bin.PointerSize == 4 && looksLikeA32(c.Contents(Place{Node: i}))})
		node.Size = 0
	}
	slices.SortStableFunc(unsized, func(a, b unsizedFunction) int { return cmp.Compare(a.start, b.start) })
	for i := len(unsized) - 1; i > 0; i-- {
		if unsized[i].reach == ReachLabel {
			unsized[i-1].limit = unsized[i].limit
		}
	}
	return unsized
}

// endVariables ends each variable without a size at the next datum that is referred to.
func (c *collector) endVariables() {
	if !slices.ContainsFunc(c.Nodes[:c.FirstImport], c.isUnsizedVariable) {
		return
	}
	uses := map[int32][]Reference{} // by the variable that they lead to
	pointers := map[int32]int{}     // by the variable that holds them
	for r := range c.All() {
		if c.isUnsizedVariable(c.Nodes[r.To.Node]) && r.From.Node != r.To.Node {
			uses[r.To.Node] = append(uses[r.To.Node], *r)
		}
		if c.Nodes[r.From.Node].Reach == ReachMarked {
			pointers[r.From.Node]++
		}
	}
	isRoot := map[Place]bool{}
	for _, root := range c.Roots {
		isRoot[root.Place] = true
	}
	changed := false
	for i := range c.FirstImport {
		node := &c.Nodes[i]
		if !c.isUnsizedVariable(*node) {
			continue
		}
		size, inner := node.Size, c.innerData(i, uses[i], isRoot[Place{Node: i}])
		switch {
		case node.Reach == ReachMarked && (len(inner) > 1 || c.isPointerTable(node, pointers[i])):
			size = 0
		case node.Reach != ReachMarked && len(inner) > 0:
			size = uint64(inner[0])
		}
		changed = changed || size != node.Size
		node.Size = size
	}
	if changed {
		c.remap(nil)
	}
}

func (c *collector) isUnsizedVariable(node Symbol) bool { return !node.Code && c.needsEnd(&node) }

// isPointerTable reports whether data has too many pointers to be the contents of a file.
func (c *collector) isPointerTable(node *Symbol, pointers int) bool {
	const maxWordsPerPointer = 16
	return uint64(pointers*maxWordsPerPointer*c.bin.PointerSize) >= node.Size
}

// innerData returns, in order, the offsets in a variable at which its uses show another datum to start.
func (c *collector) innerData(variable int32, uses []Reference, isRoot bool) []uint32 {
	const maxHeader = 64
	node := &c.Nodes[variable]
	usesStart := map[int32]bool{}
	for _, r := range uses {
		if r.To.Offset == 0 {
			usesStart[r.From.Node] = !c.IsGap(r.From.Node)
		}
	}
	var offsets []uint32
	for _, r := range uses {
		switch {
		case r.To.Offset == 0, r.Guess && r.Kind == format.ReferencePointer:
		case r.Access && node.Reach == ReachMarked:
		case usesStart[r.From.Node] && (r.Access || node.Reach != ReachSparse): // It reads a field or an element.
		default:
			offsets = append(offsets, r.To.Offset)
		}
	}
	slices.Sort(offsets)
	offsets = slices.Compact(offsets)
	if isVtable(node.Name) {
		return c.afterAddressPoints(variable, offsets)
	}
	// Something must keep the variable alive. If nothing uses its start, then that is a header, as Swift's metadata has.
	if node.Reach == ReachListed && len(usesStart) == 0 && !isRoot && len(offsets) > 0 && offsets[0] <= maxHeader {
		return offsets[1:]
	}
	return offsets
}

// isVtable reports whether a symbol is a vtable of the Itanium C++ ABI. Objects point into its middle.
func isVtable(name string) bool {
	return strings.HasPrefix(name, "_ZTV") || strings.HasPrefix(name, "_ZTC")
}

// afterAddressPoints leaves out the offsets in a vtable that objects point to. That is the first, and one
// for each further base class. The word two before such a one is the negated offset of that base class.
func (c *collector) afterAddressPoints(vtable int32, offsets []uint32) []uint32 {
	const maxObjectSize = 1 << 20
	size := uint32(c.bin.PointerSize)
	for i, offset := range offsets {
		if i == 0 {
			continue
		}
		data := c.Contents(Place{vtable, offset - min(offset, 2*size)})
		if len(data) < int(size) {
			return offsets[i:]
		}
		if toTop := int32(c.bin.Word(data)); toTop >= 0 || toTop < -maxObjectSize {
			return offsets[i:]
		}
	}
	return nil
}

// remap adds the functions that were found, and maps the addresses again after symbols have
// changed their sizes. That changes the gaps, so it moves each place to the node that now holds it.
func (c *collector) remap(functions []Symbol) {
	oldNodes, oldFirstGap := c.Nodes, c.FirstGap
	c.Nodes = append(slices.Clip(c.Nodes[:c.FirstGap]), functions...)
	c.mapAddresses()
	// move reports false if no node holds the place any more, since zero-fill has no gaps.
	move := func(p *Place) bool {
		old := &oldNodes[p.Node]
		if p.Node < oldFirstGap && (old.Reach == ReachExact || uint64(p.Offset) < old.Size) {
			return true
		}
		moved, ok := c.holder(old.Address + c.addresses.shift[old.Section] + uint64(p.Offset))
		if ok {
			*p = c.withoutThumbBit(moved)
		}
		return ok
	}
	for i, batch := range c.batches {
		kept := batch[:0]
		for _, reference := range batch {
			if move(&reference.From) && move(&reference.To) {
				kept = append(kept, reference)
			}
		}
		c.batches[i] = kept
	}
	roots := c.Roots[:0]
	for _, root := range c.Roots {
		if move(&root.Place) {
			roots = append(roots, root)
		}
	}
	c.Roots = roots
}
