package extract

import (
	"hash/maphash"
	"math/bits"

	"github.com/binsize/binsize/internal/memory"
)

var seed = maphash.MakeSeed()

// interner numbers distinct values in the order in which it meets them. Unlike
// a map it stores each value once, and does not hash long names again as it grows.
type interner[T comparable] struct {
	values []T
	slots  []slot // open addressing; at most half full
}

type slot struct {
	hash uint32
	next int32 // the id plus one, or 0 if the slot is free
}

// reserve makes room for n values in all.
func (t *interner[T]) reserve(n int) {
	if n <= cap(t.values) {
		return
	}
	t.values = append(memory.Make[T](0, n), t.values...)
	old, size := t.slots, 1<<bits.Len(uint(2*n-1))
	t.slots = memory.Make[slot](size, size)
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if s.next == 0 {
			continue
		}
		i := s.hash & mask
		for t.slots[i].next != 0 {
			i = (i + 1) & mask
		}
		t.slots[i] = s
	}
}

func (t *interner[T]) id(v T) int32 {
	if len(t.values) == cap(t.values) {
		t.reserve(2*len(t.values) + 8)
	}
	hash, mask := uint32(maphash.Comparable(seed, v)), uint32(len(t.slots)-1)
	for i := hash & mask; ; i = (i + 1) & mask {
		switch s := &t.slots[i]; {
		case s.next == 0:
			t.values = append(t.values, v)
			*s = slot{hash, int32(len(t.values))}
			return s.next - 1
		case s.hash == hash && t.values[s.next-1] == v:
			return s.next - 1
		}
	}
}
