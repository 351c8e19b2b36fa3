package radix_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/binsize/binsize/internal/base/radix"
)

func TestAgreesWithTheStandardStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	byKey := func(a, b radix.Entry) int { return cmp.Compare(a.Key, b.Key) }
	byParity := func(a, b *radix.Entry) int { return cmp.Compare(a.Index%2, b.Index%2) }
	for _, n := range []int{0, 1, 30, 49, 700, 5000} {
		for _, mask := range []uint64{0, 0xf0, 0xffff, 0x8000_0100_0000_0003, 1<<64 - 1} {
			entries := make([]radix.Entry, n)
			for i := range entries {
				entries[i] = radix.Entry{Key: random.Uint64() & mask, Index: int32(i)}
			}

			want := slices.SortedStableFunc(slices.Values(entries), func(a, b radix.Entry) int { return cmp.Or(byKey(a, b), byParity(&a, &b)) })
			got := radix.Sorted(entries, func(e *radix.Entry) uint64 { return e.Key }, byParity)
			if !slices.Equal(got, want) {
				t.Errorf("Sorted: %d keys within %#x are out of order", n, mask)
			}

			want = slices.SortedStableFunc(slices.Values(entries), byKey)
			radix.SortEntries(entries)
			if !slices.Equal(entries, want) {
				t.Errorf("SortEntries: %d keys within %#x are out of order", n, mask)
			}
		}
	}
}
