// Package partition finds the nodes of a graph that cannot be told apart.
//
// Two nodes are equivalent if they have the same key, and their edges lead, in
// order, to equivalent nodes. [Refine] finds the coarsest such partition, so nodes
// that lie on cycles are equivalent unless something shows that they differ.
//
// It starts with one block for each key, and splits blocks until none has nodes
// whose edges lead to different blocks. As in Hopcroft's algorithm for minimising
// an automaton, the largest part of a block keeps the block's number. An edge is
// therefore visited at most log n times, however long the graph's chains are.
package partition

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/binsize/binsize/internal/base/radix"
)

// Refine returns a number for each node that equivalent nodes share. edges returns
// the nodes that a node leads to. Nodes with the same key must have equally many.
// The numbers count from 0, in the order of each block's first node.
func Refine(keys []uint64, edges func(node int32) []int32) []int32 {
	r := newRefiner(keys)
	r.link(edges)
	for len(r.pending) > 0 {
		last := len(r.pending) - 1
		block := r.pending[last]
		r.pending = r.pending[:last]
		r.split(block)
	}
	return r.numbers()
}

// A block is the nodes order[start:end]. The last of them, from firstChanged on,
// have a signature that has changed since the block was last split.
type block struct{ start, firstChanged, end int32 }

func (b block) size() int32 { return b.end - b.start }

// An inEdge is the edge with some index among those of a node.
type inEdge struct{ from, index int32 }

type refiner struct {
	seed    maphash.Seed
	blocks  []block
	pending []int32 // the blocks that have changed nodes
	order   []int32

	// These are by node.
	blockOf  []int32
	position []int32 // in order
	// signature is a sum with a term for each of the node's edges, so it is cheap to update.
	signature []uint64
	firstIn   []int32 // inEdges[firstIn[n]:firstIn[n+1]] lead to node n

	inEdges []inEdge
}

// newRefiner returns a refiner with one block for each key.
func newRefiner(keys []uint64) *refiner {
	n := len(keys)
	r := &refiner{
		seed: maphash.MakeSeed(), order: make([]int32, n), blockOf: make([]int32, n),
		position: make([]int32, n), signature: make([]uint64, n), firstIn: make([]int32, n+1),
	}
	entries := make([]radix.Entry, n)
	for node, key := range keys {
		entries[node] = radix.Entry{Key: key, Index: int32(node)}
	}
	radix.SortEntries(entries)
	for start := int32(0); int(start) < n; {
		equal := radix.EqualKeys(entries[start:])
		id, end := int32(len(r.blocks)), start+int32(len(equal))
		for i, entry := range equal {
			at := start + int32(i)
			r.order[at], r.position[entry.Index], r.blockOf[entry.Index] = entry.Index, at, id
		}
		r.blocks = append(r.blocks, block{start, end, end})
		start = end
	}
	return r
}

// link reverses the edges and computes the first signatures. It leaves out the edges of nodes that are already alone.
func (r *refiner) link(edges func(node int32) []int32) {
	var sources []int32
	for node, id := range r.blockOf {
		if r.blocks[id].size() > 1 {
			sources = append(sources, int32(node))
			for _, to := range edges(int32(node)) {
				r.firstIn[to]++
			}
		}
	}
	for node := 1; node < len(r.firstIn); node++ {
		r.firstIn[node] += r.firstIn[node-1]
	}
	r.inEdges = make([]inEdge, r.firstIn[len(r.blockOf)])
	for _, from := range sources {
		for index, to := range edges(from) {
			r.firstIn[to]--
			r.inEdges[r.firstIn[to]] = inEdge{from, int32(index)}
			r.signature[from] += r.term(int32(index), r.blockOf[to])
			r.markChanged(from)
		}
	}
}

// term returns what an edge with some index adds to a signature if it leads into a block.
func (r *refiner) term(index, block int32) uint64 {
	return maphash.Comparable(r.seed, uint64(index)<<32|uint64(block))
}

// markChanged moves a node among the changed ones of its block.
func (r *refiner) markChanged(node int32) {
	b := &r.blocks[r.blockOf[node]]
	if b.size() == 1 || r.position[node] >= b.firstChanged {
		return
	}
	if b.firstChanged == b.end {
		r.pending = append(r.pending, r.blockOf[node])
	}
	b.firstChanged--
	other := r.order[b.firstChanged]
	r.order[r.position[node]], r.position[other] = other, r.position[node]
	r.order[b.firstChanged], r.position[node] = node, b.firstChanged
}

// split divides a block by the signatures of its nodes.
func (r *refiner) split(id int32) {
	parts := r.parts(r.blocks[id])
	largest := slices.MaxFunc(parts, func(a, b block) int { return cmp.Compare(a.size(), b.size()) })
	r.blocks[id] = largest
	var moved []int32
	for _, part := range parts {
		if part == largest {
			continue
		}
		for _, node := range r.order[part.start:part.end] {
			r.blockOf[node] = int32(len(r.blocks))
			moved = append(moved, node)
		}
		r.blocks = append(r.blocks, part)
	}
	for _, node := range moved {
		for _, edge := range r.inEdges[r.firstIn[node]:r.firstIn[node+1]] {
			r.signature[edge.from] += r.term(edge.index, r.blockOf[node]) - r.term(edge.index, id)
			r.markChanged(edge.from)
		}
	}
}

// parts sorts the changed nodes of a block, and returns its runs of nodes with one signature.
func (r *refiner) parts(b block) []block {
	slices.SortFunc(r.order[b.firstChanged:b.end], func(x, y int32) int { return cmp.Compare(r.signature[x], r.signature[y]) })
	var parts []block
	if b.firstChanged > b.start {
		parts = append(parts, block{b.start, b.firstChanged, b.firstChanged})
	}
	start := b.firstChanged
	for at := start; at < b.end; at++ {
		node, next := r.order[at], at+1
		r.position[node] = at
		if next == b.end || r.signature[r.order[next]] != r.signature[node] {
			parts, start = append(parts, block{start, next, next}), next
		}
	}
	return parts
}

// numbers renumbers the blocks by their first nodes, so that the result does not depend on the seed.
func (r *refiner) numbers() []int32 {
	numbers := slices.Repeat([]int32{-1}, len(r.blocks))
	count := int32(0)
	for node, id := range r.blockOf {
		if numbers[id] < 0 {
			numbers[id] = count
			count++
		}
		r.blockOf[node] = numbers[id]
	}
	return r.blockOf
}
