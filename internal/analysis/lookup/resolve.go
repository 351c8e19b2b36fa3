package lookup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// resolve returns the places that a reference stands for.
func (l *Locator) resolve(ref reference) ([]hit, *InputError) {
	in := l.layout.searched
	if ref.onlyAddress {
		return l.byAddress(in, ref.address.Value)
	}
	// A name from a binary may look like anything, so try the whole text first.
	if hits := l.byFunctions(in, l.index.Exact(ref.text), reference{}); len(hits) > 0 {
		return hits, nil
	}
	if ref.module != "" {
		in = in.within(l.layout.sectionsOf(ref.module))
		if len(in.sections) == 0 {
			return nil, &InputError{}
		}
		if ref.name == "" {
			return l.byModuleOffset(in, ref.offset.Value)
		}
	}
	if ref.address.Valid {
		return l.byAddressAndName(in, ref)
	}
	if ref.name == "" {
		return nil, &InputError{}
	}
	return l.byName(in, ref)
}

func (l *Locator) byAddress(in scope, address uint64) ([]hit, *InputError) {
	h, failure := l.layout.find(in, address)
	if failure != nil {
		return nil, failure
	}
	return []hit{h}, nil
}

// byModuleOffset counts from the base address. For a program that is not
// position-independent, sanitizers print the address itself instead.
func (l *Locator) byModuleOffset(in scope, offset uint64) ([]hit, *InputError) {
	module := l.layout.Sections[in.sections[0]].ModuleID
	if !l.layout.unlinked[module] {
		hits, failure := l.byAddress(in, l.layout.Modules[module].BaseAddress+offset)
		if failure != nil || hits[0].SectionID != format.None {
			return hits, failure
		}
	}
	return l.byAddress(in, offset)
}

// byAddressAndName uses only the address if that is enough. The name settles an
// address that is ambiguous, as in an object file, or that is from a running
// process, in which the binary is loaded elsewhere.
func (l *Locator) byAddressAndName(in scope, ref reference) ([]hit, *InputError) {
	hits, failure := l.byAddress(in, ref.address.Value)
	isEnough := failure == nil && l.hasRealAddress(hits[0])
	if ref.name == "" || isEnough && !ref.isStart {
		return hits, failure
	}
	functions := l.index.Spelled(ref.name)
	if len(functions) == 0 && !ref.isStart {
		functions = l.index.Partial(ref.name)
	}
	if named := l.index.hitsAtAddress(in, functions, ref.address.Value); len(named) > 0 {
		return named, nil
	}
	if ref.offset.Valid || ref.isStart {
		if named := l.byFunctions(in, functions, ref); len(named) > 0 {
			return named, nil
		}
	}
	if ref.isStart && !isEnough { // the address may be an offset in any section
		return nil, &InputError{}
	}
	return hits, failure
}

// hasRealAddress reports whether a hit is in a section that has real addresses.
func (l *Locator) hasRealAddress(h hit) bool {
	return h.SectionID != format.None && !l.layout.unlinked[l.layout.Sections[h.SectionID].ModuleID]
}

// byName reads a name as a symbol, a section or a module. A library is often named
// after its main function, so that function wins only if the offset lies within it.
func (l *Locator) byName(in scope, ref reference) ([]hit, *InputError) {
	exact := l.index.Exact(ref.name)
	fits := func(symbol int32) bool { return ref.offset.Value <= uint64(l.index.Symbols.Size[symbol]) }
	if !slices.ContainsFunc(l.index.symbolsOf(in, exact), fits) {
		if hits := l.bySection(in, ref); len(hits) > 0 {
			return hits, nil
		}
		// A kernel oops gives a size only with a symbol.
		if ref.offset.Valid && ref.module == "" && ref.size == 0 {
			if module := in.within(l.layout.sectionsOf(ref.name)); len(module.sections) > 0 {
				return l.byModuleOffset(module, ref.offset.Value)
			}
		}
	}
	if hits := l.byFunctions(in, l.index.Find(ref.name), ref); len(hits) > 0 {
		return hits, nil
	}
	return nil, &InputError{}
}

// bySection returns a hit in each section that has the reference's name and reaches its offset.
func (l *Locator) bySection(in scope, ref reference) []hit {
	var hits []hit
	for _, id := range in.sections {
		s := &l.layout.Sections[id]
		h := l.layout.at(id, ref.offset.Value)
		if s.Name != ref.name || h.SectionID == format.None {
			continue
		}
		if !ref.offset.Valid {
			h.bytes = format.Some(s.Size)
		}
		hits = append(hits, h)
	}
	return hits
}

// byFunctions returns the start of each symbol of the functions or, if the
// reference has an offset, that offset in the likeliest symbols. If none of the
// functions has a symbol, it returns their first inlined copies.
func (l *Locator) byFunctions(in scope, functions []int32, ref reference) []hit {
	var hits []hit
	for _, function := range functions {
		symbols := l.index.symbolsOf(in, []int32{function})
		switch {
		case len(symbols) == 0:
		case ref.offset.Valid:
			hits = append(hits, l.index.hitIn(l.likeliest(symbols, ref), ref.offset.Value))
		default:
			for _, symbol := range symbols {
				h := l.index.hitIn(symbol, 0)
				h.bytes = format.Some(l.index.symbolBytes[symbol])
				hits = append(hits, h)
			}
		}
	}
	if len(hits) == 0 && !ref.offset.Valid {
		for _, function := range functions {
			hits = append(hits, l.index.firstUse(in, function)...)
		}
	}
	// Of several functions with one name, some may be too short for the offset.
	inside := slices.DeleteFunc(slices.Clone(hits), func(h hit) bool { return h.pastSymbol })
	if len(inside) > 0 {
		return inside
	}
	return hits
}

// likeliest chooses among the symbols of one function, which are its body and its
// clones and cold parts. It uses the size in the reference, if there is one.
func (l *Locator) likeliest(symbols []int32, ref reference) int32 {
	size := func(symbol int32) uint64 { return uint64(l.index.Symbols.Size[symbol]) }
	symbols = slices.SortedStableFunc(slices.Values(symbols), func(a, b int32) int { return cmp.Compare(size(b), size(a)) })
	for _, symbol := range symbols {
		if size(symbol) <= ref.size { // the kernel counts the padding after a symbol too
			return symbol
		}
	}
	if strings.Contains(ref.name, ".cold") {
		for _, symbol := range slices.Backward(symbols) {
			if ref.offset.Value < size(symbol) {
				return symbol
			}
		}
	}
	return symbols[0]
}
