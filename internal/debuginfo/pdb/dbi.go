package pdb

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/binsize/binsize/internal/base/cursor"
)

const noStream = 0xffff

// The parts of the DBI stream, in their order.
const (
	dbiModules = iota
	dbiContributions
	dbiSectionMap
	dbiSources
	dbiTypeServers
	dbiEditAndContinue
	dbiOptionalStreams
	dbiParts
)

// dbiHeader starts "The PDB DBI (Debug Info) Stream".
type dbiHeader struct {
	age                       uint32
	globals, publics, records uint32 // streams
	sizes                     [dbiParts]uint32
}

const dbiHeaderSize = 64

func readDBIHeader(s *stream) (dbiHeader, error) {
	var h dbiHeader
	c := s.cursor(0, dbiHeaderSize)
	if c.U32() != math.MaxUint32 {
		return h, errors.New("the PDB describes no binary; a compiler's vc140.pdb holds only types, so use the linker's")
	}
	c.Skip(4)
	h.age = c.U32()
	h.globals, h.publics, h.records = c.U32()&0xffff, c.U32()&0xffff, c.U32()&0xffff
	for part := dbiModules; part <= dbiTypeServers; part++ {
		h.sizes[part] = c.U32()
	}
	c.Skip(4)
	h.sizes[dbiOptionalStreams], h.sizes[dbiEditAndContinue] = c.U32(), c.U32()
	return h, nil
}

func (f *File) dbiPart(part int) cursor.Cursor {
	offset := int64(dbiHeaderSize)
	for _, size := range f.dbi.sizes[:part] {
		offset += int64(size)
	}
	return f.stream(dbiStream).cursor(offset, int64(f.dbi.sizes[part]))
}

// module is an input of the linker: an object file, which may be a member of a static library.
type module struct {
	object, library string
	stream          *stream
	symbolsSize     int64
	linesAt         int64
	linesSize       int64
}

func (f *File) modules() ([]module, error) {
	var modules []module
	c := f.dbiPart(dbiModules)
	for c.Len() > 0 {
		c.Skip(34)
		m := module{stream: f.stream(uint32(c.U16())), symbolsSize: int64(c.U32())}
		m.linesAt, m.linesSize = m.symbolsSize+int64(c.U32()), int64(c.U32())
		c.Skip(16)
		m.object, m.library = c.CString(), c.CString()
		if m.library == m.object {
			m.library = ""
		}
		c.Align(4)
		if c.Err() == nil {
			modules = append(modules, m)
		}
	}
	return modules, c.Err()
}

// section is a section of the binary. Records give places as its number, from 1, and an offset.
type section struct {
	rva, size uint32
	code      bool
}

type sections []section

func (f *File) sections() (sections, error) {
	const addressMap, sectionHeaders, headerSize, executable = 4, 5, 40, 0x20000000
	optional := func(index uint64) *stream {
		c := f.dbiPart(dbiOptionalStreams)
		c.Seek(2 * index)
		if number := c.U16(); c.Err() == nil {
			return f.stream(uint32(number))
		}
		return &stream{}
	}
	if optional(addressMap).size > 0 {
		return nil, errors.New("the binary was rearranged after linking, and the PDB's address map (OMAP) is not supported")
	}
	s := optional(sectionHeaders)
	var all sections
	for c := s.cursor(0, s.size); c.Len() >= headerSize; {
		c.Skip(8)
		size, rva := c.U32(), c.U32()
		c.Skip(20)
		all = append(all, section{rva, min(size, math.MaxUint32-rva), c.U32()&executable != 0})
	}
	if len(all) == 0 {
		return nil, errors.New("the PDB has no section headers")
	}
	return all, nil
}

// span is a range of relative virtual addresses.
type span struct{ lo, hi uint32 }

func (s span) empty() bool              { return s.lo >= s.hi }
func (s span) contains(rva uint32) bool { return s.lo <= rva && rva < s.hi }

// span returns the addresses of size bytes at an offset of a section, clipped to the
// section. It is empty for code or data that the linker discarded.
func (all sections) span(number uint16, offset, size uint32) span {
	if number == 0 || int(number) > len(all) || offset >= all[number-1].size {
		return span{}
	}
	s := all[number-1]
	return span{s.rva + offset, s.rva + offset + min(size, s.size-offset)}
}

// contribution is a range of the binary that comes from one module.
type contribution struct {
	span
	module int32
}

// contributions is sorted by address.
type contributions []contribution

func (f *File) contributions(sections sections, moduleCount int) (contributions, error) {
	const version60, version2 = 0xeffe0000 + 19970605, 0xeffe0000 + 20140516
	c := f.dbiPart(dbiContributions)
	if c.Len() == 0 {
		return nil, c.Err()
	}
	size := 28
	if version := c.U32(); version == version2 {
		size = 32
	} else if version != version60 {
		return nil, fmt.Errorf("version %#x is not supported", version)
	}
	all := make(contributions, 0, c.Len()/size)
	for c.Len() >= size {
		number, offset, length, _, module := uint16(c.U32()), c.U32(), c.U32(), c.U32(), c.U16()
		c.Skip(uint64(size - 18))
		if s := sections.span(number, offset, length); !s.empty() && int(module) < moduleCount {
			all = append(all, contribution{s, int32(module)})
		}
	}
	slices.SortStableFunc(all, func(a, b contribution) int { return cmp.Compare(a.lo, b.lo) })
	return all, nil
}

func (all contributions) at(rva uint32) (contribution, bool) {
	if i := sort.Search(len(all), func(i int) bool { return all[i].lo > rva }); i > 0 && all[i-1].contains(rva) {
		return all[i-1], true
	}
	return contribution{}, false
}
