package explain

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// toolchain has the build settings that help with each finding. Any may be empty.
type toolchain struct {
	strip, small, relocations, exports, unwind, standard, generics, inlining, duplicates string
	// plainGenerics says that the instances of a generic may all have one name.
	plainGenerics bool
}

var (
	gnu = toolchain{
		strip: "strip, or link with -s", small: "-Os -flto -ffunction-sections -Wl,--gc-sections",
		relocations: "-Wl,-z,pack-relative-relocs", exports: "-fvisibility=hidden",
		unwind:   "-fno-asynchronous-unwind-tables, if nothing throws",
		generics: "-Wl,--icf=safe with lld or gold", inlining: "-Os, or __attribute__((noinline))",
		duplicates: "define it in one file, or as inline constexpr",
	}
	apple = toolchain{
		strip: "strip", small: "-Os -flto -Wl,-dead_strip", exports: gnu.exports, inlining: gnu.inlining, duplicates: gnu.duplicates,
	}
	microsoft = toolchain{
		strip: gnu.strip, small: "/O1 /GL /Gw, and link with /OPT:REF", generics: "link with /OPT:ICF",
		inlining: "/Ob1, or __declspec(noinline)", duplicates: "/Gw, and link with /OPT:ICF",
	}
	wasm = toolchain{strip: "link with --strip-all", small: "-Oz -flto, then wasm-opt -Oz", inlining: "-Oz", duplicates: gnu.duplicates}
	rust = toolchain{
		strip: "strip = true in Cargo's [profile.release]", small: `opt-level = "z", lto = true, codegen-units = 1`,
		unwind: `panic = "abort"`, standard: "lto = true drops what is unused; #![no_std] drops the rest",
		generics: "move the body into a function that is not generic", inlining: `opt-level = "s", or #[inline(never)]`,
		duplicates: "static in place of const", plainGenerics: true,
	}
	golang = toolchain{strip: "go build -ldflags='-s -w'", inlining: "go build -gcflags=all=-l"}
)

// toolchainOf goes by the language with the most bytes, or else by what the container suggests.
func toolchainOf(p *format.Profile, bytes []int64) toolchain {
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
	has := func(prefix string) bool {
		i, _ := slices.BinarySearch(p.Strings, prefix)
		return total == 0 && i < len(p.Strings) && strings.HasPrefix(p.Strings[i], prefix)
	}
	switch {
	case 2*byLanguage["rust"] > total || has("std::rt::lang_start"):
		return rust
	case 2*byLanguage["go"] > total || has("runtime.goexit"):
		return golang
	case len(p.Modules) == 0:
	case p.Modules[0].Format == "macho":
		return apple
	case p.Modules[0].Format == "wasm":
		return wasm
	case p.Modules[0].Format == "pe" && strings.HasSuffix(strings.ToLower(p.Modules[0].DebugName), ".pdb"):
		return microsoft
	case !slices.ContainsFunc(p.Sections, func(s format.Section) bool { return s.Segment != "" }):
		unlinked := gnu
		unlinked.strip = "strip -g" // the linker needs the symbols
		return unlinked
	}
	return gnu
}
