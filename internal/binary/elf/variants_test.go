package elf_test

import (
	"bytes"
	"debug/elf"
	"regexp"
	"slices"
	"testing"

	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/objfiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func loadDWARF(t *testing.T, b *objfile.Binary) map[string][]byte {
	t.Helper()
	loaded := map[string][]byte{}
	for name, section := range b.DWARF()[0].ByName {
		data, err := section.Load(nil)
		testenv.Must(t, err)
		loaded[name] = data
	}
	return loaded
}

// The assembler wrote the same object with each kind of relocation.
func TestCompactRelocationsEqualOrdinaryOnes(t *testing.T) {
	for arch, dataTable := range map[string]string{"x86_64": ".crel.data", "riscv32": ".crel.sdata"} {
		compact, ordinary := objfiletest.Fixture(t, "containers/crel-"+arch+".o"), objfiletest.Fixture(t, "containers/rela-"+arch+".o")
		testenv.Equal(t, arch+" DWARF", loadDWARF(t, compact.Binary), loadDWARF(t, ordinary.Binary))
		testenv.Equal(t, arch+" pointers", compact.Found.Pointers, ordinary.Found.Pointers)
		if got, want := objfiletest.LowPC(t, compact.Binary, "convert"), compact.Address(t, "convert"); got != want || got == 0 {
			t.Errorf("%s: DWARF has convert at %#x, the symbol table at %#x", arch, got, want)
		}
		if got, want := compact.Spent(t, ".eh_frame", "convert"), ordinary.Spent(t, ".eh_frame", "convert"); got != want || got == 0 {
			t.Errorf("%s: convert has %d bytes of .eh_frame, want %d", arch, got, want)
		}
		// All but the one byte of its header serves the pointer.
		if got, want := compact.Spent(t, dataTable, "heaviest"), compact.Section(dataTable).Size-1; got != want {
			t.Errorf("%s: heaviest has %d bytes of %s, want %d", arch, got, dataTable, want)
		}
	}
}

func TestFunctionDescriptorsLeadToTheCode(t *testing.T) {
	for _, name := range []string{"opd.o", "opd.so"} {
		o := objfiletest.Fixture(t, "containers/"+name)
		for _, function := range []string{"scale", "convert"} {
			if got, want := o.Address(t, function), objfiletest.LowPC(t, o.Binary, function); got != want {
				t.Errorf("%s: %s is at %#x, but at %#x in DWARF", name, function, got, want)
			}
			if got := o.Spent(t, ".opd", function); got != 24 {
				t.Errorf("%s: %s has %d bytes of .opd, want 24", name, function, got)
			}
		}
		if got := o.Spent(t, ".symtab", "convert"); got != 24 {
			t.Errorf("%s: convert has %d bytes of .symtab, want 24", name, got)
		}
	}
	if got := objfiletest.Fixture(t, "containers/opd.so").Links.Soname; got != "libopd.so.1" {
		t.Errorf("SONAME is %q", got)
	}
}

// withoutSectionHeaders clears the fields of the ELF header that locate them, as sstrip does.
func withoutSectionHeaders(data []byte) []byte {
	data = slices.Clone(data)
	word := 4 * int(data[elf.EI_CLASS])
	clear(data[24+2*word:][:word]) // e_shoff
	clear(data[34+3*word:][:6])    // e_shentsize, e_shnum, e_shstrndx
	return data
}

func TestTablesAreFoundWithoutSectionHeaders(t *testing.T) {
	findable := regexp.MustCompile(`^\.(dyn|hash|gnu\.(hash|version)|rel[ar]?\.|eh_frame|ARM\.exidx|interp|(init|fini)_array)`)
	fixtures := []string{"elf/wordcount", "owners/throws-x86_64.so", "owners/throws-armv7.so"}
	for _, name := range shopLibraries {
		fixtures = append(fixtures, "owners/"+name)
	}
	for _, name := range fixtures {
		data := testenv.ReadFixture(t, name)
		file, err := elf.NewFile(bytes.NewReader(data))
		testenv.Must(t, err)
		o := objfiletest.Open(t, withoutSectionHeaders(data))[0]
		for _, want := range file.Sections {
			// Only its index leads to .eh_frame.
			if !findable.MatchString(want.Name) || want.Name == ".eh_frame" && file.Section(".eh_frame_hdr") == nil {
				continue
			}
			got := o.Section(want.Name)
			if got == nil || got.Address != want.Addr || uint64(got.FileOffset) != want.Offset || uint64(got.Size) != want.Size {
				t.Errorf("%s: got %+v, want %+v", name, got, want.SectionHeader)
			}
		}
		exports, err := file.DynamicSymbols()
		testenv.Must(t, err)
		for _, want := range exports {
			if want.Section == elf.SHN_UNDEF {
				if want.Name != "" && !slices.Contains(o.Found.Imports, want.Name) {
					t.Errorf("%s: %s is not imported", name, want.Name)
				}
			} else if want.Size > 0 && o.Address(t, want.Name)|1 != want.Value|1 { // bit 0 selects Thumb
				t.Errorf("%s: %s is at %#x, want %#x", name, want.Name, o.Address(t, want.Name), want.Value)
			}
		}
	}
}

func TestFunctionsAreFoundWithoutSectionHeaders(t *testing.T) {
	o := objfiletest.Open(t, withoutSectionHeaders(testenv.ReadFixture(t, "owners/shop-x86_64.so")))[0]
	for name, want := range openTabled(t, "shop-x86_64.so").symbols {
		hasBounds := slices.ContainsFunc(o.Defined, func(s objfile.Symbol) bool { return s.Address == want.Value && s.Size == want.Size })
		if elf.ST_TYPE(want.Info) == elf.STT_FUNC && !hasBounds {
			t.Errorf("%s has no bounds", name)
		}
	}
	if got := o.Spent(t, ".got.plt", "puts"); got != 8 {
		t.Errorf("puts has %d bytes of .got.plt, want 8", got)
	}
}
