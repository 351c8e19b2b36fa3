package macho

import (
	"bytes"
	"strings"

	"github.com/binsize/binsize/internal/binary/objfile"
)

// describeDebug recognises a DWARF section, whose name may have been truncated to 16 bytes.
func (f *reader) describeDebug(s *objfile.Section) {
	f.MarkDebug(s, "__")
	if s.Debug == "" || len(s.Name) != 16 {
		return
	}
	for _, whole := range []string{"str_offsets", "line_str", "rnglists", "loclists", "pubnames", "pubtypes", "gdb_scripts"} {
		if strings.HasPrefix(whole, s.Debug) {
			s.Debug = whole
		}
	}
}

// DWARF returns the sections of the __DWARF segment. Those of an object file
// hold its own addresses already, unless it was moved.
func (f *reader) DWARF() []objfile.DebugSections {
	return f.CollectDWARF(func(i int) (objfile.DebugSection, bool) {
		s := &f.Sections[i]
		if f.shift == 0 || objfile.IsGNUCompressed(s) {
			return f.DebugContents(s), true
		}
		return objfile.DebugSection{Size: s.Size, Load: func(func([]byte)) ([]byte, error) { return f.shifted(i), nil }}, true
	})
}

// shifted returns a copy of a section in which the addresses, which its relocations point out, are moved.
func (f *reader) shifted(section int) []byte {
	// A little-endian relocation has a section's number, flags, a size and a type, from the low bits up.
	const notAbsolute, sizeAt = 0xf9000000, 25
	data := bytes.Clone(f.Contents(&f.Sections[section]))
	for c := f.cursor(f.headers[section].relocations); c.Len() >= 8; {
		offset, info := c.U32(), c.U32()
		target := int(info&0xffffff) - 1
		field, ok := objfile.WholeFile(data).Part(uint64(offset), 1<<(info>>sizeAt&3))
		switch {
		case !ok || info&notAbsolute != 0 || target < 0 || target >= len(f.headers) || !f.Sections[target].Loaded:
		case field.Size() == 8:
			f.ByteOrder.PutUint64(field.Data, f.ByteOrder.Uint64(field.Data)+f.shift)
		case field.Size() == 4:
			f.ByteOrder.PutUint32(field.Data, f.ByteOrder.Uint32(field.Data)+uint32(f.shift))
		}
	}
	return data
}
