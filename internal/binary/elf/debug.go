package elf

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/base/inflate"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// describeDebug marks a DWARF section, which may be compressed in one of two ways.
func (e *reader) describeDebug(section *objfile.Section, s *elf.Section) {
	e.bin.MarkDebug(section, ".")
	if section.Debug == "" {
		return
	}
	if size := e.debugContents(section, s).Size; size != section.Size {
		section.InflatedSize = size
	}
}

// debugContents returns a DWARF section, and reads its compression header if it has one.
func (e *reader) debugContents(section *objfile.Section, s *elf.Section) objfile.DebugSection {
	if s.Flags&elf.SHF_COMPRESSED == 0 {
		return e.bin.DebugContents(section)
	}
	c := cursor.New(e.bin.Contents(section), e.bin.ByteOrder)
	kind := elf.CompressionType(c.U32())
	c.Align(e.bin.PointerSize)
	size := c.Uint(e.bin.PointerSize)
	c.Skip(uint64(e.bin.PointerSize))
	switch kind {
	case elf.COMPRESS_ZLIB:
		return objfile.Compressed(c.Rest(), size, inflate.Zlib)
	case elf.COMPRESS_ZSTD:
		return objfile.Compressed(c.Rest(), size, objfile.InflateZstd)
	}
	return objfile.Unreadable(fmt.Errorf("compression type %d is not supported", kind))
}

// DWARF returns the debug sections, relocated if this is an object file.
func (e *reader) DWARF() []objfile.DebugSections {
	return e.bin.CollectDWARF(func(i int) (objfile.DebugSection, bool) {
		// Type units come in groups, each with a .debug_info of its own. In a .dwo
		// file they are in no group, but the compile unit comes last.
		if e.file.Sections[i].Flags&elf.SHF_GROUP != 0 {
			return objfile.DebugSection{}, false
		}
		contents := e.debugContents(&e.bin.Sections[i], e.file.Sections[i])
		if table, ok := e.relocationsOf[i]; ok {
			return e.relocated(contents, table), true
		}
		return contents, true
	})
}

// relocated returns a debug section that applies a table of relocations when it is loaded.
func (e *reader) relocated(contents objfile.DebugSection, table int) objfile.DebugSection {
	return objfile.DebugSection{Size: contents.Size, Load: func(func([]byte)) ([]byte, error) {
		data, err := contents.Load(nil)
		if err != nil {
			return nil, err
		}
		data = slices.Clone(data)
		return data, e.relocate(data, table)
	}}
}

// classifyDebugRelocations counts the relocations of debug sections as debug
// info, since strip removes them together.
func (e *reader) classifyDebugRelocations() {
	for i, header := range e.file.Sections {
		s := &e.bin.Sections[i]
		if s.Kind != format.SectionRelocations || s.Loaded || uint64(header.Info) >= uint64(len(e.file.Sections)) {
			continue
		}
		if e.bin.Sections[header.Info].Kind == format.SectionDebug {
			s.Kind = format.SectionDebug
		}
	}
}

// debugFileKind recognises a file that holds only debug info. Tools make one by
// turning each loaded section, except the notes, into one without contents.
func (e *reader) debugFileKind() objfile.DebugFileKind {
	var hasDebugInfo, hasSplitInfo, hasEmptiedSection, hasSymbols bool
	for i, header := range e.file.Sections {
		s := &e.bin.Sections[i]
		switch {
		case s.Loaded && s.Size > 0 && header.Type != elf.SHT_NOTE:
			return ""
		case s.Zerofill > 0 && (s.Kind == format.SectionCode || header.Flags&elf.SHF_WRITE == 0):
			hasEmptiedSection = true
		case header.Type == elf.SHT_SYMTAB:
			hasSymbols = true
		case s.Debug != "" && strings.HasSuffix(s.Name, ".dwo"):
			hasSplitInfo = true
		case s.Debug != "":
			hasDebugInfo = true
		}
	}
	switch {
	case hasEmptiedSection:
		return objfile.SeparateDebugFile
	case hasSplitInfo && e.bin.Section(".debug_cu_index") != nil:
		return objfile.DWARFPackage
	case hasSplitInfo && !hasDebugInfo:
		return objfile.SplitDWARFFile
	case hasDebugInfo && !hasSymbols: // what dwz moved out of several debug files
		return objfile.SeparateDebugFile
	}
	return ""
}
