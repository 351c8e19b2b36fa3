package dependency

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// folders places the source files of one program.
type folders struct {
	root string // holds the project's sources
	// libraries has the folders of the project that are laid out as a library of their own.
	libraries map[string]bool
	known     map[string]format.Dependency // caches the result for each file
}

func findFolders(p *program, mainFile string) folders {
	symbolsIn := map[string]int{}
	for _, s := range p.symbols {
		if path := p.definition(s.function, s.unit).path; path != "" {
			symbolsIn[path]++
		}
	}
	f := folders{root: srcpath.CommonRoot(slices.Collect(maps.Keys(symbolsIn))), known: map[string]format.Dependency{}}
	maps.DeleteFunc(symbolsIn, func(path string, _ int) bool { return f.of(path) != own })
	f.libraries = findLibraries(symbolsIn, mainFile)
	if len(f.libraries) > 0 {
		clear(f.known)
	}
	return f
}

// findLibraries returns each folder NAME that has public headers in NAME/include/NAME. It leaves out the
// project itself, which is the one that has the main function or, in a shared library, most of the symbols.
func findLibraries(symbolsIn map[string]int, mainFile string) map[string]bool {
	libraries := map[string]bool{}
	for path := range symbolsIn {
		folder, header, found := strings.Cut(path, "/include/")
		if found && strings.HasPrefix(header, srcpath.Base(folder)+"/") && !strings.HasPrefix(mainFile, folder+"/") {
			libraries[folder] = true
		}
	}
	if mainFile != "" {
		return libraries
	}
	total, inLibrary := 0, map[string]int{}
	for path, count := range symbolsIn {
		total += count
		for folder := range parents(path) {
			if libraries[folder] {
				inLibrary[folder] += count
			}
		}
	}
	maps.DeleteFunc(libraries, func(folder string, _ bool) bool { return 2*inLibrary[folder] > total })
	return libraries
}

// parents yields the folders that hold a path, innermost first.
func parents(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := len(path) - 1; end > 0; end-- {
			if path[end] == '/' && !yield(path[:end]) {
				return
			}
		}
	}
}

// of returns the dependency that holds a source file. A file that nothing marks as another's is the user's own.
func (f folders) of(path string) format.Dependency {
	owner, ok := f.known[path]
	if !ok {
		owner = f.find(path)
		f.known[path] = owner
	}
	return owner
}

func (f folders) find(path string) format.Dependency {
	if srcpath.IsStandardLibrary(path) {
		return standard
	}
	if pkg, ok := srcpath.Installed(path); ok {
		return library(pkg)
	}
	if srcpath.IsToolchain(path) {
		return runtime
	}
	// The folders above the project tell nothing.
	if pkg, ok := srcpath.Vendored(srcpath.Rel(f.root, path)); ok {
		return library(pkg)
	}
	for folder := range parents(path) {
		if f.libraries[folder] {
			return format.Dependency{Name: srcpath.Base(folder)}
		}
	}
	return own
}
