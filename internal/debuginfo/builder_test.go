package debuginfo_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/internal/debuginfo"
)

func TestCodeMergesLinesAndInlinedCalls(t *testing.T) {
	var b debuginfo.Builder
	file := b.Path("a.c")
	outer := b.Outermost(0)
	middle := b.Frame(debuginfo.Frame{Parent: outer})
	inner := b.Frame(debuginfo.Frame{Parent: middle})
	b.Inline(inner, 106, 112) // across both parts of its caller
	b.Inline(middle, 104, 108)
	b.Inline(middle, 108, 130) // beyond the body
	b.Code(outer, 100, 120, []debuginfo.Line{
		{Address: 90, Path: file, Line: 1},
		{Address: 102, Path: file, Line: 2}, {Address: 102, Path: file, Line: 3},
		{Address: 110, Path: file, Line: 3},
		{Address: 116, Path: debuginfo.None},
	})
	want := []debuginfo.Run{
		{Offset: 0, Frame: outer, Path: file, Line: 1},
		{Offset: 2, Frame: outer, Path: file, Line: 3},
		{Offset: 4, Frame: middle, Path: file, Line: 3},
		{Offset: 6, Frame: inner, Path: file, Line: 3},
		{Offset: 12, Frame: middle, Path: file, Line: 3},
		{Offset: 16, Frame: middle, Path: debuginfo.None},
	}
	if diff := cmp.Diff(want, b.Finish(&debuginfo.Unit{}).Runs); diff != "" {
		t.Error(diff)
	}
}
