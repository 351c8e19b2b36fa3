package objfile_test

import (
	"bytes"
	"debug/elf"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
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
		compact, ordinary := openThin(t, "containers/crel-"+arch+".o"), openThin(t, "containers/rela-"+arch+".o")
		testenv.Equal(t, arch+" DWARF", loadDWARF(t, compact.Binary), loadDWARF(t, ordinary.Binary))
		testenv.Equal(t, arch+" pointers", compact.tables.Pointers, ordinary.tables.Pointers)
		if got, want := lowPC(t, compact.Binary, "convert"), compact.address(t, "convert"); got != want || got == 0 {
			t.Errorf("%s: DWARF has convert at %#x, the symbol table at %#x", arch, got, want)
		}
		if got, want := compact.spent(t, ".eh_frame", "convert"), ordinary.spent(t, ".eh_frame", "convert"); got != want || got == 0 {
			t.Errorf("%s: convert has %d bytes of .eh_frame, want %d", arch, got, want)
		}
		// All but the one byte of its header serves the pointer.
		if got, want := compact.spent(t, dataTable, "heaviest"), compact.Section(dataTable).Size-1; got != want {
			t.Errorf("%s: heaviest has %d bytes of %s, want %d", arch, got, dataTable, want)
		}
	}
}

func TestFunctionDescriptorsLeadToTheCode(t *testing.T) {
	for _, name := range []string{"opd.o", "opd.so"} {
		o := openThin(t, "containers/"+name)
		for _, function := range []string{"scale", "convert"} {
			if got, want := o.address(t, function), lowPC(t, o.Binary, function); got != want {
				t.Errorf("%s: %s is at %#x, but at %#x in DWARF", name, function, got, want)
			}
			if got := o.spent(t, ".opd", function); got != 24 {
				t.Errorf("%s: %s has %d bytes of .opd, want 24", name, function, got)
			}
		}
		if got := o.spent(t, ".symtab", "convert"); got != 24 {
			t.Errorf("%s: convert has %d bytes of .symtab, want 24", name, got)
		}
	}
	if got := openThin(t, "containers/opd.so").Links.Soname; got != "libopd.so.1" {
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
		o := openWhole(t, withoutSectionHeaders(data))[0]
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
				if want.Name != "" && !slices.Contains(o.tables.Imports, want.Name) {
					t.Errorf("%s: %s is not imported", name, want.Name)
				}
			} else if want.Size > 0 && o.address(t, want.Name)|1 != want.Value|1 { // bit 0 selects Thumb
				t.Errorf("%s: %s is at %#x, want %#x", name, want.Name, o.address(t, want.Name), want.Value)
			}
		}
	}
}

func TestFunctionsAreFoundWithoutSectionHeaders(t *testing.T) {
	o := openWhole(t, withoutSectionHeaders(testenv.ReadFixture(t, "owners/shop-x86_64.so")))[0]
	for name, want := range openTabled(t, "shop-x86_64.so").symbols {
		hasBounds := slices.ContainsFunc(o.symbols, func(s objfile.Symbol) bool { return s.Address == want.Value && s.Size == want.Size })
		if elf.ST_TYPE(want.Info) == elf.STT_FUNC && !hasBounds {
			t.Errorf("%s has no bounds", name)
		}
	}
	if got := o.spent(t, ".got.plt", "puts"); got != 8 {
		t.Errorf("puts has %d bytes of .got.plt, want 8", got)
	}
}

func TestRelocationsOfDebugSectionsAreDebugInfo(t *testing.T) {
	for name, sections := range map[string][]string{
		"containers/rela-x86_64.o": {".rela.debug_info", ".rela.text.convert"},
		"containers/crel-x86_64.o": {".crel.debug_line", ".crel.eh_frame"},
		"elf/shapes-thumb.o":       {".rel.debug_info", ".rel.text"},
		"pe/mingw64.o":             {"[debug relocations]", "[relocations]"},
		"macho/main.o":             {"[debug relocations]", "[relocations]"},
		"wasm/tally.o":             {"reloc..debug_info", "reloc.CODE"},
	} {
		o := openThin(t, name)
		for i, want := range []format.SectionKind{format.SectionDebug, format.SectionRelocations} {
			found := slices.IndexFunc(o.Sections, func(s objfile.Section) bool { return strings.HasPrefix(s.Name, sections[i]) })
			if found < 0 || o.Sections[found].Kind != want {
				t.Errorf("%s: %s is missing or not of the kind %v", name, sections[i], want)
			}
		}
	}
}

func TestWasmLibraryMembersLieSideBySide(t *testing.T) {
	o := openThin(t, "containers/libwasm.a")
	if o.Arch != "wasm32" {
		t.Errorf("the library is for %q", o.Arch)
	}
	for i, names := range [][]string{{"scale", "convert"}, {"offset"}} {
		for _, name := range names {
			if got, want := lowPCIn(t, o.Binary, i, name), o.address(t, name); got != want {
				t.Errorf("DWARF has %s at %#x, the symbol table at %#x", name, got, want)
			}
		}
	}
	find := o.SectionFinder()
	for name, want := range map[string]string{"scale": "scale.o CODE", "weights": "scale.o .data.weights", "offset": "offset.o CODE", "origins": "offset.o .data.origins"} {
		if s := find(o.address(t, name)); s == nil || s.Member+" "+s.Name != want {
			t.Errorf("%s is in %+v, want %s", name, s, want)
		}
	}
}

// DWARF gives a thread-local variable as a global plus an offset. The initial values show where each really is.
func TestWasmThreadLocalDataHasAnAddress(t *testing.T) {
	location := regexp.MustCompile(`DW_OP_WASM_location 0x3 (\w+), DW_OP_addr (\w+)`)
	for _, name := range []string{"containers/counters.wasm", "containers/counters-side.wasm"} {
		o := openThin(t, name)
		for variable, want := range map[string]uint64{"mine": 4, "recent": 5} {
			match := location.FindStringSubmatch(testenv.Run(t, "llvm-dwarfdump", "--name", variable, testenv.Fixture(t, name)))
			global, _ := strconv.ParseUint(match[1], 0, 32)
			offset, _ := strconv.ParseUint(match[2], 0, 64)
			base, ok := o.DWARF()[0].Globals[uint32(global)]
			s := o.Section(".tdata")
			if !ok || !s.Loaded || base != s.Address || o.Word(o.Contents(s)[offset:]) != want {
				t.Errorf("%s: %s is at %d + %d, in %+v", name, variable, base, offset, s)
			}
		}
	}
	if got := openThin(t, "containers/counters.wasm").Section(".tdata").Address; got != 1024 {
		t.Errorf("the first segment is at %d, but the linker starts data at 1024", got)
	}
}

// Each function's place and size is as the object files and llvm-readobj --coff-load-config give it.
func TestHybridImagesHaveAllTheirFunctions(t *testing.T) {
	type function struct {
		name       string
		rva, size  uint64
		unwindSize int64
	}
	for name, want := range map[string][]function{
		"arm64ec": {{"convert", 0x1020, 0x38, 8}, {"offset", 0x2000, 0x38, 12}},
		"arm64x":  {{"convert", 0x2020, 0x38, 8}, {"offset", 0x3000, 0x38, 12}, {"scale", 0x1000, 0, 0}},
	} {
		o := openThin(t, "containers/"+name+".dll")
		if o.Arch != name {
			t.Errorf("%s is for %s", name, o.Arch)
		}
		for _, f := range want {
			address := o.BaseAddress + f.rva
			hasBounds := slices.ContainsFunc(o.symbols, func(s objfile.Symbol) bool { return s.Address == address && s.Size == f.size })
			if o.address(t, f.name) != address || !hasBounds || o.spent(t, ".pdata", f.name) != f.unwindSize {
				t.Errorf("%s: %+v does not match %+v", name, f, o.symbols)
			}
		}
		if got := o.spent(t, ".hexpthk", "convert"); got != 16 {
			t.Errorf("%s: convert has %d bytes of thunk, want 16", name, got)
		}
	}
}

func TestARM64ECObjectsHavePlainNames(t *testing.T) {
	o := openThin(t, "containers/arm64ec.obj")
	if got := o.spent(t, ".pdata", "convert"); o.Arch != "arm64ec" || got != 8 {
		t.Errorf("the object is for %s, and convert has %d bytes of .pdata", o.Arch, got)
	}
	if got := o.Undecorated("?scale@@$$hYAHH@Z"); got != "?scale@@YAHH@Z" {
		t.Errorf("got %s", got)
	}
}
