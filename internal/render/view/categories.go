package view

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
)

// The built-in categories, which colour an output when there is no category file.
const (
	CategoryOther int32 = iota
	CategoryCode
	CategoryData
	CategoryMetadata
	CategoryDebug
	CategoryPadding
)

// SectionCategory returns the built-in category of a section.
func SectionCategory(s *format.Section) int32 {
	switch s.Kind {
	case format.SectionCode:
		return CategoryCode
	case format.SectionData:
		return CategoryData
	case format.SectionUnwind, format.SectionRelocations, format.SectionSymbols, format.SectionMetadata, format.SectionHeaders:
		return CategoryMetadata
	case format.SectionDebug:
		return CategoryDebug
	case format.SectionPadding:
		return CategoryPadding
	}
	return CategoryOther
}

// Category returns the category of range i in the category file, or None if it is in
// none. Without such a file, it returns the built-in category of the range's section.
func (b *Build) Category(i int) int32 {
	if b.categories != nil {
		return b.categories[i]
	}
	return SectionCategory(&b.Profile.Sections[b.Profile.Ranges.SectionID[i]])
}

// CategoryName returns the name of a row's category in the category file, or "" if there is no such file.
func (c *Content) CategoryName(r Row) string {
	switch {
	case c.Categories == nil:
		return ""
	case r.Category == format.None:
		return group.Other
	}
	return c.Categories.Names[r.Category]
}
