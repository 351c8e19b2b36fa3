// Package linkmap reads the maps that linkers write, which say which object file
// each part of the output came from. It knows the maps of GNU ld, gold, lld and
// Microsoft's linker. None of them has a specification.
//
// Only GNU ld's map lists the memory regions, so the package also reads them
// from a linker script.
package linkmap

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/binsize/binsize/internal/names/srcpath"
)

// ErrUnknownFormat means that the text neither places an object file in a section nor declares memory regions.
var ErrUnknownFormat = errors.New("not a linker map of GNU ld, gold, lld or MSVC, nor a linker script with a MEMORY command")

// Section is a section of the linker's output.
type Section struct {
	Name    string // empty in MSVC's map, which only numbers the sections
	Address uint64 // absolute, but from the image's base in lld's own map of a PE file
	Size    uint64
	Inputs  []Input // in order, without overlaps
}

// Input is the part of a section that came from one object file.
type Input struct {
	Offset, Size    uint64
	Object, Archive string
}

// Region is a memory region, as the MEMORY command of a linker script declares it.
type Region struct {
	Name         string
	Origin, Size uint64
	Attributes   string // as in "xr" or "rw!x"; may be empty
}

// Map is what a linker map or a linker script says of the linker's output.
type Map struct {
	Sections []Section // those that have inputs; a linker script gives none
	Regions  []Region  // in the order of the script; lld's and MSVC's maps give none
}

// Read parses a linker map, or the MEMORY command of a linker script.
func Read(data []byte) (Map, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return Map{}, fmt.Errorf("decoding text: %w", err)
	}
	text := string(data)
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	for _, parse := range []func([]string) []Section{parseLLD, parseMSVC, parseGNU} {
		sections := parse(lines)
		for i := range sections {
			sections[i].removeOverlaps()
		}
		sections = slices.DeleteFunc(sections, func(s Section) bool { return len(s.Inputs) == 0 })
		if len(sections) > 0 {
			return newMap(sections, parseGNURegions(lines))
		}
	}
	regions, err := parseScript(text)
	if err != nil {
		return Map{}, err
	}
	return newMap(nil, regions)
}

func newMap(sections []Section, regions []Region) (Map, error) {
	const maxRegions = 1024 // each section is compared with each region
	if len(regions) > maxRegions {
		return Map{}, fmt.Errorf("declares %d memory regions, and at most %d are supported", len(regions), maxRegions)
	}
	return Map{Sections: sections, Regions: regions}, nil
}

// removeOverlaps makes each input end where the next starts, at the latest. GNU
// ld lists the original size of an input whose strings were all merged into
// others, and Microsoft's linker lists no sizes. Inputs without an object file,
// such as fill, only mark where the input before them ends, and are then dropped.
func (s *Section) removeOverlaps() {
	slices.SortStableFunc(s.Inputs, func(a, b Input) int { return cmp.Compare(a.Offset, b.Offset) })
	end := s.Size
	for i := range slices.Backward(s.Inputs) {
		in := &s.Inputs[i]
		in.Offset = min(in.Offset, end)
		in.Size = min(in.Size, end-in.Offset)
		end = in.Offset
	}
	s.Inputs = slices.DeleteFunc(s.Inputs, func(in Input) bool { return in.Size == 0 || in.Object == "" })
}

// add records an input. Its file is spelled as in "lib/libc.a(printf.o)".
func (s *Section) add(address, size uint64, file string) {
	if size == 0 || address < s.Address {
		return
	}
	in := Input{Offset: address - s.Address, Size: size}
	in.Archive, in.Object = srcpath.SplitMember(file)
	s.Inputs = append(s.Inputs, in)
}

// field splits off the first word. The rest keeps the space before it.
func field(line string) (word, rest string) {
	line = strings.TrimLeft(line, " \t")
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		return line[:end], line[end:]
	}
	return line, ""
}

// hexField splits off a hexadecimal number that has the given prefix.
func hexField(line, prefix string) (v uint64, rest string, ok bool) {
	word, rest := field(line)
	digits, ok := strings.CutPrefix(word, prefix)
	if !ok {
		return 0, line, false
	}
	v, err := strconv.ParseUint(digits, 16, 64)
	return v, rest, err == nil
}
