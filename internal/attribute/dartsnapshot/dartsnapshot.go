// Package dartsnapshot makes a module from the profile of a Dart snapshot, which
// the compiler writes with --write-v8-snapshot-profile-to.
//
// That profile lists each object of the snapshot with its size and the objects that
// it refers to. Libraries, classes, fields and functions say where they are declared,
// and become symbols. Any other object is part of the one symbol that leads to it. If
// there are several, it is a symbol too, in the library or else the package that holds
// all its users. If there is no such package, it is shared.
//
// The global object pool and the dispatch table refer to nearly everything, so they
// are not counted as users. The profile also has the pool that each function had
// before the compiler merged them, and those tell who uses a constant.
package dartsnapshot

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/literal"
	"github.com/binsize/binsize/internal/names"
)

const none = format.None

// Add adds the module that a snapshot profile describes. The row has its name and path.
// If Add fails, it has added nothing.
func Add(b *builder.Builder, row format.Module, data []byte) error {
	h, err := parse(data)
	if err != nil {
		return err
	}
	p := newProgram(h)
	row.Format, row.Graph = format.FormatDart, format.GraphRelocations
	row.FileOffset, row.FileSize = 0, 0
	for id := range h {
		row.FileSize += h[id].size
	}
	w := &writer{program: p, b: b, module: b.AddModule(row), firstSymbol: int32(len(b.Symbols))}
	w.addSymbols()
	w.addSections()
	w.addReferences()
	w.addRoots()
	return nil
}

// writer adds a program to a builder.
type writer struct {
	*program
	b           *builder.Builder
	module      int32
	firstSymbol int32 // the builder's id for symbols[0]
}

// addSymbols adds the symbols, which have no place yet.
func (w *writer) addSymbols() {
	languageID := w.b.LanguageID(names.Dart)
	for _, s := range w.symbols {
		path, unit := int32(none), int32(none)
		if file := s.home.path(); file != "" {
			path = w.b.PathID(file)
			unit = w.b.UnitID(format.Unit{ModuleID: w.module, Source: file, Language: names.Dart})
		}
		frame := w.b.AddFrameFor(builder.Function{Name: s.name, Path: path, Language: languageID, Kind: s.kind}, none)
		// A symbol without bytes is still a link in the graph.
		w.b.KeepSymbol(w.b.AddSymbol(builder.Symbol{Section: none, Frame: frame, Unit: unit}))
	}
}

// addSections lays out the objects by section and then by symbol, and adds their ranges.
func (w *writer) addSections() {
	firstSection, offset := int32(none), int64(0)
	for s, objects := range w.objectsBySection() {
		row := sectionRows[s]
		for _, id := range objects {
			row.Size += w.heap[id].size
		}
		if row.Size == 0 && section(s) != instructions {
			continue
		}
		row.ModuleID, row.FileOffset, row.Loaded, row.Address = w.module, offset, true, uint64(offset)
		offset += row.Size
		id := w.b.AddSection(row)
		w.addRanges(id, objects)
		if firstSection == none {
			firstSection = id
		}
	}
	for i := range w.symbols {
		if s := &w.b.Symbols[w.firstSymbol+int32(i)]; s.Section == none {
			s.Section = firstSection
		}
	}
}

// objectsBySection returns the objects that have bytes. Those of one symbol are consecutive.
func (w *writer) objectsBySection() [sectionCount][]int32 {
	bySymbol := make([][]int32, 1+len(w.symbols)) // the first is for the objects in no symbol
	for id, symbol := range w.symbolOf {
		if w.heap[id].size > 0 {
			bySymbol[1+symbol] = append(bySymbol[1+symbol], int32(id))
		}
	}
	var sections [sectionCount][]int32
	for _, objects := range bySymbol {
		for _, id := range objects {
			s := w.sectionOf(id)
			sections[s] = append(sections[s], id)
		}
	}
	return sections
}

// addRanges adds the ranges of a section, and places there each symbol that has no place yet.
func (w *writer) addRanges(sectionID int32, objects []int32) {
	start := uint64(0)
	for _, id := range objects {
		r, size := w.rangeOf(id), uint64(w.heap[id].size)
		r.Section = sectionID
		w.b.AddRange(int64(size), r)
		if r.Symbol != none {
			s := &w.b.Symbols[r.Symbol]
			if s.Section == none {
				s.Section, s.Start = sectionID, start
			}
			if s.Section == sectionID {
				s.Size += size
			}
		}
		start += size
	}
}

// rangeOf returns the attribution of an object's bytes.
func (w *writer) rangeOf(id int32) builder.Range {
	if w.symbolOf[id] == none {
		return builder.Range{Frame: none, Path: none, Symbol: none, Unit: none}
	}
	s, symbolID := &w.symbols[w.symbolOf[id]], w.firstSymbol+w.symbolOf[id]
	added := &w.b.Symbols[symbolID]
	r := builder.Range{Frame: added.Frame, Path: none, Symbol: symbolID, Unit: added.Unit, Evidence: format.EvidenceReference}
	if s.declared && w.sectionOf(id) == instructions {
		r.Evidence = format.EvidenceSymbol
	}
	if s.home.isShared {
		r.Kind = format.RangeShared
	}
	if o := &w.heap[id]; o.isString() && s.kind != format.FunctionString {
		r.Frame = w.b.AddFrameFor(builder.Function{Name: literal.Name([]byte(o.name)), Path: none, Kind: format.FunctionString}, r.Frame)
	}
	return r
}
