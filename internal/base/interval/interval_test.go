package interval_test

import (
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

func TestCoverClipsSpansAndFillsGaps(t *testing.T) {
	flat := []interval.Span{{Lo: 0, Hi: 4, ID: 1}, {Lo: 6, Hi: 7, ID: 2}, {Lo: 7, Hi: 8, ID: 3}, {Lo: 20, Hi: 30, ID: 4}}
	want := []interval.Span{{Lo: 2, Hi: 4, ID: 1}, {Lo: 4, Hi: 6, ID: interval.Gap}, flat[1], flat[2], {Lo: 8, Hi: 10, ID: interval.Gap}}
	if got := slices.Collect(interval.Cover(flat, 2, 10)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
