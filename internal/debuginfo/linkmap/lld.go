package linkmap

import (
	"slices"
	"strings"
)

// parseLLD reads lld's map of an ELF file, or the similar map of a PE file that
// /lldmap writes. After the numbers, the indentation tells an output section from
// an input and a symbol:
//
//	 VMA      LMA     Size Align Out     In      Symbol
//	1000     1000      1c4    16 .text
//	1000     1000       20     4         main.o:(.text.main)
//	1000     1000       20     1                 main
func parseLLD(lines []string) []Section {
	const sectionIndent, symbolIndent = 1, 17
	heading := slices.IndexFunc(lines, func(line string) bool {
		return strings.Contains(line, " Align ") && strings.HasSuffix(strings.TrimSpace(line), " Symbol")
	})
	if heading < 0 {
		return nil
	}
	hasLoadAddress := strings.Contains(lines[heading], "LMA")
	var sections []Section
	for _, line := range lines[heading+1:] {
		address, rest, hasAddress := hexField(line, "")
		if hasLoadAddress {
			_, rest = field(rest)
		}
		size, rest, hasSize := hexField(rest, "")
		_, rest = field(rest) // alignment
		text := strings.TrimSpace(rest)
		file, _, isInput := strings.Cut(text, ":(")
		indent := len(rest) - len(strings.TrimLeft(rest, " "))
		switch {
		case !hasAddress || !hasSize:
		case indent == sectionIndent:
			sections = append(sections, Section{Name: text, Address: address, Size: size})
		case indent < symbolIndent && isInput && file != "<internal>" && len(sections) > 0:
			sections[len(sections)-1].add(address, size, file)
		}
	}
	return sections
}
