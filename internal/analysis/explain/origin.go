package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// origin is who wrote some code.
type origin uint8

const (
	unknown origin = iota
	yours
	dependency
	standard
	cRuntime
	several
	structure
	reserved
)

var originNames = []string{
	"no known owner", "your code", "dependencies", "standard library", "C runtime", "shared by several owners", "headers and padding",
	"reserved stack and heap",
}

// isReserved reports whether a function stands for the memory that a linker script sets aside for the stack or the heap.
func (a *analysis) isReserved(function int32) bool {
	name := a.Text(a.Functions.NameID[function])
	return name == "[stack]" || name == "[heap]" || name == "[heap and stack]"
}

// The crates of Rust's standard library, and those that it uses to print a backtrace.
var (
	standardCrates  = []string{"std", "core", "alloc", "std_detect", "compiler_builtins", "panic_unwind", "panic_abort", "__rustc"}
	backtraceCrates = []string{"gimli", "addr2line", "rustc_demangle", "miniz_oxide", "adler", "adler2", "object"}
)

// runtimeInput matches the names of the C runtime's libraries and start-up files.
var runtimeInput = regexp.MustCompile(`(?i)^(lib(c|g|m|mvec|gcc|nosys|clang_rt)([-_.].*)?|libcmt.*|(lib|msv|s|u|v|libu|libv)?c(rt|runtime).*)$`)

// standardParts are what a small program is surprised to have, and words in the names of their functions.
var standardParts = []struct {
	name  string
	words []string
}{
	{"backtraces", []string{"backtrace", "gimli::", "addr2line::", "rustc_demangle::", "miniz_oxide::", "d_print_", "__cxa_demangle"}},
	{"formatting", []string{"::fmt::", "::fmt", "flt2dec", "std::__format", "std::num_put", "std::basic_ostream"}},
	{"panics", []string{"panic"}},
}

func (a *analysis) origins() Finding {
	byFunction := make([]int64, a.Functions.Len())
	unitOf := make([]int32, a.Functions.Len())
	bytes := make([]int64, len(originNames))
	program := a.mainPackage()
	ofUnit := make([]origin, len(a.Units))
	for i := range a.Units {
		ofUnit[i] = unitOrigin(&a.Units[i], program)
	}
	a.settleGoUnits(ofUnit, program)
	for i, n := range a.bytes {
		switch symbol, unit, kind := a.Ranges.SymbolID[i], a.Ranges.UnitID[i], a.Ranges.Kind[i]; {
		case kind == format.RangeHeaders || kind == format.RangePadding:
			bytes[structure] += n
		case kind == format.RangeShared && unit == format.None:
			bytes[several] += n
		case symbol != format.None:
			byFunction[a.Symbols.FunctionID[symbol]] += n
			unitOf[a.Symbols.FunctionID[symbol]] = unit
		case unit != format.None:
			bytes[ofUnit[unit]] += n
		default:
			bytes[unknown] += n
		}
	}

	parts := make([]Row, len(standardParts))
	for function, n := range byFunction {
		if n == 0 {
			continue
		}
		from := a.functionOrigin(int32(function), program)
		if unit := unitOf[function]; from == unknown && unit != format.None {
			from = ofUnit[unit]
		}
		bytes[from] += n
		if from != standard {
			continue
		}
		if part := standardPart(a.Text(a.Functions.NameID[function]), a.Text(a.Functions.PackageID[function])); part >= 0 {
			parts[part] = Row{Name: standardParts[part].name, Bytes: parts[part].Bytes + n}
		}
	}
	rows := named(originNames, bytes)
	rows[standard].Parts = ordered(parts)
	f := Finding{Topic: "origin", Title: "Whose it is", More: "--by package"}
	if 2*bytes[standard] > a.total {
		f.Advice = a.build.standard
	}
	return sum(f, rows)
}

// settleGoUnits goes by the functions of each package, since its unit has only an import path.
func (a *analysis) settleGoUnits(ofUnit []origin, program string) {
	units := map[string]int{}
	for i, u := range a.Units {
		if u.Language == "go" {
			units[u.Source] = i
		}
	}
	for function, id := range a.Functions.PackageID {
		if i, ok := units[a.Text(id)]; ok && strings.HasSuffix(a.Text(a.Functions.PathID[function]), ".go") {
			ofUnit[i] = a.functionOrigin(int32(function), program)
			delete(units, a.Text(id))
		}
	}
}

func standardPart(name, pkg string) int {
	if slices.Contains(backtraceCrates, pkg) {
		return 0
	}
	if pkg == "fmt" { // Go's
		return 1
	}
	for i, part := range standardParts {
		if slices.ContainsFunc(part.words, func(word string) bool { return strings.Contains(name, word) }) {
			return i
		}
	}
	return -1
}

// mainPackage returns the crate or Go package that has the main function, if any.
func (a *analysis) mainPackage() string {
	for function, id := range a.Functions.PackageID {
		pkg := a.Text(id)
		if rest, ok := strings.CutPrefix(a.Text(a.Functions.NameID[function]), pkg); ok && (rest == "::main" || rest == ".main" && pkg == "main") {
			return pkg
		}
	}
	return ""
}

// functionOrigin goes by a function's file, or without one by its package.
func (a *analysis) functionOrigin(function int32, program string) origin {
	pkg, path := a.Text(a.Functions.PackageID[function]), a.Text(a.Functions.PathID[function])
	switch {
	case a.Functions.Kind[function] == format.FunctionImport:
		return unknown
	case a.isReserved(function):
		return reserved
	case pkg == names.CRuntime:
		return cRuntime
	case pkg != "" && pkg == program:
		return yours
	case slices.Contains(standardCrates, pkg), program == "main" && isStandardGoPackage(pkg, path):
		return standard
	case path != "":
		return pathOrigin(path)
	case pkg == "" || pkg == names.Global:
		return unknown
	}
	return packageOrigin(pkg, program)
}

// packageOrigin takes all for dependencies but the package with the main function, if there is one.
func packageOrigin(pkg, program string) origin {
	switch {
	case slices.Contains(standardCrates, pkg), slices.Contains(backtraceCrates, pkg):
		return standard
	case program == "" || pkg == program:
		return yours
	}
	return dependency
}

// isStandardGoPackage knows them by the lack of a host name, and by their files where a module has none either.
func isStandardGoPackage(pkg, path string) bool {
	first, _, _ := strings.Cut(pkg, "/")
	if pkg == "" || pkg == names.Global || strings.Contains(first, ".") {
		return false
	}
	return !strings.Contains(path, "/") || first == "runtime" || strings.Contains(path, "/src/"+first+"/") || strings.HasPrefix(path, pkg+"/")
}

func pathOrigin(path string) origin {
	switch {
	case srcpath.IsCRuntime(path):
		return cRuntime
	case srcpath.IsDependency(path), strings.HasPrefix(path, "/usr/include/") && !strings.Contains(path, "/c++/"):
		return dependency
	case srcpath.IsToolchain(path):
		return standard
	case names.Package("f", path, "c") != names.Global: // a plain name has a package only in a copied-in library
		return dependency
	}
	return yours
}

func unitOrigin(u *format.Unit, program string) origin {
	switch {
	case u.Source == "crtstuff.c", u.Source == "" && runtimeInput.MatchString(srcpath.Base(cmp.Or(u.Archive, u.Object))):
		return cRuntime
	case u.Source != "":
	case u.Archive != "" && !srcpath.IsToolchain(u.Archive):
		return dependency
	case u.Archive == "" && strings.Contains(u.Object, "-cgu."): // as in core.c1f1a4ba060b9bfa-cgu.0
		name := srcpath.Base(u.Object)
		return packageOrigin(name[:max(0, strings.IndexAny(name, ".-"))], program)
	}
	return pathOrigin(cmp.Or(u.Source, u.Archive, u.Object))
}
