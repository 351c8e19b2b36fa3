package srcpath

import (
	"iter"
	"regexp"
	"strings"
)

// Package is one version of a Cargo crate, a Go module or a library.
type Package struct {
	Name    string
	Version string // may be empty
}

// String returns the name and the version, as in "regex-syntax 0.8.4".
func (p Package) String() string {
	if p.Version == "" {
		return p.Name
	}
	return p.Name + " " + p.Version
}

var (
	// A crate's own name may end in a number, as md-5 does, so all three numbers of the version are needed.
	crateFolder = regexp.MustCompile(`^([\w-]+?)-(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)$`)
	// Cargo adds a hash to the name of a registry or a Git repository.
	hashedFolder = regexp.MustCompile(`^(.+)-[0-9a-f]{16}$`)
)

// splitCrateFolder takes apart the name of a folder such as "regex-syntax-0.8.4".
func splitCrateFolder(folder string) (Package, bool) {
	match := crateFolder.FindStringSubmatch(folder)
	if match == nil {
		return Package{}, false
	}
	return Package{match[1], match[2]}, true
}

// inRegistry returns the crate that holds a clean path in one of Cargo's registries, or in Debian's.
// rest is the path within the crate.
func inRegistry(p string) (crate Package, rest string, ok bool) {
	var parent, folder string
	for rest = p; rest != ""; parent = folder {
		folder, rest, _ = strings.Cut(rest, "/")
		if !strings.Contains(folder, ".") {
			continue
		}
		if parent == "registry" || parent == "cargo_registry" || hashedFolder.MatchString(parent) {
			if crate, ok := splitCrateFolder(folder); ok {
				return crate, rest, true
			}
		}
	}
	return Package{}, "", false
}

// cachedFile matches the path of a file in one of Cargo's registries, or in Debian's, from the folder "registry" on.
var cachedFile = regexp.MustCompile(`^registry[/\\](?:src[/\\][\w.-]+[/\\])?([\w.+-]+)[/\\]`)

// CratesIn yields the crate of each path into a registry that lies somewhere in a program's data. Rust
// stores those paths without delimiters. It leaves out the copies that are part of the standard library.
func CratesIn(data string) iter.Seq[Package] {
	const longestFolders = 160 // the registry's and the crate's
	return func(yield func(Package) bool) {
		for start := 0; ; start++ {
			skipped := strings.Index(data[start:], "registry")
			if skipped < 0 {
				return
			}
			start += skipped
			match := cachedFile.FindStringSubmatch(data[start:min(len(data), start+longestFolders)])
			if match == nil {
				continue
			}
			before, inCargo := strings.CutSuffix(data[:start], "/cargo/")
			atRoot := inCargo && !strings.HasSuffix(before, "/usr/local") && !strings.HasSuffix(before, "/usr/share")
			crate, ok := splitCrateFolder(match[1])
			isStandard := atRoot && crate.isUsedByStandardCrates()
			if ok && !isStandard && !yield(crate) {
				return
			}
		}
	}
}

func (p Package) isUsedByStandardCrates() bool {
	return IsUsedByStandardCrates(strings.ReplaceAll(p.Name, "-", "_"))
}

// inCheckout returns the Git repository that holds a clean path in Cargo's
// cache. Its version is the abbreviated commit. rest is the path within it.
func inCheckout(p string) (repository Package, rest string, ok bool) {
	_, rest, ok = strings.Cut(p, "git/checkouts/")
	folder, rest, _ := strings.Cut(rest, "/")
	commit, rest, _ := strings.Cut(rest, "/")
	if !ok || commit == "" {
		return Package{}, "", false
	}
	match := hashedFolder.FindStringSubmatch(folder)
	if match == nil {
		return Package{}, "", false
	}
	return Package{match[1], commit}, rest, true
}

// InModule returns the Go module that holds a clean path in the module cache, or
// one that -trimpath has shortened. rest is the path within the module.
func InModule(p string) (module Package, rest string, ok bool) {
	if _, cached, ok := strings.Cut(p, "/pkg/mod/"); ok {
		p = cached
	}
	name, rest, found := strings.Cut(p, "@v")
	if !found || IsAbs(name) || rest == "" || rest[0] < '0' || rest[0] > '9' {
		return Package{}, "", false
	}
	version, rest, _ := strings.Cut(rest, "/")
	return Package{unescapeCapitals(name), "v" + unescapeCapitals(version)}, rest, true
}

// unescapeCapitals undoes the spelling of "Azure" as "!azure" in Go's module cache.
func unescapeCapitals(s string) string {
	words := strings.Split(s, "!")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

func inCargoCache(p string) (pkg Package, rest string, ok bool) {
	if pkg, rest, ok = inRegistry(p); ok {
		return pkg, rest, true
	}
	return inCheckout(p)
}

// Abbreviate returns a clean path without the folders of a package cache, and
// reports whether it was in one. A crate's file reads "regex-syntax 0.8.4/src/lib.rs".
// A Go module's reads "golang.org/x/sys@v0.1.0/cpu/cpu.go", as it does with -trimpath.
func Abbreviate(p string) (short string, ok bool) {
	if crate, rest, ok := inCargoCache(p); ok {
		return strings.TrimSuffix(crate.String()+"/"+rest, "/"), true
	}
	if module, rest, ok := InModule(p); ok {
		return strings.TrimSuffix(module.Name+"@"+module.Version+"/"+rest, "/"), true
	}
	return p, false
}

// Short returns a clean path as people see it: by [Abbreviate], or else by [Rel].
func Short(root, p string) string {
	if short, ok := Abbreviate(p); ok {
		return short
	}
	return Rel(root, p)
}
