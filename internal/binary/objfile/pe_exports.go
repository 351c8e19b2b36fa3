package objfile

import (
	"cmp"
	"debug/pe"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
)

const peExportHeaderSize = 40

// peExports is the export table ("The .edata Section").
type peExports struct {
	headerAt, addressesAt, namesAt, ordinalsAt int64 // file offsets

	directory pe.DataDirectory
	library   uint32 // RVA of the name
	addresses []uint32
	names     []peExportName
}

type peExportName struct {
	name   string
	offset int64
	index  uint16 // in addresses
}

// exportDirectories locates the export table, and the second one of an ARM64X image.
func (p *peFile) exportDirectories() []pe.DataDirectory {
	return slices.Compact([]pe.DataDirectory{p.directories[pe.IMAGE_DIRECTORY_ENTRY_EXPORT], p.hybrid.exports})
}

// exports returns an export table, or nil if there is none.
func (p *peFile) exports(directory pe.DataDirectory) (*peExports, error) {
	c := p.table(directory)
	if c.Len() == 0 {
		return nil, c.Err()
	}
	e := &peExports{directory: directory, headerAt: int64(c.Pos())}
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
	e.names = make([]peExportName, names.Count(nameCount, 4))
	for i := range e.names {
		name, offset, err := p.stringAt(names.U32())
		if err != nil {
			return nil, err
		}
		e.names[i] = peExportName{name, offset, ordinals.U16()}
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
func (e *peExports) forwards(rva uint32) bool {
	return rva-e.directory.VirtualAddress < e.directory.Size
}

func (p *peFile) exportSymbols() []Symbol {
	var symbols []Symbol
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

func (p *peFile) exportMetadata(to *Metadata) error {
	for _, directory := range p.exportDirectories() {
		if err := p.exportTableMetadata(directory, to); err != nil {
			return err
		}
	}
	return nil
}

func (p *peFile) exportTableMetadata(directory pe.DataDirectory, to *Metadata) error {
	e, err := p.exports(directory)
	if e == nil {
		return err
	}
	to.mark(e.headerAt, peExportHeaderSize, format.RangeHeaders)
	if library, offset, err := p.stringAt(e.library); err == nil {
		to.mark(offset, int64(len(library)+1), format.RangeHeaders)
	}
	owners := make([]Entry, len(e.addresses))
	for i, rva := range e.addresses {
		owners[i] = Entry{Owner: p.address(p.hybrid.redirected(rva))}
		if rva == 0 { // an ordinal that is not in use
			owners[i] = paddingEntry
		} else if e.forwards(rva) {
			target, offset, err := p.stringAt(rva)
			if err != nil {
				return err
			}
			owners[i] = importEntry(to.addImport(target))
			to.add(offset, int64(len(target)+1), owners[i])
		}
		to.add(e.addressesAt+4*int64(i), 4, owners[i])
	}
	for i, n := range e.names {
		to.add(e.namesAt+4*int64(i), 4, owners[n.index])
		to.add(e.ordinalsAt+2*int64(i), 2, owners[n.index])
		to.add(n.offset, int64(len(n.name)+1), owners[n.index])
	}
	return nil
}
