package interval

import "github.com/binsize/binsize/internal/base/radix"

// SortedBy is [radix.Sorted].
func SortedBy[T any](items []T, key func(*T) uint64, tie func(a, b *T) int) []T {
	return radix.Sorted(items, key, tie)
}
