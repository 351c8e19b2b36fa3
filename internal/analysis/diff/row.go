package diff

import (
	"cmp"
	"slices"
)

// Row is one name across builds. It has the name and path that the newest build that has it uses.
type Row struct {
	Name  string
	Path  string
	Line  int32
	Moved bool   // whether it is a function that the newest build has in another file than the oldest
	Cells []Cell // one for each build, oldest first
}

// Cell is what one build has of a row. It sums the columns of one or more [group.Row].
type Cell struct {
	Names         int // how many of the build's rows it stands for; 0 if the build has none
	Bytes         int64
	InlinedBytes  int64
	CallSites     int64
	RetainedBytes int64
	MovedBytes    int64 // the part of Bytes that the other of two builds has elsewhere; see [FindMoves]
}

func (c *Cell) add(other Cell) {
	c.Names += other.Names
	c.Bytes += other.Bytes
	c.InlinedBytes += other.InlinedBytes
	c.CallSites += other.CallSites
	c.RetainedBytes += other.RetainedBytes
	c.MovedBytes += other.MovedBytes
}

// Add adds another row's cells to those of r.
func (r *Row) Add(other *Row) {
	for i, c := range other.Cells {
		r.Cells[i].add(c)
	}
}

// Delta returns the growth from the first build to the last.
func (r *Row) Delta() int64 { return r.Cells[len(r.Cells)-1].Bytes - r.Cells[0].Bytes }

// RetainedDelta is [Row.Delta] for the retained bytes.
func (r *Row) RetainedDelta() int64 {
	return r.Cells[len(r.Cells)-1].RetainedBytes - r.Cells[0].RetainedBytes
}

// MovedDelta is the part of [Row.Delta] that comes from moves.
func (r *Row) MovedDelta() int64 { return r.Cells[len(r.Cells)-1].MovedBytes - r.Cells[0].MovedBytes }

// Largest returns the most bytes that any build has.
func (r *Row) Largest() int64 {
	return slices.MaxFunc(r.Cells, func(a, b Cell) int { return cmp.Compare(a.Bytes, b.Bytes) }).Bytes
}

// Compare orders rows by [Row.Largest], largest first, and then by name and path.
func Compare(a, b Row) int {
	return cmp.Or(cmp.Compare(b.Largest(), a.Largest()), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path))
}

// Most returns the row with the greatest measure, or nil if none is above zero.
// Of several with that measure, it returns the first by [Compare].
func Most(rows []Row, measure func(*Row) int64) *Row {
	var most *Row
	var greatest int64
	for i := range rows {
		n := measure(&rows[i])
		if n > greatest || n == greatest && most != nil && Compare(rows[i], *most) < 0 {
			most, greatest = &rows[i], n
		}
	}
	return most
}
