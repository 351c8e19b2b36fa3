package attribute

import (
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// sighting says that a function or object starts at a position: a body of debug info or an entry of the symbol table.
type sighting struct {
	pos, room, size uint64
	body            int32           // index in bodies, or none
	entry           *objfile.Symbol // or nil
	weak            bool            // it has only a name, like an entry
}

// maxPrologue is how far a function's symbol may start before its debug info, as in WebAssembly.
const maxPrologue = 16

// claimSymbols makes one symbol of all the sightings at each position, and claims its bytes.
func (m *module) claimSymbols() {
	all := m.sightings()
	b := symbolBuilder{module: m, files: m.newFileUnits(), globals: map[string]bool{}}
	for _, s := range m.symtab.all {
		if !s.Local && len(m.sources) == 0 {
			b.globals[s.Name] = true
		}
	}
	m.symbols, m.claims, m.spans = memory.Grow(m.symbols, len(all)), memory.Grow(m.claims, len(all)), memory.Grow(m.spans, 2*len(all))
	var covered uint64 // the end of what is known to have a size
	for len(all) > 0 {
		n := groupLength(all)
		group, pos := all[:n], all[0].pos
		all = all[n:]
		var size uint64
		for _, s := range group {
			size = max(size, s.pos-pos+min(s.size, s.room))
		}
		switch {
		case size > 0:
			covered = max(covered, pos+size)
			b.add(group, size, true)
		case pos >= covered: // otherwise it is a label inside something else
			end := pos + group[0].room
			if len(all) > 0 {
				end = min(end, all[0].pos)
			}
			section := &m.layout.sections[m.layout.sectionOf(pos)]
			b.add(group, m.layout.trimFill(section, pos, min(end, section.end()))-pos, false)
		}
	}
}

// sightings returns them by position, best first. It sets aside the bodies that have only lines.
func (m *module) sightings() []sighting {
	all := make([]sighting, 0, len(m.bodies)+len(m.symtab.all))
	var loose []interval.Span
	for i, b := range m.bodies {
		if b.Frame == none {
			loose = append(loose, interval.Span{Lo: b.pos, Hi: b.pos + min(b.Size, b.room), ID: int32(i)})
		} else {
			all = append(all, sighting{pos: b.pos, room: b.room, size: b.Size, body: int32(i), weak: b.Weak})
		}
	}
	m.looseLines = interval.Flatten(nil, loose)
	for i := range m.symtab.all {
		s := &m.symtab.all[i]
		if pos, room := m.layout.place(s.Section, s.Address); room > 0 {
			all = append(all, sighting{pos: pos, room: room, size: s.Size, body: none, entry: s, weak: true})
		}
	}
	return interval.SortedBy(all, func(s *sighting) uint64 { return s.pos }, func(a, b *sighting) int {
		switch {
		case a.weak == b.weak:
			return 0
		case a.weak:
			return 1
		}
		return -1
	})
}

// groupLength returns how many of the first sightings are of one thing.
func groupLength(all []sighting) int {
	first, n := all[0], 1
	for n < len(all) && all[n].pos == first.pos {
		n++
	}
	if first.entry != nil && !first.entry.Data && n < len(all) {
		if next := all[n]; !next.weak && next.pos-first.pos <= maxPrologue && next.size > 0 && next.pos+next.size == first.pos+first.size {
			return n + groupLength(all[n:])
		}
	}
	return n
}

type symbolBuilder struct {
	*module
	files   fileUnits
	globals map[string]bool

	described, listed []string // scratch: the names from debug info and from symbol tables
}

// add makes a symbol. Unless it is sized, its size is only the distance to the next.
func (b *symbolBuilder) add(group []sighting, size uint64, sized bool) {
	best := group[0]
	if i := slices.IndexFunc(group, func(s sighting) bool { return !s.weak }); i >= 0 {
		best = group[i]
	}
	s := symbol{size: size, unit: b.unitFor(group, best)}
	b.setPosition(&s, group[0].pos)
	c := claim{symbol: int32(len(b.symbols)), unit: s.unit, body: best.body, evidence: format.EvidenceSymbol}
	rank := rankSymbol
	if best.body != none {
		body := &b.bodies[best.body]
		s.frame, c.evidence = body.source.frame(body.Frame), body.source.Evidence
	} else if s.frame = b.frameFor(best, s.unit); best.entry.Name == "" {
		rank, c.evidence = rankBounds, format.EvidenceBounds
	}
	if !sized {
		rank = rankUnsized
	}
	c.frame = s.frame
	b.nameSymbol(&s, group)
	b.symbols = append(b.symbols, s)

	id := b.claim(group[0].pos, group[0].pos+size, rank, c)
	if !best.weak && best.size > 0 {
		b.spans = append(b.spans, interval.Span{Lo: best.pos, Hi: best.pos + min(best.size, best.room), Rank: int32(rankDescribed), ID: id})
	}
}

func (b *symbolBuilder) unitFor(group []sighting, best sighting) int32 {
	if best.body != none {
		if body := &b.bodies[best.body]; body.Origin != nil {
			return b.unitOf(body.Origin)
		} else if body.source.unit != none {
			return body.source.unit
		}
	}
	unit := b.unitAt(best.pos)
	for _, s := range group {
		if unit == none && s.entry != nil {
			unit = b.files.find(s.entry.File)
		}
	}
	return unit
}

// frameFor adds the frame of a symbol that debug info does not name.
func (b *symbolBuilder) frameFor(s sighting, unit int32) int32 {
	f := function{name: s.entry.Name, path: none, language: b.languages.ID("")}
	if f.name == "" {
		f.name = fmt.Sprintf("sub_%x", s.entry.Address)
	}
	if s.entry.Data {
		f.kind = format.FunctionObject
	}
	if unit != none {
		u := &b.units.Values[unit]
		f.language = b.languages.ID(u.Language)
		// The file keeps statics of one name apart. The local part of a global function goes with the rest of it.
		if whole, _, _ := strings.Cut(f.name, "."); s.entry.File != "" && u.Source != "" && !b.globals[whole] {
			f.path = b.paths.ID(valid(u.Source))
		}
	}
	if span, ok := interval.At(b.looseLines, s.pos); ok {
		body := &b.bodies[span.ID]
		f.path = body.source.path(body.runsFrom(s.pos)[0].Path)
	}
	return b.addFrame(f, none)
}

// nameSymbol sets the linkage name and the aliases. A symbol table spells a name
// otherwise than debug info does, so its names are aliases only if it has more.
func (b *symbolBuilder) nameSymbol(s *symbol, group []sighting) {
	b.described, b.listed = b.described[:0], b.listed[:0]
	for _, sighting := range group {
		to, name := &b.listed, ""
		if sighting.entry != nil {
			name = sighting.entry.Name
		} else {
			body := &b.bodies[sighting.body]
			name = b.nameOf(body.source.frame(body.Frame))
		}
		if !sighting.weak {
			to = &b.described
		}
		// Repeats are next to each other, or else harmless.
		if name != "" && (len(*to) == 0 || (*to)[len(*to)-1] != name) {
			*to = append(*to, name)
		}
	}
	name := b.nameOf(s.frame)
	if s.linkageName = name; len(b.listed) > 0 && !slices.Contains(b.listed, name) {
		s.linkageName = b.listed[0]
	}
	others := b.described
	if len(b.listed) > len(b.described) {
		others = append(others, b.listed...)
	}
	for _, other := range others {
		if other != name {
			b.aliases = append(b.aliases, alias{symbol: int32(len(b.symbols)), name: other})
		}
	}
}

// setPosition sets a symbol's section and start, and keeps its size within that section.
func (m *module) setPosition(s *symbol, pos uint64) {
	i := m.layout.sectionOf(pos)
	section := &m.layout.sections[i]
	s.section, s.start, s.size = m.firstSection+int32(i), pos-section.pos, min(s.size, section.end()-pos)
}
