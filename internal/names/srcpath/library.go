package srcpath

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	standardPrefixes = []string{"/rustc/", "/rust/deps/", "/usr/src/rustc-", "$GOROOT/", "library/core/", "library/alloc/", "library/std/"}
	standardFolders  = []string{"lib/rustlib", "include/c++", "libstdc++-v3", "libcxx", "libcxxabi", "github/stl", "crt/stl"}
)

// IsStandardLibrary reports whether a clean path belongs to the standard library of C++ or Rust.
func IsStandardLibrary(p string) bool {
	if slices.ContainsFunc(standardPrefixes, func(prefix string) bool { return strings.HasPrefix(p, prefix) }) || inFolder(p, standardFolders) {
		return true
	}
	// Before Rust 1.75, the standard library's own dependencies kept the path that they were built at.
	if crate, _, ok := inRegistry(p); ok && strings.HasPrefix(p, "/cargo/registry/") {
		return crate.isUsedByStandardCrates()
	}
	// Visual C++ keeps the headers of both languages in one folder. Those of C++ have no extension.
	return strings.Contains(strings.ToLower(p), "/vc/tools/msvc/") && path.Ext(p) != ".h"
}

// IsUsedByStandardCrates reports whether Rust's standard library has its own copy of a crate.
func IsUsedByStandardCrates(name string) bool {
	return IsBacktraceCrate(name) || name == "compiler_builtins" || name == "dlmalloc" || name == "hashbrown" || name == "libc"
}

// IsBacktraceCrate reports whether Rust's standard library has a copy of a crate only to print backtraces.
func IsBacktraceCrate(name string) bool {
	switch name {
	case "addr2line", "adler", "adler2", "gimli", "memchr", "miniz_oxide", "object", "rustc_demangle":
		return true
	}
	return false
}

// installations matches the folders in which package managers keep a library. The
// first group is its name, and the second its version, if the path has that.
var installations = []struct {
	mark    string // a text in all such paths, which is faster to look for
	pattern *regexp.Regexp
}{
	{"/.conan/", regexp.MustCompile(`/\.conan/data/([^/]+)/([^/]+)/`)},
	{"/.conan2/", regexp.MustCompile(`/\.conan2/p/(?:b/)?([^/]+)[0-9a-f]{13}/()`)},
	{"/buildtrees/", regexp.MustCompile(`/buildtrees/([^/]+)/src/(?:v?(\d[\d.]*)-[0-9a-f]+\.clean/)?`)},
	{"/Cellar/", regexp.MustCompile(`/Cellar/([^/]+)/(\d[^/]*)/`)},
	{"/nix/store/", regexp.MustCompile(`^/nix/store/\w{32}-([^/]+?)-(\d[\d.]*)[^/]*/`)},
	{"libdeps/", regexp.MustCompile(`\.pio/libdeps/[^/]+/([^/]+)/()`)},
	{"/checkouts/", regexp.MustCompile(`(?:\.build|SourcePackages)/checkouts/([^/]+)/()`)},
}

// Installed returns the crate, module or library that holds a clean path, if a package manager put it there.
func Installed(p string) (Package, bool) {
	if crate, ok := crateOf(p); ok {
		return crate, true
	}
	if module, _, ok := InModule(p); ok {
		return module, true
	}
	for _, in := range installations {
		if !strings.Contains(p, in.mark) {
			continue
		}
		if match := in.pattern.FindStringSubmatch(p); match != nil && match[1] != "glibc" {
			return Package{match[1], match[2]}, true
		}
	}
	return headerLibrary(p)
}

// crateOf returns the crate that holds a clean path in Cargo's cache.
func crateOf(p string) (Package, bool) {
	if crate, _, ok := inRegistry(p); ok {
		return crate, true
	}
	if repository, rest, ok := inCheckout(p); ok {
		if folder, _, isMember := strings.Cut(rest, "/src/"); isMember && !strings.HasPrefix(rest, "src/") {
			repository.Name = Base(folder)
		}
		return repository, true
	}
	// Cargo's trim-paths leaves only the crate's folder.
	if folder, rest, _ := strings.Cut(p, "/"); strings.HasSuffix(rest, ".rs") {
		return splitCrateFolder(folder)
	}
	return Package{}, false
}

// installedHeader matches a header that all programs can include. The group is its name in an #include.
var installedHeader = regexp.MustCompile(`(?:/usr|/usr/local|^/opt/homebrew|^/opt/local|vcpkg(?:_|/)installed/[^/]+)/include/(?:[^/]+-linux-[^/]+/)?(.+)`)

// The folders and files in /usr/include that belong to the C library or the operating system.
var systemHeaders = strings.Fields(`
	_types alloca architecture arm arpa asm asm-generic assert bits byteswap complex ctype _ctype dirent dispatch dlfcn elf endian err errno
	error fcntl fenv getopt glob gnu grp i386 inttypes libintl libkern link linux locale mach machine malloc math net netdb netinet newlib
	objc os poll pthread pwd regex sched search secure semaphore setjmp signal stdint stdio _stdio stdlib string strings sys syslog
	termios threads time unistd wasm32-wasi wchar wctype _wctype`)

// headerLibrary returns the library that has installed a header, going by its folder or else by its own name.
func headerLibrary(p string) (Package, bool) {
	if !strings.Contains(p, "/include/") {
		return Package{}, false
	}
	match := installedHeader.FindStringSubmatch(p)
	if match == nil {
		return Package{}, false
	}
	name, _, inFolder := strings.Cut(match[1], "/")
	if !inFolder {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return libraryFolder(name), name != "" && !slices.Contains(systemHeaders, name)
}

// Vendored returns the library whose copy in a folder such as third_party holds a clean path.
func Vendored(p string) (Package, bool) {
	parent, inside := vendorFolder(p)
	if inside == "" {
		return Package{}, false
	}
	folder, rest, _ := strings.Cut(inside, "/")
	switch {
	case folder == "rust" && strings.Contains(rest, "/"): // third_party/rust/NAME
		folder, _, _ = strings.Cut(rest, "/")
	case strings.HasPrefix(folder, "@") && strings.Contains(rest, "/"): // npm's @SCOPE/NAME
		name, _, _ := strings.Cut(rest, "/")
		folder += "/" + name
	case parent == "_deps": // CMake's FetchContent
		folder = strings.TrimSuffix(strings.TrimSuffix(folder, "-src"), "-build")
	}
	return libraryFolder(folder), true
}

// vendorFolder returns the name of the innermost folder for other people's libraries that has a clean path
// in a subfolder, and the path within it. Both are empty if there is none.
func vendorFolder(p string) (name, inside string) {
	for p != "" {
		var folder string
		folder, p, _ = strings.Cut(p, "/")
		switch folder {
		case "third_party", "third-party", "thirdparty", "ThirdParty", "3rdparty", "vendor", "vendored", "extern", "external", "externals",
			"deps", "_deps", "subprojects", "Pods", "managed_components", "node_modules":
			if strings.Contains(p, "/") && !strings.HasPrefix(p, "src/") { // a folder that has its own src is a project
				name, inside = folder, p
			}
		}
	}
	return name, inside
}

var versionedFolder = regexp.MustCompile(`^(.+?)-v?(\d+(?:\.\d+)+[\w.+-]*)$`)

// libraryFolder takes the version, if there is one, from the name of a folder such as "zlib-1.3".
func libraryFolder(folder string) Package {
	if match := versionedFolder.FindStringSubmatch(folder); match != nil {
		return Package{match[1], match[2]}
	}
	return Package{Name: folder}
}
