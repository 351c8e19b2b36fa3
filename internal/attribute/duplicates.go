package attribute

import (
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
)

// minDuplicate is the size below which equal contents are mostly chance.
const minDuplicate = 16

// findDuplicates finds the constant objects that repeat an earlier one. Writable
// ones may come to differ, and so may those that the loader puts pointers in.
func (m *module) findDuplicates() {
	first := map[string]int32{}
	for i, s := range m.symbols[m.firstSymbol:] {
		section := &m.layout.sections[s.section-m.firstSection]
		if s.size < minDuplicate || section.Kind != format.SectionData || strings.Contains(section.Permissions, "w") ||
			m.functions[m.frames[s.frame].Function].kind != format.FunctionObject {
			continue
		}
		contents := m.layout.contents(section, section.pos+s.start, section.pos+s.start+s.size)
		if cursor.IsZero(contents) {
			continue
		}
		if original, ok := first[cursor.String(contents)]; ok {
			m.duplicates[m.firstSymbol+int32(i)] = original
		} else {
			first[cursor.String(contents)] = m.firstSymbol + int32(i)
		}
	}
}
