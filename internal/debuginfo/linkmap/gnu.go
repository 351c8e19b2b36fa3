package linkmap

import (
	"slices"
	"strings"
)

// parseGNU reads the map of GNU ld or gold. It relies on the indentation, since
// the headings are translated. An output section is not indented, and its inputs
// are indented by one space. A long name is on a line of its own:
//
//	.text           0x00001000      0x1c4
//	 .text.main     0x00001000       0x20 main.o
//	 .text.a_long_name
//	                0x00001020       0x1c libc.a(puts.o)
//
// Discarded inputs are ignored, because they are listed before the first section.
// Memory regions look like sections, but have no inputs, so the caller drops them.
func parseGNU(lines []string) []Section {
	var sections []Section
	inSection := false
	for i, line := range lines {
		if strings.HasPrefix(line, "  ") {
			continue
		}
		name, rest := field(line)
		if strings.TrimSpace(rest) == "" && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "  ") {
			rest = lines[i+1]
		}
		address, rest, hasAddress := hexField(rest, "0x")
		size, rest, hasSize := hexField(rest, "0x")
		placed := hasAddress && hasSize
		switch {
		case line[0] != ' ' && name != "":
			inSection = placed
			if placed {
				sections = append(sections, Section{Name: name, Address: address, Size: size})
			}
		case placed && inSection:
			file := strings.TrimSpace(rest)
			if name == "*fill*" || file == "linker stubs" {
				file = ""
			}
			sections[len(sections)-1].add(address, size, file)
		}
	}
	return sections
}

// parseGNURegions reads the table that GNU ld heads "Memory Configuration". The
// heading is translated, so the table is found by its last row:
//
//	FLASH            0x08000000         0x00010000         xr
//	*default*        0x00000000         0xffffffff
func parseGNURegions(lines []string) []Region {
	last := slices.IndexFunc(lines, func(line string) bool {
		name, _ := field(line)
		return name == "*default*"
	})
	var regions []Region
	for _, line := range slices.Backward(lines[:max(last, 0)]) {
		name, rest := field(line)
		if name == "" {
			continue
		}
		origin, rest, hasOrigin := hexField(rest, "0x")
		size, rest, hasSize := hexField(rest, "0x")
		if !hasOrigin || !hasSize {
			break
		}
		regions = append(regions, Region{Name: name, Origin: origin, Size: size, Attributes: strings.Join(strings.Fields(rest), "")})
	}
	slices.Reverse(regions)
	return regions
}
