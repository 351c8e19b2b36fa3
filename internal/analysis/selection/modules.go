package selection

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
)

// This file reads the first names of a selector as modules, and as folders of a package.

// An attempt is one way to read a selector: the modules to look in, and the clauses that are left.
type attempt struct {
	modules []bool
	clauses []clause
}

// attempts returns the ways to read a selector, in the order in which to try them.
func (x *Index) attempts(s Selector) []attempt {
	all := slices.Repeat([]bool{true}, len(x.Profile.Modules))
	var attempts []attempt
	modules, clauses := all, s.whole
	for _, step := range s.steps {
		named := x.modulesNamed(step.name, modules)
		if named == nil {
			break
		}
		if len(step.rest) > 0 && step.rest[0].text != clauses[0].text {
			// The name is read as a module, but a Rust crate has its module's name too.
			attempts = append(attempts, attempt{named, clauses})
		}
		attempts = append(attempts, attempt{named, step.rest})
		modules, clauses = named, step.rest
		if !x.hasMember(named) {
			break // only a package has levels above its binaries
		}
	}
	slices.Reverse(attempts)
	// A package has so many names that one may be a namespace's by chance.
	if len(attempts) == 0 || !x.hasBinary(modules) {
		attempts = append(attempts, attempt{all, s.whole})
	}
	return attempts
}

func (x *Index) hasMember(modules []bool) bool {
	return x.hasModule(modules, func(m *format.Module) bool { return m.MemberOf != "" })
}

func (x *Index) hasBinary(modules []bool) bool {
	return x.hasModule(modules, (*format.Module).IsBinary)
}

func (x *Index) hasModule(modules []bool, test func(*format.Module) bool) bool {
	for id, marked := range modules {
		if marked && test(&x.Profile.Modules[id]) {
			return true
		}
	}
	return false
}

// modulesNamed marks those of some modules that a name stands for. It returns nil if there are none.
func (x *Index) modulesNamed(name string, among []bool) []bool {
	tests := []moduleTest{isNamed, isAtPath, isLooselyNamed}
	if x.isObjectFile(name) { // app.o is also a loose spelling of the module app
		tests = []moduleTest{isNamed, isAtPath}
	}
	return markModules(x.Profile, x.moduleNames(), among, name, tests)
}

// Modules marks the modules that have a name. If none does, it marks the members of a
// package that have it in their path or, failing that, the binaries that it is a loose spelling of.
func Modules(p *format.Profile, name string) []bool {
	all := slices.Repeat([]bool{true}, len(p.Modules))
	if marks := markModules(p, group.ModuleNames(p), all, name, []moduleTest{isNamed, isAtPath, isLooselyNamed}); marks != nil {
		return marks
	}
	return make([]bool, len(p.Modules))
}

// A moduleTest reports whether want stands for a module, whose name in queries is name.
type moduleTest func(want, name string, m *format.Module) bool

// markModules marks the modules that pass the first test that any passes. It returns nil if there is no such test.
func markModules(p *format.Profile, names []string, among []bool, want string, tests []moduleTest) []bool {
	if want == "" {
		return nil
	}
	marks := make([]bool, len(names))
	for _, test := range tests {
		for id, name := range names {
			marks[id] = among[id] && test(want, name, &p.Modules[id])
		}
		if slices.Contains(marks, true) {
			return marks
		}
	}
	return nil
}

func isNamed(want, name string, _ *format.Module) bool { return want == name }

// isAtPath reports whether want is a member's package, or consecutive parts of its path.
// After "./" they must be the first parts, and before a final slash they must be folders.
func isAtPath(want, name string, m *format.Module) bool {
	if m.MemberOf == "" {
		return false
	}
	want = strings.ReplaceAll(want, `\`, "/")
	if want == m.MemberOf {
		return true
	}
	want, fromTop := strings.CutPrefix(want, "./")
	want, onlyFolders := strings.CutSuffix(want, "/")
	if want == "" {
		return false
	}
	for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
		after, found := strings.CutPrefix(rest, want)
		isWholeFile := after == "" || after == name[len(m.Name):] // with or without a slice's architecture
		if found && (strings.HasPrefix(after, "/") || isWholeFile && !onlyFolders) {
			return true
		}
		if fromTop {
			break
		}
	}
	return false
}

// isLooselyNamed reports whether want is a loose spelling of a binary's name.
func isLooselyNamed(want, name string, m *format.Module) bool {
	if !m.IsBinary() {
		return false
	}
	if m.MemberOf != "" {
		name = path.Base(name)
	}
	key := moduleKey(want)
	file, _, _ := strings.Cut(name, " ") // a slice's name ends in its architecture
	stem, _, _ := strings.Cut(file, ".")
	return key == moduleKey(name) || key == moduleKey(file) || key == moduleKey(stem)
}

// binarySuffix matches the extensions and version numbers at the end of a binary's file name.
var binarySuffix = regexp.MustCompile(`(\.(so|dylib|dll|exe|sys|efi|elf|axf|out|bin|wasm|node|pyd|ko|a|lib|rlib|o|obj|\d+))+$`)

// moduleKey is the same for libxul.so.1, xul.dll and XUL.
func moduleKey(name string) string {
	name = strings.ToLower(name)
	if bare := strings.TrimPrefix(binarySuffix.ReplaceAllString(name, ""), "lib"); bare != "" {
		return bare
	}
	return name
}
