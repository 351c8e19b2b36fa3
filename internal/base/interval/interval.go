// Package interval resolves overlapping spans: where several cover a position,
// the one with the highest rank keeps it.
package interval

import (
	"iter"
	"sort"

	"github.com/binsize/binsize/internal/base/radix"
)

// Span covers the positions from Lo up to, but not including, Hi.
type Span struct {
	Lo, Hi uint64
	Rank   int32
	ID     int32 // chosen by the caller; of two spans with the same rank, the lower ID wins
}

func (s Span) beats(t Span) bool { return s.Rank > t.Rank || s.Rank == t.Rank && s.ID < t.ID }

// Sort orders spans by Lo, and keeps the order of those that start together.
func Sort(spans []Span) {
	radix.Sort(spans, func(s *Span) uint64 { return s.Lo })
}

// Flatten appends to dst, in order, the part of each span that no better one
// covers. The result is called a flat list. Flatten overwrites spans.
func Flatten(dst, spans []Span) []Span {
	Sort(spans)
	first := len(dst)
	// The heap holds only spans that have been read, so it can reuse their memory.
	open := heap(spans[:0])
	var pos uint64
	for next := 0; next < len(spans) || len(open) > 0; {
		if len(open) == 0 {
			pos = spans[next].Lo
		}
		for ; next < len(spans) && spans[next].Lo <= pos; next++ {
			open.push(spans[next])
		}
		best := open[0]
		if best.Hi <= pos {
			open.pop()
			continue
		}
		// The best span holds until it ends or the next one starts.
		best.Lo = pos
		if next < len(spans) && spans[next].Lo < best.Hi {
			best.Hi = spans[next].Lo
		} else {
			open.pop()
		}
		pos = best.Hi
		last := len(dst) - 1
		if last >= first && dst[last].Hi == best.Lo && dst[last].ID == best.ID && dst[last].Rank == best.Rank {
			dst[last].Hi = best.Hi
		} else {
			dst = append(dst, best)
		}
	}
	return dst
}

// From returns the spans of a flat list that end after pos.
func From(flat []Span, pos uint64) []Span {
	return flat[sort.Search(len(flat), func(i int) bool { return flat[i].Hi > pos }):]
}

// At returns the span of a flat list that covers pos.
func At(flat []Span, pos uint64) (Span, bool) {
	if rest := From(flat, pos); len(rest) > 0 && rest[0].Lo <= pos {
		return rest[0], true
	}
	return Span{}, false
}

// Gap is the ID of the spans that [Cover] adds.
const Gap = -1

// Cover yields spans that cover exactly the positions from lo up to hi: those of
// a flat list, clipped to that range, and one with the ID [Gap] for each gap.
func Cover(flat []Span, lo, hi uint64) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		rest := From(flat, lo)
		for pos := lo; pos < hi; {
			piece := Span{Hi: hi, ID: Gap}
			if len(rest) > 0 && rest[0].Lo <= pos {
				piece, rest = rest[0], rest[1:]
			} else if len(rest) > 0 {
				piece.Hi = rest[0].Lo
			}
			piece.Lo, piece.Hi = pos, min(piece.Hi, hi)
			if !yield(piece) {
				return
			}
			pos = piece.Hi
		}
	}
}

// heap keeps the best span first. container/heap would allocate for each span.
type heap []Span

func (h *heap) push(s Span) {
	*h = append(*h, s)
	a := *h
	for i := len(a) - 1; i > 0 && a[i].beats(a[(i-1)/2]); i = (i - 1) / 2 {
		a[i], a[(i-1)/2] = a[(i-1)/2], a[i]
	}
}

func (h *heap) pop() {
	a := *h
	a[0] = a[len(a)-1]
	a = a[:len(a)-1]
	*h = a
	for i := 0; ; {
		child := 2*i + 1
		if child+1 < len(a) && a[child+1].beats(a[child]) {
			child++
		}
		if child >= len(a) || !a[child].beats(a[i]) {
			return
		}
		a[i], a[child] = a[child], a[i]
		i = child
	}
}
