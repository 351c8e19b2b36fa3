// Package profiletest makes valid profiles for tests.
package profiletest

import (
	"slices"

	"github.com/binsize/binsize/format"
)

// Frame is a function, and the line in its file at which it calls the next
// frame or, in the innermost, at which the bytes are.
type Frame struct {
	Name, Scope, Package, Path string
	Kind                       format.FunctionKind
	Line                       int32
}

// Builder makes a profile from its bytes in order. The zero value is ready for use.
type Builder struct {
	p         format.Profile
	strings   map[string]int32
	functions map[Frame]int32
	stacks    map[[3]int32]int32
	bodies    map[int32]int32 // the latest symbol of each function in this module
	unit      int32
}

// Module starts a module.
func (b *Builder) Module(m format.Module) {
	if b.strings == nil {
		b.strings, b.functions, b.stacks = map[string]int32{}, map[Frame]int32{}, map[[3]int32]int32{}
	}
	b.p.Modules, b.bodies, b.unit = append(b.p.Modules, m), map[int32]int32{}, format.None
}

// Section starts a section. Its module, offset and sizes are filled in. A
// section whose Zerofill is not zero gets its ranges as zerofill.
func (b *Builder) Section(s format.Section) {
	s.ModuleID = int32(len(b.p.Modules) - 1)
	m := &b.p.Modules[s.ModuleID]
	s.FileOffset = m.FileOffset + m.FileSize
	b.p.Sections = append(b.p.Sections, s)
}

// Unit makes u the unit of the owned bytes that follow.
func (b *Builder) Unit(u format.Unit) {
	u.ModuleID = int32(len(b.p.Modules) - 1)
	if b.unit = int32(slices.Index(b.p.Units, u)); b.unit == format.None {
		b.unit, b.p.Units = int32(len(b.p.Units)), append(b.p.Units, u)
	}
}

// Fill adds bytes without an owner.
func (b *Builder) Fill(size int64, kind format.RangeKind) {
	b.add(size, kind, format.EvidenceNone, format.None, format.None, format.None, Frame{})
}

// UnitBytes adds bytes that have only a unit.
func (b *Builder) UnitBytes(size int64) {
	b.add(size, format.RangeContent, format.EvidenceDWARF, format.None, format.None, b.unit, Frame{})
}

// Bytes adds bytes with a stack, outermost frame first. They extend the symbol
// before them if it is the same function's, and else start one.
func (b *Builder) Bytes(size int64, frames ...Frame) {
	section, start := b.next()
	y, function := &b.p.Symbols, b.function(frames[0])
	last := y.Len() - 1
	if last < 0 || y.FunctionID[last] != function || y.SectionID[last] != section || y.Start[last]+y.Size[last] != start {
		y.SectionID, y.Start, y.Size = append(y.SectionID, section), append(y.Start, start), append(y.Size, 0)
		y.FunctionID = append(y.FunctionID, function)
		y.LinkageNameID, y.DuplicateOf = append(y.LinkageNameID, format.None), append(y.DuplicateOf, format.None)
		last++
	}
	y.Size[last] += size
	b.bodies[function] = int32(last)
	b.add(size, format.RangeContent, format.EvidenceDWARF, b.stack(frames), int32(last), b.unit, frames[len(frames)-1])
}

// Metadata adds bytes that serve the latest symbol of a function.
func (b *Builder) Metadata(size int64, owner Frame) {
	b.add(size, format.RangeContent, format.EvidenceMetadata, b.stack([]Frame{owner}), b.bodies[b.function(owner)], b.unit, Frame{})
}

// Alias gives the latest symbol its one further name.
func (b *Builder) Alias(name string) {
	a := &b.p.Aliases
	a.SymbolID, a.NameID = append(a.SymbolID, int32(b.p.Symbols.Len()-1)), append(a.NameID, b.text(name))
}

// next returns where the next range starts.
func (b *Builder) next() (section int32, start int64) {
	r, section := &b.p.Ranges, int32(len(b.p.Sections)-1)
	if last := r.Len() - 1; last >= 0 && r.SectionID[last] == section {
		start = r.Start[last] + r.Size[last] + r.Zerofill[last]
	}
	return section, start
}

func (b *Builder) add(size int64, kind format.RangeKind, evidence format.Evidence, stack, symbol, unit int32, at Frame) {
	section, start := b.next()
	r, s := &b.p.Ranges, &b.p.Sections[section]
	var zerofill int64
	if s.Zerofill != 0 {
		size, zerofill, s.Zerofill = 0, size, start+size
	}
	s.Size += size
	b.p.Modules[s.ModuleID].FileSize += size
	r.SectionID, r.Start = append(r.SectionID, section), append(r.Start, start)
	r.Size, r.Zerofill = append(r.Size, size), append(r.Zerofill, zerofill)
	r.StackID, r.SymbolID, r.UnitID = append(r.StackID, stack), append(r.SymbolID, symbol), append(r.UnitID, unit)
	r.PathID, r.Line = append(r.PathID, b.text(at.Path)), append(r.Line, at.Line)
	r.Kind, r.Evidence = append(r.Kind, kind), append(r.Evidence, evidence)
}

func (b *Builder) text(s string) int32 {
	if s == "" {
		return format.None
	}
	id, ok := b.strings[s]
	if !ok {
		id = int32(len(b.p.Strings))
		b.strings[s], b.p.Strings = id, append(b.p.Strings, s)
	}
	return id
}

func (b *Builder) function(f Frame) int32 {
	f.Line = 0
	id, ok := b.functions[f]
	if t := &b.p.Functions; !ok {
		id = int32(t.Len())
		b.functions[f] = id
		t.NameID, t.ScopeID = append(t.NameID, b.text(f.Name)), append(t.ScopeID, b.text(f.Scope))
		t.PackageID, t.PathID = append(t.PackageID, b.text(f.Package)), append(t.PathID, b.text(f.Path))
		t.Kind = append(t.Kind, f.Kind)
	}
	return id
}

func (b *Builder) stack(frames []Frame) int32 {
	t, parent, caller := &b.p.Stacks, int32(format.None), Frame{}
	for depth, f := range frames {
		key := [3]int32{parent, b.function(f), caller.Line}
		id, ok := b.stacks[key]
		if !ok {
			id = int32(t.Len())
			b.stacks[key] = id
			t.ParentID, t.FunctionID, t.Depth = append(t.ParentID, parent), append(t.FunctionID, key[1]), append(t.Depth, int32(depth))
			t.CallPathID, t.CallLine = append(t.CallPathID, b.text(caller.Path)), append(t.CallLine, caller.Line)
		}
		parent, caller = id, f
	}
	return parent
}

// Profile ends the building. The summary has only the dimension "section".
func (b *Builder) Profile() *format.Profile {
	p := &b.p
	sorted := slices.Sorted(slices.Values(p.Strings))
	renumbered := make([]int32, len(sorted))
	for id, s := range sorted {
		renumbered[b.strings[s]] = int32(id)
	}
	f := &p.Functions
	for _, ids := range [][]int32{p.Ranges.PathID, p.Stacks.CallPathID, f.NameID, f.ScopeID, f.PackageID, f.PathID, p.Aliases.NameID} {
		for i, id := range ids {
			if id != format.None {
				ids[i] = renumbered[id]
			}
		}
	}
	p.Strings = sorted
	f.SelfBytes, f.TotalBytes = p.FunctionBytes()
	for _, s := range p.Sections {
		p.Summary = append(p.Summary, format.SummaryRow{
			Module: p.Modules[s.ModuleID].Name, Dimension: "section", Name: s.Name,
			FileBytes: s.Size, VMBytes: format.DomainVM.Count(&s, s.Size, s.Zerofill),
		})
	}
	return p
}
