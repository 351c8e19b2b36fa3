package pe

import (
	"cmp"
	"debug/pe"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

const exportHeaderSize = 40

// exportTable is the export table ("The .edata Section").
type exportTable struct {
	headerAt, addressesAt, namesAt, ordinalsAt int64 // file offsets

	directory pe.DataDirectory
	library   uint32 // RVA of the name
	addresses []uint32
	names     []exportName
}

type exportName struct {
	name   string
	offset int64
	index  uint16 // in addresses
}

// exportDirectories locates the export table, and the second one of an ARM64X image.
func (p *imageFile) exportDirectories() []pe.DataDirectory {
	return slices.Compact([]pe.DataDirectory{p.directories[pe.IMAGE_DIRECTORY_ENTRY_EXPORT], p.hybrid.exports})
}

// exports returns an export table, or nil if there is none.
func (p *imageFile) exports(directory pe.DataDirectory) (*exportTable, error) {
	c := p.table(directory)
	if c.Len() == 0 {
		return nil, c.Err()
	}
	e := &exportTable{directory: directory, headerAt: int64(c.Pos())}
	c.Skip(12)
	e.library, _ = c.U32(), c.U32()
	addressCount, nameCount := uint64(c.U32()), uint64(c.U32())
	table := func(count uint64) (cursor.Cursor, int64) {
		if rva := c.U32(); count > 0 {
			t := p.at(rva)
			return t, int64(t.Pos())
		}
		return cursor.Cursor{}, 0
	}
	var addresses, names, ordinals cursor.Cursor
	addresses, e.addressesAt = table(addressCount)
	names, e.namesAt = table(nameCount)
	ordinals, e.ordinalsAt = table(nameCount)

	e.addresses = make([]uint32, addresses.Count(addressCount, 4))
	for i := range e.addresses {
		e.addresses[i] = addresses.U32()
	}
	e.names = make([]exportName, names.Count(nameCount, 4))
	budget := p.bin.NameBudget()
	for i := range e.names {
		name, offset, err := p.stringAt(names.U32())
		if err := cmp.Or(err, budget.Spend(len(name))); err != nil {
			return nil, err
		}
		e.names[i] = exportName{name, offset, ordinals.U16()}
		if int(e.names[i].index) >= len(e.addresses) {
			return nil, cmp.Or(addresses.Err(), fmt.Errorf("%s has no address", name))
		}
	}
	if err := cmp.Or(c.Err(), addresses.Err(), names.Err(), ordinals.Err()); err != nil {
		return nil, err
	}
	return e, nil
}

// forwards reports whether an export's address is that of the name of a function in another library.
func (e *exportTable) forwards(rva uint32) bool {
	return rva-e.directory.VirtualAddress < e.directory.Size
}

func (p *imageFile) exportSymbols() []objfile.Symbol {
	var symbols []objfile.Symbol
	for _, directory := range p.exportDirectories() {
		e, _ := p.exports(directory) // Metadata reports the error
		if e == nil {
			continue
		}
		for _, n := range e.names {
			rva := p.hybrid.redirected(e.addresses[n.index])
			if section := p.partOf(rva); section != format.None && !e.forwards(rva) {
				symbols = append(symbols, p.newSymbol(n.name, p.address(rva), section))
			}
		}
	}
	return symbols
}

func (p *imageFile) exportMetadata(to *objfile.Metadata) error {
	for _, directory := range p.exportDirectories() {
		if err := p.exportTableMetadata(directory, to); err != nil {
			return err
		}
	}
	return nil
}

func (p *imageFile) exportTableMetadata(directory pe.DataDirectory, to *objfile.Metadata) error {
	e, err := p.exports(directory)
	if e == nil {
		return err
	}
	to.Mark(e.headerAt, exportHeaderSize, format.RangeHeaders)
	if library, offset, err := p.stringAt(e.library); err == nil {
		to.Mark(offset, int64(len(library)+1), format.RangeHeaders)
	}
	owners := make([]objfile.Entry, len(e.addresses))
	for i, rva := range e.addresses {
		owners[i] = objfile.Entry{Owner: p.address(p.hybrid.redirected(rva))}
		if rva == 0 { // an ordinal that is not in use
			owners[i] = objfile.PaddingEntry
		} else if e.forwards(rva) {
			target, offset, err := p.stringAt(rva)
			if err != nil {
				return err
			}
			owners[i] = objfile.ImportEntry(to.AddImport(target))
			to.Add(offset, int64(len(target)+1), owners[i])
		}
		to.Add(e.addressesAt+4*int64(i), 4, owners[i])
	}
	for i, n := range e.names {
		to.Add(e.namesAt+4*int64(i), 4, owners[n.index])
		to.Add(e.ordinalsAt+2*int64(i), 2, owners[n.index])
		to.Add(n.offset, int64(len(n.name)+1), owners[n.index])
	}
	return nil
}
