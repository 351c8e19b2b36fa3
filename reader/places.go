package reader

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/columnar"
	"github.com/binsize/binsize/internal/store/schema"
)

// Place is a byte of a section.
type Place struct {
	SectionID int32
	Offset    int64
}

// LoadAt loads only the ranges that hold one of the places, and reads only the row
// groups that contain them. They come in order, in a new profile that has all the
// modules, sections and units, and just the stacks, symbols, aliases, functions
// and strings that the ranges lead to, under new ids.
func (r *Reader) LoadAt(places ...Place) (*format.Profile, error) {
	whole, err := r.Load("modules", "sections", "units", "aliases")
	if err != nil {
		return nil, err
	}
	e := excerpt{reader: r, parts: map[string]*part{}}
	for _, t := range []*schema.Table{schema.Ranges, schema.Stacks, schema.Symbols, schema.Functions, schema.Strings} {
		e.parts[t.Name] = &part{t, r.stored(t), r.files[t.Name], map[int]*format.Profile{}, map[int32]bool{}, map[int32]int32{}}
	}
	for _, place := range places {
		e.find(place)
	}
	for len(e.queue) > 0 && e.err == nil {
		next := e.queue[0]
		e.queue = e.queue[1:]
		e.follow(next)
	}
	aliases := e.takeAliases(&whole.Aliases)
	if e.err != nil {
		return nil, e.err
	}
	p := &format.Profile{Modules: whole.Modules, Sections: whole.Sections, Units: whole.Units}
	e.copyTo(p)
	for _, a := range aliases {
		p.Aliases.SymbolID = append(p.Aliases.SymbolID, e.parts["symbols"].newIDs[whole.Aliases.SymbolID[a]])
		p.Aliases.NameID = append(p.Aliases.NameID, e.parts["strings"].newIDs[whole.Aliases.NameID[a]])
	}
	if err := r.check(p); err != nil {
		return nil, err
	}
	return p, nil
}

// excerpt gathers some rows and all that they refer to.
type excerpt struct {
	reader *Reader
	parts  map[string]*part
	queue  []rowOf // taken, but not followed yet
	err    error
}

// part is what an excerpt has of one table.
type part struct {
	table   *schema.Table
	columns []*schema.Column
	file    *columnar.File
	groups  map[int]*format.Profile // each holds just that row group
	taken   map[int32]bool
	newIDs  map[int32]int32 // of the rows taken; set by copyTo
}

type rowOf struct {
	part *part
	row  int32
}

// group returns a row group, or nil after an error.
func (e *excerpt) group(t *part, group int) *format.Profile {
	if t.groups[group] == nil && e.err == nil {
		p := new(format.Profile)
		e.err = e.reader.run(e.reader.plan(p, t.table, t.columns, group, group+1))
		if e.err == nil {
			t.groups[group] = p
		}
	}
	return t.groups[group]
}

// row returns the row group that holds a row, and the row's index in it.
func (e *excerpt) row(t *part, row int32) (*format.Profile, int) {
	group := t.file.GroupOf(int(row))
	first, _ := t.file.Span(group)
	return e.group(t, group), int(row) - first
}

// find takes the last range that starts at or before a place, if it reaches that far.
func (e *excerpt) find(place Place) {
	t := e.parts["ranges"]
	for group := t.file.Groups() - 1; group >= 0; group-- {
		firstSection, lastSection := t.file.Bounds(group, "section_id")
		firstStart, _ := t.file.Bounds(group, "start")
		if s := int64(place.SectionID); s < firstSection || s > lastSection || place.Offset < firstStart {
			continue
		}
		p := e.group(t, group)
		if p == nil {
			return
		}
		r := &p.Ranges
		i := sort.Search(r.Len(), func(i int) bool {
			return cmp.Or(cmp.Compare(r.SectionID[i], place.SectionID), cmp.Compare(r.Start[i], place.Offset)) > 0
		}) - 1
		if i < 0 {
			continue
		}
		if r.SectionID[i] == place.SectionID && place.Offset-r.Start[i] < r.Size[i]+r.Zerofill[i] {
			first, _ := t.file.Span(group)
			e.take(t, int32(first+i))
		}
		return
	}
}

func (e *excerpt) take(t *part, row int32) {
	if !t.taken[row] && row != format.None {
		t.taken[row] = true
		e.queue = append(e.queue, rowOf{t, row})
	}
}

func (e *excerpt) follow(from rowOf) {
	p, i := e.row(from.part, from.row)
	for _, c := range from.part.columns {
		if to := e.parts[c.Refers]; to != nil && p != nil {
			e.take(to, c.IDs(p)[i])
		}
	}
}

// takeAliases takes the further names of the symbols taken, and returns their rows.
func (e *excerpt) takeAliases(aliases *format.Aliases) (rows []int) {
	for a, symbol := range aliases.SymbolID {
		if e.parts["symbols"].taken[symbol] {
			rows = append(rows, a)
			e.take(e.parts["strings"], aliases.NameID[a])
			e.row(e.parts["strings"], aliases.NameID[a]) // loads its row group now, so that e.err has any error
		}
	}
	return rows
}

// copyTo renumbers the rows, in their old order, and copies them.
func (e *excerpt) copyTo(p *format.Profile) {
	for _, t := range e.parts {
		for id, row := range slices.Sorted(maps.Keys(t.taken)) {
			t.newIDs[row] = int32(id)
		}
	}
	var b columnar.Batch
	for _, t := range e.parts {
		t.table.Make(p, len(t.newIDs), t.columns)
		for _, c := range t.columns {
			for row, id := range t.newIDs {
				group, i := e.row(t, row)
				b.Reset(1)
				c.Get(group, i, &b)
				if to := e.parts[c.Refers]; to != nil && len(b.Ints) > 0 {
					b.Ints[0] = int64(to.newIDs[int32(b.Ints[0])])
				}
				c.Set(p, int(id), &b)
			}
		}
	}
}
