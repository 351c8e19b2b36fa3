package objfile

import (
	"fmt"
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
)

// What an import or an export is.
const (
	wasmFunctionKind = iota
	wasmTableKind
	wasmMemoryKind
	wasmGlobalKind
	wasmTagKind
)

// wasmEntry is an import or an export, between two offsets in the file.
type wasmEntry struct {
	from, to int
	name     string
	kind     uint8
	index    uint64 // of what is exported
	wide     bool   // a 64-bit memory
}

// wasmBody is a function's code, between two offsets in the file. Its size precedes it.
type wasmBody struct{ sizeAt, from, to int }

// wasmFunctionSpace numbers the functions: first the imported ones, then those with bodies.
type wasmFunctionSpace struct {
	imported uint64
	bodies   []wasmBody
	codeAt   int64 // the file offset that has the address 0
}

func (s *wasmFunctionSpace) body(index uint64) (wasmBody, bool) {
	if index < s.imported || index-s.imported >= uint64(len(s.bodies)) {
		return wasmBody{}, false
	}
	return s.bodies[index-s.imported], true
}

func (s *wasmFunctionSpace) address(b wasmBody) uint64 { return uint64(int64(b.from) - s.codeAt) }

// wasmVector calls read for each item of the vector at c, which may be empty.
func wasmVector(c *cursor.Cursor, read func(index uint64)) {
	if c.Len() == 0 {
		return
	}
	for i, n := uint64(0), c.ULEB(); i < n && c.Err() == nil; i++ {
		read(i)
	}
}

func warnOf(warn func(error), section string, c *cursor.Cursor) {
	if c.Err() != nil {
		warn(fmt.Errorf("%s %w", section, c.Err()))
	}
}

func (m *wasmModule) functions(warn func(error)) *wasmFunctionSpace {
	space := &wasmFunctionSpace{codeAt: m.known[wasmCode].offset - int64(m.codeBase)}
	for _, entry := range m.imports(warn) {
		if entry.kind == wasmFunctionKind {
			space.imported++
		}
	}
	c := m.cursor(m.known[wasmCode])
	wasmVector(&c, func(uint64) {
		sizeAt := c.Pos()
		if code := c.Sub(c.ULEB()); code.Len() > 0 {
			space.bodies = append(space.bodies, wasmBody{sizeAt, code.Pos(), c.Pos()})
		} else {
			c.Failf("a function has no body")
		}
	})
	warnOf(warn, "CODE", &c)
	return space
}

func (m *wasmModule) imports(warn func(error)) []wasmEntry {
	var entries []wasmEntry
	c := m.cursor(m.known[wasmImports])
	wasmVector(&c, func(uint64) {
		entry := wasmEntry{from: c.Pos()}
		entry.name = wasmName(&c) + "." + wasmName(&c)
		switch entry.kind = c.U8(); entry.kind {
		case wasmFunctionKind:
			c.ULEB()
		case wasmTableKind:
			skipWasmType(&c)
			wasmLimits(&c)
		case wasmMemoryKind:
			entry.wide = wasmLimits(&c)
		case wasmGlobalKind:
			skipWasmType(&c)
			c.U8()
		case wasmTagKind:
			c.U8()
			c.ULEB()
		default:
			c.Failf("an import of kind %d is not supported", entry.kind)
		}
		if entry.to = c.Pos(); c.Err() == nil {
			entries = append(entries, entry)
		}
	})
	warnOf(warn, "IMPORT", &c)
	return entries
}

func skipWasmType(c *cursor.Cursor) {
	const nullableReference, reference = 0x63, 0x64
	if code := c.U8(); code == nullableReference || code == reference {
		c.SLEB()
	}
}

// wasmLimits reads the bounds of a table or a memory, and reports whether it has 64-bit addresses.
func wasmLimits(c *cursor.Cursor) bool {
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

func (m *wasmModule) is64() bool {
	for _, entry := range m.imports(func(error) {}) {
		if entry.kind == wasmMemoryKind {
			return entry.wide
		}
	}
	c := m.cursor(m.known[wasmMemories])
	return c.ULEB() > 0 && wasmLimits(&c)
}

func (m *wasmModule) exports(warn func(error)) []wasmEntry {
	var entries []wasmEntry
	c := m.cursor(m.known[wasmExports])
	wasmVector(&c, func(uint64) {
		entry := wasmEntry{from: c.Pos()}
		entry.name, entry.kind, entry.index = wasmName(&c), c.U8(), c.ULEB()
		if entry.to = c.Pos(); c.Err() == nil {
			entries = append(entries, entry)
		}
	})
	warnOf(warn, "EXPORT", &c)
	return entries
}

// Symbols returns every function, named by the first of these that knows it: the
// name section, an object file's symbol table, and the exports.
func (m *wasmModule) Symbols(warn func(error)) []Symbol {
	const functionNames = 1
	space := m.functions(warn)
	symbols := make([]Symbol, len(space.bodies))
	code := int32(0)
	for i := range m.Sections {
		if m.Sections[i].Permissions == "r-x" {
			code = int32(i)
		}
	}
	for i, body := range space.bodies {
		symbols[i] = Symbol{Address: space.address(body), Size: uint64(body.to - body.from), Section: code}
	}
	name := func(index uint64, name string) {
		if _, ok := space.body(index); ok && symbols[index-space.imported].Name == "" {
			symbols[index-space.imported].Name = name
		}
	}
	for _, c := range m.subsections("name", functionNames) {
		wasmVector(&c, func(uint64) { name(c.ULEB(), wasmName(&c)) })
		warnOf(warn, "name", &c)
	}
	objects := m.linkingSymbols(name, warn)
	for _, entry := range m.exports(warn) {
		if entry.kind == wasmFunctionKind {
			name(entry.index, entry.name)
		}
	}
	return append(symbols, objects...)
}

// linkingSymbols reads the symbol table of Linking.md. It names functions, and returns data objects.
func (m *wasmModule) linkingSymbols(nameFunction func(uint64, string), warn func(error)) []Symbol {
	const symbolTable = 8
	const function, data, section = 0, 1, 3
	const local, undefined, explicitName = 0x02, 0x10, 0x40
	var symbols []Symbol
	for _, c := range m.subsections("linking", symbolTable) {
		wasmVector(&c, func(uint64) {
			switch kind, flags := c.U8(), c.ULEB(); {
			case kind == data:
				s := Symbol{Name: wasmName(&c), Data: true, Local: flags&local != 0}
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
				if index, name := c.ULEB(), wasmName(&c); kind == function {
					nameFunction(index, name)
				}
			}
		})
		warnOf(warn, "linking", &c)
	}
	return symbols
}
