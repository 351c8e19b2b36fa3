package references

import (
	"cmp"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/xref"
)

// This file uses the linker's own relocations without knowing their types, of which
// there are hundreds. Most name their target by a symbol, or by a section and an
// addend. The others need the instruction: SHT_REL keeps the addend there, and on
// x86 the addend depends on the instruction's length. For those the scanner gives
// the address, and the relocation only proves that it is one.

func sortedRelocations(g *objfile.Graph) []objfile.Relocation {
	byAddress := func(a, b objfile.Relocation) int { return cmp.Compare(a.From, b.From) }
	if slices.IsSortedFunc(g.Relocations, byAddress) {
		return g.Relocations
	}
	sorted := slices.Clone(g.Relocations)
	slices.SortStableFunc(sorted, byAddress)
	return sorted
}

// firstRelocation returns the index of the first relocation at or after an address.
func firstRelocation(relocations []objfile.Relocation, address uint64) int {
	return sort.Search(len(relocations), func(i int) bool { return relocations[i].From >= address })
}

// relocationsIn returns the relocations that patch size bytes from a place on.
func (c *collector) relocationsIn(start Place, size int) []objfile.Relocation {
	address := c.Address(start)
	rest := c.relocations[firstRelocation(c.relocations, address):]
	return rest[:firstRelocation(rest, address+uint64(size))]
}

// statedTarget returns the target of a relocation, if the relocation alone tells it.
func (c *collector) statedTarget(relocation *objfile.Relocation, section int32, inCode bool) (Place, bool) {
	if relocation.Symbol.Space != objfile.InMemory {
		return c.resolvePlace(relocation.Symbol)
	}
	family := c.target.Set.Family
	// For Xtensa, GNU ld does not update the addends of the relocations that it keeps.
	stale := family == isa.Xtensa && !c.meta.Unlinked
	exactAddend := !relocation.InPlace && !stale && (!inCode || family != isa.X86)
	address := relocation.Symbol.Address
	if !relocation.Section {
		to, ok := c.resolve(c.key(section, address))
		if !ok || !c.IsGap(to.Node) || !exactAddend {
			return to.Place, ok
		}
	}
	to, ok := c.resolve(c.key(section, address+uint64(relocation.Addend)))
	return to.Place, ok && exactAddend
}

// relocate corrects an operand by the relocation that applies to it, and marks that
// as used. It reports whether it has dealt with the operand. If not, the operand is certain.
func (r *reader) relocate(start Place, ref *xref.Ref, relocations []objfile.Relocation, used []bool) bool {
	field := r.Address(start) + uint64(ref.Field)
	i := firstRelocation(relocations, field)
	if i == len(relocations) || relocations[i].From != field {
		return ref.Guess
	}
	relocation := &relocations[i]
	used[i] = true
	to, stated := r.statedTarget(relocation, r.Nodes[start.Node].Section, true)
	if stated && (r.meta.Unlinked || !relocation.Section && !r.IsGap(to.Node)) {
		r.add(Reference{From: start.plus(int(ref.At)), To: to, Kind: operandKinds[ref.Kind], Access: ref.Kind == xref.Access, Table: ref.Kind == xref.Table})
		return true
	}
	if r.meta.Unlinked { // Compute what the linker will.
		ref.To += relocation.Symbol.Address + uint64(relocation.Addend)
		if !ref.Guess {
			ref.To -= field
		}
		if r.target.Set.Bits == 32 {
			ref.To = uint64(uint32(ref.To))
		}
	}
	ref.Guess = false
	return false
}

// addCodeRelocation adds the reference of a relocation for which the scanner found no operand.
func (r *reader) addCodeRelocation(start Place, relocation *objfile.Relocation) {
	to, ok := r.statedTarget(relocation, r.Nodes[start.Node].Section, true)
	if !ok {
		return
	}
	kind := format.ReferenceAddress
	if !r.scans {
		kind = format.ReferenceOther
	}
	r.add(Reference{From: start.plus(int(relocation.From - r.Address(start))), To: to, Kind: kind})
}

// addDataRelocation adds the reference of a relocation in data.
func (r *reader) addDataRelocation(start Place, relocation *objfile.Relocation) {
	from, section := start.plus(int(relocation.From-r.Address(start))), r.Nodes[start.Node].Section
	reference := Reference{From: from, Kind: format.ReferencePointer}
	to, stated := r.statedTarget(relocation, section, false)
	stored, isPointer := r.storedPointer(from, relocation)
	switch {
	case isPointer && (!stated || relocation.Section || r.IsGap(to.Node)):
		reference.To = stored
	case !stated:
		return
	case isPointer || r.Address(from)%uint64(r.bin.PointerSize) == 0 && r.isUnfilled(from):
		reference.To = to
	default:
		// If this is an entry of a table of distances, the addend includes the entry's
		// offset in the table. readTables then replaces the reference.
		reference.To, reference.Kind, reference.Guess = to, format.ReferenceOffset, relocation.Section
	}
	r.add(reference)
}

// storedPointer returns where the word that a relocation patches points, if it is a pointer to the relocation's section.
func (c *collector) storedPointer(from Place, relocation *objfile.Relocation) (Place, bool) {
	word := c.Contents(from)
	if len(word) < c.bin.PointerSize || relocation.Symbol.Space != objfile.InMemory {
		return Place{}, false
	}
	address, section := c.bin.Word(word), c.Nodes[from.Node].Section
	if c.meta.Unlinked {
		if !relocation.InPlace {
			return Place{}, false
		}
		address += relocation.Symbol.Address
	}
	to, ok := c.resolve(c.key(section, address))
	symbol, _ := c.resolve(c.key(section, relocation.Symbol.Address))
	return to.Place, ok && address >= relocation.Symbol.Address && c.Nodes[to.Node].Section == c.Nodes[symbol.Node].Section
}

// isUnfilled reports whether a word is zero, as a pointer is that the linker or the loader has yet to write.
func (c *collector) isUnfilled(p Place) bool {
	word := c.Contents(p)
	return len(word) >= c.bin.PointerSize && c.bin.Word(word) == 0
}
