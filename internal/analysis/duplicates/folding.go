package duplicates

import "github.com/binsize/binsize/format"

// Folded is what a linker's identical code folding would remove.
type Folded struct {
	Functions int64 // how many
	Code      int64 // their bodies and padding
	Unwind    int64 // their unwind entries
	Data      int64 // the anonymous constants, such as jump tables, that are folded too
}

// Bytes returns the whole saving.
func (f Folded) Bytes() int64 { return f.Code + f.Unwind + f.Data }

// Folding estimates what lld's --icf=all would remove, if each function is in
// a section of its own: the copies that follow the first of their group. bytes has
// the size of each range. It reads [Columns].
func Folding(p *format.Profile, bytes []int64) Folded {
	l := &locator{Profile: p, bytes: bytes}
	var f Folded
	removed := make([]bool, l.Symbols.Len())
	kept := map[int32]bool{}
	for lo, hi := range classRows(&l.Duplicates) {
		clear(kept)
		for row := lo; row < hi; row++ {
			switch group := l.Duplicates.Fold[row]; {
			case group == format.None:
			case !kept[group]:
				kept[group] = true
			case l.kindOf(row) == Function:
				f.Functions++
				f.Code += l.bytesOf(row)
				removed[l.symbolOf(row)] = true
			default:
				f.Data += l.bytesOf(row)
			}
		}
	}
	for i, symbol := range l.Ranges.SymbolID {
		if symbol != format.None && removed[symbol] && l.Sections[l.Ranges.SectionID[i]].Kind == format.SectionUnwind {
			f.Unwind += l.bytes[i]
		}
	}
	return f
}
