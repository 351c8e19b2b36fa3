package graph

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/parallel"
)

// RetainedByGroup returns the exact retained size of each of several disjoint
// sets. groupOf has each symbol's set, or format.None, and bytes has its size.
//
// A search of the whole graph for each set would be too slow, so it uses two trees.
// If one member dominates all others, the dominator tree has the answer.
// Otherwise, a symbol can be lost only if a member lies on its shortest path from
// a root, so only the members' subtrees in the tree of shortest paths are
// searched. An edge is then visited once for each set on one shortest path, and
// those paths are short however many sets there are.
func (g *Graph) RetainedByGroup(groupOf []int32, groups int, bytes []int64) []int64 {
	isRoot := g.retentionRoots()
	var shortest *preorder
	searching := parallel.Go(func() { shortest = newPreorder(g.shortestPaths(isRoot)) })
	sources := g.sources()
	tree := dominators(g.targets, sources, isRoot)
	dominated, retainedBySymbol := newPreorder(tree), tree.Sum(bytes)
	searching.Wait()

	members := indexesByKey(groups, groupOf)
	retained := make([]int64, groups)
	const batch = 64
	parallel.Workers((groups+batch-1)/batch, func() func(int) {
		s := localSearch{targets: g.targets, sources: sources, shortest: shortest, state: make([]state, g.len())}
		return func(b int) {
			for group := b * batch; group < min(groups, (b+1)*batch); group++ {
				set := dominated.outermost(members.of(int32(group)))
				if len(set) == 1 {
					retained[group] = retainedBySymbol[set[0]]
				} else {
					retained[group] = s.retained(set, bytes)
				}
			}
		}
	})
	return retained
}

// shortestPaths returns the tree of a breadth-first search from all roots at once.
func (g *Graph) shortestPaths(isRoot []bool) *Forest {
	f := &Forest{Parent: make([]int32, g.len()), Order: make([]int32, 0, g.len())}
	seen := slices.Clone(isRoot)
	for symbol := range int32(g.len()) {
		if isRoot[symbol] {
			f.Parent[symbol], f.Order = format.None, append(f.Order, symbol)
		}
	}
	for next := 0; next < len(f.Order); next++ {
		source := f.Order[next]
		for _, target := range g.targets.of(source) {
			if !seen[target] {
				seen[target] = true
				f.Parent[target], f.Order = source, append(f.Order, target)
			}
		}
	}
	return f
}

// preorder lays a forest out so that each subtree is one slice.
type preorder struct {
	symbols     []int32
	start, size []int32 // of each symbol's subtree
}

func newPreorder(f *Forest) *preorder {
	n := len(f.Parent)
	p := &preorder{symbols: make([]int32, n), start: make([]int32, n), size: make([]int32, n)}
	for _, symbol := range slices.Backward(f.Order) {
		p.size[symbol]++
		if parent := f.Parent[symbol]; parent != format.None {
			p.size[parent] += p.size[symbol]
		}
	}
	var nextTree int32
	nextChild := make([]int32, n)
	for _, symbol := range f.Order {
		next := &nextTree
		if parent := f.Parent[symbol]; parent != format.None {
			next = &nextChild[parent]
		}
		start := *next
		*next += p.size[symbol]
		p.symbols[start], p.start[symbol], nextChild[symbol] = symbol, start, start+1
	}
	return p
}

func (p *preorder) subtree(symbol int32) []int32 { return p.symbols[p.start[symbol]:][:p.size[symbol]] }

// outermost returns those of the symbols that are in no other's subtree. It overwrites its argument.
func (p *preorder) outermost(symbols []int32) []int32 {
	slices.SortFunc(symbols, func(a, b int32) int { return cmp.Compare(p.start[a], p.start[b]) })
	kept := symbols[:0]
	var end int32
	for _, symbol := range symbols {
		if p.start[symbol] >= end {
			kept = append(kept, symbol)
			end = p.start[symbol] + p.size[symbol]
		}
	}
	return kept
}

// state is what a local search knows about a symbol.
type state uint8

const (
	alive    state = iota // a root reaches it without the set
	doubtful              // its shortest path leads through the set, and no other path has been found yet
	removed               // it is in the set
)

// localSearch finds what one set after another retains. Between sets, every symbol is alive.
type localSearch struct {
	targets, sources adjacency
	shortest         *preorder
	state            []state
	affected, queue  []int32 // scratch space
}

// retained returns the retained size of a set, which it overwrites.
func (s *localSearch) retained(set []int32, bytes []int64) int64 {
	for _, member := range set {
		s.state[member] = removed
	}
	s.affected = s.affected[:0]
	for _, member := range s.shortest.outermost(set) {
		s.affected = append(s.affected, s.shortest.subtree(member)...)
	}
	for _, symbol := range s.affected {
		if s.state[symbol] != removed {
			s.state[symbol] = doubtful
		}
	}
	isAlive := func(symbol int32) bool { return s.state[symbol] == alive }
	for _, symbol := range s.affected {
		if s.state[symbol] == doubtful && slices.ContainsFunc(s.sources.of(symbol), isAlive) {
			s.revive(symbol)
		}
	}
	var total int64
	for _, symbol := range s.affected {
		if s.state[symbol] != alive {
			total += bytes[symbol]
			s.state[symbol] = alive
		}
	}
	return total
}

// revive marks a doubtful symbol as alive, and all the doubtful ones that it leads to.
func (s *localSearch) revive(symbol int32) {
	s.state[symbol] = alive
	s.queue = append(s.queue[:0], symbol)
	for next := 0; next < len(s.queue); next++ {
		for _, target := range s.targets.of(s.queue[next]) {
			if s.state[target] == doubtful {
				s.state[target] = alive
				s.queue = append(s.queue, target)
			}
		}
	}
}
