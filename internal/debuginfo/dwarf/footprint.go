package dwarf

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/debuginfo"
)

// footprints works out which bytes of the debug sections each unit accounts for.
//
// A linker concatenates the units' parts of most sections, so a part reaches
// from the lowest offset that its unit refers to up to the next part. Strings are
// merged instead, and belong to a unit only if no other uses them.
type footprints struct {
	mu      sync.Mutex
	starts  map[string][]partStart
	strings map[string]map[uint64]*unit // by section and offset; nil if several use it
	shared  debuginfo.Unit
}

type partStart struct {
	offset uint64
	unit   *unit
}

func newFootprints() *footprints {
	return &footprints{
		starts:  map[string][]partStart{},
		strings: map[string]map[uint64]*unit{"str": {}, "line_str": {}},
	}
}

// references are the offsets in other sections that one unit uses.
type references struct {
	lowest       map[string]uint64
	str, lineStr []uint64
}

func (r *references) add(section string, offset, header uint64) {
	offset -= min(offset, header)
	if lowest, ok := r.lowest[section]; !ok || offset < lowest {
		r.lowest[section] = offset
	}
}

// measure reads every attribute of a unit, which the scan does not.
func (p *footprints) measure(u *unit) {
	refs := references{lowest: map[string]uint64{"info": uint64(u.offset), "abbrev": u.abbrevOffset}}
	var e entry
	for c := u.cursorAt(u.root.offset); c.Len() > 0; {
		if e.begin(u, &c) {
			for i := range e.full.fields {
				f := &e.full.fields[i]
				refs.note(u, f.attribute, u.readField(&c, f))
			}
		}
	}
	if h, _ := u.lineHeader(); h != nil {
		refs.lineStr = append(refs.lineStr, h.strings...)
	}
	slices.Sort(refs.str)
	p.mu.Lock()
	defer p.mu.Unlock()
	for section, offset := range refs.lowest {
		p.starts[section] = append(p.starts[section], partStart{offset, u})
	}
	for section, offsets := range map[string][]uint64{"str": slices.Compact(refs.str), "line_str": refs.lineStr} {
		users := p.strings[section]
		for _, offset := range offsets {
			user, used := users[offset]
			if !used {
				users[offset] = u
			} else if user != u && user != nil {
				users[offset] = nil
			}
		}
	}
}

func (r *references) note(u *unit, a attribute, v value) {
	if offset, ok := u.stringOffset(v); ok {
		r.str = append(r.str, offset)
		return
	}
	if v.form == formLineStrp {
		r.lineStr = append(r.lineStr, v.n)
		return
	}
	// Before version 4, offsets have the form of constants.
	if v.form != formSecOffset && (u.version >= 4 || v.form != formData4 && v.form != formData8) {
		return
	}
	ranges, locations, listHeader, tableHeader := "ranges", "loc", uint64(0), uint64(0)
	if u.version >= 5 {
		ranges, locations, listHeader, tableHeader = "rnglists", "loclists", u.listHeaderSize(), u.tableHeaderSize()
	}
	switch a {
	case atStmtList:
		r.add("line", v.n, 0)
	case atMacros:
		r.add("macro", v.n, 0)
	case atRanges, atRnglistsBase, atGNURangesBase:
		r.add(ranges, v.n, listHeader)
	case atLocation, atLocationViews, atLoclistsBase:
		r.add(locations, v.n, listHeader)
	case atAddrBase:
		r.add("addr", v.n, tableHeader)
	case atStrOffsetsBase:
		r.add("str_offsets", v.n, tableHeader)
	}
}

// finish gives each unit its footprint, and returns a unit for what they share.
func (p *footprints) finish(f *file, sections Sections) *debuginfo.Unit {
	// The tables of these sections start with the offset of their unit.
	for _, section := range []string{"aranges", "pubnames", "pubtypes", "gnu_pubnames", "gnu_pubtypes"} {
		for c := f.cursor(f.load(sections, section), 0); c.Len() > 0; {
			start := c.Pos()
			length, offsetSize := initialLength(&c)
			table := c.Sub(length)
			table.Skip(2)
			if r := f.refAt(table.Uint(offsetSize)); table.Err() == nil {
				p.starts[section] = append(p.starts[section], partStart{uint64(start), r.unit})
			}
		}
	}
	for _, section := range slices.Sorted(maps.Keys(p.starts)) {
		p.addParts(section, uint64(sections[section].Size))
	}
	p.addFrames(f, f.load(sections, "frame"))
	p.addStrings("str", f.str)
	p.addStrings("line_str", f.lineStr)
	return &p.shared
}

func (p *footprints) addParts(section string, size uint64) {
	starts := p.starts[section]
	slices.SortFunc(starts, func(a, b partStart) int { return cmp.Compare(a.offset, b.offset) })
	for len(starts) > 0 && starts[0].offset < size {
		part := starts[0]
		starts = starts[1:]
		for len(starts) > 0 && starts[0].offset == part.offset {
			part.unit = nil // several units share it
			starts = starts[1:]
		}
		end := size
		if len(starts) > 0 {
			end = min(end, starts[0].offset)
		}
		p.give(part.unit, section, part.offset, end)
	}
}

func (p *footprints) addStrings(section string, table []byte) {
	users := p.strings[section]
	end := uint64(0)
	for _, offset := range slices.Sorted(maps.Keys(users)) {
		// A string that the linker tail-merged into a longer one has no bytes of its own.
		if offset >= end && offset < uint64(len(table)) {
			end = offset + uint64(len(cursor.StringAt(table, offset))) + 1
			p.give(users[offset], section, offset, end)
		}
	}
}

// give adds bytes to the footprint of u, or to the shared one if u is nil or not a compile unit.
func (p *footprints) give(u *unit, section string, lo, hi uint64) {
	to := &p.shared.Footprint
	if u != nil && u.isCompileUnit() {
		to = &u.result.Footprint
	}
	if len(*to) > 0 {
		last := &(*to)[len(*to)-1]
		if last.Section == section && last.Offset+last.Size == lo {
			last.Size += hi - lo
			return
		}
	}
	*to = append(*to, debuginfo.Footprint{Section: section, Offset: lo, Size: hi - lo})
}
