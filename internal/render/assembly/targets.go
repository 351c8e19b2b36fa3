package assembly

import (
	"fmt"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/diff"
)

// body is the place of a symbol. It names the addresses that the symbol's instructions use.
type body struct {
	profile     *format.Profile
	symbol      int32
	section     *format.Section
	start, size int64
	address     uint64
}

func newBody(p *format.Profile, symbol int32) *body {
	b := &body{profile: p, symbol: symbol, section: &p.Sections[p.Symbols.SectionID[symbol]], start: p.Symbols.Start[symbol], size: p.Symbols.Size[symbol]}
	b.address = p.Modules[b.section.ModuleID].BaseAddress + b.section.Address + uint64(b.start)
	return b
}

// rangeAt returns the range that holds an offset in a section.
func rangeAt(p *format.Profile, section int32, offset int64) int {
	r := &p.Ranges
	after := sort.Search(r.Len(), func(i int) bool {
		return r.SectionID[i] > section || r.SectionID[i] == section && r.Start[i] > offset
	})
	return max(after-1, 0)
}

// locate returns the range that holds an address of the body's module, and the offset in its section.
func (b *body) locate(address uint64) (i int, offset int64, ok bool) {
	p := b.profile
	relative := address - p.Modules[b.section.ModuleID].BaseAddress
	for id := range p.Sections {
		s := &p.Sections[id]
		// Thread-local zero-fill shares its addresses with the next section, so the last match counts.
		if s.ModuleID == b.section.ModuleID && s.Loaded && relative-s.Address < uint64(s.Size+s.Zerofill) {
			offset = int64(relative - s.Address)
			i, ok = rangeAt(p, int32(id), offset), true
		}
	}
	return i, offset, ok
}

// refersTo reports whether extraction took a number in the body for an address.
func (b *body) refersTo(address uint64) bool {
	i, _, ok := b.locate(address)
	if !ok {
		return false
	}
	to, refs := b.profile.Ranges.SymbolID[i], &b.profile.References
	lo, _ := slices.BinarySearch(refs.FromID, b.symbol)
	hi, _ := slices.BinarySearch(refs.FromID, b.symbol+1)
	_, found := slices.BinarySearch(refs.ToID[lo:hi], to)
	return found || to == b.symbol
}

// target is what an instruction refers to.
type target struct {
	name string // empty if it lies within the body, or has no owner
	key  string // stays the same when it moves
}

func (b *body) describe(address uint64) target {
	p := b.profile
	i, offset, ok := b.locate(address)
	if !ok || address-b.address < uint64(b.size) || p.Ranges.StackID[i] == format.None {
		return target{}
	}
	symbol := p.Ranges.SymbolID[i]
	function := p.Symbols.FunctionID[symbol]
	name := functionName(p, function)
	innermost := p.Stacks.FunctionID[p.Ranges.StackID[i]]
	within := offset - p.Symbols.Start[symbol]
	isInBody := p.Symbols.SectionID[symbol] == p.Ranges.SectionID[i] && within >= 0 && within < p.Symbols.Size[symbol]
	switch {
	case p.Functions.Kind[innermost] == format.FunctionString:
		name = functionName(p, innermost)
	case p.Functions.Kind[function] == format.FunctionImport:
	case !isInBody: // It is an entry of the GOT or the PLT, or an anonymous constant.
		return target{name: p.Sections[p.Ranges.SectionID[i]].Name + " of " + name, key: diff.NameKey(name)}
	case p.Functions.Kind[function] == format.FunctionCode && within > 1: // The offset in other code moves, and 1 only marks Thumb.
		return target{name: fmt.Sprintf("%s+%#x", name, within), key: diff.NameKey(name)}
	case p.Functions.Kind[function] != format.FunctionCode && within > 0:
		return target{name: fmt.Sprintf("%s+%#x", name, within), key: fmt.Sprint(diff.NameKey(name), "+", within)}
	}
	return target{name: name, key: diff.NameKey(name)}
}
