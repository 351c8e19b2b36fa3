package pe

import (
	"debug/pe"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// debugEntry is an entry of the debug directory.
type debugEntry struct {
	kind   uint32
	offset int64
	data   []byte
}

func (p *imageFile) debugEntries() []debugEntry {
	const entrySize = 28
	var entries []debugEntry
	for c := p.directory(pe.IMAGE_DIRECTORY_ENTRY_DEBUG); c.Len() >= entrySize; {
		c.Skip(12)
		kind, size, _, offset := c.U32(), c.U32(), c.U32(), c.U32()
		if data, err := p.bin.Part("", uint64(offset), uint64(size)); err == nil && size > 0 {
			entries = append(entries, debugEntry{kind, int64(offset), data})
		}
	}
	return entries
}

// readDebugID reads the CodeView record, which names the PDB.
func (p *imageFile) readDebugID() {
	const codeView = 2
	for _, entry := range p.debugEntries() {
		c := cursor.Little(entry.data)
		signature, guid, age := c.Bytes(4), c.Bytes(16), c.U32()
		if entry.kind != codeView || string(signature) != "RSDS" || c.Err() != nil {
			continue
		}
		p.bin.DebugID = objfile.BreakpadID(guid, binary.LittleEndian, age)
		p.bin.BuildID = strings.ToLower(p.bin.DebugID[:hex.EncodedLen(len(guid))])
		// MinGW's --build-id makes the record too, but with no path.
		path := strings.Clone(objfile.PaddedString(c.Rest()))
		p.bin.Links.Path, p.bin.DebugName = path, srcpath.Base(path)
		break
	}
	if s := p.sectionNamed(".gnu_debuglink"); s != nil && p.bin.Links.Path == "" {
		p.bin.ReadDebugLink(p.bin.Contents(&s.Section))
	}
	if p.bin.DebugID == "" {
		var text []byte
		if s := p.sectionNamed(".text"); s != nil {
			text = p.bin.Contents(&s.Section)
		}
		p.bin.DebugID = objfile.BreakpadID(objfile.TextID(text), binary.LittleEndian, 0)
	}
}

// usesLTCG reports whether Microsoft's linker generated the code. It lists its groups
// of sections in a debug entry, whose signature names the kind of optimisation, or is 0.
func (p *imageFile) usesLTCG() format.Optional[bool] {
	const pogo = 13 // IMAGE_DEBUG_TYPE_POGO
	for _, entry := range p.debugEntries() {
		if entry.kind == pogo {
			c := cursor.Little(entry.data)
			return format.Some(c.U32() != 0)
		}
	}
	return format.Optional[bool]{}
}

// DWARF returns the debug sections of a binary from MinGW or Go.
func (p *imageFile) DWARF() []objfile.DebugSections { return p.bin.LinkedDWARF() }
