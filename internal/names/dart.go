package names

import (
	"regexp"
	"strings"

	"github.com/binsize/binsize/internal/names/srcpath"
)

// A Dart name, such as "Uri.parse", says nothing of its library. Its path does. That is
// normally a URL, such as "package:http/src/client.dart" or "dart:core-patch/bigint_patch.dart".
// With --resolve-dwarf-paths, which Flutter's --split-debug-info passes, it is a file instead.

// Dart is the language's name in a profile.
const Dart = "dart"

// IsDartSnapshot reports whether a symbol is a part of a Dart snapshot, such as _kDartIsolateSnapshotData.
func IsDartSnapshot(name string) bool {
	return hasAnyPrefix(name, "_kDart", "kDart") && strings.Contains(name, "Snapshot")
}

// isDart reports whether a function is written in Dart, or is a part of a Dart snapshot.
func isDart(name, path, language string) bool {
	switch {
	case language != "":
		return language == Dart
	case path == "":
		return IsDartSnapshot(name)
	}
	return strings.HasSuffix(path, ".dart") || strings.HasPrefix(path, "dart:")
}

// placeDart returns the scope and the package of a Dart name. The scope is its
// library and its class, as in "package:http/src/client.dart::Client".
func placeDart(name, path string) (scope, pkg string) {
	pkg, file := splitDartPath(path)
	if pkg == "" || isLiteral(name) {
		return "", pkg
	}
	scope = pkg
	if file != "" && file != "<package>" {
		scope += "/" + file
	}
	if class := dartClass(name); class != "" {
		scope += "::" + class
	}
	return scope, pkg
}

// dartScopes splits a scope from placeDart into its package, folders, file and class. It returns nil for any other scope.
func dartScopes(scope string) []string {
	if !hasAnyPrefix(scope, "package:", "dart:") || hasAnyPrefix(scope, "package::", "dart::") {
		return nil
	}
	return strings.FieldsFunc(strings.ReplaceAll(scope, "::", "/"), func(r rune) bool { return r == '/' })
}

// dartClass returns the class, mixin or extension that a name starts with, or "". What
// precedes a dot may also be a function, with a closure in it. The case tells them apart.
func dartClass(name string) string {
	for _, prefix := range []string{"new ", "class "} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			class, _, _ := strings.Cut(rest, ".")
			return class
		}
	}
	first, _, hasDot := strings.Cut(name, ".")
	bare := strings.TrimLeft(first, "_$")
	isCapitalized := bare != "" && 'A' <= bare[0] && bare[0] <= 'Z'
	if hasDot && (isCapitalized || first == "int" || first == "double" || first == "num" || first == "bool") {
		return first
	}
	return ""
}

// DartPackage returns the package of a Dart file, as in "package:http" or "dart:core". A
// file that is in no package, such as bin/main.dart, is named by itself.
func DartPackage(path string) string {
	pkg, _ := splitDartPath(path)
	return pkg
}

// downloadSuffix matches the version or the commit in the name of a folder that pub has downloaded.
var downloadSuffix = regexp.MustCompile(`-(\d+\.\d+\.\d+.*|[0-9a-f]{40})$`)

// splitDartPath returns the package of a Dart file, and its path in that package. The
// latter is empty in the SDK, where each package is one library.
func splitDartPath(path string) (pkg, file string) {
	first, rest, _ := strings.Cut(path, "/")
	switch {
	case path == "":
		return "", ""
	case strings.HasPrefix(path, "package:"):
		return first, rest
	case strings.HasPrefix(path, "dart:"):
		return strings.TrimSuffix(first, "-patch"), ""
	case rest == "<package>":
		return first, ""
	}
	if library := dartSDKLibrary(path); library != "" {
		return "dart:" + library, ""
	}
	// A package has its libraries in the folder lib. By convention, its own folder has its name.
	lib := strings.Index(path, "/lib/src/")
	if lib < 0 {
		lib = strings.LastIndex(path, "/lib/")
	}
	isProgram := strings.HasSuffix(srcpath.Dir(path), "/bin")
	if lib <= 0 || isProgram {
		return srcpath.Base(path), ""
	}
	return "package:" + downloadSuffix.ReplaceAllString(srcpath.Base(path[:lib]), ""), path[lib+len("/lib/"):]
}

// dartSDKLibrary returns the library that holds a source file of the Dart SDK or of Flutter's engine, or "".
// Their paths are relative to the folder that they were built in.
func dartSDKLibrary(path string) string {
	if srcpath.IsAbs(path) {
		return ""
	}
	if hasAnyPrefix(path, "lib/ui/", "flutter/lib/ui/") {
		return "ui"
	}
	_, file, ok := strings.Cut("/"+path, "/sdk/lib/")
	if !ok {
		return ""
	}
	folder, _, _ := strings.Cut(file, "/")
	switch folder {
	case "internal":
		return "_internal"
	case "vmservice":
		return "_vmservice"
	case "_internal":
		return dartPatchLibrary(file)
	}
	return folder
}

// dartPatches gives the library for the start of a file's name, as the SDK's libraries.json does.
var dartPatches = []struct{ prefix, library string }{
	{"async_", "async"}, {"schedule_microtask_", "async"}, {"timer_patch", "async"},
	{"builtin", "_builtin"}, {"cli_", "cli"}, {"collection_", "collection"}, {"compact_hash", "_compact_hash"},
	{"concurrent_", "concurrent"}, {"convert_", "convert"},
	{"developer", "developer"}, {"profiler", "developer"}, {"timeline", "developer"},
	{"ffi_", "ffi"}, {"isolate_", "isolate"}, {"timer_impl", "isolate"},
	{"internal_", "_internal"}, {"class_id", "_internal"}, {"print_", "_internal"}, {"symbol_", "_internal"},
	{"math_", "math"}, {"mirror", "mirrors"}, {"typed_data_", "typed_data"}, {"vmservice_", "vmservice_io"},
}

// dartPatchLibrary returns the library that a file in the SDK's folder _internal implements for the VM.
func dartPatchLibrary(file string) string {
	for _, patch := range dartPatches {
		if strings.HasPrefix(srcpath.Base(file), patch.prefix) {
			return patch.library
		}
	}
	if strings.HasPrefix(file, "_internal/vm/bin/") {
		return "io"
	}
	return "core"
}
