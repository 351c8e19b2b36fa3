package wasm

import (
	"cmp"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// The instructions of constant expressions, and those with which the start function places a segment.
const (
	opEnd       = 0x0b
	opLocalGet  = 0x20
	opLocalTee  = 0x22
	opGlobalGet = 0x23
	opGlobalSet = 0x24
	opI32Const  = 0x41
	opI64Const  = 0x42
	opF32Const  = 0x43
	opF64Const  = 0x44
	opI32Add    = 0x6a
	opI32Sub    = 0x6b
	opI32Mul    = 0x6c
	opI64Add    = 0x7c
	opI64Sub    = 0x7d
	opI64Mul    = 0x7e
	opRefNull   = 0xd0
	opRefFunc   = 0xd2
	// memory.init is a prefix and a number.
	opMiscPrefix   = 0xfc
	miscMemoryInit = 8
)

// The modes of a data segment.
const (
	activeSegment         = iota // is copied into memory 0 at the address that it states
	passiveSegment               // is copied by code
	activeSegmentInMemory        // also states its memory
)

// readData makes a section of each data segment.
func (m *module) readData() error {
	c := m.cursor(m.known[dataSection])
	if c.Len() == 0 {
		return nil
	}
	names, start := m.segmentNames(), m.readStart()
	m.globals = start.globals
	header := c.Pos()
	for i := range uint64(c.Count(c.ULEB(), 2)) {
		s := objfile.Section{Section: format.Section{Segment: "DATA", Name: cmp.Or(names[i], "DATA"), Kind: format.SectionData}}
		switch mode := c.ULEB(); mode {
		case activeSegment:
			s.Address, s.Loaded = readOffset(&c)
		case passiveSegment:
			s.Address, s.Loaded = start.segments[i]
		case activeSegmentInMemory:
			memory := c.ULEB()
			s.Address, s.Loaded = readOffset(&c)
			s.Loaded = s.Loaded && memory == 0
		default:
			c.Failf("a segment of mode %d is not supported", mode)
		}
		s.Size = int64(len(c.Bytes(c.ULEB())))
		s.FileOffset = int64(c.Pos()) - s.Size
		s.Loaded = s.Loaded && s.Address < objfile.MaxZerofill
		if s.Loaded {
			// Linear memory is all writable, but the name says what the program does.
			s.Permissions = objfile.Permissions(true, !strings.HasPrefix(s.Name, ".rodata"), false)
		} else {
			s.Address = 0
		}
		if s.Name == ".tdata" {
			m.ThreadLocal = s.Address
		}
		m.addDataHeader(int64(header), s.FileOffset)
		m.segments, m.Sections = append(m.segments, int32(len(m.Sections))), append(m.Sections, s)
		header = c.Pos()
	}
	m.addDataHeader(int64(header), int64(c.Pos()))
	return c.Err()
}

func (m *module) addDataHeader(from, to int64) {
	if from < to {
		s := objfile.Pseudo("data segment headers", format.SectionHeaders, from, to-from)
		s.Segment = "DATA"
		m.Sections = append(m.Sections, s)
	}
}

// readOffset evaluates a constant expression, if it is a sum of integers. A global counts as
// 0, since it is the base of a position-independent module.
func readOffset(c *cursor.Cursor) (sum uint64, ok bool) {
	ok = true
	for c.Err() == nil {
		switch op := c.U8(); op {
		case opEnd:
			return sum, ok
		case opI32Const:
			sum += uint64(uint32(c.SLEB()))
		case opI64Const:
			sum += uint64(c.SLEB())
		case opGlobalGet:
			c.ULEB()
		case opI32Add, opI64Add:
		case opI32Sub, opI32Mul, opI64Sub, opI64Mul:
			ok = false
		case opF32Const:
			c.Skip(4)
			ok = false
		case opF64Const:
			c.Skip(8)
			ok = false
		case opRefNull, opRefFunc:
			c.SLEB()
			ok = false
		default:
			c.Failf("instruction %#x is not constant", op)
		}
	}
	return 0, false
}

// segmentNames returns the names of data segments, from a linked module or an object file.
func (m *module) segmentNames() map[uint64]string {
	const dataNames, segmentInfo = 9, 5
	names := map[uint64]string{}
	for _, c := range m.subsections("name", dataNames) {
		for range c.Count(c.ULEB(), 2) {
			index := c.ULEB()
			names[index] = readName(&c)
		}
	}
	for _, c := range m.subsections("linking", segmentInfo) {
		for i := range uint64(c.Count(c.ULEB(), 3)) {
			names[i] = readName(&c)
			c.ULEB() // alignment
			c.ULEB() // flags
		}
	}
	return names
}

// subsections returns the contents of the parts of a custom section that have an id.
func (m *module) subsections(section string, id uint8) []cursor.Cursor {
	c := m.cursor(m.custom[section])
	if section == "linking" {
		c.ULEB() // version
	}
	var found []cursor.Cursor
	for c.Len() > 0 {
		if kind, contents := c.U8(), c.Sub(c.ULEB()); kind == id {
			found = append(found, contents)
		}
	}
	return found
}
