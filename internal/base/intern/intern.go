// Package intern numbers distinct values.
package intern

import (
	"hash/maphash"
	"math/bits"

	"github.com/binsize/binsize/internal/base/memory"
)

var seed = maphash.MakeSeed()

// Table numbers distinct values in the order in which it meets them. Unlike
// a map it stores each value once, and does not hash long names again as it grows.
// The zero value is ready for use.
type Table[T comparable] struct {
	Values []T    // by id
	slots  []slot // open addressing; at most half full
}

type slot struct {
	hash      uint32
	idPlusOne int32 // 0 if the slot is free
}

// Reserve makes room for n values in all.
func (t *Table[T]) Reserve(n int) {
	if n <= cap(t.Values) {
		return
	}
	t.Values = append(memory.Make[T](0, n), t.Values...)
	old := t.slots
	t.slots = memory.Zeros[slot](1 << bits.Len(uint(2*n-1))) // the next power of two from 2n
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if s.idPlusOne == 0 {
			continue
		}
		i := s.hash & mask
		for t.slots[i].idPlusOne != 0 {
			i = (i + 1) & mask
		}
		t.slots[i] = s
	}
}

// ID returns the number of v, which it adds if it is new.
func (t *Table[T]) ID(v T) int32 {
	if len(t.Values) == cap(t.Values) {
		t.Reserve(2*len(t.Values) + 8)
	}
	hash, mask := uint32(maphash.Comparable(seed, v)), uint32(len(t.slots)-1)
	for i := hash & mask; ; i = (i + 1) & mask {
		s := &t.slots[i]
		switch {
		case s.idPlusOne == 0:
			t.Values = append(t.Values, v)
			*s = slot{hash, int32(len(t.Values))}
			return s.idPlusOne - 1
		case s.hash == hash && t.Values[s.idPlusOne-1] == v:
			return s.idPlusOne - 1
		}
	}
}
