// Package group adds up a profile's bytes by a dimension, such as section,
// file or function.
//
// A dimension gives each range a small integer key. Bytes are summed by key in
// a flat slice, and only the keys that got any are turned into names.
package group

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/memory"
)

// The names of the rows for bytes that a dimension cannot name.
const (
	Padding   = "[padding]"    // fill
	Headers   = "[headers]"    // the structure of the file or of a table
	Shared    = "[shared]"     // used by several owners
	Unowned   = "[unowned]"    // no owner is known
	DebugInfo = "[debug info]" // all debug sections, where the dimension needs a symbol
	NoSource  = "[no source]"  // has an owner, but no known file or line
	NoSegment = "[no segment]" // outside all segments
	NoRegion  = "[no region]"  // outside all memory regions
	Other     = "[other]"      // in no category, or hidden by a report
)

// Options adjusts how bytes are charged.
type Options struct {
	// Inlined makes unit, dir, file, scope, package and generic follow the
	// innermost function instead of the outermost.
	Inlined bool
	// Domain is what the bytes are counted in. It decides the region of a section that is copied at startup.
	Domain format.Domain
	// Unordered spares [By] its sorting.
	Unordered bool
	// Categories is what [Category] groups by.
	Categories Categories
}

// Categories is the result of sorting a profile's ranges into categories.
type Categories struct {
	Names   []string
	OfRange []int32 // index into Names, or format.None
}

// Row is the total of one name. Name and Path together identify it.
type Row struct {
	Name  string
	Path  string // by symbol and function: the file that defines it, if known
	Bytes int64

	TotalBytes   int64    // by function: with all that is inlined into it
	InlinedBytes int64    // by function: the part of TotalBytes that is in inlined copies
	CallSites    int64    // by function: how many inlined copies there are
	Instances    int64    // by generic
	Aliases      []string // by symbol and function: further names of the same bytes
}

// Remainder reports whether the row stands for bytes that have no name of their own.
func (r *Row) Remainder() bool { return IsRemainder(r.Name) }

// IsRemainder reports whether a name is that of a row for bytes that have no name of their own.
func IsRemainder(name string) bool {
	return strings.HasPrefix(name, "[") && slices.Contains(remainders[:], name)
}

// keys is what a dimension consists of.
type keys struct {
	count int
	// of returns the key of range i, which is below count, or a remainder.
	of func(i int) int32
	// row names a key. Keys with the same name and path make one row.
	row func(key int32) Row
	// distinct says that no two keys have the same name and path.
	distinct bool
	// detail, if set, fills in further columns. rowOf returns a key's row,
	// and makes it if there is none.
	detail func(bytes []int64, rowOf func(key int32) *Row)
}

// Remainders have negative keys: the complement of their index here.
var remainders = [...]string{Padding, Headers, Shared, Unowned, DebugInfo, NoSource, NoSegment, NoRegion, Other}

const (
	keyPadding = ^int32(iota)
	keyHeaders
	keyShared
	keyUnowned
	keyDebugInfo
	keyNoSource
	keyNoSegment
	keyNoRegion
	keyOther
)

// By groups bytes, which has a weight for each range, by d. The rows sum to
// the weights, and are ordered by [Compare].
func By(p *format.Profile, d Dimension, bytes []int64, opts Options) []Row {
	rows := d.keys(p, opts).rows(bytes)
	if opts.Unordered {
		return rows
	}
	// Functions come in the order of their names, so this compares few of those.
	return interval.SortedBy(rows, func(r *Row) uint64 { return uint64(math.MaxInt64 - r.Bytes) }, func(a, b *Row) int { return Compare(*a, *b) })
}

// Compare orders rows by bytes, largest first, and then by name and path.
func Compare(a, b Row) int {
	if a.Bytes != b.Bytes {
		return cmp.Compare(b.Bytes, a.Bytes)
	}
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Path, b.Path))
}

// Bytes returns the size of each range in a domain. In the file domain that is the profile's own column.
func Bytes(p *format.Profile, domain format.Domain) []int64 { return p.RangeBytes(domain) }

func (k keys) rows(bytes []int64) []Row {
	const first = int32(len(remainders)) // the slot of key 0
	sums := memory.Zeros[int64](int(first) + k.count)
	for i, n := range bytes {
		if n != 0 {
			sums[first+k.of(i)] += n
		}
	}

	var rows []Row
	if k.distinct {
		rows = memory.Make[Row](0, len(sums))
	}
	var named intern.Table[[2]string]
	byKey := make([]int32, len(sums)) // a row's index plus one
	rowOf := func(key int32) *Row {
		at := &byKey[first+key]
		if *at == 0 {
			row := k.named(key)
			if *at = int32(len(rows)) + 1; !k.distinct {
				*at = named.ID([2]string{row.Name, row.Path}) + 1
			}
			if int(*at) > len(rows) {
				rows = append(rows, row)
			}
		}
		return &rows[*at-1]
	}
	for slot, n := range sums {
		if n != 0 {
			rowOf(int32(slot) - first).Bytes += n
		}
	}
	if k.detail != nil {
		k.detail(bytes, rowOf)
	}
	return rows
}

func (k keys) named(key int32) Row {
	if key < 0 {
		return Row{Name: remainders[^key]}
	}
	return k.row(key)
}

// Ownerless returns the name of the row for range i, which has no function.
func Ownerless(p *format.Profile, i int) string { return remainders[^withoutSymbol(p, i)] }

// Unplaced is [Ownerless] for a view that goes by units, and so tells the
// padding, headers and shared bytes of a debug section apart.
func Unplaced(p *format.Profile, i int) string { return remainders[^remainder(p, i, keyUnowned)] }

// withoutSymbol returns the key of range i, which has no symbol, in a dimension that needs one.
func withoutSymbol(p *format.Profile, i int) int32 {
	if isDebugInfo(p, i) {
		return keyDebugInfo
	}
	return remainder(p, i, keyUnowned)
}

func isDebugInfo(p *format.Profile, i int) bool {
	return p.Sections[p.Ranges.SectionID[i]].Kind == format.SectionDebug
}

// remainder returns the key for a range in which a dimension found nothing to
// name. It is owned if the range has an owner all the same.
func remainder(p *format.Profile, i int, owned int32) int32 {
	r := &p.Ranges
	switch {
	case r.Kind[i] == format.RangePadding:
		return keyPadding
	case r.Kind[i] == format.RangeHeaders:
		return keyHeaders
	case r.Kind[i] == format.RangeShared:
		return keyShared
	case r.SymbolID[i] == format.None && r.UnitID[i] == format.None:
		return keyUnowned
	case isDebugInfo(p, i):
		return keyDebugInfo
	}
	return owned
}

// Mark marks the ranges in those rows of d whose name passes a test. It returns nil if there are none.
func Mark(p *format.Profile, d Dimension, opts Options, test func(name string) bool) []bool {
	k := d.keys(p, opts)
	type verdict struct{ known, passed bool }
	verdicts := make([]verdict, len(remainders)+k.count)
	var marks []bool
	for i := range p.Ranges.Len() {
		key := k.of(i)
		v := &verdicts[len(remainders)+int(key)]
		if !v.known {
			*v = verdict{known: true, passed: test(k.named(key).Name)}
		}
		if !v.passed {
			continue
		}
		if marks == nil {
			marks = make([]bool, p.Ranges.Len())
		}
		marks[i] = true
	}
	return marks
}
