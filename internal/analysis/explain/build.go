package explain

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// toolchain is a family of compilers and linkers that take the same settings.
type toolchain uint8

const (
	none toolchain = iota // the module is no binary, or its maker takes no such settings
	gnu                   // GCC, and Clang with a linker like GNU's
	apple
	swift
	microsoft
	wasm
	rust
	golang
	dart
)

// build is what a profile shows about how one module was built.
type build struct {
	*format.Module
	toolchain toolchain
	linked    bool
	traits    trait

	code       int64
	byLanguage map[string]int64 // of the code
	// functions counts those that it defines, and exports those of them that it exports.
	functions, exports int
}

// trait is a set of things that a module's symbols or sections show.
type trait uint32

const (
	hasImports     trait = 1 << iota // it is not linked statically
	hasInterpreter                   // it is an ELF program, and not a library
	hasEntry                         // it has an entry point
	hasPayload
	namesArchives // the static libraries that it was linked from are known
	isLoader      // it is a tool's own binary, which runs the user's program from its payload
	hasCleanups   // it has C++ that was compiled with exceptions
	throws
	rethrows
	catches // by a type
	endsCatch
	raises // it can start unwinding, which Rust does only with panic = "unwind"
	walksStack
	hasCXX
	hasObjC
	hasRustMain
	fromMinGW
	fromSwift
	fromRust
	fromGo
	fromDart
)

func (b *build) has(t trait) bool { return b.traits&t != 0 }

var traitOfSymbol = map[string]trait{
	"__gxx_personality_v0": hasCleanups, "__gxx_personality_seh0": hasCleanups,
	"__cxa_throw": throws, "__cxa_rethrow": rethrows, "__cxa_end_catch": endsCatch, "typeinfo for std::exception": catches,
	"_Unwind_RaiseException": raises, "backtrace": walksStack, "_Unwind_Backtrace": walksStack,
	"__cxa_pure_virtual": hasCXX, "__cxa_guard_acquire": hasCXX, "operator delete(void*)": hasCXX,
	"std::rt::lang_start_internal": fromRust | hasRustMain, "rust_eh_personality": fromRust, "runtime.goexit": fromGo,
	"_kDartIsolateSnapshotInstructions": fromDart, "_kDartSnapshotText": fromDart,
}

func traitOfSection(m *format.Module, s *format.Section) trait {
	switch {
	case s.Name == ".interp":
		return hasInterpreter
	case strings.HasPrefix(s.Name, "__swift5_"):
		return fromSwift
	case s.Name == "__objc_classlist" || s.Name == "__objc_catlist":
		return hasObjC
	case m.Format == "pe" && (s.Segment == ".bss" || s.Segment == ".buildid" || s.Name == ".debug_info"):
		return fromMinGW
	}
	return 0
}

// describeBuilds returns the build of each module. bytes has the size of each range.
func describeBuilds(p *format.Profile, bytes []int64) []build {
	builds := make([]build, len(p.Modules))
	for id, linked := range p.Linked() {
		builds[id] = build{Module: &p.Modules[id], linked: linked}
	}
	for i := range p.Sections {
		b := &builds[p.Sections[i].ModuleID]
		b.traits |= traitOfSection(b.Module, &p.Sections[i])
	}
	for _, payload := range p.Payloads {
		builds[payload.ModuleID].traits |= hasPayload
		if payload.Kind == format.PayloadPyInstaller || payload.Kind == format.PayloadDart {
			builds[payload.ModuleID].traits |= isLoader
		}
	}
	addSymbols(p, builds)
	addLanguages(p, builds, bytes)
	for id := range builds {
		builds[id].toolchain = builds[id].findToolchain()
	}
	return builds
}

func addSymbols(p *format.Profile, builds []build) {
	traitOfName := map[int32]trait{}
	for name, t := range traitOfSymbol {
		if id, ok := slices.BinarySearch(p.Strings, name); ok {
			traitOfName[int32(id)] = t
		}
	}
	buildOf := func(symbol int32) *build { return &builds[p.Sections[p.Symbols.SectionID[symbol]].ModuleID] }
	for symbol, function := range p.Symbols.FunctionID {
		b := buildOf(int32(symbol))
		b.traits |= traitOfName[p.Functions.NameID[function]]
		if p.Functions.Kind[function] == format.FunctionCode {
			b.functions++
		}
	}
	// A static program may have undefined symbols too, but only in the table that is not loaded.
	for i, symbol := range p.Ranges.SymbolID {
		if symbol != format.None && p.Functions.Kind[p.Symbols.FunctionID[symbol]] == format.FunctionImport && p.Sections[p.Ranges.SectionID[i]].Loaded {
			buildOf(symbol).traits |= hasImports
		}
	}
	for i, symbol := range p.Roots.SymbolID {
		switch {
		case p.Roots.Kind[i] == format.RootEntry:
			buildOf(symbol).traits |= hasEntry
		case p.Roots.Kind[i] == format.RootExport && p.Functions.Kind[p.Symbols.FunctionID[symbol]] == format.FunctionCode:
			buildOf(symbol).exports++
		}
	}
}

func addLanguages(p *format.Profile, builds []build, bytes []int64) {
	byUnit := make([]int64, len(p.Units))
	for i, unit := range p.Ranges.UnitID {
		if s := &p.Sections[p.Ranges.SectionID[i]]; s.Kind == format.SectionCode {
			builds[s.ModuleID].code += bytes[i]
			if unit != format.None {
				byUnit[unit] += bytes[i]
			}
		}
	}
	for unit, n := range byUnit {
		b := &builds[p.Units[unit].ModuleID]
		if b.byLanguage == nil {
			b.byLanguage = map[string]int64{}
		}
		b.byLanguage[p.Units[unit].Language] += n
		if p.Units[unit].Archive != "" {
			b.traits |= namesArchives
		}
	}
}

// isMostly reports whether debug info shows more than half of the code to be in some languages.
func (b *build) isMostly(languages ...string) bool {
	var code int64
	for _, language := range languages {
		code += b.byLanguage[language]
	}
	return 2*code > b.code
}

// findToolchain goes by the main language or the runtime, and then by the container.
func (b *build) findToolchain() toolchain {
	// Some C and C++ programs link a little Rust.
	hasRust := b.Runtime == "rust" || b.has(fromRust)
	isRust := b.isMostly("rust") || hasRust && !b.isMostly("c", "c++") && (b.has(hasRustMain) || !b.has(hasCXX|hasCleanups))
	switch {
	case !b.IsBinary() || b.has(isLoader):
		return none
	case b.Format == format.FormatDart || b.has(fromDart) || b.isMostly("dart"):
		return dart
	case b.Runtime == "go" || b.has(fromGo) || b.isMostly("go"):
		return golang
	case isRust:
		return rust
	case b.has(fromSwift):
		return swift
	case b.Format == "macho":
		return apple
	case b.Format == "wasm":
		return wasm
	case b.Format == "pe" && !b.has(fromMinGW):
		return microsoft
	}
	return gnu
}

// hidesSymbols reports whether the build chose its exports. Without a symbol table, it goes by their share.
// A program exports almost nothing by default, and its hidden functions are not counted at extraction.
func (b *build) hidesSymbols() bool {
	if b.has(hasInterpreter) {
		return 20*b.exports < b.functions || b.HidesSymbols.Or(5*b.exports < b.functions)
	}
	return b.HidesSymbols.Or(2*b.exports < b.functions)
}

// dropsExports reports whether it is a Mach-O program, whose exports a linker's garbage collection does not keep.
func (b *build) dropsExports() bool { return b.Format == "macho" && b.has(hasEntry) }

// mainBuild returns the build of the binary that has the most of some bytes.
func (a *analysis) mainBuild(bytes []int64) *build {
	byModule := make([]int64, len(a.builds))
	for i, n := range bytes {
		byModule[a.section(i).ModuleID] += n
	}
	main, most := &build{Module: new(format.Module)}, int64(0)
	for id, n := range byModule {
		if n > most && a.Modules[id].IsBinary() {
			main, most = &a.builds[id], n
		}
	}
	return main
}
