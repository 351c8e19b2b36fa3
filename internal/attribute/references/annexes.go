package references

import (
	"bytes"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// An annex is what belongs to a function's definition but lies outside its body:
// its exception table, or in WebAssembly the index of its type.
type annex struct {
	table   []byte
	address uint64 // of the table
	// handlers has what the function's unwind entry and exception table name.
	handlers []objfile.Place
}

// holdsAnnexes reports whether the entries in a section are annexes.
func (f *Forms) holdsAnnexes(s *objfile.Section) bool {
	if f.bin.SeparateCode {
		return s.Name == "FUNCTION"
	}
	return s.Kind == format.SectionUnwind && (strings.Contains(s.Name, "gcc_exc") || strings.HasPrefix(s.Name, ".ARM.extab"))
}

// findAnnexes sets f.annexes.
func (f *Forms) findAnnexes() {
	f.annexes = map[int32]annex{}
	var sections []interval.Span // by file offset
	for i := range f.bin.Sections {
		if s := &f.bin.Sections[i]; f.holdsAnnexes(s) {
			sections = append(sections, interval.Span{Lo: uint64(s.FileOffset), Hi: uint64(s.FileOffset + s.Size), ID: int32(i)})
		}
	}
	sections = interval.Flatten(nil, sections)
	for i := range f.meta.Entries {
		entry := &f.meta.Entries[i]
		in, ok := interval.At(sections, uint64(entry.FileOffset))
		if !ok || entry.Import || entry.Kind != format.RangeContent || entry.Size <= 0 {
			continue
		}
		if function, ok := f.functionAt(entry.Owner); ok {
			s := &f.bin.Sections[in.ID]
			rest := f.bin.Data[entry.FileOffset:in.Hi]
			f.annexes[function] = annex{table: rest[:min(entry.Size, int64(len(rest)))], address: s.Address + uint64(entry.FileOffset-s.FileOffset)}
		}
	}
	for _, r := range f.listed.References {
		if r.Kind != format.ReferenceException {
			continue
		}
		if function, ok := f.functionAt(r.From.Address); ok {
			a := f.annexes[function]
			a.handlers = append(a.handlers, r.To)
			f.annexes[function] = a
		}
	}
}

// functionAt returns the node that holds an address of code.
func (f *Forms) functionAt(address uint64) (int32, bool) {
	if f.bin.SeparateCode {
		address += codeShift
	}
	p, ok := f.holder(address)
	return p.Node, ok
}

// addAnnex appends a function's annex to its form.
func (r *FormReader) addAnnex(function int32) {
	a := r.annexes[function]
	start := len(r.form.Bytes)
	r.form.Bytes = append(r.form.Bytes, a.table...)
	if r.bin.SeparateCode {
		return
	}
	r.form.HasHandlers = a.table != nil
	r.blankHandlers(a, r.form.Bytes[start:])
	table := bytes.TrimRight(r.form.Bytes[start:], "\x00") // Padding may follow it.
	r.form.Bytes = r.form.Bytes[:start+len(table)]
	for _, handler := range a.handlers {
		operand := literalOperand(uint32(start), handler.Address)
		if to, ok := r.resolvePlace(handler); ok {
			operand = Operand{At: uint32(start), To: to}
		}
		r.form.Operands = append(r.form.Operands, operand)
	}
}

// blankHandlers clears, in a copy of an exception table, the words that hold the distance to a handler.
func (r *FormReader) blankHandlers(a annex, table []byte) {
	const significant = 1<<31 - 1 // Arm's tables use the highest bit as a flag.
	if len(table) == 0 {
		return
	}
	handlers := make(map[uint32]bool, len(a.handlers))
	for _, handler := range a.handlers {
		handlers[uint32(handler.Address)&significant&^1] = true
	}
	for at := 0; at+4 <= len(table); at++ {
		if handlers[(uint32(a.address)+uint32(at)+r.bin.ByteOrder.Uint32(a.table[at:]))&significant&^1] {
			clear(table[at:][:4])
		}
	}
}
