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
	keep      *objfile.Extent // nil if nothing reads it
}

// linkEditTables returns the tables that a command locates, and how many bytes come before them.
func (f *reader) linkEditTables(command uint32) (tables []linkEditTable, skip uint64) {
	const symbols, relocations, metadata = format.SectionSymbols, format.SectionRelocations, format.SectionMetadata
	switch command &^ 0x80000000 { // the top bit says that dyld must know the command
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
	default:
		if table, ok := map[uint32]linkEditTable{
			0x16: {"two-level hints", symbols, 4, nil},
			0x1d: {"code signature", metadata, 1, &f.signature},
			0x1e: {"segment split info", relocations, 1, nil},
			0x26: {"function starts", symbols, 1, &f.functionStarts},
			0x29: {"data in code", metadata, 1, &f.dataInCode},
			0x2b: {"code signing requirements", metadata, 1, nil},
			0x2e: {"optimization hints", metadata, 1, nil},
			0x33: {"export trie", symbols, 1, &f.exports},
			0x34: {"chained fixups", relocations, 1, &f.fixups},
			0x36: {"atom info", metadata, 1, nil},
			0x37: {"function variants", metadata, 1, nil},
			0x38: {"function variant fixups", relocations, 1, nil},
		}[command&^0x80000000]; ok {
			tables = append(tables, table)
		}
		return tables, 0
	}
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
