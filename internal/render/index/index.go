// Package index has the lookup tables with which the writers number strings,
// functions and frames. A large conversion makes tens of millions of lookups,
// so each table has a fast path for the most common case.
package index

import (
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/memory"
)

// A Table numbers values from 0 in the order in which it first sees them. It is
// fastest when a value repeats the previous one. The zero value is ready to use.
type Table[T comparable] struct {
	table intern.Table[T]
	last  int32
}

// Add returns a value's number, and reports whether the value is new.
func (t *Table[T]) Add(value T) (id int32, added bool) {
	known := len(t.table.Values)
	if known == 0 || t.table.Values[t.last] != value {
		t.last = t.table.ID(value)
	}
	return t.last, len(t.table.Values) > known
}

// ID returns a value's number, adding the value if it is new.
func (t *Table[T]) ID(value T) int32 {
	id, _ := t.Add(value)
	return id
}

// Values returns all values, indexed by their numbers.
func (t *Table[T]) Values() []T { return t.table.Values }

// A Map maps keys to ids. Each key has an owner, which is a small number such
// as a tree node, and most owners have only one key. An owner's first key is
// found by indexing a slice, which is several times faster than a lookup in a
// map with millions of entries. The zero value is ready to use.
type Map[K comparable] struct {
	first   []int32 // for each owner, the index of its first key in entries plus one, or 0
	entries []entry[K]
	others  map[K]int32
}

type entry[K comparable] struct {
	key K
	id  int32
}

// Get returns the id of a key, and reports whether the key is present.
func (m *Map[K]) Get(owner int32, key K) (int32, bool) {
	if int(owner) >= len(m.first) || m.first[owner] == 0 {
		return 0, false
	}
	if e := &m.entries[m.first[owner]-1]; e.key == key {
		return e.id, true
	}
	id, ok := m.others[key]
	return id, ok
}

// Put adds a key that is not yet present.
func (m *Map[K]) Put(owner int32, key K, id int32) {
	if int(owner) >= len(m.first) {
		length := 2*int(owner) + 1
		m.first = memory.Grow(m.first, length-len(m.first))[:length]
	}
	if m.first[owner] == 0 {
		m.entries = Append(m.entries, entry[K]{key, id})
		m.first[owner] = int32(len(m.entries))
		return
	}
	if m.others == nil {
		m.others = map[K]int32{}
	}
	m.others[key] = id
}

// Append is like append, but doubles the capacity of a full slice. The built-in
// grows a long slice by a quarter, and so copies it many more times.
func Append[T any](s []T, value T) []T {
	if len(s) == cap(s) {
		s = memory.Grow(s, len(s)+1)
	}
	return append(s, value)
}
