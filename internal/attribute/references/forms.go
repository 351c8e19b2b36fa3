package references

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/radix"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/xref"
)

// Form is a function or some data as a linker sees it before it assigns addresses:
// bytes with blanks, and what goes into each blank. Unlike the graph's references,
// it has every use of an address, including repeated calls and those that lead to no node.
type Form struct {
	Bytes    []byte
	Operands []Operand
	// HasHandlers says that it is a function with an exception table. The table is then part of the form.
	HasHandlers bool
}

// Operand is what one blank of a form holds.
type Operand struct {
	At uint32 // the blank's offset, or its index where the offsets depend on the operands
	// To is where it leads. If To.Node is None, then only Value tells it from other operands.
	To    Place
	Value uint64 // an addend, or an address that leads to no node
}

func literalOperand(at uint32, value uint64) Operand {
	return Operand{At: at, To: Place{Node: format.None}, Value: value}
}

// Forms has what the forms of a binary's functions and data are made from. It never changes the graph.
type Forms struct {
	*collector
	pointers   []pointer       // in order of place
	jumpTables map[Place]int32 // the function that each belongs to
	annexes    map[int32]annex // by node
}

// pointer is an operand in data.
type pointer struct {
	from Place
	size uint8 // of the blank
	to   Place
	// value is as in [Operand].
	value uint64
}

// NewForms prepares to read forms. The metadata must be what the graph was collected from.
func NewForms(g *Graph, m *objfile.Metadata) *Forms {
	c := &collector{Graph: g, meta: m, listed: cmp.Or(m.Graph, new(objfile.Graph))}
	if m.Unlinked {
		c.relocations = sortedRelocations(c.listed)
	}
	f := &Forms{collector: c, jumpTables: map[Place]int32{}}
	f.findPointers()
	f.findAnnexes()
	for _, table := range g.JumpTables {
		i, _ := slices.BinarySearchFunc(g.IntoGaps, table, func(r Reference, p Place) int { return r.To.Compare(p) })
		if i < len(g.IntoGaps) {
			f.jumpTables[table] = g.IntoGaps[i].From.Node
		}
	}
	return f
}

// Whole returns, in order of address, the functions and variables that have all their bytes to themselves.
// It leaves out the functions if their operands cannot be read, and the veneers that a linker needs where they are.
func (f *Forms) Whole() []int32 {
	readsCode := xref.Supports(f.target.Set) && f.Method != format.GraphUnlinked
	var nodes []int32
	for _, span := range f.addresses.spans {
		if span.Rank != rankSymbol {
			continue
		}
		node := &f.Nodes[span.ID]
		isWhole := span.Hi-span.Lo == node.Size && uint64(len(f.Contents(Place{Node: span.ID}))) == node.Size
		isVeneer := span.ID < f.FirstImport && f.isVeneer(span.ID)
		if isWhole && !isVeneer && (readsCode || !node.Code) {
			nodes = append(nodes, span.ID)
		}
	}
	return nodes
}

// findPointers lists the operands in data.
func (f *Forms) findPointers() {
	size := uint8(f.bin.PointerSize)
	for r := range f.All() {
		if from := &f.Nodes[r.From.Node]; from.Code && !f.IsGap(r.From.Node) {
			continue
		}
		// A number that only looks like the address of data is left as it is. Whether
		// it passes for one depends on where it lies, so two copies might disagree.
		if r.Guess && (!f.Nodes[r.To.Node].Code || f.IsGap(r.To.Node)) && !f.meta.Unlinked {
			continue
		}
		p := pointer{from: r.From, to: r.To}
		switch r.Kind {
		case format.ReferencePointer:
			p.size = size
		case format.ReferenceOffset:
			p.size = entrySize
		}
		f.pointers = append(f.pointers, p)
	}
	// The graph lacks the pointers that stay within a symbol, or that lead to no node.
	for _, listed := range f.meta.Pointers {
		from, ok := f.holder(listed.From)
		if !ok {
			continue
		}
		switch to, ok := f.resolve(listed.To); {
		case !ok:
			f.pointers = append(f.pointers, pointer{from, size, Place{Node: format.None}, listed.To})
		case to.Node == from.Node && !f.IsGap(from.Node):
			f.pointers = append(f.pointers, pointer{from: from, size: size, to: to.Place})
		}
	}
	radix.Sort(f.pointers, func(p *pointer) uint64 { return p.from.key() })
}

// FormReader reads forms. It reuses its buffers, so each goroutine needs its own, and a form is valid until the next call.
type FormReader struct {
	*Forms
	scanner *xref.Scanner
	refs    []xref.Ref
	form    Form
}

// NewReader returns a reader for one goroutine.
func (f *Forms) NewReader() *FormReader {
	return &FormReader{Forms: f, scanner: xref.NewScanner(f.target)}
}

func (r *FormReader) reset() { r.form = Form{Bytes: r.form.Bytes[:0], Operands: r.form.Operands[:0]} }

// Data returns the form of size bytes of data. The zeros at its end are left
// out, because those of anonymous data cannot be told from padding.
func (r *FormReader) Data(start Place, size uint32) Form {
	r.reset()
	data := r.Contents(start)[:size]
	first, _ := slices.BinarySearchFunc(r.pointers, start, func(p pointer, start Place) int { return p.from.Compare(start) })
	end := first
	for end < len(r.pointers) && r.pointers[end].from.key() < start.key()+uint64(size) {
		end++
	}
	function, isJumpTable := r.jumpTables[start]
	if first == end && !isJumpTable {
		return Form{Bytes: bytes.TrimRight(data, "\x00")}
	}
	r.form.Bytes = append(r.form.Bytes, data...)
	if isJumpTable {
		r.addCases(table{start: start, data: data}, function)
	}
	for _, p := range r.pointers[first:end] {
		at := p.from.Offset - start.Offset
		clear(r.form.Bytes[at:min(at+uint32(p.size), size)])
		r.form.Operands = append(r.form.Operands, Operand{At: at, To: p.to, Value: p.value})
	}
	return Form{Bytes: bytes.TrimRight(r.form.Bytes, "\x00"), Operands: r.form.Operands}
}

// addCases blanks the entries of a function's jump table that lead into the function, or just past it.
func (r *FormReader) addCases(t table, function int32) {
	node := &r.Nodes[function]
	for at := 0; at+entrySize <= len(t.data); at += entrySize {
		distance := uint64(int32(r.bin.ByteOrder.Uint32(t.data[at:])))
		offset := r.Address(t.start) + distance - node.Address
		if offset > node.Size && r.target.Anchor != 0 {
			offset = r.target.Anchor + distance - node.Address
		}
		if offset <= node.Size {
			clear(r.form.Bytes[at:][:entrySize])
			r.form.Operands = append(r.form.Operands, Operand{At: uint32(at), To: Place{function, uint32(offset)}})
		}
	}
}

// Function returns the form of one of the functions that [Forms.Whole] lists.
func (r *FormReader) Function(node int32) Form {
	r.reset()
	start, function := Place{Node: node}, &r.Nodes[node]
	code := r.Contents(start)
	result := r.scanner.Scan(xref.Code{Bytes: code, Address: function.Address, Thumb: function.Thumb})
	r.refs = r.refs[:0]
	if r.meta.Unlinked {
		r.addRelocations(start, len(code), result.Refs)
	} else {
		for _, ref := range append(result.Refs, r.scanner.Cases()...) {
			r.addOperand(node, ref)
		}
	}
	r.form.Bytes = r.scanner.AppendBlanked(r.form.Bytes, r.refs)
	if result.FallsThrough {
		r.form.Operands = append(r.form.Operands, r.operandFor(uint32(len(code)), r.keyOf(start)+function.Size))
	}
	r.addAnnex(node)
	return r.form
}

// operandFor returns an operand that leads to a key.
func (r *FormReader) operandFor(at uint32, key uint64) Operand {
	if to, ok := r.resolve(key); ok {
		return Operand{At: at, To: to.Place}
	}
	return literalOperand(at, key)
}

// addOperand makes a blank of a reference in a function, unless that is probably a plain number.
func (r *FormReader) addOperand(node int32, ref xref.Ref) {
	operand, ok := r.operand(node, ref)
	if !ok {
		return
	}
	if r.bin.SeparateCode {
		operand.At = uint32(len(r.refs))
	}
	r.refs, r.form.Operands = append(r.refs, ref), append(r.form.Operands, operand)
}

func (r *FormReader) operand(node int32, ref xref.Ref) (Operand, bool) {
	if ref.Kind == xref.IndexCall || ref.Kind == xref.IndexAddress {
		if ref.To >= uint64(len(r.listed.Functions)) {
			return Operand{}, false
		}
		to, ok := r.resolvePlace(r.listed.Functions[ref.To])
		return Operand{To: to}, ok
	}
	function := &r.Nodes[node]
	offset := ref.To - function.Address
	if offset < function.Size && !r.bin.SeparateCode {
		return Operand{At: ref.At, To: Place{node, uint32(offset)}}, true
	}
	key := r.key(function.Section, ref.To)
	to, ok := r.resolve(key)
	owner, isJumpTable := r.jumpTables[to.Place]
	switch {
	case ref.Guess && ok && isJumpTable && owner == node:
	case ref.Guess:
		// A number that stays in the bytes is compared exactly, which is never wrong.
		return Operand{At: ref.At, To: to.Place}, ok && !r.bin.SeparateCode && !isCommonNumber(ref.To) && r.isLikelyOperand(ref.To, to, ref.Kind == xref.Access)
	case !ok:
		return literalOperand(ref.At, key), true
	case to.slotOffset >= 0 && (ref.Kind == xref.Call || ref.Kind == xref.Jump):
		// It goes through the PLT, so another module may replace one target and not its twin.
		return literalOperand(ref.At, key), true
	case ref.Kind == xref.Literal && len(r.Contents(to.Place)) >= r.bin.PointerSize:
		return r.operandFor(ref.At, r.key(function.Section, r.bin.Word(r.Contents(to.Place)))), true
	case ref.Kind == xref.Jump && offset == function.Size && r.IsGap(to.Node):
		// Compilers send the paths that cannot be taken to the function's end.
		return Operand{At: ref.At, To: Place{node, uint32(offset)}}, true
	}
	return Operand{At: ref.At, To: to.Place}, true
}

// addRelocations adds the operands of a function in an object file. The assembler has
// already resolved the references to the function's own section, which have no relocation.
func (r *FormReader) addRelocations(start Place, size int, refs []xref.Ref) {
	address := r.Address(start)
	relocations := r.relocationsIn(start, size)
	for _, ref := range refs {
		i := firstRelocation(relocations, address+uint64(ref.Field))
		isRelocated := i < len(relocations) && relocations[i].From == address+uint64(ref.Field)
		if !isRelocated && (ref.Kind == xref.Call || ref.Kind == xref.Jump || r.target.Set.Family == isa.X86 && !ref.Guess) {
			r.addOperand(start.Node, ref)
		}
	}
	for i := range relocations {
		relocation := &relocations[i]
		operand := literalOperand(uint32(relocation.From-address), relocation.Symbol.Address+uint64(relocation.Addend))
		to, ok := r.resolvePlace(relocation.Symbol)
		// An addend may lead anywhere in a section, so a section stands for a symbol only if it has no other.
		if ok && (!relocation.Section || r.fillsSection(to.Node)) {
			operand.To, operand.Value = to, uint64(relocation.Addend)
		}
		r.form.Operands = append(r.form.Operands, operand)
	}
}

// fillsSection reports whether a node is a symbol that has its section to itself.
func (c *collector) fillsSection(node int32) bool {
	s := &c.Nodes[node]
	return !c.IsGap(node) && !c.IsImport(node) && s.Size == uint64(c.bin.Sections[s.Section].Size)
}
