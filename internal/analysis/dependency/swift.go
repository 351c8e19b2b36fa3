package dependency

import (
	"path"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/swift"
)

// ofSwiftModule returns the dependency of a Swift function, which is its module. That of an imported type is unknown.
func ofSwiftModule(d definition) format.Dependency {
	switch {
	case d.pkg == swift.ImportedModule || !names.IsSwift(d.name):
		return unknown
	case names.IsSwiftStandardModule(d.pkg):
		return standard
	}
	return format.Dependency{Name: d.pkg}
}

// placeSwiftUnits gives each unit of Swift to the module that most of its own functions are in.
// It returns the user's module: the one that has the main function, or else the binary's name.
func (p *program) placeSwiftUnits(mainUnit int32) (mine format.Dependency) {
	type share struct {
		unit   int32
		module string
	}
	counts, most := map[share]int{}, map[int32]int{}
	for _, s := range p.symbols {
		d := p.definition(s.function, s.unit)
		if p.goModules != nil && isGoFunction(d) { // its name may read like Swift's
			continue
		}
		module := ofSwiftModule(d)
		if module == unknown || module == standard || d.kind == format.FunctionImport || names.Generic(d.name) != d.name {
			continue
		}
		if module.Name == path.Base(p.module.Name) {
			mine = module
		}
		key := share{s.unit, module.Name}
		if counts[key]++; s.unit != format.None && counts[key] > most[s.unit] {
			most[s.unit], p.unitOwners[s.unit] = counts[key], module
		}
	}
	if most[mainUnit] > 0 {
		return p.unitOwners[mainUnit]
	}
	return mine
}
