// Package group adds up a profile's bytes by a dimension, such as section,
// file or function.
//
// A dimension gives each range a small integer key. Bytes are summed by key in
// a flat slice, and only the keys that got any bytes are turned into names.
package group

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/radix"
)

// Options adjusts how bytes are charged.
type Options struct {
	// Inlined makes unit, dir, file, scope, package, dependency and generic follow the
	// innermost function instead of the outermost.
	Inlined bool
	// Domain is what the bytes are counted in. It decides the region of a section that is copied at startup.
	Domain format.Domain
	// Unordered skips the sorting of the rows.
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
	Path  string // the file that defines a function, if known, or that holds a line
	Line  int32  // by line
	Bytes int64

	TotalBytes        int64    // by function: with all that is inlined into it
	InlinedBytes      int64    // by function: the part of TotalBytes that is in inlined copies
	CallSites         int64    // by function: how many inlined copies there are
	Instances         int64    // by generic: how many different functions there are
	Copies            int64    // by generic: how many bodies those have
	InstantiatedBytes int64    // see [SetInstantiated]
	RetainedBytes     int64    // set by callers that have the reference graph
	Aliases           []string // by symbol and function: further names of the same bytes
}

// ID is what tells a row from the others of its dimension.
type ID struct{ Name, Path string }

// ID returns the row's identity.
func (r *Row) ID() ID { return ID{r.Name, r.Path} }

// Remainder reports whether the row stands for bytes that have no name of their own.
func (r *Row) Remainder() bool { return IsRemainder(r.Name) }

// Compare orders rows by bytes, largest first, and then by name and path.
func Compare(a, b Row) int {
	if a.Bytes != b.Bytes {
		return cmp.Compare(b.Bytes, a.Bytes)
	}
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Path, b.Path))
}

// keys is how a dimension sorts the ranges of one profile into rows.
type keys struct {
	count int
	// of returns the key of range i: a number below count, or the negative key of a remainder.
	of func(i int) int32
	// row names a key. Keys with the same name and path make one row.
	row func(key int32) Row
	// distinct says that no two keys have the same name and path.
	distinct bool
	// detail, if set, fills in further columns. rowOf returns a key's row,
	// and adds it if there is none yet.
	detail func(bytes []int64, rowOf func(key int32) *Row)
}

// slot returns where a key is kept in a slice that starts with the remainders.
func slot(key int32) int { return len(remainders) + int(key) }

func (k keys) slots() int { return len(remainders) + k.count }

func (k keys) named(key int32) Row {
	if key < 0 {
		return Row{Name: remainders[^key]}
	}
	return k.row(key)
}

// By groups bytes, which has a size for each range, by d. The rows add up to
// those sizes, and are ordered by [Compare].
func By(p *format.Profile, d Dimension, bytes []int64, opts Options) []Row {
	return ordered(d.keys(p, opts).rows(bytes), opts)
}

func ordered(rows []Row, opts Options) []Row {
	if opts.Unordered {
		return rows
	}
	return Ordered(rows)
}

// Ordered returns rows in the order of [Compare].
func Ordered(rows []Row) []Row {
	// Functions arrive in the order of their names, so rows of equal size need few string comparisons.
	largestFirst := func(r *Row) uint64 { return uint64(math.MaxInt64 - r.Bytes) }
	return radix.Sorted(rows, largestFirst, func(a, b *Row) int { return Compare(*a, *b) })
}

func (k keys) rows(bytes []int64) []Row { return k.tally(bytes).rows }

// A tally collects the rows of some keys.
type tally struct {
	keys   keys
	rows   []Row
	bySlot []int32 // a row's index plus one, or zero for a key that has no row yet
	ids    intern.Table[ID]
}

func (k keys) tally(bytes []int64) *tally {
	sums := memory.Zeros[int64](k.slots())
	for i, n := range bytes {
		if n != 0 {
			sums[slot(k.of(i))] += n
		}
	}
	t := &tally{keys: k, bySlot: make([]int32, k.slots())}
	if k.distinct {
		t.rows = memory.Make[Row](0, k.slots())
	}
	for key := -int32(len(remainders)); int(key) < k.count; key++ {
		if n := sums[slot(key)]; n != 0 {
			t.rowOf(key).Bytes += n
		}
	}
	if k.detail != nil {
		k.detail(bytes, t.rowOf)
	}
	return t
}

func (t *tally) rowOf(key int32) *Row {
	index := t.indexOf(key)
	return &t.rows[index]
}

// indexOf returns the index of a key's row, which it adds if there is none yet.
func (t *tally) indexOf(key int32) int32 {
	if known := t.bySlot[slot(key)]; known != 0 {
		return known - 1
	}
	row := t.keys.named(key)
	index := int32(len(t.rows))
	if !t.keys.distinct {
		index = t.ids.ID(row.ID())
	}
	if int(index) == len(t.rows) {
		t.rows = append(t.rows, row)
	}
	t.bySlot[slot(key)] = index + 1
	return index
}

// Parts divides each row of d by a second dimension. The parts of a row have
// only a name, a path and bytes, and are ordered by [Compare].
func Parts(p *format.Profile, d, second Dimension, bytes []int64, opts Options) map[ID][]Row {
	outer, inner := d.keys(p, opts).tally(bytes), second.keys(p, opts).tally(bytes)
	type cell struct{ row, part int32 }
	sums := map[cell]int64{}
	for i, n := range bytes {
		if n != 0 {
			sums[cell{outer.indexOf(outer.keys.of(i)), inner.indexOf(inner.keys.of(i))}] += n
		}
	}
	parts := map[ID][]Row{}
	for c, n := range sums {
		id, part := outer.rows[c.row].ID(), &inner.rows[c.part]
		parts[id] = append(parts[id], Row{Name: part.Name, Path: part.Path, Line: part.Line, Bytes: n})
	}
	for _, rows := range parts {
		slices.SortFunc(rows, Compare)
	}
	return parts
}

// Identify returns a function that tells which row of d holds range i. It is not safe for concurrent use.
func Identify(p *format.Profile, d Dimension, opts Options) func(i int) ID {
	k := d.keys(p, opts)
	known := make([]ID, k.slots())
	return func(i int) ID {
		key := k.of(i)
		if known[slot(key)].Name == "" {
			row := k.named(key)
			known[slot(key)] = row.ID()
		}
		return known[slot(key)]
	}
}

// Namer is [Identify] for callers that need only the row's name.
func Namer(p *format.Profile, d Dimension, opts Options) func(i int) string {
	identify := Identify(p, d, opts)
	return func(i int) string { return identify(i).Name }
}
