package convert

import (
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/memory"
)

// An index numbers values in the order in which it first sees them. Most repeat the one before.
type index[T comparable] struct {
	intern.Table[T]
	last int32
}

// add returns a value's number, and whether it is new.
func (x *index[T]) add(value T) (id int32, added bool) {
	known := len(x.Values)
	if known == 0 || x.Values[x.last] != value {
		x.last = x.ID(value)
	}
	return x.last, len(x.Values) > known
}

func (x *index[T]) id(value T) int32 {
	id, _ := x.add(value)
	return id
}

// A sparse is a map for keys that each belong to a small number, a node's or a
// function's, most of which have just one. That first key is found by its
// number, several times faster than in a map of millions.
type sparse[K comparable] struct {
	first   []int32 // into entries, plus one
	entries []sparseEntry[K]
	others  map[K]int32
}

type sparseEntry[K comparable] struct {
	key   K
	value int32
}

func (s *sparse[K]) get(number int32, key K) (int32, bool) {
	if int(number) >= len(s.first) || s.first[number] == 0 {
		return 0, false
	}
	if e := &s.entries[s.first[number]-1]; e.key == key {
		return e.value, true
	}
	value, ok := s.others[key]
	return value, ok
}

// put adds a key that is not there yet.
func (s *sparse[K]) put(number int32, key K, value int32) {
	if int(number) >= len(s.first) {
		s.first = memory.Grow(s.first, 2*int(number)+1-len(s.first))[:2*number+1]
	}
	switch {
	case s.first[number] == 0:
		s.entries = append(roomy(s.entries), sparseEntry[K]{key, value})
		s.first[number] = int32(len(s.entries))
	case s.others == nil:
		s.others = map[K]int32{key: value}
	default:
		s.others[key] = value
	}
}

// roomy doubles a full slice. append would add a quarter, and so copy a long one many times.
func roomy[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return memory.Grow(s, len(s)+1)
}
