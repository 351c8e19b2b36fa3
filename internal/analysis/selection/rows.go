package selection

import (
	"regexp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// This file reads a clause as the name of a row of some dimension, so that any
// name that a grouping prints can be used as a selector. The rows come from
// package group itself, so the two cannot disagree.

// A rowMatch is the ranges of the rows that a clause names.
type rowMatch struct {
	dimension group.Dimension
	marks     []bool // nil if there is no such row
}

// rows finds the rows of d that have a name. A path may also be relative to
// the root of the sources or, failing that, be the end of longer paths. A unit
// whose row is named after its source is also found by its object file.
func (x *Index) rows(d group.Dimension, name string) rowMatch {
	match := x.exactRows(d, name)
	if match.marks == nil && d.OfPaths() {
		ending := "/" + srcpath.Clean(name)
		match.marks = x.mark(d, func(path string) bool { return strings.HasSuffix(path, ending) })
	}
	if match.marks == nil && d == group.Unit {
		match.marks = x.markObjectFile(name)
	}
	return match
}

// exactRows is [Index.rows] without the match by ending.
func (x *Index) exactRows(d group.Dimension, name string) rowMatch {
	if !d.OfPaths() {
		return rowMatch{d, x.mark(d, func(row string) bool { return d.Names(name, row) })}
	}
	clean, root := srcpath.Clean(name), x.root()
	return rowMatch{d, x.mark(d, func(path string) bool {
		return path == name || path == clean || srcpath.Rel(root, path) == clean || srcpath.Short(root, path) == clean
	})}
}

func (x *Index) mark(d group.Dimension, test func(name string) bool) []bool {
	return x.partitions[d]().Mark(test)
}

// firstRows returns the match of the first dimension that has a row with the name.
func (x *Index) firstRows(name string, dimensions ...group.Dimension) rowMatch {
	for _, d := range dimensions {
		if match := x.rows(d, name); match.marks != nil {
			return match
		}
	}
	return rowMatch{}
}

var (
	literalStart = regexp.MustCompile(`^(L|u|U|u8)?"`)
	lineNumber   = regexp.MustCompile(`[^:]:\d+$`)
)

// soleReading returns the rows that a clause names beyond doubt, if it does:
// its text can only be a string literal, a row in brackets, a source line, a
// section, one source file or one object file. No other reading then applies.
func (x *Index) soleReading(c *clause) rowMatch {
	isRemainder := group.IsRemainder(c.text)
	switch {
	case literalStart.MatchString(c.text) && c.allows(prefixFn):
		return x.rows(group.Function, c.text)
	case c.prefix == prefixDir && (isRemainder || len(c.path) == 0):
		return x.rows(group.Dir, c.text)
	case c.prefix != "":
		return rowMatch{}
	case isRemainder:
		return x.firstRows(c.text, group.Symbol, group.File, group.Segment, group.Region)
	case lineNumber.MatchString(c.text):
		return x.rows(group.Line, c.text)
	case x.isSection(c.text):
		return x.rows(group.Section, c.text)
	case x.isSourceFile(c.text):
		return x.exactRows(group.File, c.text)
	case x.isObjectFile(c.text):
		return x.rows(group.Unit, c.text)
	}
	return rowMatch{}
}

// extraReadings returns the rows that a clause takes besides the names and paths
// that hold its words. For example, the package std also has operator new.
func (x *Index) extraReadings(c *clause) []rowMatch {
	_, isStored := slices.BinarySearch(x.Profile.Strings, c.text)
	var dimensions []group.Dimension
	if c.allows(prefixScope) && (isStored || c.text == names.Global || group.IsRemainder(c.text)) {
		dimensions = append(dimensions, group.Scope)
	}
	if _, isCrate := slices.BinarySearch(x.Profile.Strings, names.CrateIdentifier(c.text)); c.prefix == "" && isCrate {
		dimensions = append(dimensions, group.Package)
	}
	isRow := func(d format.Dependency) bool { return d.String() == c.text }
	if c.prefix == "" && (c.text == names.CRuntime || slices.ContainsFunc(x.Profile.Dependencies, isRow)) {
		dimensions = append(dimensions, group.Dependency)
	}
	if c.allows(prefixFn) && strings.Contains(c.text, "...") {
		dimensions = append(dimensions, group.Generic)
	}
	var matches []rowMatch
	for _, d := range dimensions {
		if match := x.rows(d, c.text); match.marks != nil {
			matches = append(matches, match)
		}
	}
	return matches
}

// lastReading returns the rows that a name without a prefix takes if it means nothing else.
func (x *Index) lastReading(c *clause) rowMatch {
	if len(c.path) == 0 { // "." or "/"
		return x.rows(group.Dir, c.text)
	}
	if match := x.firstRows(c.text, group.Segment, group.Region, group.Reach, group.Feature, group.Dependency, group.Type); match.marks != nil {
		return match
	}
	if x.isUnit(c.text) {
		return x.rows(group.Unit, c.text)
	}
	return rowMatch{}
}

// isSignature reports whether text is the whole name of a function, with its parameters.
func (x *Index) isSignature(text string) bool {
	if !strings.Contains(text, "(") {
		return false
	}
	id, found := slices.BinarySearch(x.Profile.Strings, text)
	return found && slices.Contains(x.Profile.Functions.NameID, int32(id))
}

// isSection reports whether text is the whole name of a section, and has
// punctuation that keeps it from being the name of a function or a folder.
func (x *Index) isSection(text string) bool {
	if !strings.ContainsAny(text, ".,[") {
		return false
	}
	for i := range x.Profile.Sections {
		if x.Profile.Sections[i].Name == text {
			return true
		}
	}
	return false
}

// isSourceFile reports whether text is the path of a source file, whole or relative to the root.
func (x *Index) isSourceFile(text string) bool {
	if !strings.ContainsAny(text, `./\`) {
		return false
	}
	clean := srcpath.Clean(text)
	return slices.ContainsFunc([]string{text, clean, x.root() + "/" + clean}, func(path string) bool {
		_, found := slices.BinarySearch(x.Paths(), path)
		return found
	})
}

// isObjectFile reports whether text names the object file or library member of a unit.
func (x *Index) isObjectFile(text string) bool {
	return strings.Contains(text, ".") && slices.Contains(x.unitsOfObjectFile(text), true)
}

// unitsOfObjectFile marks the units whose object file or library member has a name, or a path that ends in it.
func (x *Index) unitsOfObjectFile(name string) []bool {
	units := make([]bool, len(x.Profile.Units))
	for i := range units {
		unit := &x.Profile.Units[i]
		units[i] = endsInPath(group.ObjectName(unit), name) || endsInPath(unit.Object, name)
	}
	return units
}

// markObjectFile marks the ranges of an object file or library member. It returns nil if
// there are none. One source may be compiled into several members, so these may be part of a row.
func (x *Index) markObjectFile(name string) []bool {
	units := x.unitsOfObjectFile(name)
	marks := make([]bool, x.Profile.Ranges.Len())
	for i, unit := range x.Profile.Ranges.UnitID {
		marks[i] = at(units, unit)
	}
	if !slices.Contains(marks, true) {
		return nil
	}
	return marks
}

// isUnit reports whether text is the name of a unit, or the end of its path.
func (x *Index) isUnit(text string) bool {
	for i := range x.Profile.Units {
		if endsInPath(group.UnitName(&x.Profile.Units[i]), text) {
			return true
		}
	}
	return false
}

// endsInPath reports whether ending is all of path, or follows one of its slashes.
func endsInPath(path, ending string) bool {
	rest, found := strings.CutSuffix(path, ending)
	return found && (rest == "" || strings.HasSuffix(rest, "/"))
}
