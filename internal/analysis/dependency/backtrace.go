package dependency

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// backtraceCrates tells apart the two copies that a program may have of a crate such as miniz_oxide: its own, and
// the one with which Rust's standard library prints backtraces. Their names are equal, and the second has no debug info.
type backtraceCrates struct {
	standard map[int32]bool  // the symbols of the standard library's copies
	units    map[int32]bool  // the units of those copies
	used     map[string]bool // the crates that the program uses itself
}

// findBacktraceCrates follows the references, of which there may be none.
func findBacktraceCrates(p *program) backtraceCrates {
	found := backtraceCrates{standard: map[int32]bool{}, units: map[int32]bool{}, used: map[string]bool{}}
	crateOf := func(symbol int32) string { return p.Text(p.Functions.PackageID[p.Symbols.FunctionID[symbol]]) }
	isInBacktraceCrate := func(symbol int32) bool { return srcpath.IsBacktraceCrate(crateOf(symbol)) }
	if !slices.ContainsFunc(p.symbols, func(s symbol) bool { return isInBacktraceCrate(s.id) }) {
		return found
	}
	var printers, programs []int32
	for _, s := range p.symbols {
		switch d := p.definition(s.function, s.unit); {
		case strings.HasPrefix(strings.TrimPrefix(d.name, "<"), "std::backtrace_rs::"):
			printers = append(printers, s.id)
		case names.IsDeclared(d.pkg) && !names.IsStandardCrate(d.pkg) && !srcpath.IsUsedByStandardCrates(d.pkg):
			programs = append(programs, s.id)
		}
	}
	mayBeStandard := func(symbol int32) bool {
		crate := crateOf(symbol)
		return !names.IsDeclared(crate) || names.IsStandardCrate(crate) || srcpath.IsBacktraceCrate(crate)
	}
	printing := reached(p.references, printers, mayBeStandard)
	for _, s := range p.symbols {
		if !printing[s.id] || !isInBacktraceCrate(s.id) {
			continue
		}
		found.standard[s.id] = true
		if s.unit != format.None && crateOfUnit(&p.Units[s.unit]) == crateOf(s.id) && !isDescribed(&p.Units[s.unit]) {
			found.units[s.unit] = true
		}
	}
	isProgramsCopy := func(symbol int32) bool { return isInBacktraceCrate(symbol) && !found.standard[symbol] }
	for symbol := range reached(p.references, programs, isProgramsCopy) {
		found.used[crateOf(symbol)] = true
	}
	return found
}

// reached returns the symbols that references lead to from those that are pending, by way of only symbols that pass a test.
func reached(references *format.References, pending []int32, test func(symbol int32) bool) map[int32]bool {
	seen := map[int32]bool{}
	for len(pending) > 0 {
		from := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		first, _ := slices.BinarySearch(references.FromID, from)
		for i := first; i < references.Len() && references.FromID[i] == from; i++ {
			if to := references.ToID[i]; !seen[to] && test(to) {
				seen[to] = true
				pending = append(pending, to)
			}
		}
	}
	return seen
}
