// Package radix sorts by a 64-bit key. With millions of items, it is several
// times as fast as a sort that compares them.
package radix

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/binsize/binsize/internal/base/memory"
)

const (
	// maxInsertionSort is the length up to which an insertion sort is faster.
	maxInsertionSort = 48
	// maxDigitBits keeps the counts of one digit within the processor's first cache.
	maxDigitBits = 11
)

// Sort orders items by key, and keeps the order of those with equal keys.
func Sort[T any](items []T, key func(*T) uint64) {
	if len(items) < 2 {
		return
	}
	var varyingBits uint64
	sorted := true
	previous := key(&items[0])
	for i := 1; i < len(items); i++ {
		k := key(&items[i])
		varyingBits |= k ^ previous
		sorted = sorted && previous <= k
		previous = k
	}
	switch {
	case sorted:
	case len(items) <= maxInsertionSort:
		insertionSort(items, key)
	default:
		sortByDigits(items, key, varyingBits)
	}
}

func insertionSort[T any](items []T, key func(*T) uint64) {
	for i := range items {
		item, k := items[i], key(&items[i])
		j := i
		for ; j > 0 && key(&items[j-1]) > k; j-- {
			items[j] = items[j-1]
		}
		items[j] = item
	}
}

// sortByDigits sorts by one digit after another, starting with the least
// significant. It skips the bits that are the same in all keys.
func sortByDigits[T any](items []T, key func(*T) uint64, varyingBits uint64) {
	width := min(maxDigitBits, bits.Len(uint(len(items))))
	mask := uint64(1)<<width - 1
	shifts := make([]int, 0, 16)
	for varyingBits != 0 {
		shift := bits.TrailingZeros64(varyingBits)
		shifts = append(shifts, shift)
		varyingBits &^= mask << shift
	}

	// counts has, for each digit in turn, the number of items with each of its values.
	counts := make([]int, len(shifts)<<width)
	for i := range items {
		k := key(&items[i])
		for digit, shift := range shifts {
			counts[digit<<width+int(k>>shift&mask)]++
		}
	}

	from, to := items, memory.Zeros[T](len(items))
	for digit, shift := range shifts {
		next := counts[digit<<width:][:mask+1] // becomes the index for the next item with each value
		start := 0
		for value, count := range next {
			next[value] = start
			start += count
		}
		for i := range from {
			value := key(&from[i]) >> shift & mask
			to[next[value]] = from[i]
			next[value]++
		}
		from, to = to, from
	}
	copy(items, from)
}

// Entry stands in for an item that is too large to move in each pass, or whose key is costly to get.
type Entry struct {
	Key   uint64
	Index int32 // of the item
}

// SortEntries orders entries by key, and keeps the order of those with equal keys.
func SortEntries(entries []Entry) {
	Sort(entries, func(e *Entry) uint64 { return e.Key })
}

// EqualKeys returns the entries at the start of a sorted list that have the first one's key.
func EqualKeys(entries []Entry) []Entry {
	n := 1
	for n < len(entries) && entries[n].Key == entries[0].Key {
		n++
	}
	return entries[:n]
}

// Sorted returns a copy of items that is ordered by key, then by breakTie if
// that is not nil, and then by the original order.
func Sorted[T any](items []T, key func(*T) uint64, breakTie func(a, b *T) int) []T {
	order := memory.Zeros[Entry](len(items))
	for i := range items {
		order[i] = Entry{Key: key(&items[i]), Index: int32(i)}
	}
	SortEntries(order)
	if breakTie != nil {
		compare := func(a, b Entry) int {
			return cmp.Or(breakTie(&items[a.Index], &items[b.Index]), cmp.Compare(a.Index, b.Index))
		}
		for rest := order; len(rest) > 0; {
			tied := EqualKeys(rest)
			slices.SortFunc(tied, compare)
			rest = rest[len(tied):]
		}
	}
	sorted := memory.Zeros[T](len(items))
	for i, e := range order {
		sorted[i] = items[e.Index]
	}
	return sorted
}
