package builder

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/binsize/binsize/format"
)

// Copy is one of several identical functions or pieces of data. See [format.Duplicates].
type Copy struct {
	Section        int32
	Start, Size    uint64 // within the section
	Fold, SafeFold int32
}

// SetCompared records that a module's duplicates have been looked for.
func (b *Builder) SetCompared(module int32) { b.profile.Modules[module].Compared = true }

// contents tells the bytes of one file from those of any other.
type contents struct {
	size int
	hash uint64
}

var contentsSeed = maphash.MakeSeed()

// CompareFile marks a module as a duplicate if an earlier one that was passed here had the same bytes.
func (b *Builder) CompareFile(module int32, data []byte) {
	b.SetCompared(module)
	if len(data) == 0 {
		return
	}
	key := contents{len(data), maphash.Bytes(contentsSeed, data)}
	if first, ok := b.firstFiles[key]; ok {
		b.profile.Modules[module].DuplicateOf = format.Some(first)
		return
	}
	b.firstFiles[key] = module
}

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
