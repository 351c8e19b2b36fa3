package srcpath

import (
	"slices"
	"strings"
)

// CommonRoot returns the folder that holds a project's own sources, given the
// clean paths of all files in a program, or "" if there is no such folder.
// System headers, toolchains and downloaded packages do not count, so some
// paths may lie outside the root; see [Rel].
func CommonRoot(paths []string) string {
	var absolute, relative []string
	for _, p := range paths {
		switch {
		case p == "" || p[0] == '<' || IsToolchain(p) || IsDependency(p):
		case IsAbs(p):
			absolute = append(absolute, p)
		default:
			relative = append(relative, p)
		}
	}
	if len(relative) > len(absolute) {
		return commonFolder(relative)
	}
	// Folders such as /home hold unrelated projects: follow the one with most of the files.
	root := commonFolder(absolute)
	for len(absolute) > 0 && holdsProjects(root) {
		inside := largestChild(root, absolute)
		if 2*len(inside) <= len(absolute) {
			break
		}
		absolute = inside
		root = commonFolder(inside)
	}
	return root
}

// commonFolder returns the deepest folder that holds all paths, without a final slash.
func commonFolder(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	// What the first and the last path in order have in common, all of them do.
	first, last := slices.Min(paths), slices.Max(paths)
	end := 0
	for i := 0; i < len(first) && i < len(last) && first[i] == last[i]; i++ {
		if first[i] == '/' {
			end = i
		}
	}
	return strings.TrimRight(first[:end], "/")
}

// largestChild returns the paths in the subfolder of root that has the most,
// or none if root itself has as many.
func largestChild(root string, paths []string) []string {
	children := map[string][]string{}
	for _, p := range paths {
		child, _, found := strings.Cut(strings.TrimLeft(p[len(root):], "/"), "/")
		if !found {
			child = ""
		}
		children[child] = append(children[child], p)
	}
	best := ""
	for child, inside := range children {
		more := len(inside) - len(children[best])
		if more > 0 || more == 0 && child < best {
			best = child
		}
	}
	if best == "" || commonFolder(children[best]) == root {
		return nil
	}
	return children[best]
}

// holdsProjects reports whether a folder usually holds many unrelated projects.
func holdsProjects(dir string) bool {
	if hasDrive(dir) {
		dir = dir[2:]
	}
	switch dir {
	case "", "/home", "/Users", "/root", "/build", "/builds", "/tmp", "/opt", "/mnt", "/var", "/usr", "/usr/src", "/usr/local":
		return true
	}
	return Dir(dir) == "/home" || Dir(dir) == "/Users"
}

var (
	toolchainPrefixes = []string{
		"/usr/include/", "/usr/lib/", "/usr/lib64/", "/usr/local/include/", "/usr/local/go/", "/rustc/", "/rust/deps/",
		"/Library/Developer/", "/emsdk/", "$GOROOT/", "dart:",
	}
	toolchainFolders = []string{
		"include/c++", "lib/gcc", "lib/clang", "lib/rustlib", ".rustup", "sysroot", "usr/include", "Xcode.app",
		"Microsoft Visual Studio", "microsoft visual studio", "Windows Kits", "windows kits", "libstdc++-v3", "libcxx", "libcxxabi",
	}
	runtimeFolders = []string{
		"sysdeps", "csu", "libgcc", "newlib", "picolibc", "musl", "glibc", "compiler-rt", "mingw-w64-crt", "libc-top-half",
		"libc-bottom-half", "system/lib/libc", "vctools", "VCTools", "minkernel", "vcstartup", "vcruntime", "ucrt",
	}
	dependencyFolders = []string{".cargo/registry", "cargo/registry", ".cargo/git", "pkg/mod", ".conan", ".conan2", "vcpkg_installed"}
)

// IsToolchain reports whether a clean path belongs to the system's headers, a compiler or its standard library.
func IsToolchain(p string) bool {
	return slices.ContainsFunc(toolchainPrefixes, func(prefix string) bool { return strings.HasPrefix(p, prefix) }) ||
		inFolder(p, toolchainFolders) || IsCRuntime(p)
}

// IsCRuntime reports whether a clean path belongs to a C library or a compiler's support library.
func IsCRuntime(p string) bool { return inFolder(p, runtimeFolders) }

// IsDependency reports whether a clean path lies where a package manager keeps what it downloads.
func IsDependency(p string) bool { return inFolder(p, dependencyFolders) }

// inFolder reports whether p passes through one of the folders, at any depth.
func inFolder(p string, folders []string) bool {
	for p != "" {
		for _, f := range folders {
			if len(p) > len(f) && p[0] == f[0] && p[len(f)] == '/' && p[:len(f)] == f {
				return true
			}
		}
		_, p, _ = strings.Cut(p, "/")
	}
	return false
}
