package pe

import (
	"debug/pe"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf16"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// resourceTypes are the RT_ constants of winuser.h.
var resourceTypes = map[uint32]string{
	1: "CURSOR", 2: "BITMAP", 3: "ICON", 4: "MENU", 5: "DIALOG", 6: "STRING", 7: "FONTDIR", 8: "FONT",
	9: "ACCELERATOR", 10: "RCDATA", 11: "MESSAGETABLE", 12: "GROUP_CURSOR", 14: "GROUP_ICON", 16: "VERSION",
	17: "DLGINCLUDE", 19: "PLUGPLAY", 20: "VXD", 21: "ANICURSOR", 22: "ANIICON", 23: "HTML", 24: "MANIFEST",
}

// resourceWalker walks the tree of resources by type, name and language ("The .rsrc Section").
type resourceWalker struct {
	*imageFile
	root    uint32 // RVA that the tree's offsets count from
	budget  int    // how many more bytes a tree without a cycle can have
	symbols []objfile.Symbol
	headers objfile.Metadata
}

func (p *imageFile) resources() (*resourceWalker, error) {
	r := &resourceWalker{imageFile: p, root: p.directories[pe.IMAGE_DIRECTORY_ENTRY_RESOURCE].VirtualAddress, budget: len(p.bin.Data)}
	if r.root == 0 {
		return r, nil
	}
	return r, r.readTable(0, 0, "resource")
}

// resourceSymbols returns a data symbol for each resource, such as "resource ICON 1".
func (p *imageFile) resourceSymbols(warn func(error)) []objfile.Symbol {
	r, err := p.resources()
	if err != nil {
		warn(fmt.Errorf("resources: %w", err))
	}
	return r.symbols
}

func (p *imageFile) resourceMetadata(to *objfile.Metadata) {
	r, _ := p.resources() // Symbols reports the error
	to.Entries = append(to.Entries, r.headers.Entries...)
}

// node returns a cursor over size bytes of the tree, and marks them as headers.
func (r *resourceWalker) node(offset uint32, size int) cursor.Cursor {
	c := r.at(r.root + offset)
	r.budget -= size
	if r.budget < 0 {
		c.Fail(errors.New("the tree has a cycle"))
	}
	c = c.Sub(uint64(size))
	if c.Len() > 0 {
		r.headers.Mark(int64(c.Pos()), int64(size), format.RangeHeaders)
	}
	return c
}

func (r *resourceWalker) readTable(offset uint32, depth int, prefix string) error {
	const headerSize, entrySize, indirect, languageDepth = 16, 8, 1 << 31, 2
	header := r.node(offset, headerSize)
	header.Skip(12)
	count := int(header.U16()) + int(header.U16())
	if header.Err() != nil || count == 0 {
		return header.Err()
	}
	c := r.node(offset+headerSize, count*entrySize)
	for c.Len() > 0 {
		id, child := c.U32(), c.U32()
		name := prefix
		switch {
		case depth >= languageDepth: // the translations of a resource share its name
		case id&indirect != 0:
			name += " " + r.name(id&^indirect)
		case depth == 0 && resourceTypes[id] != "":
			name += " " + resourceTypes[id]
		default:
			name += " " + strconv.Itoa(int(id))
		}
		var err error
		switch {
		case child&indirect == 0:
			err = r.leaf(child, name)
		case depth < languageDepth:
			err = r.readTable(child&^indirect, depth+1, name)
		default:
			err = errors.New("the tree is too deep")
		}
		if err != nil {
			return err
		}
	}
	return c.Err()
}

func (r *resourceWalker) name(offset uint32) string {
	length := r.node(offset, 2)
	c := r.node(offset+2, 2*int(length.U16()))
	text := make([]uint16, c.Len()/2)
	for i := range text {
		text[i] = c.U16()
	}
	return string(utf16.Decode(text))
}

func (r *resourceWalker) leaf(offset uint32, name string) error {
	c := r.node(offset, 16)
	rva, size := c.U32(), c.U32()
	if section := r.partOf(rva); section != format.None && size > 0 {
		r.symbols = append(r.symbols, objfile.Symbol{Name: name, Address: r.address(rva), Size: uint64(size), Section: section, Data: true, Local: true})
	}
	return c.Err()
}
