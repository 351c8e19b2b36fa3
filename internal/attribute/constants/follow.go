package constants

import (
	"slices"
	"sort"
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

// graph lists, for each node, those that it refers to.
type graph struct {
	first   []int32 // targets[first[n]:first[n+1]] are those of node n
	targets []int32
}

// follow propagates users and units along the references.
func (f *finder) follow(refs []reference) Result {
	firstConstant := len(f.symbols) + len(f.meta.Imports)
	g := f.link(refs, int32(firstConstant))
	users := slices.Repeat([]int32{None}, firstConstant+len(f.constants))
	units := slices.Clone(users)
	for i, s := range f.symbols {
		users[i], units[i] = s.User, s.Unit
		if s.Code && s.Unit == None {
			units[i] = noUnit
		}
	}
	g.spread(users, int32(firstConstant))
	g.spread(units, 0)
	for i, unit := range units {
		if unit == noUnit {
			units[i] = None
		}
	}
	for i := range f.constants {
		c := &f.constants[i]
		c.Address, c.User, c.Unit = c.Address-f.moved[c.Section], users[firstConstant+i], units[firstConstant+i]
	}
	return Result{Constants: f.constants, SymbolUnits: units[:len(f.symbols)], ImportUnits: units[len(f.symbols):firstConstant]}
}

// link makes a graph of the references whose two ends are nodes.
func (f *finder) link(refs []reference, firstConstant int32) graph {
	constantAt := func(address uint64) int32 {
		i := sort.Search(len(f.constants), func(i int) bool { return f.constants[i].Address > address }) - 1
		if i < 0 || address-f.constants[i].Address >= f.constants[i].Size {
			return None
		}
		return firstConstant + int32(i)
	}
	g := graph{first: make([]int32, int(firstConstant)+len(f.constants)+1)}
	linked := refs[:0]
	for _, r := range refs {
		if r.source == None {
			r.source = constantAt(r.from)
		}
		if r.target == None {
			r.target = constantAt(r.to)
			// The linker merges an empty string with the terminator of another, which is not a use of that one.
			if c := r.target - firstConstant; r.target != None && f.isTerminator(&f.constants[c], r.to) {
				continue
			}
		}
		if r.source != None && r.target != None {
			linked = append(linked, r)
			g.first[r.source]++
		}
	}
	for n := 1; n < len(g.first); n++ {
		g.first[n] += g.first[n-1]
	}
	g.targets = make([]int32, len(linked))
	for _, r := range linked {
		g.first[r.source]--
		g.targets[g.first[r.source]] = r.target
	}
	return g
}

func (f *finder) isTerminator(c *Constant, address uint64) bool {
	return c.Text != "" && address == c.Address+c.Size-1 && f.contents(c.Section, address, address+1)[0] == 0
}

// spread joins the value of each node into the nodes that it refers to, until nothing
// changes. Nodes before firstMutable keep their values. A value changes at most twice.
func (g graph) spread(values []int32, firstMutable int32) {
	var pending []int32
	for n := range values {
		pending = append(pending, int32(n))
		for len(pending) > 0 {
			from := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			for _, to := range g.targets[g.first[from]:g.first[from+1]] {
				if joined := join(values[to], values[from]); to >= firstMutable && joined != values[to] {
					values[to] = joined
					pending = append(pending, to)
				}
			}
		}
	}
}
