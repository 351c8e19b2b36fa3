package attribute

import (
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/base/cursor"
)

// minDuplicate is the size below which equal contents are mostly a coincidence.
const minDuplicate = 16

// markDuplicates marks the read-only variables that have the same contents as an
// earlier one. It skips writable sections, whose contents the loader or the program may change.
func markDuplicates(b *builder.Builder, m *module) {
	originals := map[string]int32{}
	for id, s := range m.symbols(b) {
		section := m.sectionOf(s)
		readOnlyData := section.Kind == format.SectionData && !strings.Contains(section.Permissions, "w")
		if !readOnlyData || s.Size < minDuplicate || b.FunctionOf(s.Frame).Kind != format.FunctionObject {
			continue
		}
		pos := m.positionOf(s)
		contents := m.contents(section, pos, pos+s.Size)
		if cursor.IsZero(contents) {
			continue
		}
		if original, ok := originals[cursor.String(contents)]; ok {
			b.MarkDuplicate(id, original)
		} else {
			originals[cursor.String(contents)] = id
		}
	}
}
