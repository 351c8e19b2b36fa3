package builder

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestSortStrings(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(7, 1)), []string{"\x00", "\x00\x00\x00\x00\x00\x00\x00\x00", "a", "\xff", "mozilla::dom::", strings.Repeat("x", 40)}
	var want []string
	for range 5000 {
		text := ""
		for range random.IntN(7) {
			text += pieces[random.IntN(len(pieces))]
		}
		want = append(want, text)
	}
	slices.Sort(want)
	want = slices.Compact(want)
	texts := slices.Clone(want)
	random.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	got, ids := sortStrings(texts, slices.Repeat([]bool{true}, len(texts)))
	testenv.Equal(t, "order", got, want)
	for i, id := range ids {
		if got[id] != texts[i] {
			t.Fatalf("%q went to %q", texts[i], got[id])
		}
	}
}
