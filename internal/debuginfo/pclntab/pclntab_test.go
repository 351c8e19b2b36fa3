package pclntab_test

import (
	"bytes"
	"debug/elf"
	"debug/gosym"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/debuginfo/pclntab"
	"github.com/binsize/binsize/internal/testing/testenv"
)

const strip = "-ldflags=-s -w"

func open(t testing.TB, data []byte) *objfile.Binary {
	t.Helper()
	binaries, err := container.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return binaries[0]
}

func read(t testing.TB, data []byte) (units []*debuginfo.Unit, warnings []error) {
	t.Helper()
	return readBinary(t, open(t, data))
}

func readBinary(t testing.TB, b *objfile.Binary) (units []*debuginfo.Unit, warnings []error) {
	t.Helper()
	units, err := pclntab.AddReader(nil, b)[0](&debuginfo.Job{
		Warn: func(err error) { warnings = append(warnings, err) }, Progress: func(_, _ int64) {},
	})
	if err != nil {
		t.Fatal(err)
	}
	return units, warnings
}

func TestLinesMatchGosym(t *testing.T) {
	data := testenv.ReadFile(t, testenv.GoProgram(t, "linux/amd64", strip))
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	contents, _ := file.Section(".gopclntab").Data()
	want, err := gosym.NewTable(nil, gosym.NewLineTable(contents, file.Section(".text").Addr))
	if err != nil {
		t.Fatal(err)
	}
	units, warnings := read(t, data)
	functions := 0
	for _, u := range units {
		for _, body := range u.Bodies {
			if body.Data {
				continue
			}
			functions++
			name := u.Functions[u.Frames[body.Frame].Function].Name
			for _, run := range u.Runs[body.FirstRun:body.EndRun] {
				path, line, f := want.PCToLine(body.Address + uint64(run.Offset))
				if f.Name != name || f.Entry != body.Address || !body.Weak && (path != u.Paths[run.Path] || line != int(run.Line)) {
					t.Fatalf("%s+%#x is at line %d, want %s in %s:%d", name, run.Offset, run.Line, f.Name, path, line)
				}
			}
		}
	}
	if functions != len(want.Funcs) || len(warnings) > 0 {
		t.Errorf("got %d functions of %d, and %v", functions, len(want.Funcs), warnings)
	}
}

func TestUnitsArePackages(t *testing.T) {
	units, _ := read(t, testenv.ReadFile(t, testenv.GoProgram(t, "linux/amd64", strip)))
	got := map[string]string{}
	for _, u := range units {
		for _, body := range u.Bodies {
			name, _, _ := strings.Cut(u.Functions[u.Frames[body.Frame].Function].Name, "[")
			got[name] = u.Source
		}
	}
	for name, want := range map[string]string{
		"main.harvest":                              "main",
		"example.com/orchard/fruit%2ev2.First":      "main", // which instantiates it
		"runtime.memequal":                          "internal/bytealg",
		"gogo":                                      "runtime",
		"type:main.Basket":                          "main",
		"type:*main.Basket":                         "main",
		"go:itab.*main.Basket,main.weighed":         "main",
		"type:example.com/orchard/fruit%2ev2.Apple": "example.com/orchard/fruit.v2",
	} {
		if got[name] != want {
			t.Errorf("%s is in %q, want %q", name, got[name], want)
		}
	}
}

// The linker packs descriptors, so a wrong size shows as an overlap.
func TestTypeDescriptorsHaveTheirSizes(t *testing.T) {
	for target, word := range map[string]uint64{"linux/amd64": 8, "windows/386": 4} {
		units, _ := read(t, testenv.ReadFile(t, testenv.GoProgram(t, target, strip)))
		sizes, owners := map[string]uint64{}, map[uint64]string{}
		for _, u := range units {
			for _, body := range u.Bodies {
				name := u.Functions[u.Frames[body.Frame].Function].Name
				sizes[name] = body.Size
				for address := body.Address; body.Data && address < body.Address+body.Size; address++ {
					if other, ok := owners[address]; ok {
						t.Fatalf("%s: %s overlaps %s", target, name, other)
					}
					owners[address] = name
				}
			}
		}
		common := 4*word + 16
		for name, want := range map[string]uint64{
			"type:main.Basket":                            common + 4*word + 16 + 2*3*word, // a package and two fields
			"type:*main.Basket":                           common + word + 16 + 16,         // a package and one method
			"type:[]example.com/orchard/fruit%2ev2.Apple": common + word,
		} {
			if sizes[name] != want {
				t.Errorf("%s: %s has %d bytes, want %d", target, name, sizes[name], want)
			}
		}
	}
}

type relocations struct {
	objfile.Tables
	pointers []objfile.Pointer
}

func (r relocations) Metadata(to *objfile.Metadata, _ func(error)) { to.Pointers = r.pointers }

// Some linkers leave the pointers of a position-independent file to its relocations alone.
func TestPointersComeFromRelocations(t *testing.T) {
	data := testenv.ReadFile(t, testenv.GoProgram(t, "darwin/arm64", strip))
	want, _ := read(t, data)
	b := open(t, data)
	var tables objfile.Metadata
	b.Metadata(&tables, func(err error) { t.Error(err) })
	section := b.SectionFinder()
	for _, p := range tables.Pointers {
		if s := section(p.From); s != nil {
			clear(b.Contents(s)[p.From-s.Address:][:8])
		}
	}
	b.Tables = relocations{pointers: tables.Pointers}
	got, warnings := readBinary(t, b)
	if len(tables.Pointers) == 0 || len(want) == 0 || !slices.EqualFunc(got, want, sameUnit) {
		t.Errorf("got %d units, want the same %d; %v", len(got), len(want), warnings)
	}
}

func TestTableIsFoundWithoutSectionHeaders(t *testing.T) {
	data := testenv.ReadFile(t, testenv.GoProgram(t, "linux/amd64", strip))
	want, _ := read(t, data)
	clear(data[0x28:0x30]) // e_shoff
	clear(data[0x3c:0x40]) // e_shnum and e_shstrndx
	got, warnings := read(t, data)
	if !slices.EqualFunc(got, want, sameUnit) || len(warnings) > 0 {
		t.Errorf("got %d units, want the same %d; %v", len(got), len(want), warnings)
	}
}

func sameUnit(a, b *debuginfo.Unit) bool {
	return slices.Equal(a.Bodies, b.Bodies) && slices.Equal(a.Runs, b.Runs)
}

func TestOlderGoIsAWarning(t *testing.T) {
	data := testenv.ReadFile(t, testenv.GoProgram(t, "linux/amd64", strip))
	const go116 = 0xfffffffa
	binary.LittleEndian.PutUint32(data[open(t, data).Section(".gopclntab").FileOffset:], go116)
	if units, warnings := read(t, data); len(units) > 0 || len(warnings) != 1 || !strings.Contains(warnings[0].Error(), "before Go 1.18") {
		t.Errorf("got %d units and %v", len(units), warnings)
	}
}

func TestOtherLanguagesHaveNoReader(t *testing.T) {
	for _, name := range []string{"elf", "exe", "macho", "wasm"} {
		if len(pclntab.AddReader(nil, open(t, testenv.ReadFixture(t, "portable/inline."+name)))) > 0 {
			t.Errorf("inline.%s has a reader", name)
		}
	}
}

// A whole program is too large an input, so this one overwrites a part of it.
func FuzzTable(f *testing.F) {
	data := testenv.ReadFile(f, testenv.GoProgram(f, "linux/amd64", strip))
	b := open(f, data)
	var sections [][]byte
	for _, name := range []string{".gopclntab", ".rodata", ".go.module", ".go.type", ".typelink", ".itablink"} {
		if s := b.Section(name); s != nil {
			f.Add(uint8(len(sections)), uint32(8), []byte{0xff, 0xff, 0xff, 0x7f})
			sections = append(sections, b.Contents(s))
		}
	}
	f.Fuzz(func(t *testing.T, section uint8, offset uint32, patch []byte) {
		target := sections[int(section)%len(sections)]
		target = target[offset%uint32(len(target)):]
		defer copy(target, bytes.Clone(target[:min(len(target), len(patch))]))
		copy(target, patch)
		for _, reader := range pclntab.AddReader(nil, b) {
			_, _ = reader(&debuginfo.Job{Warn: func(error) {}, Progress: func(_, _ int64) {}})
		}
		var tables objfile.Metadata
		pclntab.Metadata(b, &tables)
		for _, e := range tables.Entries {
			if e.FileOffset < 0 || e.FileOffset+e.Size > int64(len(data)) {
				t.Fatalf("%+v lies outside the file", e)
			}
		}
	})
}
