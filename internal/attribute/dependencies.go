package attribute

import (
	"cmp"
	"runtime/debug"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/pclntab"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// declaredDependencies returns the Go modules and crates that a binary names in its own data, even if it has no debug info.
func declaredDependencies(bin *objfile.Binary) []format.Dependency {
	return slices.Concat(goModules(pclntab.Modules(bin)), cratesInPanics(bin))
}

// goModules returns the modules in a Go program's build information, which may be nil.
func goModules(info *debug.BuildInfo) []format.Dependency {
	if info == nil {
		return nil
	}
	const noVersion = "(devel)"
	var modules []format.Dependency
	if info.Main.Path != "" {
		modules = append(modules, format.Dependency{Name: format.OwnCode, ImportPath: info.Main.Path})
	}
	for _, required := range info.Deps {
		d := format.Dependency{ImportPath: required.Path}
		switch used := cmp.Or(required.Replace, required); {
		case used.Version != noVersion && used.Version != "":
			d.Name, d.Version = used.Path, used.Version
		case required.Replace != nil: // by a folder
			d.Name = required.Path
		default: // another module of the user's workspace
			d.Name = format.OwnCode
		}
		modules = append(modules, d)
	}
	return modules
}

// cratesInPanics returns the crates whose source files a Rust program names in the locations of its panics.
func cratesInPanics(bin *objfile.Binary) []format.Dependency {
	var crates []format.Dependency
	seen := map[srcpath.Package]bool{}
	for i := range bin.Sections {
		if bin.Sections[i].Kind != format.SectionData {
			continue
		}
		for crate := range srcpath.CratesIn(cursor.String(bin.Contents(&bin.Sections[i]))) {
			if !seen[crate] {
				seen[crate] = true
				crates = append(crates, format.Dependency{Name: crate.Name, Version: crate.Version})
			}
		}
	}
	return crates
}
