package builder

import (
	"cmp"
	"slices"
)

// Copy is one of several identical functions or pieces of data. See [format.Duplicates].
type Copy struct {
	Section        int32
	Start, Size    uint64 // within the section
	Fold, SafeFold int32
}

// SetCompared records that a module's duplicates have been looked for.
func (b *Builder) SetCompared(module int32) { b.profile.Modules[module].Compared = true }

// AddDuplicates adds one class of copies, which it sorts.
func (b *Builder) AddDuplicates(copies []Copy) {
	slices.SortFunc(copies, func(x, y Copy) int { return cmp.Or(cmp.Compare(x.Section, y.Section), cmp.Compare(x.Start, y.Start)) })
	t := &b.profile.Duplicates
	class := int32(0)
	if t.Len() > 0 {
		class = t.Class[t.Len()-1] + 1
	}
	for _, c := range copies {
		t.Class, t.SectionID = append(t.Class, class), append(t.SectionID, c.Section)
		t.Start, t.Size = append(t.Start, int64(c.Start)), append(t.Size, int64(c.Size))
		t.Fold, t.SafeFold = append(t.Fold, c.Fold), append(t.SafeFold, c.SafeFold)
	}
}
