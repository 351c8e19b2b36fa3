package attribute

import (
	"slices"
	"strings"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/radix"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/names"
)

// definition says that a function or a variable starts at a position. It is
// either a body of the debug info or an entry of the symbol table.
type definition struct {
	place
	size  uint64          // 0 if unknown
	body  int32           // an index in debugInfo.bodies, or none
	entry *objfile.Symbol // or nil
	// described is false if it has only a name: an entry, or a linker's public symbol in the debug info.
	described bool
}

// claimSymbols adds one symbol for all the definitions at each position.
// It returns the claims of those symbols, and the symbols whose ends are yet to be found.
func claimSymbols(b *builder.Builder, m *module, symtab *symbolTable, debug *debugInfo, extents unitExtents) (*claimSet, unsizedSymbols) {
	definitions := sortedDefinitions(m, symtab, debug)
	claims := new(claimSet)
	claims.reserve(len(definitions), 2*len(definitions))
	b.ReserveSymbols(len(definitions))
	adder := symbolAdder{
		b: b, m: m, debug: debug, extents: extents, claims: claims,
		files:   newFileUnits(m.id, debug.units),
		globals: globalNames(symtab, debug), complete: symtab.isComplete(), builtByGo: sync.OnceValue(m.bin.BuiltByGo),
	}

	unsized := unsizedSymbols{}
	var sizedEnd uint64     // the furthest end of a symbol with a size
	followsUnsized := false // whether the group is a label that may lie within the symbol before it
	for len(definitions) > 0 {
		n := groupLength(definitions)
		group, rest := definitions[:n], definitions[n:]
		definitions = rest

		pos := group[0].pos
		size, onlyRoom := statedSize(debug, group)
		size = withoutOvershoot(pos, size, rest)
		if enclosesFunctions(group, rest) {
			if names.IsDartSnapshot(group[0].entry.Name) {
				adder.dartEnd = pos + size
			}
			size = rest[0].pos - pos // It keeps what precedes them.
		}
		switch {
		case size > 0 && onlyRoom:
			sizedEnd = max(sizedEnd, pos+size)
			unsized[adder.add(group, size, true)] = publicReach(debug, group)
		case size > 0:
			sizedEnd = max(sizedEnd, pos+size)
			id := adder.add(group, size, true)
			if isMarked(group) {
				unsized[id] = references.ReachMarked
			}
		case pos < sizedEnd:
			// It is a label inside another symbol.
		default:
			end, section := unsizedEnd(m, symtab, group[0], rest), &m.sections[m.sectionIndexAt(pos)]
			endsAtLabel := end < section.end() && len(rest) > 0 && rest[0].pos == end && isInnerLabel(rest[:groupLength(rest)])
			reach := adder.reachOf(group, endsAtLabel)
			if followsUnsized {
				reach = references.ReachLabel
			}
			unsized[adder.add(group, m.trimPadding(section, pos, end)-pos, false)] = reach
			followsUnsized = endsAtLabel && reach != references.ReachExact
		}
	}
	return claims, unsized
}

// enclosesFunctions reports whether a group is an object that only names a block of functions,
// as _kDartIsolateSnapshotInstructions does. rest has the definitions that follow it.
func enclosesFunctions(group, rest []definition) bool {
	if slices.ContainsFunc(group, func(d definition) bool { return d.entry == nil || !d.entry.Data }) || len(rest) == 0 {
		return false
	}
	object := group[0]
	return slices.ContainsFunc(rest[:groupLength(rest)], func(d definition) bool {
		return d.entry != nil && !d.entry.Data && d.size > 0 && d.pos+d.size <= object.pos+object.size
	})
}

// sortedDefinitions returns the definitions by position, and then the best first.
func sortedDefinitions(m *module, symtab *symbolTable, debug *debugInfo) []definition {
	entries := symtab.symbols()
	all := make([]definition, 0, len(debug.bodies)+len(entries))
	for i, body := range debug.bodies {
		if body.Frame != none {
			all = append(all, definition{place: body.place, size: body.Size, body: int32(i), described: !body.Weak})
		}
	}
	for i := range entries {
		entry := &entries[i]
		if at := m.placeAddress(entry.Section, entry.Address); at.valid() {
			all = append(all, definition{place: at, size: entry.Size, body: none, entry: entry})
		}
	}
	return radix.Sorted(all,
		func(d *definition) uint64 { return d.pos },
		func(a, b *definition) int { return falseFirst(!a.described, !b.described) })
}

// maxPrologue is how far a function's symbol may start before its debug info, as it does in WebAssembly.
const maxPrologue = 16

// groupLength returns how many of the first definitions are of the same function or variable.
func groupLength(definitions []definition) int {
	first := definitions[0]
	n := 1
	for n < len(definitions) && definitions[n].pos == first.pos {
		n++
	}
	if n == len(definitions) || first.entry == nil || first.entry.Data {
		return n
	}
	next := definitions[n]
	endTogether := next.size > 0 && next.pos+next.size == first.pos+first.size
	if next.described && endTogether && next.pos-first.pos <= maxPrologue {
		return n + groupLength(definitions[n:])
	}
	return n
}

// globalNames returns the names of the global symbols of a binary that has no debug info.
func globalNames(symtab *symbolTable, debug *debugInfo) map[string]bool {
	if len(debug.units) > 0 {
		return nil
	}
	globals := map[string]bool{}
	for _, s := range symtab.symbols() {
		if !s.Local {
			globals[s.Name] = true
		}
	}
	return globals
}

// symbolAdder turns groups of definitions into symbols and claims.
type symbolAdder struct {
	b       *builder.Builder
	m       *module
	debug   *debugInfo
	extents unitExtents
	claims  *claimSet
	files   fileUnits
	globals map[string]bool
	// complete says that the symbol table has the static functions and variables too.
	complete  bool
	builtByGo func() bool
	// dartEnd is where the last Dart snapshot so far ends. Only that tells a Dart name, such as "Uri.parse", from a Go name.
	dartEnd uint64

	describedNames, listedNames []string // buffers for addNames
}

// add adds the symbol for a group, and returns its id. If it is not sized, its size is only the distance to the next.
func (a *symbolAdder) add(group []definition, size uint64, sized bool) int32 {
	best := group[0]
	if i := slices.IndexFunc(group, func(d definition) bool { return d.described }); i >= 0 {
		best = group[i]
	}
	c := claim{unit: a.unitOf(group, best), body: best.body}
	rank := rankSymbol
	switch {
	case best.body != none:
		body := &a.debug.bodies[best.body]
		c.frame, c.evidence = body.frameID(), body.unit.Evidence
	case best.entry.Name != "":
		c.frame, c.evidence = a.addFrame(best, c.unit), format.EvidenceSymbol
	default:
		c.frame, c.evidence = a.addFrame(best, c.unit), format.EvidenceBounds
		rank = rankBounds
	}
	if !sized {
		rank = rankUnsized
	}

	pos := group[0].pos
	symbol := a.m.symbolAt(pos, size)
	symbol.Frame, symbol.Unit = c.frame, c.unit
	c.symbol = a.b.AddSymbol(symbol)
	a.addNames(c.symbol, group)
	id := a.claims.add(pos, pos+size, rank, c)
	if best.described && best.size > 0 {
		a.claims.addSpan(best.pos, best.endFor(best.size), rankDescribed, id)
	}
	return c.symbol
}

// unitOf returns the unit that a group was compiled in, or none.
func (a *symbolAdder) unitOf(group []definition, best definition) int32 {
	if best.body != none {
		body := &a.debug.bodies[best.body]
		if body.Origin != nil {
			return unitID(a.b, a.m, body.Origin)
		}
		if body.unit.id != none {
			return body.unit.id
		}
	}
	unit := a.extents.unitAt(best.pos)
	for _, d := range group {
		if unit == none && d.entry != nil {
			unit = a.files.findOrAdd(a.b, d.entry.File)
		}
	}
	return unit
}

// addFrame adds the function and the frame for an entry of the symbol table that the debug info does not describe.
func (a *symbolAdder) addFrame(d definition, unitID int32) int32 {
	f := builder.Function{Name: d.entry.Name, Path: none}
	if f.Name == "" {
		f.Name = names.AtAddress(d.entry.Address)
		if a.m.bin.NumberedFunctions {
			f.Name = names.AtIndex(d.entry.Index)
		}
	}
	if d.entry.Data {
		f.Kind = format.FunctionObject
	}
	if d.pos < a.dartEnd { // Dart's line table has no rows for a stub, which would get the file of the function before it.
		f.Language = a.b.LanguageID(names.Dart)
		return a.b.AddFrameFor(f, none)
	}
	if unitID != none {
		unit := a.b.Unit(unitID)
		f.Language = a.b.LanguageID(unit.Language)
		// The file keeps static functions with the same name apart. But a local part of
		// a global function, such as "parse.cold", gets no file, so that it merges with the rest.
		wholeName, _, _ := strings.Cut(f.Name, ".")
		if d.entry.File != "" && unit.Source != "" && !a.globals[wholeName] {
			f.Path = a.b.PathID(unit.Source)
		}
	}
	if span, ok := interval.At(a.debug.linesOnly, d.pos); ok {
		body := &a.debug.bodies[span.ID]
		f.Path = body.unit.pathID(body.runsFrom(d.pos)[0].Path)
	}
	return a.b.AddFrameFor(f, none)
}

// addNames sets a symbol's linkage name, and adds its aliases.
//
// The symbol table and the debug info may spell one name differently. So the
// table's names become aliases only if it lists more names than the debug info does.
func (a *symbolAdder) addNames(id int32, group []definition) {
	described, listed := a.describedNames[:0], a.listedNames[:0]
	for _, d := range group {
		if d.described {
			described = appendName(described, a.nameOf(d))
		} else {
			listed = appendName(listed, a.nameOf(d))
		}
	}

	symbol := &a.b.Symbols[id]
	name := a.b.FunctionOf(symbol.Frame).Name
	symbol.LinkageName = name
	if len(listed) > 0 && !slices.Contains(listed, name) {
		symbol.LinkageName = listed[0]
	}
	aliases := described
	if len(listed) > len(described) {
		aliases = append(aliases, listed...)
	}
	for _, alias := range aliases {
		if alias != name {
			a.b.AddAlias(id, alias)
		}
	}
	a.describedNames, a.listedNames = aliases, listed
}

func (a *symbolAdder) nameOf(d definition) string {
	if d.entry != nil {
		return d.entry.Name
	}
	return a.b.FunctionOf(a.debug.bodies[d.body].frameID()).Name
}

// appendName appends a name, unless it is empty or repeats the last one. The builder removes any other repeats.
func appendName(names []string, name string) []string {
	if name == "" || len(names) > 0 && names[len(names)-1] == name {
		return names
	}
	return append(names, name)
}

// withoutOvershoot shortens a symbol that would end within the next one. Assembly code
// can state such a size, by measuring it from a label before the symbol's start.
func withoutOvershoot(pos, size uint64, later []definition) uint64 {
	if len(later) == 0 {
		return size
	}
	if next := later[0]; next.pos < pos+size && pos+size < next.pos+next.size {
		return next.pos - pos
	}
	return size
}
