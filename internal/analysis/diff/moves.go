package diff

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/store/column"
)

// Move is the files in which an old build and a new one have the same function or object.
type Move struct{ From, To string }

// MoveOptions adjusts [FindMoves].
type MoveOptions struct {
	Domain  format.Domain
	Inlined bool // follow each byte's innermost function instead of its outermost
	ByUnit  bool // look for what has another compile unit, instead of another source file
}

// Columns returns what [FindMoves] reads besides the bytes of the domain.
func (o MoveOptions) Columns() []column.Name { return group.File.Reads(o.Inlined) }

// Moves is the functions and objects that two builds have in different files.
type Moves struct {
	List []Move

	sizes  [][2]int64 // of each in the old build and in the new
	builds [2]homes
}

// homes is the functions of a build, each in a row that has its file as the path.
type homes struct {
	profile   *format.Profile
	inlined   bool
	rows      []group.Row
	functions []int32 // the id of each row's function
	first     []int32 // for each function, the one that stands for it
	moveOf    []int32 // for each function, an index in Moves.List, or None
}

// FindMoves looks at all of two profiles, so it also finds what moved into or out of a selection.
// A function or object that has no file of its own is taken to be in that of its compile unit.
func FindMoves(before, after *format.Profile, opts MoveOptions) *Moves {
	m := &Moves{}
	profiles := []*format.Profile{before, after}
	parallel.For(len(profiles), func(b int) { m.builds[b] = homesOf(profiles[b], opts) })
	old, current := &m.builds[0], &m.builds[1]
	rows, into := Pair(group.Symbol, []Build{{Rows: old.rows}, {Rows: current.rows}})

	moveOfRow := slices.Repeat([]int32{format.None}, len(rows))
	for i, row := range into[0] {
		if !rows[row].Moved {
			continue
		}
		if moveOfRow[row] == format.None {
			moveOfRow[row] = int32(len(m.List))
			m.List = append(m.List, Move{From: old.rows[i].Path, To: rows[row].Path})
			m.sizes = append(m.sizes, [2]int64{rows[row].Cells[0].Bytes, rows[row].Cells[1].Bytes})
		}
	}
	for b := range m.builds {
		h := &m.builds[b]
		for i, row := range into[b] {
			h.moveOf[h.functions[i]] = moveOfRow[row]
		}
		h.rows, h.functions = nil, nil
	}
	return m
}

func homesOf(p *format.Profile, opts MoveOptions) homes {
	h := homes{profile: p, inlined: opts.Inlined, first: group.FirstOfEach(&p.Functions), moveOf: slices.Repeat([]int32{format.None}, p.Functions.Len())}
	bytes := make([]int64, p.Functions.Len())
	unitOf := slices.Repeat([]int32{format.None}, p.Functions.Len())
	for i, size := range p.RangeBytes(opts.Domain) {
		if function := h.owner(i); function != format.None {
			bytes[function] += size
			if unitOf[function] == format.None {
				unitOf[function] = p.Ranges.UnitID[i]
			}
		}
	}
	unitFiles := make([]string, len(p.Units))
	for id := range p.Units {
		u := &p.Units[id]
		unitFiles[id] = srcpath.OfUnit(u.Source, u.Language)
		if opts.ByUnit {
			unitFiles[id] = group.UnitName(u)
		}
	}
	for function, size := range bytes {
		row := group.Row{Name: p.Text(p.Functions.NameID[function]), Path: p.Text(p.Functions.PathID[function]), Bytes: size}
		if size == 0 || names.IsNameless(row.Name) {
			continue
		}
		if unit := unitOf[function]; unit != format.None && (row.Path == "" || opts.ByUnit && !opts.Inlined) {
			row.Path = unitFiles[unit]
		}
		h.rows, h.functions = append(h.rows, row), append(h.functions, int32(function))
	}
	return h
}

// owner returns the function that range i is charged to, or None.
func (h *homes) owner(i int) int32 {
	function := group.Owner(h.profile, i, h.inlined)
	if function == format.None {
		return format.None
	}
	return h.first[function]
}

// OfFunction returns the index in List of a function of build b, which is 0 or 1, or None if it did not move.
func (m *Moves) OfFunction(b int, function int32) int32 {
	h := &m.builds[b]
	return h.moveOf[h.first[function]]
}

// OfRange is [Moves.OfFunction] for the owner of range i.
func (m *Moves) OfRange(b, i int) int32 {
	function := m.builds[b].owner(i)
	if function == format.None {
		return format.None
	}
	return m.OfFunction(b, function)
}

// Carried returns how many of some bytes, which a moved function has in build b, went along with it.
// The rest is what it lost or gained on the way, and is a change like any other.
func (m *Moves) Carried(move int32, b int, bytes int64) int64 {
	sizes := m.sizes[move]
	smaller := min(sizes[0], sizes[1])
	if sizes[b] == smaller {
		return bytes
	}
	return int64(float64(bytes)*float64(smaller)/float64(sizes[b]) + 0.5)
}
