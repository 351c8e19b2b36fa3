package objfile

import (
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
)

// MarkDebug recognises a DWARF section, once it is known where it lies. The
// container starts its names with prefix, as in ".debug_info" or "__zdebug_info".
func (b *Binary) MarkDebug(s *Section, prefix string) {
	if name, ok := strings.CutPrefix(s.Name, prefix+"debug_"); ok {
		s.Debug = strings.TrimSuffix(name, ".dwo")
	} else if name, ok := strings.CutPrefix(s.Name, prefix+"zdebug_"); ok {
		s.Debug = strings.TrimSuffix(name, ".dwo")
		if size := b.DebugContents(s).Size; size != s.Size {
			s.InflatedSize = size
		}
	}
}

// DebugContents returns a DWARF section that needs no relocating.
func (b *Binary) DebugContents(s *Section) DebugSection {
	if IsGNUCompressed(s) {
		return gnuCompressed(b.Contents(s))
	}
	return Stored(b.Contents(s))
}

func IsGNUCompressed(s *Section) bool {
	return strings.HasPrefix(s.Name, ".zdebug_") || strings.HasPrefix(s.Name, "__zdebug_")
}

// isSplitDWARF reports whether a DWARF section belongs to a .dwo file or a package of them.
func isSplitDWARF(s *Section) bool {
	return strings.HasSuffix(s.Name, ".dwo") || s.Debug == "cu_index" || s.Debug == "tu_index"
}

// CollectDWARF gathers the DWARF sections, if they describe anything. Of
// several sections with one name, the last that is not empty is used.
func (b *Binary) CollectDWARF(contents func(section int) (DebugSection, bool)) []DebugSections {
	set := DebugSections{ByName: map[string]DebugSection{}, Split: map[string]DebugSection{}}
	for i := range b.Sections {
		s := &b.Sections[i]
		if s.Debug == "" || s.Size == 0 {
			continue
		}
		section, ok := contents(i)
		switch {
		case !ok:
		case isSplitDWARF(s):
			set.Split[s.Debug] = section
		default:
			set.ByName[s.Debug] = section
		}
	}
	_, hasUnits := set.ByName["info"]
	_, hasSplitUnits := set.Split["info"]
	_, hasStrings := set.ByName["str"] // all that dwz moved to a shared file may be strings
	if !hasUnits && !hasSplitUnits && !hasStrings {
		return nil
	}
	return []DebugSections{set}
}

// LinkedDWARF is [Tables.DWARF] for a binary whose debug sections need no relocating.
func (b *Binary) LinkedDWARF() []DebugSections {
	return b.CollectDWARF(func(i int) (DebugSection, bool) { return b.DebugContents(&b.Sections[i]), true })
}

// ReadDebugLink reads the contents of .gnu_debuglink.
func (b *Binary) ReadDebugLink(data []byte) {
	c := cursor.New(data, b.ByteOrder)
	b.Links.Path = c.CString()
	c.Align(4)
	b.Links.CRC = c.U32()
}
