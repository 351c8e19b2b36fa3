package pdb

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/debuginfo"
)

// variable is a data symbol or a public symbol.
type variable struct {
	name   string
	rva    uint32
	kind   uint32 // the index of its type; of a public symbol, its flags
	record uint32 // its offset among the global and public symbols
	code   bool   // whether it lies in a section of code
}

// readVariable reads a data or public symbol. It returns false if the symbol has no address.
func (r *reader) readVariable(c cursor.Cursor) (variable, bool) {
	kind, offset, number, name := c.U32(), c.U32(), c.U16(), c.CString()
	at := r.sections.span(number, offset, 1)
	if at.empty() {
		return variable{}, false
	}
	return variable{name: name, rva: at.lo, kind: kind, code: r.sections[number-1].code}, true
}

// isLabel reports whether v is not a variable but a compiler's label, such as on a jump table or unwind data.
func (v variable) isLabel() bool { return v.name == "" || v.name[0] == '$' || v.code && v.kind == 0 }

// hashedSymbols returns, by address, the data and public symbols in the hash
// table at an offset of a stream. Symbol records that the table omits are left over from earlier links.
func (r *reader) hashedSymbols(s *stream, offset int64) ([]variable, error) {
	const headerSize, entrySize = 16, 8
	if s.size == 0 {
		return nil, nil
	}
	header := s.cursor(offset, headerSize)
	header.Skip(8)
	c := s.cursor(offset+headerSize, int64(header.U32()))
	offsets := make([]uint32, c.Len()/entrySize)
	for i := range offsets {
		offsets[i] = c.U32() - 1 // stored plus one
		c.Skip(4)                // a reference count
	}
	slices.Sort(offsets)
	records := r.file.stream(r.file.dbi.records)
	var symbols []variable
	for _, offset := range offsets {
		switch kind, record := records.recordAt(int64(offset)); kind {
		case symPublic, symGlobalData, symLocalData, symGlobalThread, symLocalThread:
			if v, ok := r.readVariable(record); ok && (kind == symPublic || !v.isLabel()) {
				v.record = offset
				symbols = append(symbols, v)
			}
		}
	}
	slices.SortFunc(symbols, func(a, b variable) int {
		if a.rva != b.rva {
			return cmp.Compare(a.rva, b.rva)
		}
		return cmp.Or(strings.Compare(a.name, b.name), cmp.Compare(a.record, b.record))
	})
	return symbols, cmp.Or(header.Err(), c.Err())
}

func (r *reader) loadPublics() (err error) {
	const headerSize = 28
	r.publics, err = r.hashedSymbols(r.file.stream(r.file.dbi.publics), headerSize)
	r.cFunctions = map[string]bool{}
	for i := range r.publics {
		p := &r.publics[i]
		p.name = r.bin.Undecorated(p.name)
		if p.code && !strings.HasPrefix(p.name, "?") {
			r.cFunctions[p.name] = true
		}
	}
	return err
}

// loadGlobals gives each global variable to the module that contributed its bytes
// or, where link-time code generation merged those, to the only one that declares it.
func (r *reader) loadGlobals() error {
	globals, err := r.hashedSymbols(r.file.stream(r.file.dbi.globals), 0)
	r.globals = make([][]variable, len(r.modules)+1)
	declarers := sync.OnceValue(func() map[uint32]int { return r.declarers(globals) })
	for _, v := range globals {
		owner := len(r.modules)
		if c, ok := r.contributions.at(v.rva); ok && r.modules[c.module].object != mergedModule {
			owner = int(c.module)
		} else if module := declarers()[v.record]; module >= 0 {
			owner = module
		}
		r.globals[owner] = append(r.globals[owner], v)
	}
	return err
}

// declarers returns, by the offset of each variable's record, the only module
// that lists it after its lines. It is negative if there are none or several.
func (r *reader) declarers(variables []variable) map[uint32]int {
	const nobody, several = -1, -2
	declarers := make(map[uint32]int, len(variables))
	for _, v := range variables {
		declarers[v.record] = nobody
	}
	for i, m := range r.modules {
		header := m.stream.cursor(m.linesAt+m.linesSize, 4)
		for c := m.stream.cursor(m.linesAt+m.linesSize+4, int64(header.U32())); c.Len() >= 4; {
			record := c.U32()
			switch earlier, isVariable := declarers[record]; {
			case isVariable && earlier == nobody:
				declarers[record] = i
			case isVariable && earlier != i:
				declarers[record] = several
			}
		}
	}
	return declarers
}

func (r *reader) addVariable(b *debuginfo.Builder, v variable, path int32) {
	body := debuginfo.Body{Address: r.address(v.rva), Size: uint64(r.types.sizeOf(v.kind)), Data: true}
	b.Whole(body, debuginfo.Function{Name: unifyAnonymous(v.name), Path: path}, 0)
}

// isSynthetic reports whether a public symbol stands for bytes that get a better
// owner in another way: a literal, a constant, or a part of the import table.
func isSynthetic(name string) bool {
	for _, prefix := range [...]string{
		"??_C@", "__real@", "__xmm@", "__ymm@", "__zmm@", "_real@", "_xmm@", "_ymm@", "_zmm@",
		"__imp_", "_imp_", "__IMPORT_DESCRIPTOR_", "_IMPORT_DESCRIPTOR_", "__NULL_", "_NULL_", "\x7f",
		"__DELAY_IMPORT_DESCRIPTOR_", "_DELAY_IMPORT_DESCRIPTOR_",
	} {
		if strings.HasPrefix(name, prefix) {
			return !strings.Contains(name, "_imp_load_") // that is the code that loads an import late
		}
	}
	return name == ""
}

// variablesWithoutModule returns the global variables of no module, unless a body starts there already.
func (r *reader) variablesWithoutModule(described []uint32) *debuginfo.Unit {
	var b debuginfo.Builder
	for _, v := range r.globals[len(r.modules)] {
		if _, found := slices.BinarySearch(described, v.rva); !found {
			r.addVariable(&b, v, none)
		}
	}
	return b.Finish(&debuginfo.Unit{Evidence: format.EvidencePDB})
}

// publicSymbols returns a unit of the public symbols, with their decorated names.
// A symbol at one of the described addresses gets its size from the body there.
func (r *reader) publicSymbols(described []uint32) *debuginfo.Unit {
	var b debuginfo.Builder
	for _, p := range r.publics {
		if isSynthetic(p.name) {
			continue
		}
		body := debuginfo.Body{Address: r.address(p.rva), Data: !p.code, Weak: true}
		if _, found := slices.BinarySearch(described, p.rva); !found {
			// Code that is not the last in its input section may end in padding. Its size
			// is left at 0, so that a later step looks at the bytes.
			if size, last := r.spaceAt(p.rva, described); last || body.Data {
				body.Size = size
			}
		}
		b.Whole(body, debuginfo.Function{Name: p.name, Path: none}, 0)
	}
	return b.Finish(&debuginfo.Unit{Evidence: format.EvidencePDB})
}

// addStarts adds where the named bodies of some units start to an ordered list.
func (r *reader) addStarts(starts []uint32, units ...*debuginfo.Unit) []uint32 {
	for _, u := range units {
		for _, body := range u.Bodies {
			if body.Frame != none {
				starts = append(starts, r.rva(body.Address))
			}
		}
	}
	slices.Sort(starts)
	return starts
}

// fillSizes gives each variable of unknown size the space up to the next symbol.
func (r *reader) fillSizes(u *debuginfo.Unit, starts []uint32) {
	for i := range u.Bodies {
		if body := &u.Bodies[i]; body.Size == 0 {
			body.Size, _ = r.spaceAt(r.rva(body.Address), starts)
		}
	}
}

// spaceAt returns the distance to the next symbol. If this is the last symbol in its
// input section, it returns the distance to that section's end. It is 0 if neither is known.
func (r *reader) spaceAt(rva uint32, starts []uint32) (size uint64, last bool) {
	end := uint32(math.MaxUint32)
	if next, _ := slices.BinarySearch(starts, rva+1); next < len(starts) {
		end = starts[next]
	}
	next, _ := slices.BinarySearchFunc(r.publics, rva+1, func(p variable, rva uint32) int { return cmp.Compare(p.rva, rva) })
	if next < len(r.publics) {
		end = min(end, r.publics[next].rva)
	}
	if c, ok := r.contributions.at(rva); ok && c.hi <= end {
		return uint64(c.hi - rva), true
	}
	if end == math.MaxUint32 {
		return 0, false
	}
	return uint64(end - rva), false
}
