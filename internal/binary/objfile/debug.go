package objfile

import (
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
)

// DebugSections maps the name of a DWARF section, without prefix, to its contents.
type DebugSections struct {
	Member string // the library member that they come from, if any
	ByName map[string]DebugSection
	// Split has the sections of split DWARF: those named *.dwo, and a package's
	// "cu_index" and "tu_index". A file may have both sets.
	Split map[string]DebugSection
	// Globals has the value of each WebAssembly global that DWARF adds to the
	// address of a variable, such as the thread-local base. Any other is 0.
	Globals map[uint32]uint64
}

// DebugSection is a section that may need inflating or relocating before use.
type DebugSection struct {
	Size int64 // once inflated
	// Load returns the contents. If ready is not nil, Load may call it with ever
	// longer prefixes of them on the way, so that work can start early.
	Load func(ready func(prefix []byte)) ([]byte, error)
}

// Stored returns a debug section that is usable as it is in the file.
func Stored(data []byte) DebugSection {
	return DebugSection{Size: int64(len(data)), Load: func(func([]byte)) ([]byte, error) { return data, nil }}
}

// MarkDebug sets Debug and InflatedSize if s is a DWARF section. Its offset and size
// must be set already. The prefix is the container's, as in ".debug_info" or "__zdebug_info".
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

// IsGNUCompressed reports whether a DWARF section is named as GNU tools name a compressed one.
func IsGNUCompressed(s *Section) bool {
	return strings.HasPrefix(s.Name, ".zdebug_") || strings.HasPrefix(s.Name, "__zdebug_")
}

// isSplitDWARF reports whether a DWARF section belongs to a .dwo file or a package of them.
func isSplitDWARF(s *Section) bool {
	return strings.HasSuffix(s.Name, ".dwo") || s.Debug == "cu_index" || s.Debug == "tu_index"
}

// CollectDWARF gathers the DWARF sections, if they describe anything. Of
// several sections with one name, the last that is not empty is used. The function
// contents returns the section of an index, or false to leave it out.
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
