package linkmap

import "strings"

// parseGNU reads the map of GNU ld or gold. It goes by the layout, since the
// headings are translated. An output section starts at the margin and its inputs
// one space in, and a long name has a line to itself:
//
//	.text           0x00001000      0x1c4
//	 .text.main     0x00001000       0x20 main.o
//	 .text.a_long_name
//	                0x00001020       0x1c libc.a(puts.o)
//
// Discarded inputs come before any section, and memory regions have no inputs.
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
		switch placed := hasAddress && hasSize; {
		case line[0] != ' ' && name != "":
			if inSection = placed; placed {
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
