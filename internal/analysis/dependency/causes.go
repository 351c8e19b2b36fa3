package dependency

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
)

// Causes says for whom library code was instantiated.
//
// The compiler makes an instance of a generic in the unit that needs it, so that unit is the best
// evidence. A unit of C++ has no package, and without debug info there may be no unit: then the types in the instance's name decide.
type Causes struct {
	*Assignment
	units []int32 // by symbol
	// compiled marks the units that hold only what was compiled for them.
	compiled []bool
	homes    map[packageInModule]int32 // the dependency that has most of a package's symbols
}

type packageInModule struct {
	name   string
	module int32
}

// NewCauses returns the causes of the symbols of a profile that has [Columns] loaded.
func NewCauses(p *format.Profile) *Causes {
	c := &Causes{Assignment: Of(p), units: symbolUnits(p), compiled: compiledUnits(p)}
	c.homes = c.findHomes()
	return c
}

// compiledUnits marks the units that debug info describes, and the crates that a symbol table
// names. But if that names only one, link-time optimisation has merged the others into it.
func compiledUnits(p *format.Profile) []bool {
	lastCrate, severalCrates := map[int32]string{}, map[int32]bool{}
	for i := range p.Units {
		crate, module := crateOfUnit(&p.Units[i]), p.Units[i].ModuleID
		if crate == "" || crate == "compiler_builtins" { // it is never merged
			continue
		}
		if last, ok := lastCrate[module]; ok && last != crate {
			severalCrates[module] = true
		}
		lastCrate[module] = crate
	}
	compiled := make([]bool, len(p.Units))
	for i := range p.Units {
		u := &p.Units[i]
		compiled[i] = isDescribed(u) || crateOfUnit(u) != "" && severalCrates[u.ModuleID]
	}
	return compiled
}

func (c *Causes) findHomes() map[packageInModule]int32 {
	p := c.profile
	type share struct{ pkg, dependency, module int32 }
	counts, most := map[share]int{}, map[packageInModule]int{}
	homes := map[packageInModule]int32{}
	for symbol, function := range p.Symbols.FunctionID {
		s := share{p.Functions.PackageID[function], c.OfSymbol(int32(symbol)), c.moduleOf(int32(symbol))}
		if s.pkg == format.None {
			continue
		}
		counts[s]++
		if key := (packageInModule{p.Text(s.pkg), s.module}); counts[s] > most[key] {
			most[key], homes[key] = counts[s], s.dependency
		}
	}
	return homes
}

// Dependency returns the id of the other dependency that a symbol was instantiated for, or format.None.
func (c *Causes) Dependency(symbol int32) int32 {
	if !c.isLibraryCode(symbol) {
		return format.None
	}
	if unit := c.compiledIn(symbol); unit != format.None {
		if user := c.OfUnit(unit); user != c.OfSymbol(symbol) && c.rank(user) > rankToolchain {
			return user
		}
		return format.None
	}
	_, user := c.byTypes(symbol, func(id int32) bool { return c.rank(id) > c.rank(c.OfSymbol(symbol)) })
	return user
}

// Package returns the other package that a symbol was instantiated for, or "".
func (c *Causes) Package(symbol int32) string {
	p := c.profile
	function := p.Symbols.FunctionID[symbol]
	if unit := c.compiledIn(symbol); unit != format.None && packageOfUnit(&p.Units[unit]) != "" {
		user, own := packageOfUnit(&p.Units[unit]), p.Text(p.Functions.PackageID[function])
		if own == user || !names.IsDeclared(own) || !c.mayBeInstance(symbol) {
			return ""
		}
		return user
	}
	user := c.Dependency(symbol)
	if user == format.None {
		return ""
	}
	pkg, _ := c.byTypes(symbol, func(id int32) bool { return id == user })
	return pkg
}

// packageOfUnit returns the crate or the Go package that a unit was compiled for, or "".
func packageOfUnit(u *format.Unit) string {
	if u.Language == "go" {
		return u.Source
	}
	return crateOfUnit(u)
}

// isLibraryCode reports whether a symbol is known to be from the source of a library, the standard one included.
func (c *Causes) isLibraryCode(symbol int32) bool {
	rank := c.rank(c.OfSymbol(symbol))
	return c.mayBeInstance(symbol) && (rank == rankToolchain || rank == rankLibrary)
}

// mayBeInstance reports whether a symbol is a function or an object, and not a literal or an import. In Go it must
// also have type arguments, because a package can define a plain function for another with a linkname directive.
// In Swift it must be specialized.
func (c *Causes) mayBeInstance(symbol int32) bool {
	p := c.profile
	function, unit := p.Symbols.FunctionID[symbol], c.units[symbol]
	if unit != format.None && p.Units[unit].Language == "go" {
		return names.IsGoInstance(p.Text(p.Functions.NameID[function]))
	}
	if name := p.Text(p.Functions.NameID[function]); names.IsSwift(name) {
		return names.Generic(name) != name
	}
	return p.Functions.Kind[function] == format.FunctionCode || p.Functions.Kind[function] == format.FunctionObject
}

// compiledIn returns the unit that a symbol was compiled in, or format.None.
func (c *Causes) compiledIn(symbol int32) int32 {
	if unit := c.units[symbol]; unit != format.None && c.compiled[unit] {
		return unit
	}
	return format.None
}

// byTypes returns a package among a symbol's type arguments, and its dependency, which
// must pass the test. It prefers the user's own code, and after that the first.
func (c *Causes) byTypes(symbol int32, test func(dependency int32) bool) (pkg string, dependency int32) {
	p := c.profile
	function, module := p.Symbols.FunctionID[symbol], c.moduleOf(symbol)
	dependency = format.None
	own := p.Text(p.Functions.PackageID[function])
	for name := range names.Mentioned(p.Text(p.Functions.NameID[function])) {
		if name == "std" || name == own {
			continue
		}
		if home, ok := c.homes[packageInModule{name, module}]; ok && c.rank(home) > c.rank(dependency) && test(home) {
			pkg, dependency = name, home
		}
		if c.rank(dependency) == rankOwn {
			break
		}
	}
	return pkg, dependency
}

// Code may use dependencies of a lower rank, and never those of a higher one.
const (
	rankUnknown = iota
	rankToolchain
	rankLibrary
	rankOwn
)

func (c *Causes) rank(id int32) int {
	switch name := c.at(id).Name; {
	case name == "":
		return rankUnknown
	case IsToolchain(name):
		return rankToolchain
	case name == Own:
		return rankOwn
	}
	return rankLibrary
}
