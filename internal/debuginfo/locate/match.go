package locate

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// MismatchError means that a debug file is from another build than the binary.
// It comes wrapped in the debug file's path.
type MismatchError struct {
	Binary    string // path
	What      string // what was compared, such as "build ID"
	Got, Want string // the debug file's, and the binary's
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("is from another build: its %s is %s, but %s needs %s",
		e.What, cmp.Or(e.Got, "missing"), e.Binary, cmp.Or(e.Want, "none"))
}

// expect returns a [*MismatchError] unless got is want.
func (s *search) expect(what, got, want string) error {
	if got == want {
		return nil
	}
	return &MismatchError{Binary: s.self.path, What: what, Got: got, Want: want}
}

// sameID compares two hexadecimal IDs.
func (s *search) sameID(what, got, want string) error {
	return s.expect(what, strings.ToUpper(got), strings.ToUpper(want))
}

// sameDebugID checks the ID of a PDB or of Breakpad symbols.
func (s *search) sameDebugID(id string) error { return s.sameID("debug ID", id, s.binary.DebugID) }

// sameBuild checks a debug file by the best evidence that both files have.
func (s *search) sameBuild(d *objfile.Binary) error {
	b := s.binary
	alwaysKeepsID := b.Links.Convention == objfile.GNUConvention
	if b.BuildID != "" && (d.BuildID != "" || alwaysKeepsID) {
		return s.expect("build ID", d.BuildID, b.BuildID)
	}
	if err := s.expect("format", d.Format+" "+d.Arch, b.Format+" "+b.Arch); err != nil {
		return err
	}
	if b.Links.CRC != 0 {
		// The file may also be the binary as it was before stripping, which has another CRC.
		err := s.expect("CRC", checksum(d.Data), fmt.Sprintf("%08x", b.Links.CRC))
		if code := d.MainCode(); err == nil || code == nil || code.Size == 0 {
			return err
		}
	}
	if b.Links.Convention == objfile.WebConvention {
		return s.sameSegments(d)
	}
	if err := cmp.Or(s.sameLayout(d), s.sameContents(d)); err != nil {
		return err
	}
	return s.sameSymbols(d)
}

func checksum(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }

// isProgram reports whether a section is a loaded part of the program itself, as
// opposed to one that tools add or remove when they separate the debug info.
func isProgram(s *objfile.Section) bool {
	return s.Loaded && s.Size+s.Zerofill > 0 && s.Kind != format.SectionDebug && s.Kind != format.SectionHeaders &&
		!strings.HasPrefix(s.Name, ".note") && s.Name != ".buildid"
}

// area is a section or segment in memory.
type area struct {
	name          string
	address, size uint64
}

func (a area) String() string {
	if a.size == 0 {
		return ""
	}
	return fmt.Sprintf("%d bytes at %#x", a.size, a.address)
}

func sectionAreas(b *objfile.Binary) []area {
	var areas []area
	for i := range b.Sections {
		if s := &b.Sections[i]; isProgram(s) && !s.Pseudo {
			areas = append(areas, area{s.Name, s.Address, uint64(s.Size + s.Zerofill)})
		}
	}
	return areas
}

func segmentAreas(b *objfile.Binary) []area {
	inProgram := map[string]bool{}
	for i := range b.Sections {
		if s := &b.Sections[i]; isProgram(s) {
			inProgram[s.Segment] = true
		}
	}
	var areas []area
	for _, s := range b.Segments {
		if inProgram[s.Name] {
			areas = append(areas, area{s.Name, s.Address, s.MemorySize})
		}
	}
	return areas
}

// sameLayout checks that the two files have the same loaded sections, at the
// same addresses and of the same sizes. A debug file keeps the headers of those
// whose contents it drops.
func (s *search) sameLayout(d *objfile.Binary) error {
	areasOf := sectionAreas
	if s.binary.MergedSections { // its finer sections were recognised by their contents
		areasOf = segmentAreas
	}
	got, want := areasOf(d), areasOf(s.binary)
	if extra, ok := firstNotIn(want, got); ok {
		return s.expect("section "+extra.name, named(got, extra.name).String(), extra.String())
	}
	if extra, ok := firstNotIn(got, want); ok {
		return s.expect("section "+extra.name, extra.String(), named(want, extra.name).String())
	}
	return nil
}

// firstNotIn returns the first of areas that others lack.
func firstNotIn(areas, others []area) (area, bool) {
	known := make(map[area]bool, len(others))
	for _, a := range others {
		known[a] = true
	}
	for _, a := range areas {
		if !known[a] {
			return a, true
		}
	}
	return area{}, false
}

// named returns the last area of a name, or the zero area.
func named(areas []area, name string) area {
	for _, a := range slices.Backward(areas) {
		if a.name == name {
			return a
		}
	}
	return area{}
}

// sameContents compares the loaded sections whose contents both files have.
func (s *search) sameContents(d *objfile.Binary) error {
	b := s.binary
	contents := map[area][]byte{}
	for i := range b.Sections {
		if section := &b.Sections[i]; isProgram(section) && !section.Pseudo {
			contents[area{section.Name, section.Address, uint64(section.Size)}] = b.Contents(section)
		}
	}
	for i := range d.Sections {
		section := &d.Sections[i]
		want, ok := contents[area{section.Name, section.Address, uint64(section.Size)}]
		if !ok || !isProgram(section) {
			continue
		}
		if got := d.Contents(section); !bytes.Equal(got, want) {
			return s.expect("checksum of "+section.Name, checksum(got), checksum(want))
		}
	}
	return nil
}

// sameSegments compares the sections of WebAssembly that both files have. It matches them by
// the segments that hold them, because the finer sections are named by debug info.
func (s *search) sameSegments(d *objfile.Binary) error {
	sums := func(b *objfile.Binary) map[string]uint32 {
		bySegment := map[string]uint32{}
		for i := range b.Sections {
			if section := &b.Sections[i]; section.Size > 0 && (isProgram(section) || section.Kind == format.SectionMetadata) {
				bySegment[section.Segment] = crc32.Update(bySegment[section.Segment], crc32.IEEETable, b.Contents(section))
			}
		}
		return bySegment
	}
	got, want := sums(d), sums(s.binary)
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if sum, ok := got[name]; ok && sum != want[name] {
			return s.expect("checksum of "+name, fmt.Sprintf("%08x", sum), fmt.Sprintf("%08x", want[name]))
		}
	}
	return nil
}

// sameSymbols checks that the symbols left in the binary are the debug file's
// too. That catches a change that kept the size of every section.
func (s *search) sameSymbols(d *objfile.Binary) error {
	if s.binary.Links.Convention != objfile.GNUConvention {
		return nil // elsewhere, an export may have another name than its symbol
	}
	ignore := func(error) {} // whoever uses the symbols reports the damage
	type key struct {
		name    string
		address uint64
	}
	keyOf := func(symbol objfile.Symbol) key {
		name, _, _ := strings.Cut(symbol.Name, "@") // only one of the tables may have its version
		return key{name, symbol.Address}
	}
	known, nameAt := map[key]bool{}, map[uint64]string{}
	for _, symbol := range d.Symbols(ignore) {
		if symbol.Name != "" && symbol.Size > 0 {
			known[keyOf(symbol)], nameAt[symbol.Address] = true, symbol.Name
		}
	}
	for _, symbol := range s.binary.Symbols(ignore) {
		other, isNamed := nameAt[symbol.Address]
		if isNamed && symbol.Name != "" && symbol.Size > 0 && !known[keyOf(symbol)] {
			return s.expect(fmt.Sprintf("symbol at %#x", symbol.Address), other, symbol.Name)
		}
	}
	return nil
}
