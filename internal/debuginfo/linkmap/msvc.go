package linkmap

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// parseMSVC reads the map of Microsoft's linker, or of lld-link's /map. It lists
// the groups that make up each section, and then symbols without sizes, so a
// symbol's object file is assumed to extend to the next symbol or group:
//
//	0001:00000000 000001c4H .text$mn       CODE
//	0001:00000020       puts       0000000140001020 f   libcmt:puts.obj
func parseMSVC(lines []string) []Section {
	byNumber := map[uint64]*Section{}
	for _, line := range lines {
		place, rest := field(line)
		number, offset, ok := sectionAndOffset(place)
		if !ok || number == 0 { // section 0 holds absolute symbols
			continue
		}
		s := byNumber[number]
		if s == nil {
			s = &Section{}
			byNumber[number] = s
		}
		word, rest := field(rest)
		if address, rest, ok := hexField(rest, ""); ok {
			s.Address = address - offset
			s.Inputs = append(s.Inputs, msvcInput(offset, rest))
		} else if size, err := strconv.ParseUint(strings.TrimSuffix(word, "H"), 16, 32); err == nil {
			s.Size = max(s.Size, offset+size)
			// A group's start ends the input before it. It goes first, so that a symbol at the same offset prevails.
			s.Inputs = slices.Insert(s.Inputs, 0, Input{Offset: offset})
		}
	}
	var sections []Section
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		sections = append(sections, *byNumber[number])
	}
	return sections
}

// sectionAndOffset reads a place such as "0001:00000020".
func sectionAndOffset(place string) (section, offset uint64, ok bool) {
	if len(place) != len("0001:00000000") || place[4] != ':' {
		return 0, 0, false
	}
	section, _, hasSection := hexField(place[:4], "")
	offset, _, hasOffset := hexField(place[5:], "")
	return section, offset, hasSection && hasOffset
}

// msvcInput reads what follows a symbol's address: flags, then its library and object.
func msvcInput(offset uint64, rest string) Input {
	for word, after := field(rest); word == "f" || word == "i"; word, after = field(rest) {
		rest = after
	}
	in := Input{Offset: offset, Size: math.MaxUint32, Object: strings.TrimSpace(rest)}
	if strings.HasPrefix(in.Object, "<") { // <linker-defined>, <common>
		in.Object = ""
	} else if library, object, ok := strings.Cut(in.Object, ":"); ok && !strings.HasPrefix(object, `\`) {
		in.Archive, in.Object = library, object
	}
	return in
}
