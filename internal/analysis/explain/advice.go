package explain

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// toolchain is a family of compilers and linkers that take the same settings.
type toolchain uint8

const (
	gnu toolchain = iota // GCC, and Clang with a linker like GNU's
	apple
	microsoft
	wasm
	rust
	golang
)

// advice has the build settings that help with each finding. Any may be empty.
type advice struct {
	strip       string
	code        string
	relocations string
	exports     string
	unwind      string
	standard    string // for the standard library
	generics    string
	inlining    string
	duplicates  string

	packedRelocations  string // the section that shows that the setting for relocations is in use
	instancesShareName bool   // whether the instances of a generic may all have the same name
}

var gnuAdvice = advice{
	strip:             "strip, or link with -s",
	code:              "-Os -flto -ffunction-sections -Wl,--gc-sections",
	relocations:       "-Wl,-z,pack-relative-relocs",
	packedRelocations: ".relr.dyn",
	exports:           "-fvisibility=hidden",
	unwind:            "-fno-asynchronous-unwind-tables, if nothing throws",
	generics:          "-Wl,--icf=safe with lld or gold",
	inlining:          "-Os, or __attribute__((noinline))",
	duplicates:        "define it in one file, or as inline constexpr",
}

var adviceFor = map[toolchain]advice{
	gnu: gnuAdvice,
	apple: {
		strip:      "strip",
		code:       "-Os -flto -Wl,-dead_strip",
		exports:    gnuAdvice.exports,
		inlining:   gnuAdvice.inlining,
		duplicates: gnuAdvice.duplicates,
	},
	microsoft: {
		strip:      gnuAdvice.strip,
		code:       "/O1 /GL /Gw, and link with /OPT:REF",
		generics:   "link with /OPT:ICF",
		inlining:   "/Ob1, or __declspec(noinline)",
		duplicates: "/Gw, and link with /OPT:ICF",
	},
	wasm: {
		strip:      "link with --strip-all",
		code:       "-Oz -flto, then wasm-opt -Oz",
		inlining:   "-Oz",
		duplicates: gnuAdvice.duplicates,
	},
	rust: {
		strip:              "strip = true in Cargo's [profile.release]",
		code:               `opt-level = "z", lto = true, codegen-units = 1`,
		unwind:             `panic = "abort"`,
		standard:           "lto = true drops what is unused; #![no_std] drops the rest",
		generics:           "move the body into a function that is not generic",
		inlining:           `opt-level = "s", or #[inline(never)]`,
		duplicates:         "static in place of const",
		instancesShareName: true,
	},
	golang: {
		strip:    "go build -ldflags='-s -w'",
		inlining: "go build -gcflags=all=-l",
	},
}

// stripAdvice returns the setting for stripping. A file that is still to be linked
// must keep its symbols. Both GNU's and Apple's strip take -S for that.
func (a advice) stripAdvice(p *format.Profile) string {
	if !slices.Contains(p.Linked(), true) {
		return "strip -S, which removes only the debug info"
	}
	return a.strip
}

// toolchainOf guesses what built a profile: from its main language, or else from its container.
func toolchainOf(p *format.Profile, bytes []int64) toolchain {
	switch mainLanguage(p, bytes) {
	case "rust":
		return rust
	case "go":
		return golang
	}
	if len(p.Modules) == 0 {
		return gnu
	}
	switch m := &p.Modules[0]; {
	case m.Format == "macho":
		return apple
	case m.Format == "wasm":
		return wasm
	case strings.HasSuffix(strings.ToLower(m.DebugName), ".pdb"):
		return microsoft
	}
	return gnu
}

// mainLanguage returns the language of more than half of the bytes that have one, or "".
// Without debug info, it recognises Rust and Go by a function of their runtimes.
func mainLanguage(p *format.Profile, bytes []int64) string {
	byUnit := make([]int64, len(p.Units))
	for i, unit := range p.Ranges.UnitID {
		if unit != format.None {
			byUnit[unit] += bytes[i]
		}
	}
	var total int64
	byLanguage := map[string]int64{}
	for unit, n := range byUnit {
		if language := p.Units[unit].Language; language != "" {
			byLanguage[language] += n
			total += n
		}
	}
	for language, n := range byLanguage {
		if 2*n > total {
			return language
		}
	}
	switch {
	case total > 0:
		return ""
	case hasName(p, "std::rt::lang_start"):
		return "rust"
	case hasName(p, "runtime.goexit"):
		return "go"
	}
	return ""
}

// hasName reports whether any name in the profile starts with prefix.
func hasName(p *format.Profile, prefix string) bool {
	i, _ := slices.BinarySearch(p.Strings, prefix)
	return i < len(p.Strings) && strings.HasPrefix(p.Strings[i], prefix)
}
