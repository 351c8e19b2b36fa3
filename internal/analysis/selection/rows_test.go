package selection_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// awkward has names that are easy to misread as another kind of name.
func awkward() *format.Profile {
	var b profiletest.Builder
	literal := profiletest.Frame{Name: `"a::::dir:b "`, Kind: format.FunctionString}
	user := profiletest.Frame{Name: "app::run<int>()", Scope: "app", Package: "app", Path: "src/main.c", Line: 3}
	helper := profiletest.Frame{Name: "util::help()", Scope: "util", Package: "util", Path: "src/lib/main.c", Line: 3}
	b.Module(format.Module{Name: "app", Format: "elf"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode, Segment: "LOAD r-x", Loaded: true, Region: "FLASH"})
	b.Unit(format.Unit{Source: user.Path})
	b.Bytes(1, user)
	b.Bytes(2, user, helper)
	b.Bytes(4, user, helper, literal)
	b.Bytes(8, helper)
	b.Bytes(16, profiletest.Frame{Name: "main.text", Scope: "main", Package: "main", Path: "src/main.c.inc", Line: 30})
	b.Bytes(32, profiletest.Frame{Name: "operator new(unsigned long)", Package: "util", Path: "src/lib/src/new.c", Line: 1})
	b.Unit(format.Unit{Object: "app.o"})
	b.UnitBytes(64)
	b.Unit(format.Unit{Archive: "/lib/libz.a", Object: "obj/zip.o"})
	b.UnitBytes(128)
	b.Fill(256, format.RangePadding)
	b.Section(format.Section{
		Name: ".data", Kind: format.SectionData, Loaded: true, Permissions: "rw-", Address: 1 << 20,
		Copied: true, Region: "SRAM", LoadRegion: "FLASH",
	})
	b.Bytes(512, profiletest.Frame{Name: "state", Kind: format.FunctionObject})
	b.Section(format.Section{Name: ".debug_str", Kind: format.SectionDebug})
	b.Fill(1024, format.RangeShared)
	p := b.Profile()
	p.Regions = []format.Region{{Name: "FLASH", Size: 4096, Used: 1023}, {Name: "SRAM", Size: 1024, Used: 512}}
	return p
}

func TestNamesThatCouldBeMisread(t *testing.T) {
	for _, test := range []struct {
		selector string
		inlined  bool
		domain   format.Domain
		want     int64
	}{
		{selector: `"a::::dir:b "`, want: 4},
		{selector: `app::fn:"a::::dir:b "`, inlined: true, want: 4},
		{selector: "util::help", inlined: true, want: 2 + 4 + 8}, // with the literal that it uses
		{selector: "app::run<...>", want: 1 + 2 + 4},
		{selector: "main.c", want: 1 + 2 + 4},
		{selector: `.\lib\main.c`, want: 8},
		{selector: "main.c:3", want: 1},
		{selector: "src", want: 63},
		{selector: ".text", want: 511},
		{selector: "util", want: 8 + 32},
		{selector: "app.o", want: 64},
		{selector: "libz.a(obj/zip.o)", want: 128 + 512},
		{selector: "[padding]", want: 256},
		{selector: "[debug info]", want: 1024},
		{selector: "unit:[shared]", want: 1024},
		{selector: "region:FLASH", domain: format.DomainFlash, want: 1023},
		{selector: "region:FLASH", domain: format.DomainVM, want: 511},
		{selector: "region:SRAM::state", domain: format.DomainRAM, want: 512},
	} {
		s, err := selection.Apply(awkward(), selection.Options{Subtrees: []string{test.selector}, Inlined: test.inlined, Domain: test.domain})
		if err != nil {
			t.Errorf("%s: %v", test.selector, err)
		} else if s.Total != test.want {
			t.Errorf("%s takes %011b, want %011b", test.selector, s.Total, test.want)
		}
	}
}

// The literals of one function are consecutive ranges of one symbol, and each has a feature of its own.
func TestFeatureOfAdjacentLiterals(t *testing.T) {
	var b profiletest.Builder
	user := profiletest.Frame{Name: "app::run"}
	b.Module(format.Module{Name: "app", Format: "elf"})
	b.Section(format.Section{Name: ".rodata", Kind: format.SectionData, Loaded: true})
	b.Bytes(1, user, profiletest.Frame{Name: `"hello"`, Kind: format.FunctionString})
	b.Bytes(2, user, profiletest.Frame{Name: `"src/main.rs"`, Kind: format.FunctionString})
	b.Bytes(4, user, profiletest.Frame{Name: `"goodbye"`, Kind: format.FunctionString})
	s, err := selection.Apply(b.Profile(), selection.Options{Subtrees: []string{"feature:panic strings"}})
	testenv.Must(t, err)
	if s.Total != 2 {
		t.Errorf("takes %03b, want 010", s.Total)
	}
}

func TestRegionNeedsRegions(t *testing.T) {
	_, err := selection.Apply(profiletest.Small(), selection.Options{Subtrees: []string{"region:FLASH"}})
	if !errors.Is(err, group.ErrNoRegions) {
		t.Errorf("got %v", err)
	}
}

// TestEveryRowIsASelector gives the largest rows of every dimension back as selectors.
func TestEveryRowIsASelector(t *testing.T) {
	profiles := map[string]*format.Profile{"awkward": awkward(), "small": profiletest.Small(), "random": profiletest.Random(1, 200)}
	for _, name := range []string{
		"elf/mixed", "elf/wordcount", "elf/libshapes.a", "elf/shapes-windows-paths", "libxul/libxul.so",
		"owners/words.so", "pe/x64.dll", "macho/zoo-universal", "wasm/tally.wasm",
	} {
		p, err := extract.Files(t.Context(), []string{testenv.Fixture(t, name)}, extract.Options{})
		testenv.Must(t, err)
		profiles[name] = p
	}
	for name, p := range profiles {
		t.Run(name, func(t *testing.T) {
			for _, d := range group.Dimensions() {
				if d != group.Category && d.Check(p) == nil {
					checkRows(t, p, d, d == group.Function)
					checkRows(t, p, d, d != group.Symbol)
				}
			}
		})
	}
}

func checkRows(t *testing.T, p *format.Profile, d group.Dimension, inlined bool) {
	t.Helper()
	bytesOfRow := func(bytes []int64, name string) (total int64) {
		for _, row := range group.By(p, d, bytes, group.Options{Inlined: inlined, Unordered: true}) {
			if row.Name == name {
				total += row.Bytes
			}
		}
		return total
	}
	rows := group.By(p, d, p.Ranges.Size, group.Options{Inlined: inlined})
	root := srcpath.CommonRoot(d.Paths(rows))
	for _, row := range rows[:min(len(rows), 8)] {
		want := bytesOfRow(p.Ranges.Size, row.Name)
		if want == 0 {
			continue
		}
		prefixed := string(d) + ":" + row.Name
		selectors := []string{prefixed}
		// Without a prefix, a name that two dimensions share has the meaning of one of them.
		shared := row.Remainder() && d != group.Symbol ||
			d == group.Unit && slices.Contains(selection.NewIndex(p, inlined).Paths(), row.Name) ||
			d == group.Scope && strings.Contains(row.Name, "(") || // it is also the name of a function
			d == group.Segment && slices.ContainsFunc(p.Sections, func(s format.Section) bool { return s.Name == row.Name }) ||
			d == group.Section && p.Modules[0].Format == "wasm"
		if !shared {
			selectors = append(selectors, row.Name)
		}
		if relative := srcpath.Rel(root, row.Name); !shared && d.OfPaths() && relative != "." {
			selectors = append(selectors, relative)
		}
		for _, selector := range selectors {
			s, err := selection.Apply(p, selection.Options{Subtrees: []string{selector}, Inlined: inlined})
			if err != nil {
				t.Errorf("by %s, inlined %t: %v", d, inlined, err)
				continue
			}
			if got := bytesOfRow(s.Bytes, row.Name); got != want {
				t.Errorf("by %s, inlined %t: %s takes %d of the row's %d bytes", d, inlined, selector, got, want)
			}
			// Folders and scopes come with those inside them.
			exact := selector == prefixed && d != group.Dir && d != group.Scope ||
				selector == row.Name && (d == group.File || d == group.Line)
			if exact && s.Total != want {
				t.Errorf("by %s, inlined %t: %s takes %d bytes, and the row has %d", d, inlined, selector, s.Total, want)
			}
		}
	}
}

// With debug info, a unit's row is named after its source, but the linker's map still names the member.
func TestObjectFileOfUnitWithSource(t *testing.T) {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app.elf", Format: "elf"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode, Loaded: true})
	b.Unit(format.Unit{Source: "src/app.c", Object: "build/app.o"})
	b.Bytes(1, profiletest.Frame{Name: "main"})
	b.Unit(format.Unit{Source: "newlib/mallocr.c", Archive: "/lib/libc.a", Object: "mallocr.o"})
	b.Bytes(2, profiletest.Frame{Name: "_malloc_r"})
	b.Unit(format.Unit{Source: "newlib/mallocr.c", Archive: "/lib/libc.a", Object: "freer.o"})
	b.Bytes(4, profiletest.Frame{Name: "_free_r"})
	p := b.Profile()
	for selector, want := range map[string]int64{
		"app.o": 1, "build/app.o": 1, "app": 1 + 2 + 4,
		"libc.a(freer.o)": 4, "freer.o": 4, "unit:/lib/libc.a(mallocr.o)": 2, "unit:mallocr.c": 2 + 4,
	} {
		s, err := selection.Apply(p, selection.Options{Subtrees: []string{selector}})
		if err != nil {
			t.Errorf("%s: %v", selector, err)
		} else if s.Total != want {
			t.Errorf("%s takes %03b, want %03b", selector, s.Total, want)
		}
	}
}
