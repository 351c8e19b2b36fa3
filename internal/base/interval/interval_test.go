package interval_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/binsize/binsize/internal/base/interval"
)

func TestFlattenAgreesWithPaintingEachPosition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		spans := make([]interval.Span, random.IntN(12))
		for i := range spans {
			spans[i] = interval.Span{Lo: random.Uint64N(30), Hi: random.Uint64N(30), Rank: random.Int32N(3), ID: int32(i)}
		}
		flat := interval.Flatten(nil, slices.Clone(spans))
		for i, s := range flat {
			if s.Hi <= s.Lo || i > 0 && (s.Lo < flat[i-1].Hi || s.Lo == flat[i-1].Hi && s.ID == flat[i-1].ID) {
				t.Fatalf("%v gives %v, which is not ordered and joined", spans, flat)
			}
		}
		for pos := range uint64(30) {
			want := -1
			for i, s := range spans {
				if s.Lo <= pos && pos < s.Hi && (want < 0 || s.Rank > spans[want].Rank) {
					want = i
				}
			}
			if got, ok := interval.At(flat, pos); ok != (want >= 0) || ok && int(got.ID) != want {
				t.Fatalf("%v gives %v, but span %d holds %d", spans, flat, want, pos)
			}
		}
	}
}

func TestSortEqualsTheStandardStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, n := range []int{0, 1, 30, 49, 700, 5000} {
		for _, mask := range []uint64{0xf0, 0xffff, 0x8000_0100_0000_0003, 1<<64 - 1} {
			spans := make([]interval.Span, n)
			for i := range spans {
				spans[i] = interval.Span{Lo: random.Uint64() & mask, ID: int32(i)}
			}
			want := slices.SortedStableFunc(slices.Values(spans), func(a, b interval.Span) int { return cmp.Compare(a.Lo, b.Lo) })
			if interval.Sort(spans); !slices.Equal(spans, want) {
				t.Errorf("%d spans within %#x are out of order", n, mask)
			}
		}
	}
}
