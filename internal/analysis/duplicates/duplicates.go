// Package duplicates answers from a profile's table of duplicates: what is
// there more than once, and what keeping one copy would save.
//
// Extraction has already compared the bytes. This package gives each copy its
// name and its size in a domain, by finding the ranges that it overlaps.
package duplicates

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/store/column"
)

// Columns is what this package reads, besides the modules and sections.
var Columns = slices.Concat(group.Symbol.Reads(false), []column.Name{
	column.Duplicates, column.RangeStart, column.RangeSize, column.RangeStack, column.StackFunction, column.SymbolStart,
})

// Kind says what the copies of a class are.
type Kind string

// The kinds.
const (
	Function Kind = "function"
	Data     Kind = "data"
	File     Kind = "file" // a member of a package
)

// Class is several identical copies.
type Class struct {
	Kind Kind
	// Copies starts with the one that names the class, which has a name of its own if any has.
	Copies []Copy
	Size   int64 // of one copy, in the file
	Saving int64 // of keeping only one
}

// Copy is a function, a piece of data or a file.
type Copy struct {
	// Name is that of the copy's symbol. Data without one has its text, or else its owner's name.
	Name    string
	Path    string // the file that defines it, or ""
	Module  int32
	Section int32 // or None for a file
	Start   int64 // within the section
	// Anonymous says that it is data whose Name is that of its owner, or a remainder.
	Anonymous bool

	bytes    int64 // in the selection
	selected bool
}

// Find returns the classes that have a selected copy, the largest saving first. Its
// classes of functions are those that a linker would fold. No byte is in two savings:
// what a file holds twice counts only in the first of several identical files.
func Find(s *selection.Selection) []Class { return find(s, false) }

// FindAll is like [Find], but also has the identical functions that a linker leaves alone.
func FindAll(s *selection.Selection) []Class { return find(s, true) }

func find(s *selection.Selection, unfoldable bool) []Class {
	p, marks := s.Profile, s.Marks()
	l := &locator{Profile: p, bytes: s.Bytes}
	classes := identicalFiles(s, marks)
	t := &p.Duplicates
	for lo, hi := range classRows(t) {
		if p.Modules[p.Sections[t.SectionID[lo]].ModuleID].DuplicateOf.Valid {
			continue
		}
		kind := l.kindOf(lo)
		classOf := map[int32]int{} // by fold
		for row := lo; row < hi; row++ {
			var fold int32
			if kind == Function && !unfoldable {
				fold = t.Fold[row]
			}
			if fold == format.None {
				continue
			}
			if _, ok := classOf[fold]; !ok {
				classOf[fold] = len(classes)
				classes = append(classes, Class{Kind: kind, Size: t.Size[row]})
			}
			c := l.describe(row)
			c.bytes, c.selected = l.bytesOf(row), marks[l.firstRange(row)]
			class := &classes[classOf[fold]]
			class.Copies = append(class.Copies, c)
		}
	}
	for i := range classes {
		classes[i].finish()
	}
	classes = slices.DeleteFunc(classes, func(c Class) bool { return c.Saving == 0 })
	slices.SortStableFunc(classes, func(a, b Class) int {
		return cmp.Or(cmp.Compare(b.Saving, a.Saving), strings.Compare(a.Copies[0].Name, b.Copies[0].Name))
	})
	return classes
}

// finish computes the saving, and moves a copy with a name of its own to the front.
func (c *Class) finish() {
	var costliest int64
	for i := range c.Copies {
		c.Saving += c.Copies[i].bytes
		costliest = max(costliest, c.Copies[i].bytes)
	}
	// If a copy is outside the selection, that is the one to keep.
	if !slices.ContainsFunc(c.Copies, func(other Copy) bool { return !other.selected }) {
		c.Saving -= costliest
	}
	slices.SortStableFunc(c.Copies, func(a, b Copy) int { return a.rank() - b.rank() })
}

// rank is lowest for the copies that best name their class.
func (c *Copy) rank() int {
	rank := 0
	if !c.selected {
		rank += 4
	}
	if strings.HasPrefix(c.Name, "[") {
		rank += 2
	}
	if c.Anonymous {
		rank++
	}
	return rank
}

// identicalFiles returns a class for each member of a package that has copies.
func identicalFiles(s *selection.Selection, marks []bool) []Class {
	p := s.Profile
	files := make([]Copy, len(p.Modules))
	for id := range files {
		files[id] = Copy{Name: p.Modules[id].Name, Module: int32(id), Section: format.None, selected: true}
	}
	for i, section := range p.Ranges.SectionID {
		file := &files[p.Sections[section].ModuleID]
		file.bytes += s.Bytes[i]
		file.selected = file.selected && marks[i]
	}
	var classes []Class
	classOf := map[int32]int{}
	for id := range p.Modules {
		m := &p.Modules[id]
		if !m.DuplicateOf.Valid {
			continue
		}
		first := m.DuplicateOf.Value
		if _, ok := classOf[first]; !ok {
			classOf[first] = len(classes)
			classes = append(classes, Class{Kind: File, Size: m.FileSize, Copies: []Copy{files[first]}})
		}
		class := &classes[classOf[first]]
		class.Copies = append(class.Copies, files[id])
	}
	return classes
}
