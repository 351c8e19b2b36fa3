package dwarf

import (
	"slices"
	"strings"
	"sync"

	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/debuginfo"
)

// liveCode returns the parts of a function that survived the link, and if there
// are any, fills decl.
//
// Linkers keep the entries of code that they discard, and give it the address 0
// or -1. The gold linker gives it its offset in its section. Usually no real code
// is at such an address. If some is, as in firmware, the symbol table decides.
func (s *scanner) liveCode(e *entry, parts []debuginfo.Extent, decl *declaration) []debuginfo.Extent {
	parts = slices.DeleteFunc(parts, func(p debuginfo.Extent) bool { return !s.job.IsCode(p.Lo) })
	if len(parts) == 0 {
		return nil
	}
	decl.read(e.ref())
	for i := range parts {
		s.clearThumbBit(&parts[i])
	}
	return slices.DeleteFunc(parts, func(p debuginfo.Extent) bool {
		return p.Lo < s.discardedEnd && !s.inSymbolTable(decl, p.Lo, p.Hi-p.Lo)
	})
}

// clearThumbBit corrects the address of a Thumb function from GNU as, which has its lowest bit set.
func (s *scanner) clearThumbBit(p *debuginfo.Extent) {
	if s.unit.language == "asm" && p.Lo&1 != 0 && len(s.job.SymbolsAt(p.Lo)) == 0 && len(s.job.SymbolsAt(p.Lo-1)) > 0 {
		p.Lo, p.Hi = p.Lo-1, p.Hi&^1
	}
}

// inSymbolTable reports whether a function or variable has a symbol at an
// address. It returns true if the binary has no symbol table.
func (s *scanner) inSymbolTable(decl *declaration, address, size uint64) bool {
	return !s.job.HasSymbols || slices.ContainsFunc(s.job.SymbolsAt(address), func(sym debuginfo.Symbol) bool {
		sameSize := sym.Size == size || sym.Size == 0 || size == 0
		// Some names cannot be matched, such as those of operators. Except at 0 and 1, an equal size is enough.
		return sameSize && decl.matches(sym.Name) || address > 1 && sym.Size == size
	})
}

// matches reports whether a symbol could name this function or variable.
func (d *declaration) matches(symbol string) bool {
	symbol, _, _ = strings.Cut(symbol, ".") // a clone's suffix
	linkage, _, _ := strings.Cut(d.linkageName, ".")
	if symbol == linkage || symbol == d.name {
		return true
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(d.name, "~"), "<")
	return isMangled(symbol) && name != "" && strings.Contains(symbol, name)
}

func isMangled(symbol string) bool { return strings.HasPrefix(symbol, "_Z") }

// describedFunctions lets scanners skip repeated descriptions. Each unit that
// uses an inline function describes it, and GNU ld points them all at the copy
// that it kept. The earliest unit's description wins in the end, so the result
// does not depend on which scanner gets here first.
type describedFunctions struct {
	mu       sync.Mutex
	known    intern.Table[functionKey]
	earliest []int // for each of known, the lowest index of a unit that describes it
}

type functionKey struct {
	code debuginfo.Extent
	name string
}

// isFirst records that u describes a function, and reports whether no earlier unit is known to.
func (d *describedFunctions) isFirst(code debuginfo.Extent, decl *declaration, u *unit) bool {
	if decl.linkageName == "" {
		return true
	}
	if u.skeleton != nil {
		u = u.skeleton
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	id := d.known.ID(functionKey{code, decl.linkageName})
	if int(id) == len(d.earliest) {
		d.earliest = append(d.earliest, u.index)
	}
	d.earliest[id] = min(d.earliest[id], u.index)
	return d.earliest[id] == u.index
}
