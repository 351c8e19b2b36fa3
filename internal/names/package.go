package names

import (
	"strings"

	"github.com/binsize/binsize/internal/names/srcpath"
)

// The packages of code that has no namespace to be named after.
const (
	CRuntime = "C runtime"
	Global   = "global namespace"
)

// Package returns the Rust crate, the Go package, the Swift module, or the outermost C++
// namespace or class of a name. All of the C++ standard library is "std". A
// name without a scope is in [CRuntime], in the library whose folder under
// third_party or the like holds its file, or in [Global]; a string literal or an
// anonymous constant is in none. The file and the unit's language may be empty.
func Package(name, path, language string) string {
	if name == "" || isLiteral(name) || strings.HasPrefix(name, ConstantPrefix) {
		return ""
	}
	if isPlaceholder(name) {
		return name
	}
	if isDart(name, path, language) {
		return DartPackage(path)
	}
	if strings.HasPrefix(name, "DW.ref.") { // a pointer for the unwinder, which reads like a Go name
		return CRuntime
	}
	if n, ok := parseSwift(name); ok {
		return n.scopes[0]
	}
	if mayBeGo(path, language) {
		if scope, _, ok := splitGo(name); ok && scope == "" {
			return "runtime" // tables that the linker makes
		} else if ok && !isCFile(path) {
			return strings.ReplaceAll(scope, "%2e", ".")
		}
	}
	if top := outermostScope(name); top != "" {
		return packageOf(top)
	}
	switch {
	case hasAnyPrefix(name, "__rust", "__rdl_", "__rg_", "rust_eh_", "rust_begin_unwind", "rust_panic"),
		hasAnyPrefix(name, "operator new", "operator delete", "__gxx_", "__dynamic_cast", "__std_"),
		strings.HasPrefix(name, "__cxa_") && !isRuntimeName(name),
		strings.Contains(path, "/include/c++/"), strings.HasPrefix(path, "/rustc/"):
		return "std"
	case srcpath.IsCRuntime(path), isRuntimeName(name):
		return CRuntime
	}
	if library, ok := srcpath.Vendored(path); ok {
		return library.Name
	}
	return Global
}

// IsDeclared reports whether a package is one that some source declares, and not a name such as [Global] or [Nameless].
func IsDeclared(pkg string) bool {
	return pkg != "" && pkg != Global && pkg != CRuntime && pkg[0] != '['
}

// ConstantPrefix starts the name of a constant that has no symbol. A checksum of its contents follows.
const ConstantPrefix = "constant#"

// BelongsToUsers reports whether something is in the package of its users, because its name and
// scope tell none: a string literal, an anonymous constant, or an unnamed type of Go.
func BelongsToUsers(name, scope string) bool {
	const allGoTypes = "type:*"
	isUnnamedType := scope == "" && hasAnyPrefix(name, "type:", "type..") && name != allGoTypes
	return isUnnamedType || isLiteral(name) || strings.HasPrefix(name, ConstantPrefix)
}

// isPlaceholder reports whether binsize made up the name, as it does "[stack]" for reserved memory.
func isPlaceholder(name string) bool {
	return name[0] == '[' && name[len(name)-1] == ']' && isWords(name[1:len(name)-1], " ")
}

// Place returns the scope from [Split], and the [Package]. It is faster than calling both, because it parses most C++ names only once.
func Place(name, path, language string) (scope, pkg string) {
	if path == "" && IsNameless(name) {
		return Nameless, Nameless
	}
	if isDart(name, path, language) {
		return placeDart(name, path)
	}
	scope, _ = Split(name)
	top := scope[:span(scope, 0, isWordByte)]
	if language == "c++" && !mayBeGo(path, language) && top != "" && strings.HasPrefix(scope[len(top):], "::") {
		if s, _ := cutSpecial(name); s.prefix == "" {
			return scope, packageOf(top)
		}
	}
	return scope, Package(name, path, language)
}

// packageOf returns the package of an outermost scope.
func packageOf(top string) string {
	if isStandardNamespace(top) {
		return "std"
	}
	return top
}

func mayBeGo(path, language string) bool {
	return language == "" || strings.EqualFold(language, "go") || strings.HasSuffix(path, ".go") || strings.HasSuffix(path, ".s")
}

func isCFile(path string) bool {
	return strings.HasSuffix(path, ".c") || strings.HasSuffix(path, ".h")
}

// outermostScope returns the first named namespace or class around a name.
func outermostScope(name string) string {
	if class, _, ok := splitObjC(name); ok {
		return class
	}
	s, name := cutSpecial(unquoteFunctions(name))
	// A name without a space has no return type, so its first word is the outermost scope.
	if end := span(name, 0, isWordByte); strings.HasPrefix(name[end:], "::") && strings.IndexByte(name, ' ') < 0 {
		return name[:end]
	}
	parts := scan(name, make([]part, 0, maxParts))
	if !s.ofType {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 0 {
		return ""
	}
	top := name[parts[0].start:parts[0].nameEnd()]
	if typ, trait, ok := cutImpl(top); ok {
		return implCrate(typ, trait)
	}
	if parts[0].params > 0 || s.ofType && len(parts) == 1 && (parts[0].start > 0 || isBuiltinType(top)) {
		return ""
	}
	return top[:span(top, 0, isWordByte)] // empty for an anonymous namespace
}

func isBuiltinType(name string) bool {
	switch strings.TrimRight(name, "* ") {
	case "void", "bool", "char", "short", "int", "long", "float", "double", "wchar_t":
		return true
	}
	return false
}

func isStandardNamespace(name string) bool {
	return name == "stdext" || name == "__cxxabiv1" || name == "__pstl" || strings.HasPrefix(name, "__gnu_")
}

// isRuntimeName recognises the startup code and compiler support routines that are linked in without debug info.
func isRuntimeName(name string) bool {
	switch name {
	case "_start", "_init", "_fini", "deregister_tm_clones", "register_tm_clones", "frame_dummy", "call_weak_fn", "completed",
		"__dso_handle", "__abi_tag", "__TMC_END__", "__FRAME_END__", "data_start", "__data_start", "__cxa_atexit", "__cxa_finalize",
		"atexit", "memcpy", "memmove", "memset", "memcmp", "strlen", "errno", "environ", "__environ", "stdin", "stdout", "stderr",
		"mainCRTStartup", "wmainCRTStartup", "WinMainCRTStartup", "_DllMainCRTStartup", "__chkstk", "__errno_location":
		return true
	}
	return name[0] == '_' && hasAnyPrefix(name,
		"__libc_", "_IO_", "_dl_", "_nl_", "__GI_", "__do_global_", "__frame_dummy", "__stack_chk_", "_Unwind_", "__aeabi_", "__gnu_",
		"__aarch64_", "__riscv_", "__x86", "__udiv", "__umod", "__div", "__mod", "__mul", "__popcount", "__float", "__fix",
		"__scrt_", "__acrt_", "__vcrt_", "__security_", "__GSHandler", "_RTC_", "_guard_", "__mingw_", "__wasm_", "__wasi")
}
