package references

import (
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/base/radix"
)

// RootSymbol is one of the caller's symbols that is a root.
type RootSymbol struct {
	Symbol int32
	Kind   format.RootKind
}

// Piece is a part of a gap that the caller has made a symbol of.
type Piece struct {
	Place
	Size   uint32
	Symbol int32
}

// Symbols tells [Graph.Edges] the caller's ids.
type Symbols struct {
	// OfNode has the id of each node that is not a gap, or format.None to leave the node out.
	OfNode []int32
	// Pieces are in order of place.
	Pieces []Piece
	// Add makes a symbol of some anonymous data or code, and returns its id or format.None.
	Add func(start Place, size uint32) int32
}

// A holder is the part of a gap from one address that is taken up to the next, if it has references.
type holder struct {
	start, end Place
	references []Reference // those that it makes
	// uses is how often its address is taken by anything else.
	uses int

	state   holderState
	targets []target // what it leads to, through any holders that have no symbol
	// chain is the greatest number of such holders that lie between it and a target.
	chain int
	// needsSymbol says that edges lead to the holder and not through it.
	needsSymbol bool
	symbol      int32
}

func (h *holder) holds(p Place) bool { return h.start.key() <= p.key() && p.key() < h.end.key() }

type holderState uint8

const (
	unvisited holderState = iota
	visiting
	visited
)

// target is the id of a symbol, or else the bitwise complement of the index of a holder.
type target int32

const (
	// maxCopiedTargets is how many edges a holder with several uses may give to each.
	maxCopiedTargets = 8
	// maxDepth is how many holders an edge may lead through.
	maxDepth = 16
)

// reducer is the state of one call of Edges.
type reducer struct {
	*Graph
	Symbols
	fromGaps []Reference // ordered by From
	loaded   []bool      // for each of those, whether an instruction loads its word
	holders  []holder
}

// Edges reduces the references to edges between symbols. They are in no
// particular order, and one pair of symbols may have several.
//
// An edge leads through anonymous data to the symbols that the data points to.
// That would multiply the edges of a large table with many users, so such a table
// gets a symbol of its own from symbols.Add. So does anonymous data that is a root,
// and that which nothing refers to: what it points to is then not only kept alive by its other users.
func (g *Graph) Edges(symbols Symbols) ([]builder.Reference, []RootSymbol) {
	r := &reducer{Graph: g, Symbols: symbols}
	count := r.findHolders()
	r.findUsers()
	for i := range r.holders {
		r.visit(&r.holders[i], 0)
	}
	for i := range r.holders {
		if h := &r.holders[i]; h.needsSymbol && len(h.targets) > 0 {
			h.symbol = r.Add(h.start, h.end.Offset-h.start.Offset)
		}
	}

	edges := make([]builder.Reference, 0, count)
	var targets []target
	for reference := range g.All() {
		from, offset := r.symbolAt(reference.From)
		if from == format.None {
			continue
		}
		if reference.Kind == format.ReferenceException || r.isMoved(reference) {
			offset = format.None
		}
		targets = r.appendTargets(targets[:0], reference, 0)
		edges = r.appendEdges(edges, builder.Reference{From: from, Offset: offset, Kind: reference.Kind}, targets)
	}
	for i := range r.holders {
		if h := &r.holders[i]; h.symbol != format.None {
			for j := range h.references {
				reference := &h.references[j]
				targets = r.appendTargets(targets[:0], reference, 0)
				edges = r.appendEdges(edges, builder.Reference{From: h.symbol, Offset: int32(reference.From.Offset - h.start.Offset), Kind: reference.Kind}, targets)
			}
		}
	}
	return edges, r.rootSymbols()
}

// isMoved reports whether a reference is from an entry of a linker's table, which counts as from its function.
func (r *reducer) isMoved(reference *Reference) bool {
	return reference.Kind == format.ReferenceOther && reference.From.Offset == 0
}

// symbolAt returns the symbol that holds a place and the place's offset in it, or format.None.
func (r *reducer) symbolAt(p Place) (symbol, offset int32) {
	if !r.IsGap(p.Node) {
		return r.OfNode[p.Node], int32(p.Offset)
	}
	i := sort.Search(len(r.Pieces), func(i int) bool { return r.Pieces[i].key() > p.key() }) - 1
	if i < 0 || p.key()-r.Pieces[i].key() >= uint64(r.Pieces[i].Size) {
		return format.None, format.None
	}
	return r.Pieces[i].Symbol, int32(p.Offset - r.Pieces[i].Offset)
}

// findHolders groups the references that anonymous bytes make. It returns the number of the other references.
func (r *reducer) findHolders() (others int) {
	for reference := range r.All() {
		if symbol, _ := r.symbolAt(reference.From); symbol == format.None && r.IsGap(reference.From.Node) {
			r.fromGaps = append(r.fromGaps, *reference)
		} else {
			others++
		}
	}
	r.fromGaps = radix.Sorted(r.fromGaps, func(r *Reference) uint64 { return r.From.key() }, func(a, b *Reference) int { return compareByTarget(*a, *b) })
	r.loaded = make([]bool, len(r.fromGaps))

	starts := r.takenAddresses()
	for rest := r.fromGaps; len(rest) > 0; {
		first := rest[0].From
		h := holder{start: Place{Node: first.Node}, end: Place{first.Node, uint32(r.Nodes[first.Node].Size)}, symbol: format.None}
		next := sort.Search(len(starts), func(i int) bool { return starts[i].key() > first.key() })
		if next > 0 && starts[next-1].Node == first.Node {
			h.start = starts[next-1]
		}
		if next < len(starts) && starts[next].Node == first.Node {
			h.end = starts[next]
		}
		n := 1
		for n < len(rest) && rest[n].From.key() < h.end.key() {
			n++
		}
		h.references, rest = rest[:n], rest[n:]
		r.holders = append(r.holders, h)
	}
	return others
}

// takenAddresses returns, in order, the places in gaps at which some constant starts.
func (r *reducer) takenAddresses() []Place {
	var starts []Place
	for _, reference := range r.IntoGaps {
		if !reference.Access && (len(starts) == 0 || starts[len(starts)-1] != reference.To) {
			starts = append(starts, reference.To)
		}
	}
	for _, root := range r.Roots {
		if r.IsGap(root.Node) {
			starts = append(starts, root.Place)
		}
	}
	for _, piece := range r.Pieces {
		starts = append(starts, piece.Place, piece.plus(int(piece.Size)))
	}
	return radix.Sorted(starts, func(p *Place) uint64 { return p.key() }, nil)
}

// holderAt returns the index of the holder that a place lies in.
func (r *reducer) holderAt(p Place) (int, bool) {
	i := sort.Search(len(r.holders), func(i int) bool { return r.holders[i].end.key() > p.key() })
	return i, i < len(r.holders) && r.holders[i].holds(p)
}

// wordAt returns the index in fromGaps of the reference that the word at a place makes.
func (r *reducer) wordAt(p Place) (int, bool) {
	return slices.BinarySearchFunc(r.fromGaps, p, func(reference Reference, p Place) int { return reference.From.Compare(p) })
}

// findUsers finds which holders have several users, and which have none.
func (r *reducer) findUsers() {
	for _, reference := range r.IntoGaps {
		i, ok := r.holderAt(reference.To)
		if !ok {
			continue
		}
		if reference.Access {
			word, _ := r.wordAt(reference.To)
			for ; word < len(r.fromGaps) && r.fromGaps[word].From == reference.To; word++ {
				r.loaded[word] = true
				if next, ok := r.holderAt(r.fromGaps[word].To); ok {
					r.holders[next].uses++
				}
			}
		} else if !r.holders[i].holds(reference.From) {
			r.holders[i].uses++
		}
	}
	for _, root := range r.Roots {
		if i, ok := r.holderAt(root.Place); ok {
			r.holders[i].needsSymbol = true
		}
	}
	first := 0
	for i := range r.holders {
		h := &r.holders[i]
		loaded := r.loaded[first:][:len(h.references)]
		first += len(loaded)
		if h.uses > 0 || h.needsSymbol {
			continue
		}
		// Its address is never taken. The words that code loads have that code as their user.
		var unused []Reference
		for j, reference := range h.references {
			if !loaded[j] {
				unused = append(unused, reference)
			}
		}
		h.references, h.needsSymbol = unused, true
	}
}

// visit finds the targets of a holder.
func (r *reducer) visit(h *holder, depth int) {
	if h.state != unvisited {
		return
	}
	h.state = visiting
	var targets []target
	for i := range h.references {
		targets = r.appendTargets(targets, &h.references[i], depth+1)
		if next := r.passedHolder(h.references[i].To); next != nil && next != h {
			h.chain = max(h.chain, next.chain+1)
		}
	}
	slices.Sort(targets)
	h.targets, h.state = slices.Compact(targets), visited
	// In a list whose items point to earlier ones, each item would copy the targets of all those.
	if (h.uses > 1 || h.chain >= maxDepth) && len(h.targets) > maxCopiedTargets {
		h.needsSymbol = true
	}
}

// passedHolder returns the holder at a place if edges lead through it, or else nil.
func (r *reducer) passedHolder(p Place) *holder {
	if !r.IsGap(p.Node) {
		return nil
	}
	if i, ok := r.holderAt(p); ok && !r.holders[i].needsSymbol {
		return &r.holders[i]
	}
	return nil
}

// appendTargets appends what a reference leads to.
func (r *reducer) appendTargets(targets []target, reference *Reference, depth int) []target {
	if symbol, _ := r.symbolAt(reference.To); symbol != format.None {
		return append(targets, target(symbol))
	}
	if !r.IsGap(reference.To.Node) {
		return targets
	}
	if reference.Access {
		if word, ok := r.wordAt(reference.To); ok && !r.fromGaps[word].Access {
			return r.appendTargets(targets, &r.fromGaps[word], depth)
		}
		return targets
	}
	i, ok := r.holderAt(reference.To)
	if !ok {
		return targets
	}
	h := &r.holders[i]
	if h.state == visiting || h.state == unvisited && depth > maxDepth {
		// The holders form a cycle or a long list. A reference of a holder to itself is no cycle.
		if h.holds(reference.From) {
			return targets
		}
		h.needsSymbol = true
	} else {
		r.visit(h, depth)
	}
	if h.needsSymbol {
		return append(targets, ^target(i))
	}
	return append(targets, h.targets...)
}

// appendEdges appends a copy of an edge for each target.
func (r *reducer) appendEdges(edges []builder.Reference, edge builder.Reference, targets []target) []builder.Reference {
	for _, t := range targets {
		edge.To = int32(t)
		if t < 0 {
			edge.To = r.holders[^t].symbol
		}
		if edge.To != format.None && edge.To != edge.From {
			edges = append(edges, edge)
		}
	}
	return edges
}

func (r *reducer) rootSymbols() []RootSymbol {
	var roots []RootSymbol
	for _, root := range r.Roots {
		symbol, _ := r.symbolAt(root.Place)
		if i, ok := r.holderAt(root.Place); ok && symbol == format.None {
			symbol = r.holders[i].symbol
		}
		if symbol != format.None {
			roots = append(roots, RootSymbol{symbol, root.Kind})
		}
	}
	return roots
}
