package duplicates

import (
	"iter"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/share"
)

// maxPadding bounds the padding that goes away with a function. A longer gap aligns something else, such as a page.
const maxPadding = 64

// classRows yields the rows of each class, from lo up to hi.
func classRows(t *format.Duplicates) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo := 0; lo < t.Len(); {
			hi := lo + 1
			for hi < t.Len() && t.Class[hi] == t.Class[lo] {
				hi++
			}
			if !yield(lo, hi) {
				return
			}
			lo = hi
		}
	}
}

// locator relates the rows of the table of duplicates to ranges.
type locator struct {
	*format.Profile
	bytes []int64 // by range
}

// firstRange returns the range in which a copy starts.
func (l *locator) firstRange(row int) int {
	r, section, start := &l.Ranges, l.Duplicates.SectionID[row], l.Duplicates.Start[row]
	after := sort.Search(r.Len(), func(i int) bool {
		return r.SectionID[i] > section || r.SectionID[i] == section && r.Start[i] > start
	})
	return max(after-1, 0)
}

// symbolOf returns the symbol whose body starts where a copy does, or None.
func (l *locator) symbolOf(row int) int32 {
	symbol := l.Ranges.SymbolID[l.firstRange(row)]
	if symbol == format.None || l.Symbols.SectionID[symbol] != l.Duplicates.SectionID[row] || l.Symbols.Start[symbol] != l.Duplicates.Start[row] {
		return format.None
	}
	return symbol
}

func (l *locator) kindOf(row int) Kind {
	if symbol := l.symbolOf(row); symbol != format.None && l.Functions.Kind[l.Symbols.FunctionID[symbol]] == format.FunctionCode {
		return Function
	}
	return Data
}

// bytesOf returns the size of a copy. That of a function includes the padding that aligns the next one.
func (l *locator) bytesOf(row int) int64 {
	r, t := &l.Ranges, &l.Duplicates
	start, end := t.Start[row], t.Start[row]+t.Size[row]
	var total int64
	i := l.firstRange(row)
	for ; i < r.Len() && r.SectionID[i] == t.SectionID[row] && r.Start[i] < end; i++ {
		if overlap := min(end, r.Start[i]+r.Size[i]) - max(start, r.Start[i]); overlap > 0 {
			total += share.Of(l.bytes[i], overlap, r.Size[i])
		}
	}
	isPadded := i < r.Len() && r.SectionID[i] == t.SectionID[row] && r.Start[i] == end && r.Kind[i] == format.RangePadding
	if isPadded && r.Size[i] < maxPadding && l.kindOf(row) == Function {
		total += l.bytes[i]
	}
	return total
}

// describe returns a copy with its name and place.
func (l *locator) describe(row int) Copy {
	section := l.Duplicates.SectionID[row]
	c := Copy{Module: l.Sections[section].ModuleID, Section: section, Start: l.Duplicates.Start[row]}
	i := l.firstRange(row)
	symbol, stack := l.Ranges.SymbolID[i], l.Ranges.StackID[i]
	if symbol == format.None || stack == format.None {
		c.Name, c.Anonymous = group.Ownerless(l.Profile, i), true
		return c
	}
	function := l.Symbols.FunctionID[symbol]
	c.Path = l.Text(l.Functions.PathID[function])
	if innermost := l.Stacks.FunctionID[stack]; l.Functions.Kind[innermost] == format.FunctionString {
		function = innermost
	} else {
		c.Anonymous = l.symbolOf(row) == format.None
	}
	c.Name = l.Text(l.Functions.NameID[function])
	return c
}
