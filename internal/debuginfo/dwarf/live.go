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
// Linkers leave the entries of discarded code, at address 0 or -1, and gold at
// its offset from 0. Those are mostly no addresses of code. Where they are, as
// in firmware, the symbol table decides.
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
		return p.Lo < s.deadZone && !s.confirmed(decl, p.Lo, p.Hi-p.Lo)
	})
}

// clearThumbBit mends the entries of GNU as, which gives a Thumb function its symbol's value.
func (s *scanner) clearThumbBit(p *debuginfo.Extent) {
	if s.unit.language == "asm" && p.Lo&1 != 0 && len(s.job.SymbolsAt(p.Lo)) == 0 && len(s.job.SymbolsAt(p.Lo-1)) > 0 {
		p.Lo, p.Hi = p.Lo-1, p.Hi&^1
	}
}

// confirmed reports whether the symbol table, if there is one, has the declared thing at an address.
func (s *scanner) confirmed(decl *declaration, address, size uint64) bool {
	return !s.job.HasSymbols || slices.ContainsFunc(s.job.SymbolsAt(address), func(sym debuginfo.Symbol) bool {
		sameSize := sym.Size == size || sym.Size == 0 || size == 0
		// Away from 0 a size is evidence enough, and some names cannot be matched, such as operators'.
		return sameSize && decl.matches(sym.Name) || address > 1 && sym.Size == size
	})
}

// matches reports whether a symbol could be that of the declared thing.
func (d *declaration) matches(symbol string) bool {
	symbol, _, _ = strings.Cut(symbol, ".") // a clone's suffix
	if linkage, _, _ := strings.Cut(d.linkageName, "."); symbol == linkage || symbol == d.name {
		return true
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(d.name, "~"), "<")
	return isMangled(symbol) && name != "" && strings.Contains(symbol, name)
}

func isMangled(symbol string) bool { return strings.HasPrefix(symbol, "_Z") }

// claims spares the work on repeated descriptions. Each unit that uses an
// inline function describes it, and GNU ld points them all at the copy that it
// kept. The first unit's is believed, so it does not matter to the result
// whether a later one got here sooner.
type claims struct {
	mu    sync.Mutex
	known intern.Table[claim]
	units []int // the earliest for each
}

type claim struct {
	code debuginfo.Extent
	name string
}

// first reports whether no earlier unit is known to describe the same function.
func (c *claims) first(code debuginfo.Extent, decl *declaration, u *unit) bool {
	if decl.linkageName == "" {
		return true
	}
	if u.skeleton != nil {
		u = u.skeleton
	}
	key := claim{code, decl.linkageName}
	c.mu.Lock()
	defer c.mu.Unlock()
	id := c.known.ID(key)
	if int(id) == len(c.units) {
		c.units = append(c.units, u.index)
	}
	c.units[id] = min(c.units[id], u.index)
	return c.units[id] == u.index
}
