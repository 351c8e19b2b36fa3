package wasm

import (
	"fmt"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// The kinds of import and export.
const (
	functionKind = iota
	tableKind
	memoryKind
	globalKind
	tagKind
)

// external is an import or an export, between two offsets in the file.
type external struct {
	from, to int
	name     string
	kind     uint8
	index    uint64 // of what is exported
	wide     bool   // a 64-bit memory
}

// functionBody is a function's code, between two offsets in the file. Its size precedes it.
type functionBody struct{ sizeAt, from, to int }

// functionSpace numbers the functions: first the imported ones, then those with bodies.
type functionSpace struct {
	imported uint64
	bodies   []functionBody
	codeAt   int64 // the file offset that has the address 0
}

func (s *functionSpace) body(index uint64) (functionBody, bool) {
	if index < s.imported || index-s.imported >= uint64(len(s.bodies)) {
		return functionBody{}, false
	}
	return s.bodies[index-s.imported], true
}

func (s *functionSpace) address(b functionBody) uint64 { return uint64(int64(b.from) - s.codeAt) }

// readVector calls read for each item of the vector at c, which may be empty.
func readVector(c *cursor.Cursor, read func(index uint64)) {
	if c.Len() == 0 {
		return
	}
	for i, n := uint64(0), c.ULEB(); i < n && c.Err() == nil; i++ {
		read(i)
	}
}

// warnOf reports the error of a cursor over a section, if it has one.
func warnOf(warn func(error), section string, c *cursor.Cursor) {
	if c.Err() != nil {
		warn(fmt.Errorf("%s %w", section, c.Err()))
	}
}

func (m *module) functions(warn func(error)) *functionSpace {
	space := &functionSpace{codeAt: m.known[codeSection].Offset - int64(m.codeBase)}
	for _, entry := range m.imports(warn) {
		if entry.kind == functionKind {
			space.imported++
		}
	}
	c := m.cursor(m.known[codeSection])
	readVector(&c, func(uint64) {
		sizeAt := c.Pos()
		if code := c.Sub(c.ULEB()); code.Len() > 0 {
			space.bodies = append(space.bodies, functionBody{sizeAt, code.Pos(), c.Pos()})
		} else {
			c.Failf("a function has no body")
		}
	})
	warnOf(warn, "CODE", &c)
	return space
}

func (m *module) imports(warn func(error)) []external {
	var entries []external
	c := m.cursor(m.known[importSection])
	readVector(&c, func(uint64) {
		entry := external{from: c.Pos()}
		entry.name = readName(&c) + "." + readName(&c)
		entry.kind = c.U8()
		switch entry.kind {
		case functionKind:
			c.ULEB()
		case tableKind:
			skipType(&c)
			readLimits(&c)
		case memoryKind:
			entry.wide = readLimits(&c)
		case globalKind:
			skipType(&c)
			c.U8()
		case tagKind:
			c.U8()
			c.ULEB()
		default:
			c.Failf("an import of kind %d is not supported", entry.kind)
		}
		entry.to = c.Pos()
		if c.Err() == nil {
			entries = append(entries, entry)
		}
	})
	warnOf(warn, "IMPORT", &c)
	return entries
}

func skipType(c *cursor.Cursor) {
	const nullableReference, reference = 0x63, 0x64
	if code := c.U8(); code == nullableReference || code == reference {
		c.SLEB()
	}
}

// readLimits reads the bounds of a table or a memory, and reports whether it has 64-bit addresses.
func readLimits(c *cursor.Cursor) bool {
	const hasMaximum, wide, hasPageSize = 1, 4, 8
	flags := c.U8()
	c.ULEB()
	for _, optional := range []uint8{hasMaximum, hasPageSize} {
		if flags&optional != 0 {
			c.ULEB()
		}
	}
	return flags&wide != 0
}

func (m *module) is64() bool {
	for _, entry := range m.imports(func(error) {}) {
		if entry.kind == memoryKind {
			return entry.wide
		}
	}
	c := m.cursor(m.known[memorySection])
	return c.ULEB() > 0 && readLimits(&c)
}

func (m *module) exports(warn func(error)) []external {
	var entries []external
	c := m.cursor(m.known[exportSection])
	readVector(&c, func(uint64) {
		entry := external{from: c.Pos()}
		entry.name, entry.kind, entry.index = readName(&c), c.U8(), c.ULEB()
		entry.to = c.Pos()
		if c.Err() == nil {
			entries = append(entries, entry)
		}
	})
	warnOf(warn, "EXPORT", &c)
	return entries
}

// Symbols returns every function, named by the first of these that knows it: the
// name section, an object file's symbol table, and the exports.
func (m *module) Symbols(warn func(error)) []objfile.Symbol {
	const functionNames = 1
	space := m.functions(warn)
	symbols := make([]objfile.Symbol, len(space.bodies))
	code := int32(0)
	for i := range m.Sections {
		if m.Sections[i].Kind == format.SectionCode {
			code = int32(i)
		}
	}
	for i, body := range space.bodies {
		symbols[i] = objfile.Symbol{Address: space.address(body), Size: uint64(body.to - body.from), Section: code, Index: uint32(space.imported) + uint32(i)}
	}
	name := func(index uint64, name string) {
		if _, ok := space.body(index); ok && symbols[index-space.imported].Name == "" {
			symbols[index-space.imported].Name = name
		}
	}
	for _, c := range m.subsections("name", functionNames) {
		readVector(&c, func(uint64) { name(c.ULEB(), readName(&c)) })
		warnOf(warn, "name", &c)
	}
	objects := m.linkingSymbols(name, warn)
	for _, entry := range m.exports(warn) {
		if entry.kind == functionKind {
			name(entry.index, entry.name)
		}
	}
	return append(symbols, objects...)
}

// linkingSymbols reads the symbol table of Linking.md. It names functions, and returns data objects.
func (m *module) linkingSymbols(nameFunction func(uint64, string), warn func(error)) []objfile.Symbol {
	const symbolTable = 8
	const function, data, section = 0, 1, 3
	const local, undefined, explicitName = 0x02, 0x10, 0x40
	var symbols []objfile.Symbol
	for _, c := range m.subsections("linking", symbolTable) {
		readVector(&c, func(uint64) {
			switch kind, flags := c.U8(), c.ULEB(); {
			case kind == data:
				s := objfile.Symbol{Name: readName(&c), Data: true, Local: flags&local != 0}
				if flags&undefined != 0 {
					return
				}
				segment, offset, size := c.ULEB(), c.ULEB(), c.ULEB()
				if segment < uint64(len(m.segments)) && size > 0 && !strings.HasPrefix(s.Name, ".L") {
					s.Section, s.Size = m.segments[segment], size
					if in := &m.Sections[s.Section]; in.Loaded && offset < uint64(in.Size) {
						s.Address = in.Address + offset
						symbols = append(symbols, s)
					}
				}
			case kind == section || flags&(undefined|explicitName) == undefined:
				c.ULEB()
			default:
				if index, name := c.ULEB(), readName(&c); kind == function {
					nameFunction(index, name)
				}
			}
		})
		warnOf(warn, "linking", &c)
	}
	return symbols
}
