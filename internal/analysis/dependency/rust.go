package dependency

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// crates maps a crate's name, as code spells it, to its dependencies. There
// are several if the program has several versions, or the standard library has its own copy.
type crates map[string][]format.Dependency

func (c crates) add(name string, d format.Dependency) {
	if !slices.Contains(c[name], d) {
		c[name] = append(c[name], d)
	}
}

// findCrates returns the crates of a program, from the best evidence that there is for each.
func findCrates(p *program) crates {
	found, named := crates{}, map[string]bool{}
	for _, id := range p.units {
		u := &p.Units[id]
		if name := crateOfUnit(u); name != "" && isDescribed(u) {
			found.add(name, p.folders.of(u.Source))
		} else if name != "" {
			named[name] = true
		}
	}
	withoutFile, withFile := cratesInNames(p)
	if len(named) == 0 && !withoutFile["core"] && !withFile["core"] && len(found) == 0 {
		return nil
	}
	for name := range withoutFile {
		named[name] = named[name] || !withFile[name]
	}
	declared := crates{}
	for _, d := range p.declared {
		if d.ImportPath == "" {
			declared.add(names.CrateIdentifier(d.Name), d)
		}
	}
	for name, lacksFiles := range named {
		switch {
		case !lacksFiles || len(found[name]) > 0:
		case len(declared[name]) > 0:
			found[name] = declared[name]
		case names.IsStandardCrate(name), srcpath.IsUsedByStandardCrates(name) && !p.backtrace.used[name]:
			found.add(name, standard)
		default:
			found.add(name, format.Dependency{Name: name})
		}
	}
	return found
}

// cratesInNames returns the crates that have functions without a source file, and those that have some with one.
func cratesInNames(p *program) (withoutFile, withFile map[string]bool) {
	withoutFile, withFile = map[string]bool{}, map[string]bool{}
	for _, s := range p.symbols {
		d := p.definition(s.function, s.unit)
		switch {
		case d.kind != format.FunctionCode:
		case d.path != "":
			if strings.HasSuffix(d.path, ".rs") {
				withFile[d.pkg] = true
			}
		case !withoutFile[d.pkg] && names.IsDeclared(d.pkg) && names.IsRustPath(d.name):
			withoutFile[d.pkg] = true
		}
	}
	return withoutFile, withFile
}

// crateOfUnit returns the crate that a unit of Rust was compiled for, or "". Its
// object has a name such as "regex_syntax.6623f7646ab2e768-cgu.00".
func crateOfUnit(u *format.Unit) string {
	object := srcpath.Base(u.Object)
	if !strings.Contains(object, "-cgu.") {
		return ""
	}
	return object[:strings.IndexAny(object, ".-")]
}

// named returns the dependency of the crate that has a name, or unknown if there is no such crate.
// If several have the name, ofUnit decides, which is the dependency of the unit that holds the symbol.
func (c crates) named(name string, ofUnit format.Dependency) format.Dependency {
	candidates := c[name]
	switch {
	case c != nil && names.IsStandardCrate(name):
		return standard
	case len(candidates) == 0:
		return unknown
	case len(candidates) == 1:
		return candidates[0]
	case slices.Contains(candidates, ofUnit):
		return ofUnit
	}
	others := slices.DeleteFunc(slices.Clone(candidates), func(d format.Dependency) bool { return d == standard })
	if len(others) == 1 {
		return others[0]
	}
	return format.Dependency{Name: others[0].Name} // its version is unknown
}

// ofDefinition returns the dependency of a function whose file is in ofFile. The two
// differ if a macro of another crate wrote the function, or a build script did.
func (c crates) ofDefinition(d definition, ofFile format.Dependency) format.Dependency {
	candidates := c[d.pkg]
	// The crate of an impl block is a guess if its folder has no other functions, or the profile is of an earlier release.
	isGuess := names.IsTraitImpl(d.name) && (ofFile == own || ofFile == standard || names.IsStandardCrate(d.pkg))
	isCopyInStandard := ofFile == standard && srcpath.IsUsedByStandardCrates(d.pkg)
	if len(candidates) != 1 || names.SamePackage(ofFile.Name, d.pkg) || isGuess || isCopyInStandard {
		return ofFile
	}
	return candidates[0]
}

// ofBinary returns the crate that a library is named after, as in libsheets.so and sheets_bg.wasm, or unknown.
func (c crates) ofBinary(file string) format.Dependency {
	name, _, _ := strings.Cut(srcpath.Base(file), ".")
	name = names.CrateIdentifier(strings.TrimSuffix(name, "_bg"))
	for _, crate := range []string{name, strings.TrimPrefix(name, "lib")} {
		if len(c[crate]) == 1 && c[crate][0] != standard {
			return c[crate][0]
		}
	}
	return unknown
}
