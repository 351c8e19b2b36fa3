package attribute

import (
	"path"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// fileUnits finds the unit for the file name that a symbol table gives to a local symbol.
type fileUnits struct {
	moduleID int32
	byBase   map[string]int32 // by the base name of a unit's source or object; none if several units have it
}

func newFileUnits(moduleID int32, units []*debugUnit) fileUnits {
	byBase := map[string]int32{}
	for _, u := range units {
		if u.id == none {
			continue
		}
		for _, base := range []string{srcpath.Base(u.Source), srcpath.Base(u.Object)} {
			other, seen := byBase[base]
			if !seen {
				byBase[base] = u.id
			} else if other != u.id {
				byBase[base] = none
			}
		}
	}
	return fileUnits{moduleID, byBase}
}

var sourceExtensions = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".m", ".mm", ".s", ".asm", ".rs", ".go", ".zig", ".d", ".f", ".f90", ".swift"}

// findOrAdd returns the unit for a file name, or none if the name is missing or
// ambiguous. It adds a unit for a file that the debug info does not have.
func (f fileUnits) findOrAdd(b *builder.Builder, file string) int32 {
	if file == "" || file == "<artificial>" { // GCC's name for the output of link-time optimisation
		return none
	}
	file = srcpath.Clean(file)
	if unit, ok := f.byBase[srcpath.Base(file)]; ok {
		return unit
	}
	if slices.Contains(sourceExtensions, strings.ToLower(path.Ext(file))) {
		return b.UnitID(format.Unit{ModuleID: f.moduleID, Source: file})
	}
	return b.UnitID(format.Unit{ModuleID: f.moduleID, Object: file})
}
