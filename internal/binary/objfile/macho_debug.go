package objfile

import (
	"bytes"
	"strings"
)

// describeDebug recognises a DWARF section, whose name may have been cut to 16 bytes.
func (f *machoFile) describeDebug(s *Section) {
	if f.markDebug(s, "__"); s.Debug == "" || len(s.Name) != 16 {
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
func (f *machoFile) DWARF() []DebugSections {
	return f.debugSections(func(i int) (DebugSection, bool) {
		s := &f.Sections[i]
		if f.shift == 0 || isGNUCompressed(s) {
			return f.debugContents(s), true
		}
		return DebugSection{Size: s.Size, Load: func(func([]byte)) ([]byte, error) { return f.shifted(i), nil }}, true
	})
}

// shifted returns a copy of a section in which the addresses, which its relocations point out, are moved.
func (f *machoFile) shifted(section int) []byte {
	// A little-endian relocation has a section's number, flags, a size and a type, from the low bits up.
	const notAbsolute, sizeAt = 0xf9000000, 25
	data := bytes.Clone(f.Contents(&f.Sections[section]))
	for c := f.cursor(f.headers[section].relocations); c.Len() >= 8; {
		offset, info := c.U32(), c.U32()
		target := int(info&0xffffff) - 1
		field, ok := extent{0, data}.part(uint64(offset), 1<<(info>>sizeAt&3))
		switch {
		case !ok || info&notAbsolute != 0 || target < 0 || target >= len(f.headers) || !f.Sections[target].Loaded:
		case field.size() == 8:
			f.ByteOrder.PutUint64(field.data, f.ByteOrder.Uint64(field.data)+f.shift)
		case field.size() == 4:
			f.ByteOrder.PutUint32(field.data, f.ByteOrder.Uint32(field.data)+uint32(f.shift))
		}
	}
	return data
}
