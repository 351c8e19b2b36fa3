package constants

import (
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/references"
)

// noUnit stands for the unknown unit of some code. Unlike None it counts as a unit,
// so that a constant that such code uses is not given to its other user's unit.
const noUnit = -3

// join combines two users, or two units, into one value.
func join(a, b int32) int32 {
	switch {
	case a == None:
		return b
	case b == None || a == b:
		return a
	}
	return Several
}

// uses lists, for each node, those that it refers to. Its nodes are the caller's, followed by the constants.
type uses struct {
	first   []int32 // targets[first[n]:first[n+1]] are those of node n
	targets []int32
}

func (g uses) from(node int32) []int32 { return g.targets[g.first[node]:g.first[node+1]] }

// follow propagates users and units along the references.
func (f *finder) follow() Result {
	firstConstant := len(f.nodes)
	g := f.link()
	users := slices.Repeat([]int32{None}, firstConstant+len(f.constants))
	units := slices.Clone(users)
	for i, node := range f.nodes {
		users[i], units[i] = node.User, node.Unit
		if f.graph.Nodes[i].Code && node.Unit == None {
			units[i] = noUnit
		}
	}
	for i := range f.constants {
		if f.constants[i].Marked {
			users[firstConstant+i], units[firstConstant+i] = Several, Several
		}
	}
	g.spread(users, func(node int32) bool { return int(node) >= firstConstant })
	g.spread(units, func(int32) bool { return true })
	for i, unit := range units {
		if unit == noUnit {
			units[i] = None
		}
	}
	for i := range f.constants {
		f.constants[i].User, f.constants[i].Unit = users[firstConstant+i], units[firstConstant+i]
	}
	f.chooseStandalone(g, users)
	return Result{Constants: f.constants, Units: units[:firstConstant]}
}

// link lists the references to constants, and to variables and imports that have no unit.
func (f *finder) link() uses {
	type pair struct{ from, to int32 }
	var pairs []pair
	g := uses{first: make([]int32, len(f.nodes)+len(f.constants)+1)}
	for r := range f.graph.All() {
		to := f.target(r)
		if to == None {
			continue
		}
		if from := f.nodeAt(r.From); from != None {
			pairs = append(pairs, pair{from, to})
			g.first[from]++
		}
	}
	for n := 1; n < len(g.first); n++ {
		g.first[n] += g.first[n-1]
	}
	g.targets = make([]int32, len(pairs))
	for _, p := range pairs {
		g.first[p.from]--
		g.targets[g.first[p.from]] = p.to
	}
	return g
}

// target returns the node that a reference leads to, if that still lacks a user or a unit. Otherwise it returns None.
func (f *finder) target(r *references.Reference) int32 {
	if node := r.To.Node; !f.graph.IsGap(node) {
		if f.graph.Nodes[node].Code || f.nodes[node].Unit != None || r.Kind == format.ReferenceException {
			return None
		}
		return node
	}
	node := f.nodeAt(r.To)
	// The linker merges an empty string with the terminator of another, which is not a use of that one.
	if node == None || !f.usesData(r) || f.isTerminator(&f.constants[int(node)-len(f.nodes)], r.To) {
		return None
	}
	return node
}

// nodeAt returns the caller's node or the constant that holds a place, or None.
func (f *finder) nodeAt(p references.Place) int32 {
	if !f.graph.IsGap(p.Node) {
		return p.Node
	}
	i := sort.Search(len(f.constants), func(i int) bool { return f.constants[i].Compare(p) > 0 }) - 1
	if i < 0 || f.constants[i].Node != p.Node || p.Offset-f.constants[i].Offset >= f.constants[i].Size {
		return None
	}
	return int32(len(f.nodes) + i)
}

func (f *finder) isTerminator(c *Constant, p references.Place) bool {
	return c.Text != "" && p.Offset == c.Offset+c.Size-1 && f.graph.Contents(p)[0] == 0
}

// spread joins the value of each node into the nodes that it refers to, until nothing
// changes. Only the mutable nodes change. A value changes at most twice.
func (g uses) spread(values []int32, mutable func(node int32) bool) {
	var pending []int32
	for n := range values {
		pending = append(pending, int32(n))
		for len(pending) > 0 {
			from := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			for _, to := range g.from(from) {
				if joined := join(values[to], values[from]); joined != values[to] && mutable(to) {
					values[to] = joined
					pending = append(pending, to)
				}
			}
		}
	}
}
