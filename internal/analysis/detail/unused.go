package detail

import (
	"reflect"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/tabular"
	"github.com/binsize/binsize/internal/store/column"
)

// This file follows the tags of package format, so that it covers a new column without being told.
var tables = tabular.Describe(reflect.TypeFor[format.Profile]())

// dropUnusedFunctions drops the functions that nothing refers to, except that each source file keeps one. The
// root of the sources and the versions of dependencies are worked out from those files, and must not change.
func dropUnusedFunctions(p *format.Profile) {
	used := usedRows(p, column.Functions, p.Functions.Len())
	hasFunction := make([]bool, len(p.Strings)) // by path
	for function, path := range p.Functions.PathID {
		if path != none && used[function] {
			hasFunction[path] = true
		}
	}
	for function, path := range p.Functions.PathID {
		if path != none && !hasFunction[path] {
			used[function], hasFunction[path] = true, true
		}
	}
	keepRows(p, column.Functions, used)
}

func dropUnusedStrings(p *format.Profile) {
	keepRows(p, column.Strings, usedRows(p, column.Strings, len(p.Strings)))
}

// usedRows marks the rows of a table that any column refers to.
func usedRows(p *format.Profile, table column.Name, rows int) []bool {
	used := make([]bool, rows)
	for _, ids := range columnsThatReferTo(p, table) {
		for _, id := range *ids {
			if id != none {
				used[id] = true
			}
		}
	}
	return used
}

// keepRows replaces a table with its marked rows, and the columns that refer to it with renumbered copies.
func keepRows(p *format.Profile, table column.Name, keep []bool) {
	newIDs := make([]int32, len(keep))
	var kept []int
	for id := range keep {
		if keep[id] {
			newIDs[id] = int32(len(kept))
			kept = append(kept, id)
		}
	}
	for i := range tables {
		if t := &tables[i]; t.Name == string(table) {
			for j := range t.Columns {
				pick(t.Columns[j].In(t.In(p)), kept)
			}
		}
	}
	for _, ids := range columnsThatReferTo(p, table) {
		renumbered := make([]int32, len(*ids))
		for row, id := range *ids {
			renumbered[row] = none
			if id != none {
				renumbered[row] = newIDs[id]
			}
		}
		*ids = renumbered
	}
}

// pick replaces a slice with a new one that has the elements at some indexes. A missing optional column stays missing.
func pick(slice reflect.Value, indexes []int) {
	if slice.IsNil() {
		return
	}
	picked := reflect.MakeSlice(slice.Type(), len(indexes), len(indexes))
	for to, from := range indexes {
		picked.Index(to).Set(slice.Index(from))
	}
	slice.Set(picked)
}

// columnsThatReferTo returns the columns of p that hold ids of the functions or
// the strings. Only tables that are structs of slices have such columns.
func columnsThatReferTo(p *format.Profile, table column.Name) []*[]int32 {
	var columns []*[]int32
	for i := range tables {
		t := &tables[i]
		for j := range t.Columns {
			c := &t.Columns[j]
			if c.Refers != string(table) {
				continue
			}
			if ids := c.In(t.In(p)).Addr().Interface().(*[]int32); *ids != nil {
				columns = append(columns, ids)
			}
		}
	}
	return columns
}
