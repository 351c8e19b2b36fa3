// Package linkmap reads the maps that linkers write, which say what object file
// each stretch of the output came from. It knows those of GNU ld and gold, of
// lld, and of Microsoft's linker. None has a specification.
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

// ErrUnknownFormat means that the text places no object file in any section.
var ErrUnknownFormat = errors.New("not a linker map of GNU ld, gold, lld or MSVC")

// Section is a section of the linker's output.
type Section struct {
	Name    string // empty in a map of Microsoft's, which numbers them
	Address uint64 // absolute, but from the image's base in lld's own map of a PE file
	Size    uint64
	Inputs  []Input // in order, without overlaps
}

// Input is a stretch of a section that one object file gave.
type Input struct {
	Offset, Size    uint64
	Object, Archive string
}

// Parse returns the sections that a map has inputs for.
func Parse(data []byte) ([]Section, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("decoding text: %w", err)
	}
	lines := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, parse := range []func([]string) []Section{parseLLD, parseMSVC, parseGNU} {
		sections := parse(lines)
		for i := range sections {
			sections[i].settle()
		}
		sections = slices.DeleteFunc(sections, func(s Section) bool { return len(s.Inputs) == 0 })
		if len(sections) > 0 {
			return sections, nil
		}
	}
	return nil, ErrUnknownFormat
}

// settle ends each input at the next: GNU ld lists the old size of one whose
// strings were all merged away, and Microsoft's linker lists no sizes. Inputs
// without an object have then served their purpose.
func (s *Section) settle() {
	slices.SortStableFunc(s.Inputs, func(a, b Input) int { return cmp.Compare(a.Offset, b.Offset) })
	end := s.Size
	for i := range slices.Backward(s.Inputs) {
		in := &s.Inputs[i]
		in.Offset = min(in.Offset, end)
		in.Size, end = min(in.Size, end-in.Offset), in.Offset
	}
	s.Inputs = slices.DeleteFunc(s.Inputs, func(in Input) bool { return in.Size == 0 || in.Object == "" })
}

// add records an input that is named as in "lib/libc.a(printf.o)".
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
