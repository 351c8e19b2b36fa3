package identical

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"sort"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/constants"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// item is a function, a variable or an anonymous constant that may have a copy.
type item struct {
	references.Place
	size   uint32
	isCode bool

	// The fields below are set by [itemSet.read].
	hasHandlers bool
	isTrivial   bool // it is data that has little but zeros
	// hash covers all of the item but which items its edges lead to.
	hash uint64
	// Its edges lie between these indexes in those of its batch.
	firstEdge, endEdge uint32
}

// batchSize is how many items a worker reads at a time.
const batchSize = 1024

// itemSet is the items of one binary.
type itemSet struct {
	bin   *objfile.Binary
	graph *references.Graph
	seed  maphash.Seed

	items []item // the symbols, and then the constants in order of place
	// firstOf has, by node, the item of a symbol or None, and the first item at or after a gap. It has one more entry than there are nodes.
	firstOf []int32
	edges   [][]int32 // by batch
}

func newItemSet(bin *objfile.Binary, graph *references.Graph, symbols []int32, anonymous []constants.Constant) *itemSet {
	s := &itemSet{
		bin: bin, graph: graph, seed: maphash.MakeSeed(),
		items: make([]item, 0, len(symbols)+len(anonymous)), firstOf: slices.Repeat([]int32{format.None}, len(graph.Nodes)+1),
	}
	shapes := shapesOf(graph)
	functionsOfShape := make(map[shape]int32, len(symbols))
	for _, id := range symbols {
		if graph.Nodes[id].Code {
			functionsOfShape[shapes[id]]++
		}
	}
	for _, id := range symbols {
		node := &graph.Nodes[id]
		// In WebAssembly, the length of a call depends on the function that it calls.
		mayHaveTwin := functionsOfShape[shapes[id]] > 1 || bin.SeparateCode
		if node.Code && mayHaveTwin || !node.Code && node.Size >= minData && s.isReadOnly(id) {
			s.firstOf[id] = int32(len(s.items))
			s.items = append(s.items, item{Place: references.Place{Node: id}, size: uint32(node.Size), isCode: node.Code})
		}
	}
	for gap := graph.FirstGap; int(gap) < len(graph.Nodes); gap++ {
		s.firstOf[gap] = int32(len(s.items))
		isReadOnly := s.isReadOnly(gap)
		for ; len(anonymous) > 0 && anonymous[0].Node == gap; anonymous = anonymous[1:] {
			if c := &anonymous[0]; isReadOnly && !c.Marked {
				s.items = append(s.items, item{Place: c.Place, size: min(c.Size, uint32(len(graph.Contents(c.Place))))})
			}
		}
	}
	s.firstOf[len(graph.Nodes)] = int32(len(s.items))
	return s
}

// shape is what the graph already tells of a function, and what identical functions share.
type shape struct {
	size uint32
	// firstCall and lastCall are 1 plus the offsets of those calls, or 0 if there are none. The graph lacks some of the calls between.
	firstCall, lastCall uint32
}

// shapesOf returns the shape of each node that is not a gap.
func shapesOf(graph *references.Graph) []shape {
	shapes := make([]shape, graph.FirstGap)
	for id := range shapes {
		shapes[id].size = uint32(graph.Nodes[id].Size)
	}
	for r := range graph.All() {
		if r.Kind == format.ReferenceCall && !graph.IsGap(r.From.Node) {
			s, at := &shapes[r.From.Node], r.From.Offset+1
			s.firstCall, s.lastCall = min(cmp.Or(s.firstCall, at), at), max(s.lastCall, at)
		}
	}
	return shapes
}

// isReadOnly reports whether the program cannot change a node once the loader has relocated it.
func (s *itemSet) isReadOnly(node int32) bool {
	section := &s.bin.Sections[s.graph.Nodes[node].Section]
	if section.Kind != format.SectionData && section.Kind != format.SectionCode {
		return false
	}
	return !strings.Contains(section.Permissions, "w") || strings.HasPrefix(section.Name, ".data.rel.ro") || section.Name == "__const"
}

// at returns the item that holds a place, or None.
func (s *itemSet) at(p references.Place) int32 {
	if p.Node == format.None {
		return format.None
	}
	if !s.graph.IsGap(p.Node) {
		return s.firstOf[p.Node]
	}
	first := s.firstOf[p.Node]
	inGap := s.items[first:s.firstOf[p.Node+1]]
	i := sort.Search(len(inGap), func(i int) bool { return inGap[i].Offset > p.Offset }) - 1
	if i < 0 || p.Offset-inGap[i].Offset >= inGap[i].size {
		return format.None
	}
	return first + int32(i)
}

// read finds the hash and the edges of each item.
func (s *itemSet) read(forms *references.Forms) {
	s.edges = make([][]int32, (len(s.items)+batchSize-1)/batchSize)
	parallel.Workers(len(s.edges), func() func(int) {
		h := hasher{itemSet: s, reader: forms.NewReader()}
		return func(batch int) {
			h.edges = h.edges[:0]
			for i := batch * batchSize; i < min(len(s.items), (batch+1)*batchSize); i++ {
				h.readItem(&s.items[i])
			}
			s.edges[batch] = slices.Clone(h.edges)
		}
	})
}

func (s *itemSet) edgesOf(i int32) []int32 {
	return s.edges[i/batchSize][s.items[i].firstEdge:s.items[i].endEdge]
}

// hasher reads the items of one batch after another. Each goroutine has its own.
type hasher struct {
	*itemSet
	reader *references.FormReader
	edges  []int32
	words  []byte // what is hashed beside the item's bytes
}

func (h *hasher) write(words ...uint64) {
	for _, word := range words {
		h.words = binary.LittleEndian.AppendUint64(h.words, word)
	}
}

func (h *hasher) readItem(it *item) {
	h.words = h.words[:0]
	var form references.Form
	if it.isCode {
		form = h.reader.Function(it.Node)
		h.write(h.outputSection(it))
	} else {
		form = h.reader.Data(it.Place, it.size)
		const minSignificant = 4
		it.isTrivial = len(form.Bytes) < minSignificant && len(form.Operands) == 0
		if len(form.Bytes)+len(form.Operands) == 0 {
			// Zeros say nothing about what lies there, so they are equal only to themselves.
			h.write(uint64(it.Node), uint64(it.Offset))
		}
	}
	h.write(maphash.Bytes(h.seed, form.Bytes))

	it.firstEdge = uint32(len(h.edges))
	for _, operand := range form.Operands {
		node, offset := operand.To.Node, operand.To.Offset
		if to := h.at(operand.To); to != format.None {
			const someItem = format.None - 1
			node, offset = someItem, offset-h.items[to].Offset
			h.edges = append(h.edges, to)
		}
		h.write(uint64(operand.At), uint64(uint32(node))<<32|uint64(offset), operand.Value)
	}
	it.endEdge, it.hasHandlers, it.hash = uint32(len(h.edges)), form.HasHandlers, maphash.Bytes(h.seed, h.words)
}

// outputSection returns a number for the section that a function ends up in. A linker
// does not fold across sections, which firmware may keep in different memories.
func (h *hasher) outputSection(function *item) uint64 {
	if h.bin.Unlinked {
		return 0
	}
	return uint64(h.graph.Nodes[function.Node].Section)
}

// keys returns what two items must share to be identical. Variables must also have the same
// size. An anonymous constant has no known size, so it takes that of the first variable like it.
func (s *itemSet) keys() []uint64 {
	keys := make([]uint64, len(s.items))
	variableSizes := map[uint64]uint32{}
	for i := range s.items {
		it := &s.items[i]
		keys[i] = it.hash
		size, hasVariable := variableSizes[it.hash]
		switch {
		case it.isCode:
		case !s.graph.IsGap(it.Node):
			keys[i] += uint64(it.size)
			if !hasVariable {
				variableSizes[it.hash] = it.size
			}
		case hasVariable && it.size >= size:
			keys[i] += uint64(size)
		}
	}
	return keys
}
