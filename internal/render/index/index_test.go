package index

import (
	"slices"
	"testing"
)

func TestTableNumbersValuesInOrder(t *testing.T) {
	var table Table[string]
	var ids []int32
	var added []string
	for _, value := range []string{"", "b", "b", "a", "", "b"} {
		id, isNew := table.Add(value)
		ids = append(ids, id)
		if isNew {
			added = append(added, value)
		}
	}
	want := []string{"", "b", "a"}
	if !slices.Equal(ids, []int32{0, 1, 1, 2, 0, 1}) || !slices.Equal(added, want) || !slices.Equal(table.Values(), want) {
		t.Errorf("the ids are %v, the new values %q and all values %q", ids, added, table.Values())
	}
}

func TestMapHoldsSeveralKeysOfAnOwner(t *testing.T) {
	type key struct{ owner, variant int32 }
	keys := []key{{0, 0}, {900, 0}, {900, 1}, {3, 0}, {900, 2}}
	var m Map[key]
	for id, k := range keys {
		if _, ok := m.Get(k.owner, k); ok {
			t.Errorf("%v is present before it is put", k)
		}
		m.Put(k.owner, k, int32(id))
	}
	for id, k := range keys {
		if got, ok := m.Get(k.owner, k); !ok || got != int32(id) {
			t.Errorf("%v has id %d (%t), want %d", k, got, ok, id)
		}
	}
}
