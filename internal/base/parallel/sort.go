package parallel

import (
	"runtime"
	"slices"
)

// minSplit is the length below which sorting is not worth splitting between cores.
const minSplit = 1 << 13

// Sort sorts s. Since the sort is not stable, compare must tell all elements apart.
func Sort[T any](s []T, compare func(a, b T) int) { sortOn(runtime.GOMAXPROCS(0), s, compare) }

func sortOn[T any](workers int, s []T, compare func(a, b T) int) {
	if workers < 2 || len(s) < minSplit {
		slices.SortFunc(s, compare)
		return
	}
	// Sort a copy of the first half and the second half in place, and then merge them.
	halves := [2][]T{slices.Clone(s[:len(s)/2]), s[len(s)/2:]}
	For(2, func(i int) { sortOn((workers+i)/2, halves[i], compare) })
	// Writing from the front of s never overtakes the reading of its second half.
	left, right := halves[0], halves[1]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && compare(right[0], left[0]) < 0 {
			s[i], right = right[0], right[1:]
		} else {
			s[i], left = left[0], left[1:]
		}
	}
}
