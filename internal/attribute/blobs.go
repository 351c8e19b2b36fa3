package attribute

import (
	"regexp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// A blob is data between two symbols without sizes, such as _binary_logo_png_start
// and _binary_logo_png_end. objcopy and ld -b binary make those, and people write
// them around .incbin. Linker scripts put similar pairs around other things' bytes,
// so a pair is a blob only if no other symbol lies between the two.

// boundBlobs gives the first symbol of each blob its size. The symbols must be in order of address.
//
// The symbol becomes a definition if its name is proof enough. Otherwise it is a
// marker with a size, and is dropped later if references show several things in it.
func boundBlobs(bin *objfile.Binary, symbols []objfile.Symbol) {
	for rest := symbols; len(rest) > 0; {
		starts := atFirstAddress(rest)
		rest = rest[len(starts):]
		if slices.ContainsFunc(starts, func(s objfile.Symbol) bool { return s.Size > 0 }) || len(starts) > maxBlobNames {
			continue
		}
		ends := atFirstAddress(rest)
		for i := range starts {
			for j := range ends[:min(len(ends), maxBlobNames)] {
				boundBlob(bin, &starts[i], &ends[j])
			}
		}
	}
}

// maxBlobNames bounds the search for a pair among the symbols at two addresses.
const maxBlobNames = 32

// atFirstAddress returns the symbols that have the same address as the first.
func atFirstAddress(symbols []objfile.Symbol) []objfile.Symbol {
	n := 0
	for n < len(symbols) && symbols[n].Address == symbols[0].Address {
		n++
	}
	return symbols[:n]
}

// maxScalar is the size up to which a pair such as buffer_start and buffer_end may be two variables.
const maxScalar = 64

// boundBlob makes a blob of two neighbouring symbols, if they are a pair.
func boundBlob(bin *objfile.Binary, start, end *objfile.Symbol) {
	stem, isEnd := cutAnySuffix(end.Name, "_end", "_end__", "End", "_stop")
	if !isEnd || end.Size > 0 || end.Section != start.Section {
		return
	}
	suffix, isStart := strings.CutPrefix(start.Name, stem)
	if !isStart || !slices.Contains([]string{"", "_start", "_start__", "_begin", "Start", "Begin", "_data", "Data"}, suffix) {
		return
	}
	section, size := &bin.Sections[start.Section], end.Address-start.Address
	switch {
	case objfile.IsEmbeddedFile(start.Name):
		start.Role = objfile.Definition
	case start.Role == objfile.Definition && (!start.Data || size <= maxScalar), isScriptPair(section, stem, suffix, size):
		return
	case start.Local && section.Kind == format.SectionCode:
		return // Firmware keeps its constants among the code, but a local pair there is more likely a loop.
	case start.Role == objfile.Label:
		start.Role = objfile.Definition
	}
	start.Size, start.Data, end.Role = size, true, objfile.Marker
}

// isScriptPair reports whether a pair looks like one that a linker script puts around input
// sections. Its names are stem followed by startSuffix, and stem followed by a word for the end.
func isScriptPair(section *objfile.Section, stem, startSuffix string, size uint64) bool {
	isCode := section.Kind == format.SectionCode
	switch {
	case !isCode && section.Kind != format.SectionData:
		return true
	case outputSection.MatchString(stem):
		return stem[0] == '_' || isCode || section.Zerofill > 0
	case stem[0] == '_':
		return startSuffix == "" || size == uint64(section.Size+section.Zerofill) || isCode && strings.HasPrefix(stem, "__")
	}
	return false
}

// outputSection matches what linker scripts call the standard parts of a program.
var outputSection = regexp.MustCompile(`(?i)^_*(text|[st]?(ro)?data|[st]?bss|(pre)?init_array|fini_array|[cd]tors|exidx|extab|got|noinit|heap|stack|ram|rom|flash)$`)

func cutAnySuffix(s string, suffixes ...string) (before string, found bool) {
	for _, suffix := range suffixes {
		if before, found := strings.CutSuffix(s, suffix); found && before != "" {
			return before, true
		}
	}
	return s, false
}
