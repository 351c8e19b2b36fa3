package explain

import (
	"strings"

	"github.com/binsize/binsize/format"
)

// This file spells each build setting for each toolchain, and says when it applies.

// advice has the settings that act on a finding, but whose saving cannot be computed. Any may be empty.
type advice struct {
	debugInfo  string // how to build with it
	forSize    string
	lto        string
	standard   string // for the standard library
	generics   string
	inlining   string // besides forSize
	duplicates string // for data
}

const (
	noInline   = "__attribute__((noinline))"
	defineOnce = "define it in one file, or as inline constexpr"
)

var adviceFor = map[toolchain]advice{
	gnu:   {debugInfo: "-g", forSize: "-Os", lto: "-flto", inlining: noInline, duplicates: defineOnce},
	apple: {debugInfo: "-g", forSize: "-Os", lto: "-flto", inlining: noInline, duplicates: defineOnce},
	swift: {debugInfo: "-g", forSize: "-Osize", inlining: "@inline(never)"},
	wasm:  {debugInfo: "-g", forSize: "-Oz", lto: "-flto", inlining: noInline, duplicates: defineOnce},
	microsoft: {
		debugInfo: "/Zi, and link with /DEBUG", forSize: "/O1", lto: "/GL", inlining: "__declspec(noinline)", duplicates: defineOnce,
	},
	rust: {
		debugInfo: "debug = true" + inCargo, forSize: `opt-level = "z"`, lto: "lto = true",
		standard: "#![no_std]", generics: "move the body into a function that is not generic",
		inlining: "#[inline(never)]", duplicates: "static in place of const",
	},
	golang: {inlining: "go build -gcflags=all=-l, which makes it slower"},
}

const (
	inCargo      = " in Cargo's [profile.release]"
	abortOnPanic = `panic = "abort"`
	abortCaveat  = "a panic then ends the process, without destructors or catch_unwind"
)

func (b *build) advice() advice { return adviceFor[b.toolchain] }

// codeAdvice returns the settings that make a compiler write less code, but none that is known to be in use.
func (b *build) codeAdvice() string {
	var settings []string
	add := func(setting string, inUse format.Optional[bool]) {
		switch {
		case setting == "" || inUse.Value:
		case inUse.Valid:
			settings = append(settings, setting)
		default:
			settings = append(settings, setting+" (if not yet in use)")
		}
	}
	add(b.advice().forSize, b.OptimizedForSize)
	if b.linked {
		add(b.advice().lto, b.LTO)
	}
	return strings.Join(settings, ", ")
}

// unwindAdvice returns Rust's setting for unwinding if it applies, but its saving cannot be computed.
func (b *build) unwindAdvice() string {
	if b.toolchain == rust && b.has(raises) && b.unwindOffer().setting == "" {
		return abortOnPanic + ", but " + abortCaveat
	}
	return ""
}

// An offer is a setting whose saving can be computed. The zero value says that none applies.
type offer struct{ setting, caveat string }

func (b *build) stripOffer() offer {
	const caveat = "stack traces lose their names; keep an unstripped copy"
	switch {
	case b.toolchain == none:
		return offer{}
	case !b.linked: // it must keep its symbols
		return offer{setting: "strip -S, which removes only the debug info"}
	case b.has(hasPayload):
		return offer{"strip, before the payload is added", caveat}
	case b.toolchain == golang:
		return offer{"go build -ldflags='-s -w'", "debuggers need an unstripped copy"}
	case b.toolchain == rust:
		return offer{"strip = true" + inCargo, caveat}
	case b.toolchain == dart:
		return offer{"strip", "only on the snapshot itself: it would cut that out of what dart compile exe wrote"}
	case b.toolchain == wasm:
		return offer{"-Wl,--strip-all", caveat}
	case b.Format == "macho" && !b.has(hasEntry): // without a flag, Apple's strip refuses a library that has imports
		return offer{"strip -x", caveat}
	case b.toolchain == gnu:
		return offer{"strip, or link with -s", caveat}
	}
	return offer{"strip", caveat}
}

// linkerFlag spells a flag for an ELF linker that a C compiler or rustc runs, or returns "".
func (b *build) linkerFlag(flag string) string {
	switch {
	case b.Format != "elf" || !b.linked:
		return ""
	case b.toolchain == gnu:
		return "-Wl," + flag
	case b.toolchain == rust:
		return `RUSTFLAGS="-C link-arg=-Wl,` + flag + `"`
	}
	return ""
}

func (b *build) relrOffer() offer {
	if flag := b.linkerFlag("-z,pack-relative-relocs"); flag != "" {
		return offer{flag, "the binary then needs glibc 2.36, musl 1.2.4 or Android 11"}
	}
	return offer{}
}

func (b *build) icfOffer() offer {
	const caveat = "different functions may then have the same address"
	flag := b.linkerFlag("--icf=all")
	switch {
	case !b.Compared || !b.linked:
	case b.toolchain == microsoft:
		return offer{"/Gy, and link with /OPT:ICF", caveat}
	case flag != "" && b.toolchain == gnu:
		return offer{"-ffunction-sections " + flag, "it needs lld, mold or gold; " + caveat}
	case flag != "":
		return offer{flag, "it needs lld, mold or gold; " + caveat}
	}
	return offer{}
}

const gcSections = "-ffunction-sections -fdata-sections -Wl,--gc-sections"

// gcOffer has nothing for Rust, Go and WebAssembly, whose linkers always drop what is
// unused, or for Objective-C and Swift, whose runtimes find code by its name.
func (b *build) gcOffer() offer {
	switch {
	case !b.hasGraph():
	case b.toolchain == gnu && b.Format == "elf":
		return offer{gcSections, "static libraries need it too, and tables that only a linker script collects need KEEP"}
	case b.toolchain == microsoft:
		return offer{"/Gy /Gw, and link with /OPT:REF", "it turns off incremental linking"}
	case b.toolchain == apple && !b.has(hasObjC):
		return offer{"-Wl,-dead_strip", "mark as used what only a plugin, dlsym or a walk over its section finds"}
	}
	return offer{}
}

func (b *build) hasGraph() bool {
	return b.linked && (b.Graph == format.GraphScanned || b.Graph == format.GraphRelocations)
}

// exportsOffer is only for ELF, where a build exports every global symbol unless it is told otherwise.
func (b *build) exportsOffer() offer {
	switch {
	case b.toolchain != gnu || b.Format != "elf" || !b.hasGraph() || b.hidesSymbols():
		return offer{}
	case b.has(hasInterpreter):
		return offer{"no -rdynamic, and " + gcSections, "plugins and dlsym can no longer find the program's symbols"}
	}
	return offer{"-Wl,--version-script=FILE that lists only the API", "this is for a small API: each symbol in it keeps its share"}
}

// unwindOffer has nothing for a program that throws, catches or takes backtraces, since it needs its tables.
func (b *build) unwindOffer() offer {
	const noTables, noBacktraces = "-fno-asynchronous-unwind-tables -fno-unwind-tables", "profilers need frame pointers"
	switch {
	case b.Format != "elf" || !b.linked || !b.LandingPadBytes.Valid:
	case b.toolchain == rust && b.has(raises) && b.LTO.Valid: // which shows that it has the symbols that the price needs
		return offer{abortOnPanic + inCargo, abortCaveat}
	case b.toolchain != gnu || b.Runtime != "" || b.has(throws|raises|catches|walksStack):
	case b.has(endsCatch) && !b.has(rethrows): // the standard library's own handlers all throw again
	case b.has(hasCleanups):
		return offer{"-fno-exceptions " + noTables, "a library's exception then ends the process, and " + noBacktraces}
	default:
		return offer{noTables, "no exception can pass through the code, and " + noBacktraces}
	}
	return offer{}
}
