package dependency

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/store/column"
)

// Columns is what this package reads besides the modules and sections.
var Columns = []column.Name{
	column.Dependencies, column.Payloads, column.Strings, column.Units, column.RangeSymbol, column.RangeUnit,
	column.SymbolFunction, column.SymbolDependency,
	column.FunctionName, column.FunctionPackage, column.FunctionPath, column.FunctionKind,
}

// Assignment gives the symbols and units of a profile their dependencies. It is not safe for concurrent use.
type Assignment struct {
	profile  *format.Profile
	table    intern.Table[format.Dependency] // for a profile that stores none, and for inlined functions
	ofSymbol []int32
	programs []*program            // by module; nil until needed
	ofUnit   []int32               // nil if the profile stores them
	inlined  map[inlinedCall]int32 // caches the results of OfInlined
}

type inlinedCall struct{ function, unit, module int32 }

// Of returns the assignment that a profile stores, or else derives it. The profile must have [Columns] loaded.
func Of(p *format.Profile) *Assignment {
	if len(p.Symbols.DependencyID) == 0 && !slices.ContainsFunc(p.Units, hasDependency) {
		return derive(p, &format.References{})
	}
	return &Assignment{profile: p, ofSymbol: p.Symbols.DependencyID}
}

func hasDependency(u format.Unit) bool { return u.DependencyID.Valid }

// Fill stores the dependencies in a profile. Its table of dependencies may already hold
// those that the binaries declare. They are evidence, and stay if they are used or are Go modules.
func Fill(p *format.Profile) {
	declared := p.Dependencies
	a := derive(p, &p.References)
	for _, d := range declared {
		if d.ImportPath != "" {
			a.table.ID(d)
		}
	}
	stored := func(id int32) int32 { return max(id-int32(len(declared)), format.None) }
	for symbol, id := range a.ofSymbol {
		a.ofSymbol[symbol] = stored(id)
	}
	for unit, id := range a.ofUnit {
		p.Units[unit].DependencyID = format.Optional[int32]{}
		if id != format.None {
			p.Units[unit].DependencyID = format.Some(stored(id))
		}
	}
	p.Dependencies, p.Symbols.DependencyID = a.table.Values, a.ofSymbol
}

func derive(p *format.Profile, references *format.References) *Assignment {
	a := &Assignment{profile: p, ofSymbol: make([]int32, p.Symbols.Len()), ofUnit: make([]int32, len(p.Units))}
	a.programs = newPrograms(p, references)
	for module, prog := range a.programs {
		if prog == nil {
			continue
		}
		for _, unit := range prog.units {
			a.ofUnit[unit] = a.id(int32(module), prog.ofUnit(unit))
		}
		for _, s := range prog.symbols {
			a.ofSymbol[s.id] = a.id(int32(module), prog.ofSymbol(s))
		}
	}
	return a
}

// id returns the id of a dependency that was derived. Those ids follow the ones of the profile's table.
func (a *Assignment) id(module int32, d format.Dependency) int32 {
	if d == unknown {
		return format.None
	}
	d.ModuleID = module
	return int32(len(a.profile.Dependencies)) + a.table.ID(d)
}

// Len returns the number of ids so far. [Assignment.OfInlined] may add more.
func (a *Assignment) Len() int { return len(a.profile.Dependencies) + len(a.table.Values) }

// Name returns the name of the row for an id, or "" for format.None. Several ids may have one name.
func (a *Assignment) Name(id int32) string { return a.at(id).String() }

func (a *Assignment) at(id int32) format.Dependency {
	switch stored := a.profile.Dependencies; {
	case id == format.None:
		return unknown
	case int(id) < len(stored):
		return stored[id]
	default:
		return a.table.Values[int(id)-len(stored)]
	}
}

func (a *Assignment) moduleOf(symbol int32) int32 {
	return a.profile.Sections[a.profile.Symbols.SectionID[symbol]].ModuleID
}

// OfSymbol returns the id of a symbol's dependency, or format.None. The symbol may be format.None too.
func (a *Assignment) OfSymbol(symbol int32) int32 {
	if symbol == format.None || len(a.ofSymbol) == 0 {
		return format.None
	}
	return a.ofSymbol[symbol]
}

// OfUnit is like [Assignment.OfSymbol] for a unit.
func (a *Assignment) OfUnit(unit int32) int32 {
	switch {
	case unit == format.None:
		return format.None
	case a.ofUnit != nil:
		return a.ofUnit[unit]
	}
	return a.profile.Units[unit].DependencyID.Or(format.None)
}

// OfInlined returns the id of the dependency of a function that is inlined into a symbol, or format.None.
func (a *Assignment) OfInlined(function, symbol, unit int32) int32 {
	if a.programs == nil {
		a.programs = newPrograms(a.profile, &format.References{})
	}
	if a.inlined == nil {
		a.inlined = map[inlinedCall]int32{}
	}
	call := inlinedCall{function, unit, a.moduleOf(symbol)}
	id, ok := a.inlined[call]
	if !ok {
		id = a.id(call.module, a.programs[call.module].ofFunction(function, unit))
		a.inlined[call] = id
	}
	return id
}
