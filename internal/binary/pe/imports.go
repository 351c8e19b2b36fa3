package pe

import (
	"cmp"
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
	// budget is how many more imports the file has room for. It bounds the work if tables overlap.
	budget int
	names  objfile.NameBudget
}

// importDescriptor has the RVAs of what an image imports from one library.
type importDescriptor struct {
	name   uint32
	lookup uint32 // the table that names each import
	// slots are all the tables that have a slot for each import, or 0. The address
	// table comes first, because code refers to that one.
	slots [4]uint32
}

func readImportDescriptor(c *cursor.Cursor) importDescriptor {
	lookup := c.U32()
	c.Skip(8) // the time stamp and the forwarder chain
	name, addresses := c.U32(), c.U32()
	if lookup == 0 { // until the image is loaded, the address table names the imports too
		return importDescriptor{name: name, lookup: addresses, slots: [4]uint32{addresses}}
	}
	return importDescriptor{name: name, lookup: lookup, slots: [4]uint32{addresses, lookup}}
}

func readDelayDescriptor(c *cursor.Cursor) importDescriptor {
	c.Skip(4) // attributes
	name := c.U32()
	c.Skip(4) // the module's handle
	addresses, lookup, bound, unload := c.U32(), c.U32(), c.U32(), c.U32()
	c.Skip(4) // the time stamp
	return importDescriptor{name: name, lookup: lookup, slots: [4]uint32{addresses, lookup, bound, unload}}
}

func (p *imageFile) importMetadata(to *objfile.Metadata) error {
	return p.walkImports(to, pe.IMAGE_DIRECTORY_ENTRY_IMPORT, readImportDescriptor)
}

func (p *imageFile) delayImportMetadata(to *objfile.Metadata) error {
	return p.walkImports(to, pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT, readDelayDescriptor)
}

// walkImports reads a list of libraries, and gives each import its slots and its name.
func (p *imageFile) walkImports(to *objfile.Metadata, directory int, readDescriptor func(*cursor.Cursor) importDescriptor) error {
	if p.directories[directory].VirtualAddress == 0 {
		return nil
	}
	w := importWalker{p, to, len(p.bin.Data) / p.bin.PointerSize, p.bin.NameBudget()}
	for c := p.at(p.directories[directory].VirtualAddress); ; {
		start := c.Pos()
		d := readDescriptor(&c)
		if c.Err() != nil {
			return c.Err()
		}
		to.Mark(int64(start), int64(c.Pos()-start), format.RangeHeaders)
		if d.name == 0 {
			return nil
		}
		library, offset, err := p.stringAt(d.name)
		if err := cmp.Or(err, w.names.Spend(len(library))); err != nil {
			return err
		}
		to.Mark(offset, int64(len(library)+1), format.RangeHeaders)
		if err := w.library(library, d); err != nil {
			return fmt.Errorf("%s: %w", library, err)
		}
	}
}

func (w *importWalker) library(library string, d importDescriptor) error {
	size := w.bin.PointerSize
	for c, slot := w.at(d.lookup), uint32(0); ; slot += uint32(size) {
		value := c.Uint(size)
		if c.Err() != nil {
			return c.Err()
		}
		w.budget--
		if w.budget < 0 {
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
		for _, table := range d.slots {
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
	c.Align(2)
	if err := cmp.Or(c.Err(), w.names.Spend(len(name))); err != nil {
		return 0, err
	}
	index := w.to.AddImport(name)
	w.to.ServesImport(int64(start), int64(c.Pos()-start), index)
	return index, nil
}

// stringAt returns the NUL-terminated string at an RVA, and its file offset.
func (p *imageFile) stringAt(rva uint32) (string, int64, error) {
	c := p.at(rva)
	offset := int64(c.Pos())
	return c.CString(), offset, c.Err()
}
