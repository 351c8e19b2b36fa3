// Package objfiletest has the helpers that the tests of the container formats share.
package objfiletest

import (
	"debug/dwarf"
	"slices"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// Module is a binary with its symbols and table entries already read.
type Module struct {
	*objfile.Binary
	Defined []objfile.Symbol
	Found   objfile.Metadata
}

// Open reads each module of a file. Any warning fails the test.
func Open(t *testing.T, data []byte) []*Module {
	t.Helper()
	binaries, err := container.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	var all []*Module
	for _, b := range binaries {
		o := &Module{Binary: b, Defined: b.Symbols(func(err error) { t.Error(err) })}
		o.Found.Graph = &objfile.Graph{}
		b.Metadata(&o.Found, func(err error) { t.Error(err) })
		all = append(all, o)
	}
	return all
}

// Fixture reads the first module of a file in testdata.
func Fixture(t *testing.T, fixture string) *Module {
	t.Helper()
	return Open(t, testenv.ReadFixture(t, fixture))[0]
}

// Address returns the address of a symbol.
func (o *Module) Address(t *testing.T, name string) uint64 {
	t.Helper()
	i := slices.IndexFunc(o.Defined, func(s objfile.Symbol) bool { return s.Name == name })
	if i < 0 {
		t.Fatalf("no symbol %s", name)
	}
	return o.Defined[i].Address
}

// Spent returns the bytes of a section that serve an import, or the symbol that starts at an address.
func (o *Module) Spent(t *testing.T, section, name string) int64 {
	t.Helper()
	s, offsets := o.Section(section), map[int64]bool{}
	owner, imported := uint64(slices.Index(o.Found.Imports, name)), slices.Contains(o.Found.Imports, name)
	if !imported {
		owner = o.Address(t, name)
	}
	for _, e := range o.Found.Entries {
		if e.Kind == format.RangeContent && e.Import == imported && e.Owner == owner && e.FileOffset >= s.FileOffset && e.FileOffset < s.FileOffset+s.Size {
			for i := range e.Size {
				offsets[e.FileOffset+i] = true
			}
		}
	}
	return int64(len(offsets))
}

// CheckDescribed fails if a byte that is not zero is in no section, or is in a table and in no entry.
func (o *Module) CheckDescribed(t *testing.T) {
	t.Helper()
	sections, entries := make([]int, len(o.Data)), make([]bool, len(o.Data))
	for _, e := range o.Found.Entries {
		for i := range e.Size {
			entries[e.FileOffset+i] = true
		}
	}
	tables := []format.SectionKind{format.SectionUnwind, format.SectionRelocations, format.SectionSymbols}
	for _, s := range o.Sections {
		for i := s.FileOffset; i < s.FileOffset+s.Size; i++ {
			if sections[i]++; slices.Contains(tables, s.Kind) && !entries[i] && o.Data[i] != 0 {
				t.Fatalf("no entry has byte %d of %s", i-s.FileOffset, s.Name)
			}
		}
	}
	for i := o.FileOffset; i < o.FileOffset+o.FileSize; i++ {
		if sections[i] > 1 || sections[i] == 0 && o.Data[i] != 0 {
			t.Fatalf("byte %#x is in %d sections", i, sections[i])
		}
	}
}

// LowPC returns the address that a binary's DWARF, as debug/dwarf reads it, has for a function.
func LowPC(t *testing.T, b *objfile.Binary, function string) uint64 {
	t.Helper()
	return MemberLowPC(t, b, 0, function)
}

// MemberLowPC is LowPC for a member of a static library.
func MemberLowPC(t *testing.T, b *objfile.Binary, member int, function string) uint64 {
	t.Helper()
	load := func(name string) []byte {
		s, ok := b.DWARF()[member].ByName[name]
		if !ok {
			return nil
		}
		data, err := s.Load(nil)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	d, err := dwarf.New(load("abbrev"), nil, nil, load("info"), nil, nil, nil, load("str"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"line_str", "addr", "str_offsets", "rnglists"} {
		if err := d.AddSection(".debug_"+name, load(name)); err != nil {
			t.Fatal(err)
		}
	}
	for r := d.Reader(); ; {
		e, err := r.Next()
		if e == nil {
			t.Fatalf("no %s in the DWARF: %v", function, err)
		}
		if address, ok := e.Val(dwarf.AttrLowpc).(uint64); ok && e.Val(dwarf.AttrName) == function {
			return address
		}
	}
}

// ReadEverything is a fuzz target. It checks that whatever opens stays within the file.
func ReadEverything(t *testing.T, data []byte) {
	binaries, _ := container.Open(data)
	for _, b := range binaries {
		for i := range b.Sections {
			b.Contents(&b.Sections[i])
		}
		for _, s := range b.Symbols(func(error) {}) {
			if s.Section < 0 || int(s.Section) >= len(b.Sections) {
				t.Fatalf("%+v is in no section", s)
			}
		}
		for _, set := range b.DWARF() {
			for _, s := range set.ByName {
				_, _ = s.Load(nil)
			}
		}
		tables := objfile.Metadata{Graph: &objfile.Graph{}}
		b.Metadata(&tables, func(error) {})
		for _, e := range tables.Entries {
			if e.FileOffset < 0 || e.Size < 0 || e.FileOffset+e.Size > int64(len(data)) {
				t.Fatalf("%+v lies outside the file", e)
			}
			if e.Import && e.Owner >= uint64(len(tables.Imports)) {
				t.Fatalf("%+v serves an import that is not listed", e)
			}
		}
	}
}
