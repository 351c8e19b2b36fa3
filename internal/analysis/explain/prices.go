package explain

import (
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dependency"
	"github.com/binsize/binsize/internal/analysis/duplicates"
	"github.com/binsize/binsize/internal/base/share"
)

// pricer estimates what each setting removes. Each of its prices takes the size of
// each range, which is 0 for those that don't count, and returns a part of their sum.
type pricer struct {
	*analysis
	dependencies *dependency.Assignment
	exported     []bool // by symbol
}

func newPricer(a *analysis) *pricer {
	p := &pricer{analysis: a, dependencies: dependency.Of(a.Profile), exported: make([]bool, a.Symbols.Len())}
	for i, symbol := range a.Roots.SymbolID {
		if a.Roots.Kind[i] == format.RootExport {
			p.exported[symbol] = true
		}
	}
	return p
}

// isRebuilt reports whether range i has a symbol that is compiled again with the program. The toolchain's
// own libraries are not. A static or Windows program may have much of those, so there a symbol of unknown origin is not.
func (p *pricer) isRebuilt(i int) bool {
	symbol, unit := p.Ranges.SymbolID[i], p.Ranges.UnitID[i]
	if symbol == format.None || dependency.IsToolchain(p.dependencies.Name(p.dependencies.OfUnit(unit))) {
		return false
	}
	if id := p.dependencies.OfSymbol(symbol); id != format.None {
		return p.dependencies.Name(id) != dependency.Runtime
	}
	b := p.buildOf(i)
	return b.Format == "macho" || b.Format == "elf" && b.has(hasImports)
}

func (p *pricer) reach(i int) format.Reach {
	if symbol := p.Ranges.SymbolID[i]; symbol != format.None && p.Symbols.Reach != nil {
		return p.Symbols.Reach[symbol]
	}
	return format.ReachUnknown
}

// removing adds up the ranges that go, each with the padding that follows it in its section.
func (p *pricer) removing(bytes []int64, goes func(i int) bool) int64 {
	var total int64
	r, gone := &p.Ranges, false
	for i, n := range bytes {
		if r.Kind[i] == format.RangePadding {
			gone = gone && r.SectionID[i] == r.SectionID[i-1]
		} else {
			gone = goes(i)
		}
		if gone {
			total += n
		}
	}
	return total
}

// scaled takes a figure that extraction stored for each module, and scales it by
// the share of the module's bytes in some sections that pass a test and count.
func (p *pricer) scaled(bytes []int64, figure func(*build) int64, inSection func(*format.Section) bool, counts func(i int) bool) int64 {
	part, whole, in := make([]int64, len(p.builds)), make([]int64, len(p.builds)), make([]bool, len(p.Sections))
	for id := range p.Sections {
		s := &p.Sections[id]
		in[id] = inSection(s)
		if in[id] {
			whole[s.ModuleID] += s.Size
		}
	}
	for i, n := range bytes {
		if in[p.Ranges.SectionID[i]] && counts(i) {
			part[p.section(i).ModuleID] += n
		}
	}
	var total int64
	for id := range p.builds {
		total += share.Of(max(0, figure(&p.builds[id])), min(part[id], whole[id]), whole[id])
	}
	return total
}

func (p *pricer) relr(bytes []int64) int64 {
	isRelative := func(s *format.Section) bool { return s.Kind == format.SectionRelocations && s.Loaded && !isPLT(s) }
	return p.scaled(bytes, func(b *build) int64 { return b.RELRSaving.Value }, isRelative, func(int) bool { return true })
}

func (p *pricer) icf(bytes []int64) int64 {
	return duplicates.Folding(p.Profile, bytes).Bytes()
}

// gc counts the symbols that no root reaches, with their entries in all tables.
func (p *pricer) gc(bytes []int64) int64 {
	return p.removing(bytes, func(i int) bool {
		reach := p.reach(i)
		return (reach == format.ReachUnreached || reach == format.ReachExportsOnly && p.buildOf(i).dropsExports()) && p.isRebuilt(i)
	})
}

// exports counts the entries that exports have in the dynamic symbol table, and those in the PLT and GOT
// through which a library uses its own exports. A program also loses all that only its exports keep alive.
func (p *pricer) exports(bytes []int64) int64 {
	const relocationWords = 3 // of a word of the GOT
	var slots int64
	total := p.removing(bytes, func(i int) bool {
		s, symbol := p.section(i), p.Ranges.SymbolID[i]
		switch {
		case symbol == format.None: // the buckets of the hash tables
			return s.Kind == format.SectionSymbols && p.Ranges.Kind[i] == format.RangeShared
		case p.buildOf(i).has(hasInterpreter):
			return p.reach(i) != format.ReachReached && p.isRebuilt(i) || p.exported[symbol] && s.Kind == format.SectionSymbols
		case p.exported[symbol] && s.Name == ".got":
			slots += bytes[i]
			return true
		}
		return p.exported[symbol] && (s.Kind == format.SectionSymbols || isPLT(s))
	})
	return total + relocationWords*slots
}

// isPLT reports whether a section holds the stubs of the PLT, their words in the GOT, or the relocations of those.
func isPLT(s *format.Section) bool { return strings.Contains(s.Name, ".plt") }

// dropGluePercent is how much of Rust's drop glue goes with panic = "abort": the functions that only landing
// pads call, and those that are then small enough to inline. It was fitted to ripgrep and hexyl.
const dropGluePercent = 65

// unwind counts exception tables, landing pads and unwind tables. Rust keeps
// the last for its backtraces, but loses much of the code that runs destructors.
func (p *pricer) unwind(bytes []int64) int64 {
	var tables, dropGlue int64
	for i, n := range bytes {
		s, isRust := p.section(i), p.buildOf(i).toolchain == rust
		switch {
		case s.Kind == format.SectionUnwind && (!isRust || isExceptionTable(s)):
			if p.isRebuilt(i) {
				tables += n
			}
		case isRust && p.isRebuilt(i) && isDropGlue(p.Text(p.Functions.NameID[p.Symbols.FunctionID[p.Ranges.SymbolID[i]]])):
			dropGlue += n
		}
	}
	return tables + dropGlue*dropGluePercent/100 + p.scaled(bytes, func(b *build) int64 { return b.LandingPadBytes.Value }, isExceptionTable, p.isRebuilt)
}

func isDropGlue(name string) bool {
	return strings.HasPrefix(name, "core::ptr::drop_in_place") || strings.HasPrefix(name, "core::ptr::drop_glue")
}

func isExceptionTable(s *format.Section) bool {
	return s.Name == ".gcc_except_table" || s.Name == ".ARM.extab"
}
