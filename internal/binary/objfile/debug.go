package objfile

import (
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
)

// markDebug recognises a DWARF section, once it is known where it lies. The
// container starts its names with prefix, as in ".debug_info" or "__zdebug_info".
func (b *Binary) markDebug(s *Section, prefix string) {
	if name, ok := strings.CutPrefix(s.Name, prefix+"debug_"); ok {
		s.Debug = name
	} else if name, ok := strings.CutPrefix(s.Name, prefix+"zdebug_"); ok {
		s.Debug = name
		if size := b.debugContents(s).Size; size != s.Size {
			s.InflatedSize = size
		}
	}
}

// debugContents returns a DWARF section that needs no relocating.
func (b *Binary) debugContents(s *Section) DebugSection {
	if isGNUCompressed(s) {
		return gnuCompressed(b.Contents(s))
	}
	return Stored(b.Contents(s))
}

func isGNUCompressed(s *Section) bool {
	return strings.HasPrefix(s.Name, ".zdebug_") || strings.HasPrefix(s.Name, "__zdebug_")
}

// debugSections gathers the sections that are marked as DWARF, if they describe anything.
func (b *Binary) debugSections(contents func(section int) DebugSection) []DebugSections {
	byName := map[string]DebugSection{}
	for i := range b.Sections {
		if s := &b.Sections[i]; s.Debug != "" && s.Size > 0 {
			byName[s.Debug] = contents(i)
		}
	}
	if _, ok := byName["info"]; !ok {
		return nil
	}
	return []DebugSections{{ByName: byName}}
}

// linkedDWARF is [Tables.DWARF] for a binary whose debug sections need no relocating.
func (b *Binary) linkedDWARF() []DebugSections {
	return b.debugSections(func(i int) DebugSection { return b.debugContents(&b.Sections[i]) })
}

// readDebugLink reads the contents of .gnu_debuglink.
func (b *Binary) readDebugLink(data []byte) {
	c := cursor.New(data, b.ByteOrder)
	b.Links.Path = c.CString()
	c.Align(4)
	b.Links.CRC = c.U32()
}
