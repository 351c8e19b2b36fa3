package attribute

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// buildEvidence is what shows how a binary was compiled and linked.
type buildEvidence struct {
	bin     *objfile.Binary
	facts   objfile.BuildFacts
	symbols []objfile.Symbol // by address
	units   []*debuginfo.Unit
}

// describe returns a module's row with the columns about its build.
func (e buildEvidence) describe(row format.Module) format.Module {
	if e.bin.Unlinked {
		return row
	}
	row.Runtime = e.runtime()
	isRust := row.Runtime == "rust"
	row.LTO = cmp.Or(e.facts.LTO, e.usesLTO(isRust))
	row.OptimizedForSize = cmp.Or(e.recordedSizeOptimization(), e.inferredSizeOptimization(isRust))
	row.HidesSymbols = e.facts.HidesSymbols
	row.RELRSaving = format.Some(e.facts.RELRSaving)
	row.LandingPadBytes = format.Some(e.landingPadBytes())
	return row
}

// runtime recognises Rust by the paths of its standard library, which its panic messages have.
func (e buildEvidence) runtime() string {
	if e.bin.BuiltByGo() || e.bin.Section("go:buildid") != nil { // the second is all that WebAssembly has
		return "go"
	}
	if comment := e.bin.Section(".comment"); comment != nil && e.holds(comment, "rustc version") {
		return "rust"
	}
	for i := range e.bin.Sections {
		s := &e.bin.Sections[i]
		if s.Kind == format.SectionData && (e.holds(s, "library/core/src/") || e.holds(s, `library\core\src\`)) {
			return "rust"
		}
	}
	return ""
}

func (e buildEvidence) holds(s *objfile.Section, text string) bool {
	return bytes.Contains(e.bin.Contents(s), []byte(text))
}

// usesLTO looks for the names that link-time optimisation gives to files and to
// local symbols. Rust's leaves no file of the standard library.
func (e buildEvidence) usesLTO(isRust bool) format.Optional[bool] {
	if slices.ContainsFunc(e.units, func(u *debuginfo.Unit) bool { return strings.HasPrefix(u.Producer, "GNU GIMPLE") }) {
		return format.Some(true)
	}
	var hasFiles, hasCrates, hasStandardCrate, hasThinLTO bool
	for i := range e.symbols {
		s := &e.symbols[i]
		if s.File == "ld-temp.o" || s.File == "<artificial>" || strings.Contains(s.Name, ".lto_priv.") {
			return format.Some(true)
		}
		hasFiles = hasFiles || s.File != ""
		hasThinLTO = hasThinLTO || strings.Contains(s.Name, ".llvm.")
		if isRust && strings.Contains(s.File, "-cgu.") {
			hasCrates = true
			hasStandardCrate = hasStandardCrate || strings.HasPrefix(s.File, "std.")
		}
	}
	switch {
	case e.bin.Format != "elf" || !hasFiles:
		return format.Optional[bool]{}
	case hasCrates: // rustc uses ThinLTO within each crate by default
		return format.Some(!hasStandardCrate)
	}
	return format.Some(hasThinLTO)
}

// recordedSizeOptimization goes by the flags in the debug info, if it has them for most
// of its code. The toolchain's libraries don't count, since the build did not compile them.
func (e buildEvidence) recordedSizeOptimization() format.Optional[bool] {
	var total, recorded, forSize uint64
	for _, u := range e.units {
		if srcpath.IsToolchain(srcpath.Clean(u.Source)) {
			continue
		}
		var code uint64
		for i := range u.Bodies {
			if !u.Bodies[i].Data {
				code += u.Bodies[i].Size
			}
		}
		total += code
		// The last level wins. Without any, the flags that GCC records mean -O0.
		if i := strings.LastIndex(u.Producer, " -O"); i >= 0 && strings.IndexAny(u.Producer[i+len(" -O"):], "sz") == 0 {
			forSize += code
		}
		if strings.Contains(u.Producer, " -") {
			recorded += code
		}
	}
	if 2*recorded <= total {
		return format.Optional[bool]{}
	}
	return format.Some(2*forSize > recorded)
}

// inferredSizeOptimization goes by alignment: on x86-64, compilers that optimise for speed
// start each function but the cold ones at a multiple of 16. LLVM always does, except for size.
func (e buildEvidence) inferredSizeOptimization(isRust bool) format.Optional[bool] {
	// Rust's standard library is compiled for speed, and has fewer functions than this.
	const fewFunctions, standardFunctions = 20, 1500
	if e.bin.Arch != "x86_64" || e.bin.Format != "elf" {
		return format.Optional[bool]{}
	}
	var functions, unaligned int
	for i := range e.symbols {
		if s := &e.symbols[i]; !s.Data && !strings.HasSuffix(s.Name, ".cold") {
			functions++
			if s.Address%16 != 0 {
				unaligned++
			}
		}
	}
	comment := e.bin.Section(".comment")
	isLLVM := isRust || comment != nil && e.holds(comment, "clang version")
	switch {
	case functions < fewFunctions:
	case 2*unaligned > functions && isLLVM:
		return format.Some(true)
	case e.bin.Standalone: // the aligned functions may be those of the C library
	case 5*unaligned < functions && (!isRust || functions > standardFunctions):
		return format.Some(false)
	}
	return format.Optional[bool]{}
}

// landingPadBytes counts each function from its first landing pad on, since compilers put those last.
func (e buildEvidence) landingPadBytes() int64 {
	var total uint64
	for _, u := range e.facts.Unwinders {
		i, found := slices.BinarySearchFunc(e.symbols, u.Function, func(s objfile.Symbol, address uint64) int { return cmp.Compare(s.Address, address) })
		if found && u.FirstLandingPad < e.symbols[i].Size {
			total += min(e.symbols[i].Size-u.FirstLandingPad, uint64(len(e.bin.Data)))
		}
	}
	return int64(min(total, uint64(len(e.bin.Data))))
}
