package dependency

import (
	"path"
	"regexp"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// inputs places the static libraries and object files that one program was linked from.
type inputs struct {
	// module is the name of the program, which may be a static library itself.
	module string
	// hasDebugInfo says that debug info describes some of the user's units.
	hasDebugInfo bool
	// hasMap says that the units are the linker's inputs, and not only file names from the symbol table.
	hasMap bool
	known  map[string]format.Dependency // caches the result for each static library
}

func findInputs(p *program) inputs {
	in := inputs{module: srcpath.Base(p.module.Name), known: map[string]format.Dependency{}}
	for _, id := range p.units {
		u := &p.Units[id]
		in.hasDebugInfo = in.hasDebugInfo || isDescribed(u) && (u.Language == "go" || p.folders.of(u.Source) == own)
		in.hasMap = in.hasMap || u.Archive != "" || strings.Contains(u.Object, "/")
	}
	return in
}

// These match file names without their extensions.
var (
	runtimeLibrary = regexp.MustCompile(`(?i)^(lib(c|g|m|mvec|gcc|nosys|rdimon|pthread|dl|rt|unwind|clang_rt|compiler_rt|mingw32|mingwex|msvcrt)` +
		`(_(nano|nonshared|eh|s)|[-.].*)?|(lib)?(cmt|ucrt|vcruntime|msvcrt)d?|oldnames|clang_rt\..*)$`)
	standardLibrary = regexp.MustCompile(`(?i)^(lib(std|sup)?c\+\+.*|(libcpmt|msvcprt)d?)$`)
	startupObject   = regexp.MustCompile(`(?i)^((s|r|g|dll)?crt(\d|i|n|stuff|begin.?|end.?|fastmath)|clang_rt\..*|elf-init|abi-note)$`)
)

func stem(file string) string {
	base := srcpath.Base(file)
	return strings.TrimSuffix(base, path.Ext(base))
}

// libraryOf returns the static library that held a unit, or unknown.
func (in inputs) libraryOf(u *format.Unit) format.Dependency {
	owner, ok := in.known[u.Archive]
	if ok || u.Archive == "" {
		return owner
	}
	switch name := srcpath.Base(u.Archive); {
	case name == in.module:
		owner = own
	case standardLibrary.MatchString(stem(name)):
		owner = standard
	case runtimeLibrary.MatchString(stem(name)):
		owner = runtime
	default:
		owner = format.Dependency{Name: name}
	}
	in.known[u.Archive] = owner
	return owner
}

// ofPlainObject places a unit that has no debug info and is in no known static library.
func (in inputs) ofPlainObject(u *format.Unit) format.Dependency {
	isObjectFile := strings.HasSuffix(u.Object, ".o") || strings.HasSuffix(u.Object, ".obj")
	isLinkTimeOutput := strings.Contains(u.Object, ".ltrans") || strings.Contains(u.Object, ".lto.")
	switch {
	case startupObject.MatchString(stem(u.Source)), startupObject.MatchString(stem(u.Object)):
		return runtime
	case in.hasMap && isObjectFile && !isLinkTimeOutput:
		if pkg, ok := srcpath.Vendored(u.Object); ok {
			return library(pkg)
		}
		return own
	case u.Source != "" && !in.hasDebugInfo:
		return own
	}
	// The user's units have debug info and this one has none, so it may be from any prebuilt library.
	return unknown
}
