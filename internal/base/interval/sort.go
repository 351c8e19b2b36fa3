package interval

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/binsize/binsize/internal/base/memory"
)

const (
	// fewSpans is the length up to which insertion is the fastest way to sort.
	fewSpans  = 48
	digitBits = 11
)

// Sort orders spans by Lo, and keeps the order of those that start together. It
// is a radix sort: with millions of spans, comparing them would take most of the time.
func Sort(spans []Span) {
	var differing uint64
	sorted := true
	for i := 1; i < len(spans); i++ {
		differing |= spans[i].Lo ^ spans[0].Lo
		sorted = sorted && spans[i-1].Lo <= spans[i].Lo
	}
	switch {
	case sorted:
	case len(spans) <= fewSpans:
		insertionSort(spans)
	default:
		radixSort(spans, differing)
	}
}

func insertionSort(spans []Span) {
	for i, s := range spans {
		for ; i > 0 && spans[i-1].Lo > s.Lo; i-- {
			spans[i] = spans[i-1]
		}
		spans[i] = s
	}
}

// radixSort looks only at the digits in which some spans differ.
func radixSort(spans []Span, differing uint64) {
	width := min(digitBits, bits.Len(uint(len(spans))))
	from, to := spans, memory.Clone(spans)
	var counts [1 << digitBits]int
	for mask := uint64(1)<<width - 1; differing != 0; from, to = to, from {
		shift := bits.TrailingZeros64(differing)
		differing &^= mask << shift
		next := counts[:mask+1]
		clear(next)
		for i := range from {
			next[from[i].Lo>>shift&mask]++
		}
		start := 0
		for digit, count := range next {
			next[digit], start = start, start+count
		}
		for _, s := range from {
			digit := s.Lo >> shift & mask
			to[next[digit]] = s
			next[digit]++
		}
	}
	copy(spans, from)
}

// SortedBy returns the items ordered by a position, then by tie if that is not nil, and then as they were.
func SortedBy[T any](items []T, position func(*T) uint64, tie func(a, b *T) int) []T {
	order := memory.Zeros[Span](len(items))
	for i := range items {
		order[i] = Span{Lo: position(&items[i]), ID: int32(i)}
	}
	Sort(order)
	compare := func(a, b Span) int { return cmp.Or(tie(&items[a.ID], &items[b.ID]), int(a.ID-b.ID)) }
	for lo, hi := 0, 0; tie != nil && lo < len(order); lo = hi {
		for hi < len(order) && order[hi].Lo == order[lo].Lo {
			hi++
		}
		slices.SortFunc(order[lo:hi], compare)
	}
	sorted := memory.Zeros[T](len(items))
	for i, s := range order {
		sorted[i] = items[s.ID]
	}
	return sorted
}
