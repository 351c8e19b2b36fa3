// Package references collects the reference graph of a binary: what keeps what alive.
//
// A linker that collects garbage starts from some roots and follows relocations.
// A finished binary has lost those relocations, so [Collect] recovers them from
// what is left. It decides nothing about who owns which bytes.
//
// # Nodes
//
// Every loaded byte of code and data belongs to one node: a symbol that the caller
// knows, a function that is found because something calls it, or a gap between
// those. Each import is a node too. A reference leads from an offset in one node to
// an offset in another, so a later stage can still divide a gap into constants.
// [Graph.Edges] then reduces the references to edges between symbols.
//
// Entries of a GOT or a PLT are not nodes: a reference to one leads to its target.
// Nor are unwind tables, symbol tables and the like, which keep nothing alive.
//
// # Evidence
//
// These references are certain: a call or jump, a PC-relative operand, a pointer
// that the loader relocates, what the container's own tables say, and a relocation
// that the linker kept. A function that does not end in a jump, a return or a call
// falls through into the next one.
//
// These are guesses, and must pass the tests in guess.go: a number in the code or
// data of a binary with a fixed address, and an offset from a base register. Tables
// of 32-bit distances must pass those in tables.go. If the binary was linked with
// --emit-relocs, a guess counts only where there is a relocation.
//
// # Limits
//
// An address that the compiler has offset beyond its object, such as a pointer to
// the end of an array, leads to the neighbour. Variables that GCC reaches from one
// section anchor are seen as the first of them. In WebAssembly, a function whose
// address is taken is a root, because its index cannot be told from other numbers.
package references

import (
	"cmp"
	"iter"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/xref"
)

// Symbol is a function or a variable. Where symbols overlap, the earlier one in the list has the bytes.
type Symbol struct {
	Name          string // as the linker knows it, or empty
	Address, Size uint64
	Section       int32 // index in the binary's Sections
	Code          bool
	Thumb         bool
	Reach         Reach
}

// Place is a byte of a node. An import has only the offset 0.
type Place struct {
	Node   int32
	Offset uint32
}

// Reference is one use. From is the instruction or the word of data that makes it.
type Reference struct {
	From, To Place
	Kind     format.ReferenceKind
	// Access says that the instruction loads or stores one value, and does not take the address.
	Access bool
	// Table says that the code reads the target as a table of 32-bit distances.
	Table bool
	// Guess says that the address may be a plain number, although it looks right.
	Guess bool
}

// Root is a place that is used although nothing need refer to it.
type Root struct {
	Place
	Kind format.RootKind
}

// Graph is the references of one binary.
type Graph struct {
	// Nodes has, in this order, the caller's symbols, the imports in the order of
	// the metadata, the functions that were found, and the gaps. The last two are
	// each ordered by address. A gap is Code if its section is.
	Nodes                                []Symbol
	FirstImport, FirstFunction, FirstGap int32

	// IntoGaps has the references that lead into a gap, ordered by To and From. [Graph.All] has the others too.
	IntoGaps []Reference
	Roots    []Root
	// JumpTables has the start of each jump table of distances, whose entries make no references within their function.
	JumpTables []Place
	// Marked has the places in gaps where a table starts that the linker assembled, or that the linker
	// has given a name. Entries has the entries of those tables that are about one function, in order.
	Marked  map[Place]bool
	Entries []Entry
	// Method is a value for [format.Module.Graph]. If it is GraphUnsupported or GraphUnlinked, the references from code are missing.
	Method string

	bin       *objfile.Binary
	target    xref.Target
	addresses *addressMap
	batches   [][]Reference // those that are not in IntoGaps
}

// collector is the state of one call of Collect.
type collector struct {
	*Graph
	meta   *objfile.Metadata
	listed *objfile.Graph // what the container's tables list
	// relocations has the linker's relocations in order of address. If there are any, they replace the guesses.
	relocations []objfile.Relocation
	// scans says that the instructions can be read, and hold the addresses that they use.
	scans bool
}

// Collect returns the references and roots of a binary. The result does not depend on the number of threads.
func Collect(b *objfile.Binary, m *objfile.Metadata, symbols []Symbol) *Graph {
	c := newCollector(b, m, symbols)
	unsized := c.openFunctions()
	c.mapAddresses()
	c.readSymbols()
	c.readContainer()
	c.findFunctions(unsized)
	c.readGaps()
	c.endVariables()
	c.separateGapTargets()
	c.readTables()
	c.readLinkerTables()
	c.bypassVeneers()
	c.finishRoots()
	return c.Graph
}

func newCollector(b *objfile.Binary, m *objfile.Metadata, symbols []Symbol) *collector {
	listed := cmp.Or(m.Graph, new(objfile.Graph))
	c := &collector{
		Graph: &Graph{bin: b, Marked: map[Place]bool{}, FirstImport: int32(len(symbols)), FirstFunction: int32(len(symbols) + len(m.Imports))},
		meta:  m, listed: listed, relocations: sortedRelocations(listed),
	}
	c.target = xref.Target{Set: isa.Lookup(b.Arch), ByteOrder: b.ByteOrder, Fixed: m.Fixed || m.Unlinked, Anchor: m.Anchor, Globals: listed.Globals}
	c.scans = xref.Supports(c.target.Set) && (!m.Unlinked || len(c.relocations) > 0)
	switch {
	case len(c.relocations) > 0:
		c.Method = format.GraphRelocations
	case m.Unlinked:
		c.Method = format.GraphUnlinked
	case c.scans:
		c.Method = format.GraphScanned
	default:
		c.Method = format.GraphUnsupported
	}
	c.Nodes = slices.Concat(symbols, make([]Symbol, len(m.Imports)))
	for i, name := range m.Imports {
		c.Nodes[len(symbols)+i] = Symbol{Name: name, Section: format.None}
	}
	if b.SeparateCode {
		c.target.Fixed, c.target.Padded = hasFixedData(b), c.hasPaddedOperands()
	}
	return c
}

// hasFixedData reports whether a WebAssembly module knows where its data lies.
// That of a position-independent one starts at 0, counted from a base.
func hasFixedData(b *objfile.Binary) bool {
	return !slices.ContainsFunc(b.Sections, func(s objfile.Section) bool {
		return s.Kind == format.SectionData && s.Loaded && s.Address == 0
	})
}

// hasPaddedOperands reports whether most functions of a WebAssembly module are as the linker
// left them. The linker does not pad the few that it generates itself.
func (c *collector) hasPaddedOperands() bool {
	const sample = 32
	balance, known := 0, 0
	for node := int32(0); node < c.FirstImport && known < sample; node++ {
		if !c.Nodes[node].Code {
			continue
		}
		padded, hasCalls := xref.HasPaddedCalls(c.target, xref.Code{Bytes: c.Contents(Place{Node: node})})
		switch {
		case padded:
			balance, known = balance+1, known+1
		case hasCalls:
			balance, known = balance-1, known+1
		}
	}
	return balance > 0
}

// All yields every reference. Those within one symbol are left out, unless they are calls.
func (g *Graph) All() iter.Seq[*Reference] {
	return func(yield func(*Reference) bool) {
		for _, batch := range append(slices.Clip(g.batches), g.IntoGaps) {
			for i := range batch {
				if !yield(&batch[i]) {
					return
				}
			}
		}
	}
}

// IsGap reports whether a node is a gap.
func (g *Graph) IsGap(node int32) bool { return node >= g.FirstGap }

// IsImport reports whether a node is an import.
func (g *Graph) IsImport(node int32) bool { return g.FirstImport <= node && node < g.FirstFunction }

// Address returns the address of a place that is not an import.
func (g *Graph) Address(p Place) uint64 { return g.Nodes[p.Node].Address + uint64(p.Offset) }

// Contents returns the bytes that a node has in the file, from a place to the node's end.
func (g *Graph) Contents(p Place) []byte {
	node := &g.Nodes[p.Node]
	if node.Section == format.None {
		return nil
	}
	section := &g.bin.Sections[node.Section]
	data := g.bin.Contents(section)
	start := min(node.Address-section.Address, uint64(len(data)))
	data = data[start:][:min(node.Size, uint64(len(data))-start)]
	return data[min(uint64(p.Offset), uint64(len(data))):]
}

// PointerSize returns the size of the binary's pointers.
func (g *Graph) PointerSize() int { return g.bin.PointerSize }

// NextWord returns the word that follows the pointer at a place, or 0. In Rust and Go, it may be the length of a string.
func (g *Graph) NextWord(p Place) uint64 {
	if data := g.Contents(p); len(data) >= 2*g.bin.PointerSize {
		return g.bin.Word(data[g.bin.PointerSize:])
	}
	return 0
}

// Compare orders places by node and offset.
func (p Place) Compare(q Place) int { return cmp.Compare(p.key(), q.key()) }

func (p Place) key() uint64 { return uint64(p.Node)<<32 | uint64(p.Offset) }

// plus returns the place that lies n bytes later in the same node.
func (p Place) plus(n int) Place { return Place{p.Node, p.Offset + uint32(n)} }
