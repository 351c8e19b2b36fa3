package pdb

import (
	"cmp"
	"slices"
	"sort"

	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/debuginfo"
)

// An inline site does not record its call line. Instead every function of the stack
// has a line for each address, and a caller's line at that address is the call line.
// So a site is split into pieces wherever its caller's line changes.

// piece is a range of a procedure or of an inline site with one stack and line.
type piece struct {
	span
	frame, path, line int32
}

// stackBuffers holds the buffers in which one procedure's stacks are worked out.
type stackBuffers struct {
	lines   []debuginfo.Line
	ranges  []siteRange
	pieces  []piece
	layers  []interval.Span // the pieces, ranked by their depth
	visible []interval.Span
	calls   []call // the frames made so far for the current site
}

type call struct {
	debuginfo.Frame
	index int32
}

func (w *worker) addProcedure(p *procedure) {
	b := &w.builder
	w.pieces, w.layers, w.lines = w.pieces[:0], w.layers[:0], w.appendLines(w.lines[:0], p.span)
	p.name, p.path = w.procedureName(p.name, p.signature, w.hasOverloads()), none
	if len(w.lines) > 0 {
		p.path = w.lines[0].Path
	}
	frame := b.Outermost(b.Function(debuginfo.Function{Name: p.name, Path: p.path}))
	if p.firstSite != none || len(p.separated) > 0 {
		w.layerSites(p, frame)
	}
	for n := range uint32(len(p.separated) + 1) {
		b.Code(frame, w.address(p.part(n).lo), w.address(p.part(n).hi), w.lines)
	}
	b.EndFunction()
}

// layerSites lays the inline sites over the procedure's own lines, and leaves the innermost lines.
func (w *worker) layerSites(p *procedure, frame int32) {
	w.addOwnPieces(p.span, frame)
	for _, part := range p.separated {
		w.lines = w.appendLines(w.lines[:0], part)
		w.addOwnPieces(part, frame)
		if !w.builder.Spend(len(w.lines)) {
			return
		}
	}
	outermost := site{end: int32(len(w.pieces))}
	w.addLayer(&outermost)
	for i := p.firstSite; i != none; i = w.sites[i].next {
		s, parent := &w.sites[i], &outermost
		if s.parent != none {
			parent = &w.sites[s.parent]
		}
		w.addSitePieces(p, s, parent)
		w.addLayer(s)
		if w.builder.Exhausted() {
			return
		}
	}
	w.visible = interval.Flatten(w.visible[:0], w.layers)
	w.lines = w.lines[:0]
	inline := interval.Span{ID: frame}
	for _, v := range w.visible {
		piece := &w.pieces[v.ID]
		w.lines = append(w.lines, debuginfo.Line{Address: v.Lo, Path: piece.path, Line: piece.line})
		if piece.frame != inline.ID || v.Lo != inline.Hi {
			w.builder.Inline(inline.ID, inline.Lo, inline.Hi)
			inline.ID, inline.Lo = piece.frame, v.Lo
		}
		inline.Hi = v.Hi
	}
	w.builder.Inline(inline.ID, inline.Lo, inline.Hi)
}

// addOwnPieces splits a part of a procedure into one piece for each of its lines.
func (w *worker) addOwnPieces(part span, frame int32) {
	open := piece{span: part, frame: frame, path: none}
	for _, line := range w.lines {
		if rva := w.rva(line.Address); rva > open.lo {
			w.pieces = append(w.pieces, piece{span{open.lo, rva}, frame, open.path, open.line})
			open.lo = rva
		}
		open.path, open.line = line.Path, line.Line
	}
	if !open.empty() {
		w.pieces = append(w.pieces, open)
	}
}

// addLayer orders the pieces of a site, and ranks them above those of its callers.
func (w *worker) addLayer(s *site) {
	pieces := w.pieces[s.first:s.end]
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.lo, b.lo) })
	for i, piece := range pieces {
		if !piece.empty() {
			w.layers = append(w.layers, interval.Span{Lo: w.address(piece.lo), Hi: w.address(piece.hi), Rank: s.depth, ID: s.first + int32(i)})
		}
	}
}

func (w *worker) addSitePieces(p *procedure, s, parent *site) {
	origin := w.inlinee(s.inlinee)
	w.ranges, w.calls = appendRanges(w.ranges[:0], p, s, origin), w.calls[:0]
	s.depth, s.first = parent.depth+1, int32(len(w.pieces))
	callers := w.pieces[parent.first:parent.end]
	if len(w.ranges) == 0 { // it has no code of its own, but its callees may
		frame := w.callFrom(callers[0], origin.function)
		w.pieces = append(w.pieces, piece{frame: frame, path: w.path(origin.file)})
	}
	file, path := origin.file, w.path(origin.file)
	for _, r := range w.ranges {
		first := len(w.pieces)
		if r.file != file {
			file, path = r.file, w.path(r.file)
		}
		// Where the caller has no line, its previous line applies.
		i := max(0, sort.Search(len(callers), func(i int) bool { return callers[i].lo > r.lo })-1)
		for ; !r.empty(); i++ {
			end := r.hi
			if i+1 < len(callers) {
				end = min(end, callers[i+1].lo)
			}
			if end > r.lo {
				w.pieces = append(w.pieces, piece{span{r.lo, end}, w.callFrom(callers[i], origin.function), path, r.line})
				r.lo = end
			}
		}
		if !w.builder.Spend(len(w.pieces) - first) {
			break
		}
	}
	s.end = int32(len(w.pieces))
}

// callFrom returns the frame of a function that is called from a piece.
func (w *worker) callFrom(caller piece, function int32) int32 {
	const remembered = 8 // searching further back would only save a little memory
	frame := debuginfo.Frame{Parent: caller.frame, Function: function, CallPath: caller.path, CallLine: caller.line}
	for _, c := range w.calls[max(0, len(w.calls)-remembered):] {
		if c.Frame == frame {
			return c.index
		}
	}
	index := w.builder.Frame(frame)
	w.calls = append(w.calls, call{frame, index})
	return index
}

// inlinee returns an inlined function, adding it to the unit on its first use.
func (w *worker) inlinee(id uint32) inlinee {
	origin, ok := w.inlinees[id]
	if !ok {
		origin = inlinee{file: noFile, function: none}
	}
	if origin.function == none {
		origin.function = w.builder.Function(debuginfo.Function{Name: w.idName(w.resolve(id), w.hasOverloads()), Path: w.path(origin.file)})
		w.inlinees[id] = origin
	}
	return origin
}
