package constants

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/xref"
)

// reference is a use of a variable, an import or a gap.
type reference struct {
	from, to uint64
	source   int32 // the symbol that holds from, or None if a gap does
	target   int32 // the node, or None if to is in a gap
	// length is the word that follows a pointer, if it is small. It may be the length of a string.
	length uint16
	access bool // the instruction loads or stores one value, and does not take the address
}

// references returns the references into gaps, ordered by target address, and all the others.
func (f *finder) references() (intoGaps, others []reference) {
	batches, total := append(f.fromCode(), f.fromPointers()...), 0
	for _, batch := range batches {
		total += len(batch)
	}
	intoGaps = make([]reference, 0, total)
	for _, batch := range batches {
		for _, r := range batch {
			if r.target == None {
				intoGaps = append(intoGaps, r)
			} else {
				others = append(others, r)
			}
		}
	}
	parallel.Sort(intoGaps, compareReferences)
	more := f.fromRelativeTables(intoGaps)
	slices.SortFunc(more, compareReferences)
	return merge(intoGaps, more), others
}

func compareReferences(a, b reference) int {
	switch {
	case a.to != b.to:
		return cmp.Compare(a.to, b.to)
	case a.from != b.from:
		return cmp.Compare(a.from, b.from)
	case a.source != b.source:
		return cmp.Compare(a.source, b.source)
	case a.access == b.access:
		return 0
	case a.access:
		return 1
	}
	return -1
}

// merge merges a short sorted list into a long one, in place.
func merge(many, few []reference) []reference {
	i := len(many) - 1
	many = append(many, few...)
	for j := len(few) - 1; j >= 0; {
		if i >= 0 && compareReferences(many[i], few[j]) > 0 {
			many[i+j+1] = many[i]
			i--
		} else {
			many[i+j+1] = few[j]
			j--
		}
	}
	return many
}

// resolve sets a reference's target, and reports whether the reference matters:
// whether its target still lacks a user or a unit.
func (f *finder) resolve(r *reference) bool {
	if slot, ok := interval.At(f.slots, r.to); ok {
		entry := &f.meta.Entries[slot.ID]
		if entry.Import {
			r.target = int32(len(f.symbols)) + int32(entry.Owner)
			return true
		}
		r.to, r.access = entry.Owner, false
	}
	if gap, ok := interval.At(f.gaps, r.to); ok {
		r.target = None
		return r.access || !f.isCode(gap.ID)
	}
	named, ok := interval.At(f.named, r.to)
	r.target = named.ID
	return ok && f.symbols[named.ID].needsUnit()
}

func (s *Symbol) needsUnit() bool { return !s.Code && s.Unit == None }

// fromCode scans the instructions, and returns their references in batches.
func (f *finder) fromCode() [][]reference {
	if f.scan == nil {
		return nil
	}
	// Code that is in no function owns nothing, but it shows where constants start.
	code := slices.Clip(f.symbols)
	for _, gap := range f.gaps {
		if f.isCode(gap.ID) && gap.Hi-gap.Lo >= maxFill {
			code = append(code, Symbol{Address: gap.Lo, Size: gap.Hi - gap.Lo, Section: gap.ID, Code: true, Thumb: true})
		}
	}
	const batch = 512
	batches := make([][]reference, (len(code)+batch-1)/batch)
	parallel.Batches(len(code), batch, func(lo, hi int) {
		var found []xref.Ref
		for i := lo; i < hi; i++ {
			s, source := &code[i], int32(i)
			if i >= len(f.symbols) {
				source = None
			}
			if s.Code {
				body := f.contents(s.Section, s.Address, s.Address+s.Size)
				found = f.scan(found[:0], xref.Code{Bytes: body, Address: s.Address - f.moved[s.Section], Thumb: s.Thumb})
				batches[lo/batch] = f.appendFromCode(batches[lo/batch], s, source, found)
			}
		}
	})
	return batches
}

// maxFill is the length below which a gap in code is assumed to be padding.
const maxFill = 16

func (f *finder) appendFromCode(refs []reference, s *Symbol, source int32, found []xref.Ref) []reference {
	for _, ref := range found {
		ref.To = f.seenFrom(s.Section, ref.To)
		// Most references are jumps, which this quick test drops without a search.
		if !holds(f.stubs, ref.To) && (ref.Kind == xref.Branch || ref.Kind == xref.Pointer && !holds(f.data, ref.To)) {
			continue
		}
		r := reference{from: s.Address, to: ref.To, source: source, access: ref.Kind == xref.Access}
		if f.resolve(&r) {
			refs = append(refs, r)
		}
	}
	return refs
}

// fromPointers returns the pointers in data. Relocations mark them, except in a
// binary with a fixed address, where they must be guessed from the data.
func (f *finder) fromPointers() [][]reference {
	const batch = 1 << 14
	pointers := f.meta.Pointers
	batches := make([][]reference, (len(pointers)+batch-1)/batch)
	parallel.Batches(len(pointers), batch, func(lo, hi int) {
		for _, p := range pointers[lo:hi] {
			if r, ok := f.pointer(p.From, p.To); ok {
				batches[lo/batch] = append(batches[lo/batch], r)
			}
		}
	})
	if !f.meta.Fixed {
		return batches
	}
	var guessed []reference
	for i := range f.bin.Sections {
		if s := &f.bin.Sections[i]; s.Loaded && s.Kind == format.SectionData {
			guessed = f.appendGuesses(guessed, interval.Span{Lo: s.Address, Hi: s.Address + uint64(s.Size), ID: int32(i)})
		}
	}
	for _, gap := range f.gaps {
		if f.isCode(gap.ID) { // literal pools
			guessed = f.appendGuesses(guessed, gap)
		}
	}
	return append(batches, guessed)
}

// pointer returns the reference that a pointer in data makes.
func (f *finder) pointer(from, to uint64) (reference, bool) {
	r := reference{from: from, to: to, source: None}
	if !holds(f.data, to) || !f.resolve(&r) {
		return r, false
	}
	holder, ok := interval.At(f.gaps, from)
	section := holder.ID
	if !ok {
		holder, ok = interval.At(f.named, from)
		if !ok {
			return r, false
		}
		r.source, section = holder.ID, f.symbols[holder.ID].Section
	}
	size := uint64(f.bin.PointerSize)
	if next := f.contents(section, from+size, from+2*size); len(next) == int(size) && f.bin.Word(next) < 1<<16 {
		r.length = uint16(f.bin.Word(next))
	}
	return r, true
}

// appendGuesses appends a reference for each aligned word of a span that holds
// the start address of something. The span's ID is its section.
func (f *finder) appendGuesses(refs []reference, span interval.Span) []reference {
	size := f.bin.PointerSize
	data := f.contents(span.ID, span.Lo, span.Hi)
	for at := int(-span.Lo % uint64(size)); at+size <= len(data); at += size {
		if to := f.bin.Word(data[at:]); to != 0 {
			if r, ok := f.pointer(span.Lo+uint64(at), f.seenFrom(span.ID, to)); ok && f.isStart(r) {
				refs = append(refs, r)
			}
		}
	}
	return refs
}

// isStart reports whether a reference leads to the start of a symbol or a string, or to aligned data.
func (f *finder) isStart(r reference) bool {
	if r.target != None {
		return int(r.target) < len(f.symbols) && f.symbols[r.target].Address == r.to
	}
	gap, _ := interval.At(f.gaps, r.to)
	if r.to == gap.Lo {
		return true
	}
	data := f.contents(gap.ID, r.to-1, min(gap.Hi, r.to+max(1, uint64(r.length))))
	if textLength(data[1:]) == 0 {
		return r.to%4 == 0
	}
	return textLength(data[:1]) == 0 || r.length > 0 && textLength(data[1:]) == int(r.length)
}

// fromRelativeTables reads LLVM's relative lookup tables. They hold 32-bit distances
// to strings in place of pointers, which would need relocations.
func (f *finder) fromRelativeTables(refs []reference) (more []reference) {
	for i, s := range f.symbols {
		if !s.Code {
			more = f.appendRelative(more, int32(i), interval.Span{Lo: s.Address, Hi: s.Address + s.Size, ID: s.Section})
		}
	}
	for i, r := range refs {
		if r.access || i+1 < len(refs) && refs[i+1].to == r.to {
			continue
		}
		table, _ := interval.At(f.gaps, r.to)
		table.Lo = r.to
		if i+1 < len(refs) {
			table.Hi = min(table.Hi, refs[i+1].to)
		}
		more = f.appendRelative(more, None, table)
	}
	return more
}

// appendRelative appends the references of a span, if it is a relative lookup table.
func (f *finder) appendRelative(refs []reference, symbol int32, span interval.Span) []reference {
	table, first := f.contents(span.ID, span.Lo, span.Hi), len(refs)
	for at := 0; span.Lo%4 == 0 && at+4 <= len(table); at += 4 {
		to := span.Lo + uint64(int32(f.bin.ByteOrder.Uint32(table[at:])))
		if holds(span, to) || !f.startsString(to) {
			break
		}
		refs = append(refs, reference{from: span.Lo + uint64(at), to: to, source: symbol, target: None})
	}
	// One match may be chance. A few matches followed by much other data are probably numbers too.
	if found := len(refs) - first; found < 2 || len(table)-4*found >= 64 && found < 8 {
		return refs[:first]
	}
	return refs
}

func (f *finder) startsString(address uint64) bool {
	gap, ok := interval.At(f.gaps, address)
	if !ok || f.isCode(gap.ID) {
		return false
	}
	data := f.contents(gap.ID, address, min(gap.Hi, address+maxLookahead))
	n := textLength(data)
	return n > 0 && (n == maxLookahead || n < len(data) && data[n] == 0) && (address == gap.Lo || f.contents(gap.ID, address-1, address)[0] == 0)
}

// maxLookahead is the length at which text counts as a string without looking for its terminator.
const maxLookahead = 64
