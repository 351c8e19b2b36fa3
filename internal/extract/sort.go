package extract

import (
	"slices"

	"github.com/binsize/binsize/internal/interval"
)

// sortedBy returns the items ordered by a position, then by tie if that is not nil, and then as they were.
func sortedBy[T any](items []T, position func(*T) uint64, tie func(a, b *T) int) []T {
	order := make([]interval.Span, len(items))
	for i := range items {
		order[i] = interval.Span{Lo: position(&items[i]), ID: int32(i)}
	}
	interval.Sort(order)
	for lo, hi := 0, 0; tie != nil && lo < len(order); lo = hi {
		for hi < len(order) && order[hi].Lo == order[lo].Lo {
			hi++
		}
		slices.SortStableFunc(order[lo:hi], func(a, b interval.Span) int { return tie(&items[a.ID], &items[b.ID]) })
	}
	sorted := make([]T, len(items))
	for i, s := range order {
		sorted[i] = items[s.ID]
	}
	return sorted
}
