package graph

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
)

// Origin classifies the start of a path. A lower value explains better why the end is there.
type Origin uint8

// The origins.
const (
	FromEntry     Origin = iota
	FromOtherRoot        // an initializer, an interrupt handler, or any other root but an export
	// FromOwnInitializer is an initializer within a larger selection. A Go package has one
	// whoever imports it, so it says less than a path from another package's.
	FromOwnInitializer
	FromExport
	FromUnreached
)

func originOf(kind format.RootKind) Origin {
	switch kind {
	case format.RootEntry:
		return FromEntry
	case format.RootExport:
		return FromExport
	}
	return FromOtherRoot
}

// RootKind returns the kind of root that a symbol is. Of several, it returns the one with the best [Origin].
func (g *Graph) RootKind(symbol int32) (kind format.RootKind, isRoot bool) {
	roots := &g.profile.Roots
	i, isRoot := slices.BinarySearch(roots.SymbolID, symbol)
	if !isRoot {
		return 0, false
	}
	for kind = roots.Kind[i]; i < roots.Len() && roots.SymbolID[i] == symbol; i++ {
		if originOf(roots.Kind[i]) < originOf(kind) {
			kind = roots.Kind[i]
		}
	}
	return kind, true
}

// An arrival is the end of the shortest path to a symbol from the best origin that reaches it.
type arrival struct {
	edge   int32 // the last on the path, or format.None
	length int32 // the symbols on the path; 0 if there is none
	origin Origin
}

// search fills in the arrivals, with a breadth-first search from each origin in turn.
func (r *Removal) search() {
	g := r.graph
	r.arrivals = make([]arrival, g.len())
	for _, origin := range []Origin{FromEntry, FromOtherRoot, FromExport} {
		r.searchFrom(origin, g.rootsWhere(func(kind format.RootKind) bool { return originOf(kind) == origin }))
	}
	r.searchTies()
	// The remaining symbols are all roots, but a path from one that has no user says the most.
	hasUser := make([]bool, g.len())
	for _, target := range g.to {
		hasUser[target] = true
	}
	var unused, used []int32
	for symbol := range int32(g.len()) {
		switch {
		case g.kept[symbol]:
		case hasUser[symbol]:
			used = append(used, symbol)
		default:
			unused = append(unused, symbol)
		}
	}
	r.searchFrom(FromUnreached, unused)
	r.searchFrom(FromUnreached, used)
}

func (r *Removal) searchFrom(origin Origin, roots []int32) {
	var queue []int32
	for _, root := range roots {
		if !r.Keeps(root) && !r.Removes(root) {
			r.arrivals[root] = arrival{format.None, 1, origin}
			queue = append(queue, root)
		}
	}
	r.spread(origin, queue)
}

// searchTies goes on from the symbols that roots reach, and follows ties as well.
func (r *Removal) searchTies() {
	g := r.graph
	firstTie := g.profile.References.Len()
	r.ties = indexesByKey(g.len(), g.from[firstTie:])
	var queue []int32
	for symbol := range int32(g.len()) {
		if r.Keeps(symbol) && len(r.ties.of(symbol)) > 0 {
			queue = append(queue, symbol)
		}
	}
	r.spread(FromUnreached, queue)
}

// spread is a breadth-first search from the symbols in a queue. It follows ties only for [FromUnreached].
func (r *Removal) spread(origin Origin, queue []int32) {
	g := r.graph
	follow := func(source, edge int32) {
		if target := g.to[edge]; !r.Keeps(target) && !r.Removes(target) {
			r.arrivals[target] = arrival{edge, r.arrivals[source].length + 1, origin}
			queue = append(queue, target)
		}
	}
	for len(queue) > 0 {
		source := queue[0]
		queue = queue[1:]
		for edge := g.references.first[source]; edge < g.references.first[source+1]; edge++ {
			if r.cover[source] != partial || !r.isCut(edge) {
				follow(source, edge)
			}
		}
		if origin == FromUnreached {
			for _, tie := range r.ties.of(source) {
				follow(source, int32(g.profile.References.Len())+tie)
			}
		}
	}
}

// A Use is one reason for which the selected bytes are there.
type Use struct {
	// User is a symbol that stays and needs the selection, or format.None if Symbol is a root or is unreached.
	User int32
	// Symbol is the selected symbol that is needed. It is User if the user holds selected bytes itself.
	Symbol int32
	// Range is the first selected range that User holds, if it is Symbol.
	Range int

	Origin Origin
	Length int32 // the symbols on the shortest path from the origin, with Symbol
	edge   int32 // from User to Symbol, or format.None
}

// Uses returns the reasons for the selection, the best first: by origin, and then
// by length. Each user is there once. One that the selection retains is no reason.
func (r *Removal) Uses() []Use {
	p := r.graph.profile
	uses := r.selectedRoots()
	listed := make([]bool, r.graph.len())
	for i, host := range p.Ranges.SymbolID {
		if r.selected[i] && host != format.None && r.Keeps(host) && !listed[host] {
			listed[host] = true
			at := r.arrivals[host]
			uses = append(uses, Use{User: host, Symbol: host, edge: format.None, Range: i, Origin: at.origin, Length: at.length})
		}
	}
	for edge, target := range r.graph.to {
		user := r.graph.from[edge]
		if r.Removes(target) && r.Keeps(user) && !listed[user] {
			listed[user] = true
			at := r.arrivals[user]
			if edge >= p.References.Len() {
				at.origin = FromUnreached
			}
			uses = append(uses, Use{User: user, Symbol: target, edge: int32(edge), Origin: at.origin, Length: at.length + 1})
		}
	}
	if len(uses) == 0 {
		uses = r.selectedUnreached()
	}
	slices.SortStableFunc(uses, func(a, b Use) int { return cmp.Or(cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.Length, b.Length)) })
	return uses
}

func (r *Removal) selectedRoots() []Use {
	first := slices.Index(r.cover, whole)
	removesSeveral := slices.Contains(r.cover[first+1:], whole)
	var uses []Use
	for _, symbol := range slices.Compact(slices.Clone(r.graph.profile.Roots.SymbolID)) {
		if !r.Removes(symbol) {
			continue
		}
		kind, _ := r.graph.RootKind(symbol)
		origin := originOf(kind)
		if kind == format.RootInitializer && removesSeveral {
			origin = FromOwnInitializer
		}
		uses = append(uses, Use{User: format.None, Symbol: symbol, edge: format.None, Origin: origin, Length: 1})
	}
	return uses
}

// selectedUnreached returns a use for the first selected symbol that is unreached, if there is one.
func (r *Removal) selectedUnreached() []Use {
	for symbol := range int32(r.graph.len()) {
		if r.Removes(symbol) && r.graph.reach[symbol] == format.ReachUnreached {
			return []Use{{User: format.None, Symbol: symbol, edge: format.None, Origin: FromUnreached, Length: 1}}
		}
	}
	return nil
}

// Edge is a reference or a tie.
type Edge struct {
	From, To int32
	Kind     format.ReferenceKind
	Offset   int32 // in the body of From, or format.None
}

// EdgeOf returns a row of the references table.
func EdgeOf(p *format.Profile, row int32) Edge {
	t := &p.References
	return Edge{From: t.FromID[row], To: t.ToID[row], Kind: t.Kind[row], Offset: t.Offset[row]}
}

func (g *Graph) edge(edge int32) Edge {
	if int(edge) < g.profile.References.Len() {
		return EdgeOf(g.profile, edge)
	}
	return Edge{From: g.from[edge], To: g.to[edge], Kind: format.ReferenceSection, Offset: format.None}
}

// Path returns the start of the shortest path to a use's symbol, and its edges.
func (r *Removal) Path(use Use) (start int32, edges []Edge) {
	if use.User == format.None {
		return use.Symbol, nil
	}
	if use.edge != format.None {
		edges = append(edges, r.graph.edge(use.edge))
	}
	start = use.User
	for r.arrivals[start].edge != format.None {
		edge := r.graph.edge(r.arrivals[start].edge)
		edges, start = append(edges, edge), edge.From
	}
	slices.Reverse(edges)
	return start, edges
}
