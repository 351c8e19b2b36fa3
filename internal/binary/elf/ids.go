package elf

import (
	"debug/elf"
	"encoding/hex"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

func (e *reader) readIDs() {
	id := e.buildID()
	e.bin.BuildID = hex.EncodeToString(id)
	e.bin.CodeID = e.bin.BuildID
	if len(id) == 0 {
		id = objfile.TextID(e.contents(".text"))
	}
	e.bin.DebugID = objfile.BreakpadID(id, e.bin.ByteOrder, 0)
}

func (e *reader) buildID() []byte {
	var notes [][]byte
	for i, s := range e.file.Sections {
		if s.Type == elf.SHT_NOTE {
			notes = append(notes, e.bin.Contents(&e.bin.Sections[i]))
		}
	}
	for _, p := range e.file.Progs {
		if p.Type == elf.PT_NOTE && p.Filesz > 0 && e.checkExtent("", p.Off, p.Filesz) == nil {
			notes = append(notes, e.bin.Data[p.Off:p.Off+p.Filesz])
		}
	}
	const ntGNUBuildID = 3
	for _, data := range notes {
		for c := cursor.New(data, e.bin.ByteOrder); c.Len() > 0; c.Align(4) {
			nameSize, size, kind := c.U32(), c.U32(), c.U32()
			name := c.Bytes(uint64(nameSize))
			c.Align(4)
			if id := c.Bytes(uint64(size)); kind == ntGNUBuildID && string(name) == "GNU\x00" {
				return id
			}
		}
	}
	return nil
}

func (e *reader) readLinks() {
	links := &e.bin.Links
	e.bin.ReadDebugLink(e.contents(".gnu_debuglink"))

	links.Soname = e.soname()
	links.MiniDebugInfo = e.contents(".gnu_debugdata")

	if data := e.contents(".gnu_debugaltlink"); data != nil {
		c := cursor.Little(data)
		links.Shared, links.SharedID = c.CString(), hex.EncodeToString(c.Rest())
		return
	}
	// DWARF 5, section 7.3.6. The supplementary file has no build ID but this checksum.
	c := cursor.New(e.contents(".debug_sup"), e.bin.ByteOrder)
	c.Skip(2)
	supplementary, path, id := c.U8() != 0, c.CString(), hex.EncodeToString(c.Bytes(c.ULEB()))
	if !supplementary {
		links.Shared, links.SharedID = path, id
	} else if e.bin.BuildID == "" {
		e.bin.BuildID = id
	}
}

// contents returns the file bytes of the first section of a name, or nil.
func (e *reader) contents(name string) []byte {
	if s := e.bin.Section(name); s != nil {
		return e.bin.Contents(s)
	}
	return nil
}
