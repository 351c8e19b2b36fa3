// Package interval settles overlapping spans: where several cover a position,
// the one of the highest rank keeps it.
package interval

import "sort"

// Span covers the positions from Lo up to, but not including, Hi.
type Span struct {
	Lo, Hi uint64
	Rank   int32
	ID     int32 // the caller's; of two spans of one rank, the lower ID wins
}

func (s Span) beats(t Span) bool { return s.Rank > t.Rank || s.Rank == t.Rank && s.ID < t.ID }

// Flatten appends to dst, in order, the part of each span that no better one
// covers. It reorders spans and then uses them as scratch space.
func Flatten(dst, spans []Span) []Span {
	Sort(spans)
	first := len(dst)
	open := heap(spans[:0]) // never longer than the part of spans that is used up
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
		best.Lo = pos
		if next < len(spans) && spans[next].Lo < best.Hi {
			best.Hi = spans[next].Lo
		} else {
			open.pop()
		}
		pos = best.Hi
		if last := len(dst) - 1; last >= first && dst[last].Hi == best.Lo && dst[last].ID == best.ID && dst[last].Rank == best.Rank {
			dst[last].Hi = best.Hi
		} else {
			dst = append(dst, best)
		}
	}
	return dst
}

// From returns the spans of a flattened list that end after pos.
func From(flat []Span, pos uint64) []Span {
	return flat[sort.Search(len(flat), func(i int) bool { return flat[i].Hi > pos }):]
}

// At returns the span of a flattened list that covers pos.
func At(flat []Span, pos uint64) (Span, bool) {
	if rest := From(flat, pos); len(rest) > 0 && rest[0].Lo <= pos {
		return rest[0], true
	}
	return Span{}, false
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
