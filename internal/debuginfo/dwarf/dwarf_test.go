package dwarf_test

import (
	"context"
	stddwarf "debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/debuginfo/dwarf"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// sectionsOf returns the inflated debug sections of a fixture.
func sectionsOf(t testing.TB, name string) map[string][]byte {
	t.Helper()
	binaries, err := container.Open(testenv.ReadFixture(t, "elf/"+name))
	if err != nil {
		t.Fatal(err)
	}
	sections := map[string][]byte{}
	for name, section := range binaries[0].DWARF()[0].ByName {
		data, err := section.Load(nil)
		if err != nil {
			t.Fatal(err)
		}
		sections[name] = slices.Clone(data)
	}
	return sections
}

func read(t testing.TB, sections map[string][]byte) (units []*debuginfo.Unit, warnings []string) {
	t.Helper()
	in := dwarf.Input{ByteOrder: binary.LittleEndian, Sections: objfile.DebugSections{ByName: map[string]objfile.DebugSection{}}}
	for name, data := range sections {
		in.Sections.ByName[name] = objfile.Stored(data)
	}
	var mu sync.Mutex
	units, err := dwarf.Read(in, &debuginfo.Job{
		IsCode:     func(address uint64) bool { return address >= 0x1000 },
		SymbolsAt:  func(uint64) []debuginfo.Symbol { return nil },
		Progress:   func(int64, int64) {},
		Footprints: true,
		Warn: func(err error) {
			mu.Lock()
			defer mu.Unlock()
			warnings = append(warnings, err.Error())
		},
	})
	if err != nil {
		warnings = append(warnings, err.Error())
	}
	return units, warnings
}

func standardData(t testing.TB, name string) *stddwarf.Data {
	t.Helper()
	f, err := elf.Open(testenv.Fixture(t, "elf/"+name))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	data, err := f.DWARF()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestLinesAgreeWithTheStandardLibrary(t *testing.T) {
	units, _ := read(t, sectionsOf(t, "wordcount"))
	data := standardData(t, "wordcount")
	root, err := data.Reader().Next()
	if err != nil {
		t.Fatal(err)
	}
	lines, err := data.LineReader(root)
	if err != nil {
		t.Fatal(err)
	}
	want := map[uint64]stddwarf.LineEntry{}
	for row := (stddwarf.LineEntry{}); lines.Next(&row) == nil; {
		if row.EndSequence && want[row.Address].Line == row.Line {
			delete(want, row.Address)
		} else if !row.EndSequence {
			want[row.Address] = row
		}
	}
	u, checked := units[0], 0
	for _, body := range u.Bodies {
		for _, run := range u.Runs[body.FirstRun:body.EndRun] {
			row, ok := want[body.Address+uint64(run.Offset)]
			if !ok || body.Data {
				continue
			}
			if checked++; run.Path < 0 || u.Paths[run.Path] != srcpath.Clean(row.File.Name) || int(run.Line) != row.Line {
				t.Fatalf("%#x has %+v, want %s:%d", row.Address, run, row.File.Name, row.Line)
			}
		}
	}
	if checked < 1000 {
		t.Errorf("only %d runs start at a row", checked)
	}
}

func functionNames(units []*debuginfo.Unit) []string {
	var all []string
	for _, u := range units {
		for _, f := range u.Functions {
			all = append(all, f.Name)
		}
	}
	return all
}

func TestDamageGivesAWarningAndTheRest(t *testing.T) {
	for _, c := range []struct {
		name, warning, kept string
		damage              func(map[string][]byte)
	}{
		{"unit version", ".debug_info: unit at 0x0: version 7 is not supported", "report", func(s map[string][]byte) { s["info"][4] = 7 }},
		{"line version", ".debug_line at 0x6: version 7 is not supported", "measure", func(s map[string][]byte) { s["line"][4] = 7 }},
		{"cut info", "reaches past the section's end", "measure", func(s map[string][]byte) { s["info"] = s["info"][:len(s["info"])-9] }},
		{"no range lists", ".debug_rnglists at", "measure", func(s map[string][]byte) { delete(s, "rnglists") }},
	} {
		t.Run(c.name, func(t *testing.T) {
			sections := sectionsOf(t, "shapes-gcc-dwarf5")
			c.damage(sections)
			units, warnings := read(t, sections)
			if len(warnings) == 0 || !strings.Contains(warnings[0], c.warning) {
				t.Errorf("the warnings are %q, want %q", warnings, c.warning)
			}
			if names := functionNames(units); !slices.Contains(names, c.kept) {
				t.Errorf("%s is not among %q", c.kept, names)
			}
		})
	}
}

func TestCanceledRead(t *testing.T) {
	in := dwarf.Input{ByteOrder: binary.LittleEndian, Sections: objfile.DebugSections{ByName: dwarf.Sections{}}}
	for name, data := range sectionsOf(t, "shapes-gcc-dwarf5") {
		in.Sections.ByName[name] = objfile.Stored(data)
	}
	units, err := dwarf.Read(in, &debuginfo.Job{Canceled: func() error { return context.Canceled }})
	if units != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %d units and %v", len(units), err)
	}
}

func FuzzRead(f *testing.F) {
	order := []string{"info", "abbrev", "line", "str", "line_str", "str_offsets", "addr", "rnglists", "ranges"}
	var seeds []map[string][]byte
	for i, name := range []string{"shapes-gcc-dwarf2", "shapes-clang-dwarf5", "shapes-gcc-lto", "overloads-gcc", "mixed"} {
		seeds = append(seeds, sectionsOf(f, name))
		for j, section := range order {
			f.Add(uint8(i), uint8(j), seeds[i][section])
		}
	}
	f.Fuzz(func(t *testing.T, seed, section uint8, data []byte) {
		sections := maps.Clone(seeds[int(seed)%len(seeds)])
		sections[order[int(section)%len(order)]] = data
		units, _ := read(t, sections)
		for _, u := range units {
			for _, body := range u.Bodies {
				runs := u.Runs[body.FirstRun:body.EndRun]
				if runs[0].Offset != 0 || uint64(runs[len(runs)-1].Offset) >= max(body.Size, 1) {
					t.Fatalf("the runs %v do not tile %+v", runs, body)
				}
			}
		}
	})
}

// BenchmarkRead compares all that Read does with debug/dwarf's walk over the entries alone.
func BenchmarkRead(b *testing.B) {
	b.Run("binsize", func(b *testing.B) {
		for sections := sectionsOf(b, "wordcount"); b.Loop(); {
			read(b, sections)
		}
	})
	b.Run("debug-dwarf", func(b *testing.B) {
		for data := standardData(b, "wordcount"); b.Loop(); {
			for r := data.Reader(); ; {
				if e, err := r.Next(); e == nil || err != nil {
					break
				}
			}
		}
	})
}
