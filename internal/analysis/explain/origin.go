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
	shared
	structure
	reserved
)

var originNames = [...]string{
	unknown:    "no known owner",
	yours:      "your code",
	dependency: "dependencies",
	standard:   "standard library",
	cRuntime:   "C runtime",
	shared:     "shared by several owners",
	structure:  "headers and padding",
	reserved:   "reserved stack and heap",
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

// standardParts are the parts of a standard library that are surprisingly large in a
// small program. A function is in the first part that lists its package or a word of its name.
var standardParts = []struct {
	name     string
	packages []string
	words    []string
}{
	{"backtraces", backtraceCrates, []string{"backtrace", "gimli::", "addr2line::", "rustc_demangle::", "miniz_oxide::", "d_print_", "__cxa_demangle"}},
	{"formatting", []string{"fmt"}, []string{"::fmt", "flt2dec", "std::__format", "std::num_put", "std::basic_ostream"}},
	{"panics", nil, []string{"panic"}},
}

// origins divides the bytes by who wrote them.
func (a *analysis) origins() Finding {
	program := a.mainPackage()
	ofUnit := a.unitOrigins(program)
	rows := make([]Row, len(originNames))
	for from, name := range originNames {
		rows[from].Name = name
	}

	// Add up each function first, because finding its origin is slow.
	byFunction := make([]int64, a.Functions.Len())
	unitOf := make([]int32, a.Functions.Len())
	for i, n := range a.bytes {
		switch symbol, unit, kind := a.Ranges.SymbolID[i], a.Ranges.UnitID[i], a.Ranges.Kind[i]; {
		case kind == format.RangeHeaders || kind == format.RangePadding:
			rows[structure].Bytes += n
		case kind == format.RangeShared && unit == format.None:
			rows[shared].Bytes += n
		case symbol != format.None:
			byFunction[a.Symbols.FunctionID[symbol]] += n
			unitOf[a.Symbols.FunctionID[symbol]] = unit
		case unit != format.None:
			rows[ofUnit[unit]].Bytes += n
		default:
			rows[unknown].Bytes += n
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
		rows[from].Bytes += n
		if from != standard {
			continue
		}
		if part := standardPart(a.Text(a.Functions.NameID[function]), a.Text(a.Functions.PackageID[function])); part >= 0 {
			parts[part].Name = standardParts[part].name
			parts[part].Bytes += n
		}
	}
	rows[standard].Parts = largestFirst(parts)
	if 2*rows[standard].Bytes > a.total {
		rows[standard].Advice = a.advice.standard
	}
	advice := rows[standard].Advice
	return newFinding(Origin, rows, advice)
}

// unitOrigins returns the origin of each unit. A Go unit has only an import path,
// so it takes the origin of one of its package's functions.
func (a *analysis) unitOrigins(program string) []origin {
	origins := make([]origin, len(a.Units))
	goUnits := map[string]int{}
	for i := range a.Units {
		origins[i] = unitOrigin(&a.Units[i], program)
		if a.Units[i].Language == "go" {
			goUnits[a.Units[i].Source] = i
		}
	}
	for function, id := range a.Functions.PackageID {
		if i, ok := goUnits[a.Text(id)]; ok && strings.HasSuffix(a.Text(a.Functions.PathID[function]), ".go") {
			origins[i] = a.functionOrigin(int32(function), program)
			delete(goUnits, a.Text(id))
		}
	}
	return origins
}

// standardPart returns a function's index in standardParts, or -1.
func standardPart(name, pkg string) int {
	for i, part := range standardParts {
		if slices.Contains(part.packages, pkg) {
			return i
		}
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

// functionOrigin decides by a function's file or, if it has none, by its package.
// program is the package that has the main function.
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

// packageOrigin treats every package as a dependency, except the one with the main
// function. If there is no such package, as in a library, all are the user's.
func packageOrigin(pkg, program string) origin {
	switch {
	case slices.Contains(standardCrates, pkg), slices.Contains(backtraceCrates, pkg):
		return standard
	case program == "" || pkg == program:
		return yours
	}
	return dependency
}

// isStandardGoPackage reports whether a package is in Go's standard library. Its import
// path then has no host name. A user's module may lack one too, so the file is checked as well.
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
	case names.Package("f", path, "c") != names.Global: // only the path of a vendored library gives a plain name a package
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
