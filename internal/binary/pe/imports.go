package pe

import (
	"debug/pe"
	"errors"
	"fmt"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// importWalker walks import tables ("The .idata Section", "Delay-Load Import Tables").
type importWalker struct {
	*imageFile
	to *objfile.Metadata
	// budget is how many more imports the file has room for, should its tables overlap.
	budget int
}

func (p *imageFile) importMetadata(to *objfile.Metadata) error {
	return p.walkImports(to, pe.IMAGE_DIRECTORY_ENTRY_IMPORT, func(c *cursor.Cursor) (name, lookup uint32, others [3]uint32) {
		lookup, _, _, name, others[0] = c.U32(), c.U32(), c.U32(), c.U32(), c.U32()
		if lookup == 0 { // until it is loaded, the address table is a copy
			return name, others[0], [3]uint32{}
		}
		return name, lookup, others
	})
}

func (p *imageFile) delayImportMetadata(to *objfile.Metadata) error {
	return p.walkImports(to, pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT, func(c *cursor.Cursor) (name, lookup uint32, others [3]uint32) {
		_, name, _, others[0] = c.U32(), c.U32(), c.U32(), c.U32()
		lookup, others[1], others[2], _ = c.U32(), c.U32(), c.U32(), c.U32()
		return name, lookup, others
	})
}

// walkImports reads a list of libraries. Of each, descriptor reads the RVAs of its
// name, of its lookup table, and of the other tables that have a slot for each import.
func (p *imageFile) walkImports(to *objfile.Metadata, directory int, descriptor func(*cursor.Cursor) (name, lookup uint32, others [3]uint32)) error {
	if p.directories[directory].VirtualAddress == 0 {
		return nil
	}
	w := importWalker{p, to, len(p.bin.Data) / p.bin.PointerSize}
	for c := p.at(p.directories[directory].VirtualAddress); ; {
		start := c.Pos()
		name, lookup, others := descriptor(&c)
		if c.Err() != nil {
			return c.Err()
		}
		to.Mark(int64(start), int64(c.Pos()-start), format.RangeHeaders)
		if name == 0 {
			return nil
		}
		library, offset, err := p.stringAt(name)
		if err != nil {
			return err
		}
		to.Mark(offset, int64(len(library)+1), format.RangeHeaders)
		if err := w.library(library, lookup, others); err != nil {
			return fmt.Errorf("%s: %w", library, err)
		}
	}
}

func (w *importWalker) library(library string, lookup uint32, others [3]uint32) error {
	size := w.bin.PointerSize
	for c, slot := w.at(lookup), uint32(0); ; slot += uint32(size) {
		value := c.Uint(size)
		if c.Err() != nil {
			return c.Err()
		}
		if w.budget--; w.budget < 0 {
			return errors.New("tables overlap")
		}
		owner := objfile.HeaderEntry
		if value != 0 {
			index, err := w.name(library, value)
			if err != nil {
				return err
			}
			owner = objfile.ImportEntry(index)
		}
		// The address table comes first, since that is what code refers to.
		for _, table := range [...]uint32{others[0], lookup, others[1], others[2]} {
			if at := w.at(table + slot); table != 0 && at.Len() >= size {
				w.to.Add(int64(at.Pos()), int64(size), owner)
			}
		}
		if value == 0 {
			return nil
		}
	}
}

// name adds the import that a slot of a lookup table names, and gives it its hint and name.
func (w *importWalker) name(library string, slot uint64) (int, error) {
	if byOrdinal := slot>>(8*w.bin.PointerSize-1) != 0; byOrdinal {
		return w.to.AddImport(fmt.Sprintf("%s#%d", library, uint16(slot))), nil
	}
	c := w.at(uint32(slot))
	start := c.Pos()
	c.Skip(2)
	name := c.CString()
	if c.Align(2); c.Err() != nil {
		return 0, c.Err()
	}
	index := w.to.AddImport(name)
	w.to.ServesImport(int64(start), int64(c.Pos()-start), index)
	return index, nil
}

// stringAt returns the zero-ended string at an RVA, and its file offset.
func (p *imageFile) stringAt(rva uint32) (string, int64, error) {
	c := p.at(rva)
	offset := int64(c.Pos())
	return c.CString(), offset, c.Err()
}
