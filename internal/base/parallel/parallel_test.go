package parallel_test

import (
	"cmp"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/binsize/binsize/internal/base/parallel"
)

func TestBatchesCoverEachNumberOnce(t *testing.T) {
	for _, n := range []int{0, 1, 7, 8, 1000} {
		seen := make([]int, n)
		parallel.Batches(n, 7, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				seen[i]++
			}
		})
		if !slices.Equal(seen, slices.Repeat([]int{1}, n)) {
			t.Errorf("of %d numbers, each was seen this often: %v", n, seen)
		}
	}
}

func TestSort(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, workers := range []int{1, 2, 5} {
		runtime.GOMAXPROCS(workers)
		s := rand.New(rand.NewPCG(1, 1)).Perm(50_001)
		parallel.Sort(s, cmp.Compare)
		for i, v := range s {
			if i != v {
				t.Fatalf("with %d workers, %d is at %d", workers, v, i)
			}
		}
	}
}
