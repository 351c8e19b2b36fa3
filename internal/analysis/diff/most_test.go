package diff_test

import (
	"testing"

	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
)

func TestMostTakesTheLargerOfEquals(t *testing.T) {
	build := func(growth int64) diff.Build {
		return diff.Build{Rows: []group.Row{{Name: ".got", Bytes: 100 + growth}, {Name: ".rodata", Bytes: 9000 + growth}, {Name: ".text", Bytes: 99000}}}
	}
	rows, _ := diff.Pair(group.Section, []diff.Build{build(0), build(16)})
	if got := diff.Most(rows, (*diff.Row).Delta); got == nil || got.Name != ".rodata" {
		t.Errorf("got %v", got)
	}
	if got := diff.Most(rows, func(r *diff.Row) int64 { return -r.Delta() }); got != nil {
		t.Errorf("nothing shrank, but got %v", got)
	}
}
