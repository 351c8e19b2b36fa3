package elf_test

import (
	"bytes"
	"debug/elf"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/objfiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

var shopLibraries = []string{
	"shop-x86_64.so", "shop-relr.so", "shop-x86.so", "shop-arm64.so", "shop-android.so",
	"shop-thumb.so", "shop-riscv64.so", "shop-s390x.so",
}

// tabled is a fixture's metadata, with its symbols as debug/elf reads them.
type tabled struct {
	*objfile.Binary
	objfile.Metadata
	symbols map[string]elf.Symbol
}

func openTabled(t *testing.T, name string) *tabled {
	t.Helper()
	data := testenv.ReadFixture(t, "owners/"+name)
	binaries, err := container.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	f := &tabled{Binary: binaries[0], symbols: map[string]elf.Symbol{}}
	f.Tables.Metadata(&f.Metadata, func(err error) { t.Error(err) })
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	symbols, _ := file.Symbols()
	for _, s := range symbols {
		if file.Machine == elf.EM_ARM && elf.ST_TYPE(s.Info) == elf.STT_FUNC {
			s.Value &^= 1
		}
		if s.Size > 0 {
			if file.Type == elf.ET_REL {
				s.Value += f.Sections[s.Section].Address
			}
			f.symbols[s.Name] = s
		}
	}
	return f
}

// served returns the bytes of a section that serve a symbol or an import.
func (f *tabled) served(section, name string) (n int64) {
	s, symbol := f.Section(section), f.symbols[name]
	for _, e := range f.Entries {
		if s == nil || e.Kind != format.RangeContent || e.FileOffset < s.FileOffset || e.FileOffset >= s.FileOffset+s.Size {
			continue
		}
		if e.Import && f.Imports[e.Owner] == name || !e.Import && e.Owner-symbol.Value < symbol.Size {
			n += e.Size
		}
	}
	return n
}

func TestELFEntriesCoverTheirTables(t *testing.T) {
	for _, name := range append([]string{"throws-x86_64.so", "throws-armv7.so", "shop-fixed"}, shopLibraries...) {
		f := openTabled(t, name)
		covered := make([]bool, len(f.Data))
		for _, e := range f.Entries {
			for i := range e.Size {
				covered[e.FileOffset+i] = true
			}
		}
		for _, s := range f.Sections {
			isTable := slices.Contains([]format.SectionKind{format.SectionUnwind, format.SectionRelocations, format.SectionSymbols}, s.Kind)
			if !isTable && !strings.HasPrefix(s.Name, ".got") && s.Name != ".plt" {
				continue
			}
			if i := slices.Index(covered[s.FileOffset:s.FileOffset+s.Size], false); i >= 0 {
				t.Errorf("%s: no entry has byte %d of %s", name, i, s.Name)
			}
		}
	}
}

// The sizes are those of the structures in the gABI, the psABIs and Arm's EHABI.
func TestELFEntriesServeTheirSymbols(t *testing.T) {
	for _, c := range []struct {
		file, name string
		want       map[string]int64
	}{
		{"shop-x86_64.so", "greet", map[string]int64{
			".symtab": 24, ".strtab": 6, ".dynsym": 24, ".dynstr": 6, ".hash": 4, ".gnu.hash": 4, ".eh_frame_hdr": 8,
		}},
		{"shop-x86_64.so", "puts", map[string]int64{".dynsym": 24, ".dynstr": 5, ".gnu.hash": 0, ".plt": 16, ".got.plt": 8, ".rela.plt": 24}},
		{"shop-x86_64.so", "fruit", map[string]int64{".rela.dyn": 4 * 24, ".got": 8}},
		{"shop-x86.so", "fruit", map[string]int64{".symtab": 16, ".rel.dyn": 4 * 8, ".got": 4}},
		{"shop-x86.so", "puts", map[string]int64{".plt": 16, ".got.plt": 4, ".rel.plt": 8}},
		{"shop-s390x.so", "puts", map[string]int64{".plt": 32, ".got.plt": 8, ".rela.plt": 24}},
		{"shop-s390x.so", "greet", map[string]int64{".dynsym": 24, ".gnu.hash": 4, ".eh_frame_hdr": 8}},
		{"shop-thumb.so", "puts", map[string]int64{".plt": 16, ".got.plt": 4}},
		{"shop.o", "fruit", map[string]int64{".symtab": 24, ".rela.data.rel.ro": 3 * 24}},
		{"shop.o", "greet", map[string]int64{".rela.text": 2 * 24, ".rela.eh_frame": 24, ".eh_frame": 24}},
		{"throws-armv7.so", "_Z4waryi", map[string]int64{".ARM.exidx": 8}},
	} {
		f := openTabled(t, c.file)
		for section, want := range c.want {
			if got := f.served(section, c.name); got != want {
				t.Errorf("%s: %d bytes of %s serve %s, want %d", c.file, got, section, c.name, want)
			}
		}
	}
}

func TestExceptionTablesGoToTheirFunctions(t *testing.T) {
	for file, section := range map[string]string{"throws-x86_64.so": ".gcc_except_table", "throws-armv7.so": ".ARM.extab"} {
		f := openTabled(t, file)
		careful, wary := f.served(section, "_Z7carefuli"), f.served(section, "_Z4waryi")
		if size := f.Section(section).Size; careful == 0 || wary <= careful || careful+wary != size {
			t.Errorf("%s: one handler has %d bytes and two have %d, of %d", file, careful, wary, size)
		}
	}
}

func TestRelocationsGivePointers(t *testing.T) {
	want := []string{"apples from the orchard", "pears in a basket", "plums by the pound"}
	for _, name := range append([]string{"shop.o"}, shopLibraries...) {
		f := openTabled(t, name)
		var got []string
		for _, p := range f.Pointers {
			for _, s := range f.Sections {
				if fruit := f.symbols["fruit"]; p.From-fruit.Value < fruit.Size && s.Loaded && p.To-s.Address < uint64(s.Size) {
					got = append(got, cursor.StringAt(f.Contents(&s), p.To-s.Address))
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: fruit points to %q, want %q", name, got, want)
		}
	}
}

func TestPLTEntriesMatchObjdump(t *testing.T) {
	label := regexp.MustCompile(`(?m)^([0-9a-f]+) <(put\w+)@plt>:`)
	for _, name := range []string{"shop-x86_64.so", "shop-x86.so", "shop-arm64.so"} {
		f := openTabled(t, name)
		labels := label.FindAllStringSubmatch(testenv.Run(t, "llvm-objdump", "-d", testenv.Fixture(t, "owners/"+name)), -1)
		if len(labels) != 2 {
			t.Fatalf("%s: objdump labels %q", name, labels)
		}
		for _, match := range labels {
			address, _ := strconv.ParseUint(match[1], 16, 64)
			plt := f.Section(".plt")
			want := objfile.Entry{
				FileOffset: plt.FileOffset + int64(address-plt.Address), Size: 16,
				Owner: uint64(slices.Index(f.Imports, match[2])), Import: true,
			}
			if !slices.Contains(f.Entries, want) {
				t.Errorf("%s: no entry at %#x for %s", name, address, match[2])
			}
		}
	}
}

func TestStrippedFunctionsKeepTheirBounds(t *testing.T) {
	stripped := openTabled(t, "shop-stripped.so").Symbols(func(err error) { t.Error(err) })
	for name, want := range openTabled(t, "shop-x86_64.so").symbols {
		found := slices.ContainsFunc(stripped, func(s objfile.Symbol) bool {
			return s.Name == "" && s.Address == want.Value && s.Size == want.Size
		})
		if isFunction := elf.ST_TYPE(want.Info) == elf.STT_FUNC; found != isFunction {
			t.Errorf("%s: has bounds: %v, is a function: %v", name, found, isFunction)
		}
	}
}

func FuzzELFMetadata(f *testing.F) {
	for _, name := range append([]string{"throws-x86_64.so", "throws-armv7.so", "shop.o", "shop-stripped.so"}, shopLibraries...) {
		f.Add(testenv.ReadFixture(f, "owners/"+name))
	}
	for _, name := range []string{"crel-x86_64.o", "crel-riscv32.o", "opd.o", "opd.so", "roots-x86_64.so", "roots-armv7.so", "vectors.elf"} {
		f.Add(testenv.ReadFixture(f, "containers/"+name))
	}
	for _, name := range []string{"owners/shop-x86_64.so", "owners/throws-armv7.so"} {
		f.Add(withoutSectionHeaders(testenv.ReadFixture(f, name)))
	}
	f.Fuzz(objfiletest.ReadEverything)
}
