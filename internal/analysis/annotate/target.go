package annotate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/lookup"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// Target is what to annotate: one file, or else the functions with a name.
type Target struct {
	Path string
	Line format.Optional[int32] // the only line of the file that was asked for

	Function string
	find     func(*lookup.Names, string) []int32 // how Function is read, in both builds
}

// FindTarget decides what a name stands for. A path as a query prints it comes
// first, then a function's exact name, then the end of a path, and last a
// function's partial name. The prefix "fn:" allows only the last.
func FindTarget(s *selection.Selection, name string, mappings []checkout.Mapping) (Target, error) {
	if function, ok := strings.CutPrefix(name, "fn:"); ok {
		return Target{Function: function, find: (*lookup.Names).Partial}, nil
	}
	paths := files(s.Profile)
	path, line := splitLine(name)
	path = srcpath.Clean(path)
	for _, whole := range []string{name, path, srcpath.Join(srcpath.CommonRoot(s.Paths()), path)} {
		if _, found := slices.BinarySearch(paths, whole); found {
			return Target{Path: whole, Line: line}, nil
		}
	}
	if len(lookup.NewNames(s.Profile).Exact(name)) > 0 {
		return Target{Function: name, find: (*lookup.Names).Exact}, nil
	}
	found := endingIn(paths, path, nil)
	if len(found) == 0 {
		found = endingIn(paths, path, mappings)
	}
	switch len(found) {
	case 0:
		return Target{Function: name, find: (*lookup.Names).Find}, nil
	case 1:
		return Target{Path: found[0], Line: line}, nil
	}
	return Target{}, fmt.Errorf("%s could be any of %d files; give more of its path, as in %s",
		name, len(found), strings.Join(found[:min(len(found), 5)], ", "))
}

// splitLine splits "parser.c:12". Line 0 stands for the bytes that have a file but no line.
func splitLine(name string) (path string, line format.Optional[int32]) {
	colon := strings.LastIndexByte(name, ':')
	number, err := strconv.ParseUint(name[colon+1:], 10, 31)
	if colon <= 0 || err != nil {
		return name, line
	}
	return name[:colon], format.Some(int32(number))
}

// files returns the paths of all of a profile's source files, in order.
func files(p *format.Profile) []string {
	paths := diff.Files(p)
	for _, unit := range p.Units {
		paths = append(paths, srcpath.OfUnit(unit.Source, unit.Language))
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" })
}

// endingIn returns the paths that, once mapped, are end or have it as their last names.
func endingIn(paths []string, end string, mappings []checkout.Mapping) []string {
	var found []string
	for _, path := range paths {
		short, _ := srcpath.Abbreviate(path)
		if strings.HasSuffix("/"+checkout.Path(mappings, path), "/"+end) || short == end {
			found = append(found, path)
		}
	}
	return found
}

// Exists reports whether p has the target at all.
func (t Target) Exists(p *format.Profile) bool {
	return t.Path != "" || len(t.find(lookup.NewNames(p), t.Function)) > 0
}

// test returns a function that reports whether a position is in the target's file or functions.
func (t Target) test(p *format.Profile) func(position) bool {
	if t.Path != "" {
		id, found := slices.BinarySearch(p.Strings, t.Path)
		return func(at position) bool { return found && int(at.path) == id }
	}
	wanted := make([]bool, p.Functions.Len())
	for _, function := range t.find(lookup.NewNames(p), t.Function) {
		wanted[function] = true
	}
	return func(at position) bool { return at.function != format.None && wanted[at.function] }
}

// Defined returns the selected bytes of all that a file defines, which is the file's row
// when bytes are grouped by file with inlining. It also returns how many of those are
// at no line of the file, such as unwind entries, literals and the debug info of its unit.
func Defined(s *selection.Selection, path string) (defined, unlisted int64) {
	p := s.Profile
	rowBytes := func(bytes []int64) int64 {
		for _, row := range group.By(p, group.File, bytes, group.Options{Inlined: true, Unordered: true}) {
			if row.Name == path {
				return row.Bytes
			}
		}
		return 0
	}
	inFile := Target{Path: path}.test(p)
	elsewhere := slices.Clone(s.Bytes)
	for i, id := range p.Ranges.PathID {
		if inFile(position{path: id}) {
			elsewhere[i] = 0
		}
	}
	return rowBytes(s.Bytes), rowBytes(elsewhere)
}
