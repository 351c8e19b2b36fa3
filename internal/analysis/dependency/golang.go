package dependency

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// goModules maps the start of an import path to the module that has the packages below it.
type goModules map[string]format.Dependency

// of returns the module of a package.
func (m goModules) of(pkg string) format.Dependency {
	if module, ok := m.find(pkg); ok {
		return module
	}
	if host, _, _ := strings.Cut(pkg, "/"); host != "" && !strings.Contains(host, ".") {
		return standard
	}
	return unknown
}

// find returns the module with the longest path that a package's import path starts with.
func (m goModules) find(pkg string) (format.Dependency, bool) {
	for {
		if module, ok := m[pkg]; ok {
			return module, true
		}
		slash := strings.LastIndexByte(pkg, '/')
		if slash < 0 {
			return unknown, false
		}
		pkg = pkg[:slash]
	}
}

// isGoFunction tells the Go of a program from the C and C++ that cgo links into it.
func isGoFunction(d definition) bool {
	switch {
	case !names.IsDeclared(d.pkg):
		return false
	case d.path != "":
		return isGoFile(d.path)
	}
	return d.kind == format.FunctionString || !strings.Contains(d.name, "::")
}

func isGoFile(path string) bool {
	return strings.HasSuffix(path, ".go") || strings.HasSuffix(path, ".s")
}

// findGoModules returns the modules of a program, or nil if it has no Go. They are those that
// its build information declares. Without any, as in Debian's builds, they follow from its paths.
func findGoModules(p *program, mainFile string) goModules {
	modules := goModules{}
	for _, d := range p.declared {
		if d.Name == Own && d.ImportPath != "" {
			modules[d.ImportPath] = own
		} else if d.ImportPath != "" {
			modules[d.ImportPath] = d
		}
	}
	if len(modules) == 0 {
		exit := slices.IndexFunc(p.symbols, func(s symbol) bool { return p.Text(p.Functions.NameID[s.function]) == "runtime.goexit" })
		if exit < 0 {
			return nil
		}
		exitFile := p.Text(p.Functions.PathID[p.symbols[exit].function])
		goRoot := strings.TrimSuffix(srcpath.Dir(exitFile), "runtime")
		modules.addFromFiles(goPackageFiles(p), goRoot, mainFile)
	}
	modules["main"] = own
	return modules
}

// goPackageFiles returns the files that define the functions of each Go package.
func goPackageFiles(p *program) map[string][]string {
	type packageFile struct{ pkg, path string }
	seen := map[packageFile]bool{}
	files := map[string][]string{}
	for _, s := range p.symbols {
		d := p.definition(s.function, s.unit)
		if key := (packageFile{d.pkg, d.path}); d.path != "" && isGoFunction(d) && !seen[key] {
			seen[key] = true
			files[d.pkg] = append(files[d.pkg], d.path)
		}
	}
	return files
}

// addFromFiles adds the modules that the files of the packages show. A file may be another
// package's, because a closure that is inlined takes the name of its caller.
// goRoot holds the standard library. It is empty after -trimpath.
func (m goModules) addFromFiles(files map[string][]string, goRoot, mainFile string) {
	for _, paths := range files {
		for _, path := range paths {
			if module, _, ok := srcpath.InModule(path); ok && !strings.HasPrefix(module.Name, "golang.org/toolchain") {
				m[module.Name] = library(module)
			}
		}
	}
	unversioned := goModules{}
	for pkg, paths := range files {
		if _, known := m.find(pkg); known {
			continue
		}
		isInGoRoot := func(path string) bool { return strings.HasPrefix(path, goRoot) }
		isNamedAfterPackage := func(path string) bool { return strings.HasSuffix("/"+srcpath.Dir(path), "/"+pkg) }
		host, _, hasFolders := strings.Cut(pkg, "/")
		switch root := repositoryOf(pkg); {
		case !strings.Contains(host, "."):
			if goRoot == "" && strings.HasPrefix(mainFile, host+"/") || !slices.ContainsFunc(paths, isInGoRoot) {
				unversioned[pkg] = own
			}
		case strings.Contains("/"+mainFile, "/"+root+"/"):
			unversioned[root] = own
		case slices.ContainsFunc(paths, isNamedAfterPackage): // it is in GOPATH, or vendored
			unversioned[root] = format.Dependency{Name: root}
		case hasFolders:
			unversioned[pkg] = own
		}
	}
	for path, module := range unversioned {
		m[path] = module
	}
}

// repositoryOf returns the start of an import path that is likely to be its module's, by the habits of its host.
func repositoryOf(pkg string) string {
	parts := strings.Split(pkg, "/")
	length := 2
	switch parts[0] {
	case "github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "git.sr.ht", "salsa.debian.org", "golang.org":
		length = 3
	case "gopkg.in":
		if len(parts) > 1 && !majorVersion.MatchString(parts[1]) { // gopkg.in/user/name.v1
			length = 3
		}
	}
	if len(parts) > length && majorVersion.FindString("/"+parts[length]) == "/"+parts[length] {
		length++
	}
	return strings.Join(parts[:min(length, len(parts))], "/")
}
