package macho

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// linkEditTable is a table that a load command locates by an offset and a count.
type linkEditTable struct {
	name      string
	kind      format.SectionKind
	entrySize int
	keep      *objfile.Extent // where to store its extent, or nil if nothing reads it
}

// linkEditTables returns the tables that a command locates, and how many bytes come before them.
func (f *reader) linkEditTables(command uint32) (tables []linkEditTable, skip uint64) {
	const symbols, relocations, metadata = format.SectionSymbols, format.SectionRelocations, format.SectionMetadata
	one := func(name string, kind format.SectionKind, entrySize int, keep *objfile.Extent) ([]linkEditTable, uint64) {
		return []linkEditTable{{name, kind, entrySize, keep}}, 0
	}
	const requiredByDyld = 0x80000000
	switch command &^ requiredByDyld {
	case 0x02: // LC_SYMTAB
		return []linkEditTable{{"symbol table", symbols, f.symbolSize(), &f.symtab}, {"string table", symbols, 1, &f.strtab}}, 0
	case 0x0b: // LC_DYSYMTAB
		return []linkEditTable{
			{"table of contents", symbols, 8, nil}, {"module table", symbols, 48 + f.PointerSize, nil},
			{"referenced symbols", symbols, 4, nil}, {"indirect symbols", symbols, 4, &f.indirect},
			{"external relocations", relocations, 8, nil}, {"local relocations", relocations, 8, nil},
		}, 24
	case 0x22: // LC_DYLD_INFO
		return []linkEditTable{
			{"rebase info", relocations, 1, &f.rebases}, {"binding info", symbols, 1, &f.binds},
			{"weak binding info", symbols, 1, &f.weakBinds}, {"lazy binding info", symbols, 1, &f.lazyBinds},
			{"export trie", symbols, 1, &f.exports},
		}, 0
	case 0x16: // LC_TWOLEVEL_HINTS
		return one("two-level hints", symbols, 4, nil)
	case 0x1d: // LC_CODE_SIGNATURE
		return one("code signature", metadata, 1, &f.signature)
	case 0x1e: // LC_SEGMENT_SPLIT_INFO
		return one("segment split info", relocations, 1, nil)
	case 0x26: // LC_FUNCTION_STARTS
		return one("function starts", symbols, 1, &f.functionStarts)
	case 0x29: // LC_DATA_IN_CODE
		return one("data in code", metadata, 1, &f.dataInCode)
	case 0x2b: // LC_DYLIB_CODE_SIGN_DRS
		return one("code signing requirements", metadata, 1, nil)
	case 0x2e: // LC_LINKER_OPTIMIZATION_HINT
		return one("optimization hints", metadata, 1, nil)
	case 0x33: // LC_DYLD_EXPORTS_TRIE
		return one("export trie", symbols, 1, &f.exports)
	case 0x34: // LC_DYLD_CHAINED_FIXUPS
		return one("chained fixups", relocations, 1, &f.fixups)
	case 0x36: // LC_ATOM_INFO
		return one("atom info", metadata, 1, nil)
	case 0x37: // LC_FUNCTION_VARIANTS
		return one("function variants", metadata, 1, nil)
	case 0x38: // LC_FUNCTION_VARIANT_FIXUPS
		return one("function variant fixups", relocations, 1, nil)
	}
	return nil, 0
}

// readLinkEdit appends the tables that a load command locates to parts.
func (f *reader) readLinkEdit(parts []objfile.Section, c *cursor.Cursor, command uint32) []objfile.Section {
	tables, skip := f.linkEditTables(command)
	c.Skip(skip)
	for _, table := range tables {
		e := f.within(c, "the "+table.name, uint64(c.U32()), uint64(c.U32())*uint64(table.entrySize))
		if table.keep != nil && e.Size() > 0 {
			*table.keep = e
		}
		parts = append(parts, objfile.Pseudo(table.name, table.kind, e.Offset, e.Size()))
	}
	return parts
}
