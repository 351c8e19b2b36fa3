package objfile_test

import (
	"bytes"
	"debug/macho"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// opened is a fixture with all that can be read from it.
type opened struct {
	*objfile.Binary
	symbols []objfile.Symbol
	tables  objfile.Metadata
}

func openWhole(t *testing.T, data []byte) []*opened {
	t.Helper()
	binaries, err := objfile.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	var all []*opened
	for _, b := range binaries {
		o := &opened{Binary: b, symbols: b.Symbols(func(err error) { t.Error(err) })}
		b.Metadata(&o.tables, func(err error) { t.Error(err) })
		all = append(all, o)
	}
	return all
}

func openThin(t *testing.T, fixture string) *opened {
	t.Helper()
	return openWhole(t, testenv.ReadFixture(t, fixture))[0]
}

func (o *opened) address(t *testing.T, name string) uint64 {
	t.Helper()
	i := slices.IndexFunc(o.symbols, func(s objfile.Symbol) bool { return s.Name == name })
	if i < 0 {
		t.Fatalf("no symbol %s", name)
	}
	return o.symbols[i].Address
}

// spent returns the bytes of a section that serve an import, or the symbol that starts at an address.
func (o *opened) spent(t *testing.T, section, name string) int64 {
	t.Helper()
	s, offsets := o.Section(section), map[int64]bool{}
	owner, imported := uint64(slices.Index(o.tables.Imports, name)), slices.Contains(o.tables.Imports, name)
	if !imported {
		owner = o.address(t, name)
	}
	for _, e := range o.tables.Entries {
		if e.Kind == format.RangeContent && e.Import == imported && e.Owner == owner && e.FileOffset >= s.FileOffset && e.FileOffset < s.FileOffset+s.Size {
			for i := range e.Size {
				offsets[e.FileOffset+i] = true
			}
		}
	}
	return int64(len(offsets))
}

// checkDescribed fails if a byte that is not zero is in no section, or is in a table and in no entry.
func (o *opened) checkDescribed(t *testing.T) {
	t.Helper()
	sections, entries := make([]int, len(o.Data)), make([]bool, len(o.Data))
	for _, e := range o.tables.Entries {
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

func TestMachOSectionsMatchTheStandardLibrary(t *testing.T) {
	for _, name := range []string{"zoo-arm64", "zoo-x86_64", "main.o"} {
		o := openThin(t, "macho/"+name)
		file, err := macho.NewFile(bytes.NewReader(o.Data))
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range file.Sections {
			s := o.Sections[i]
			if s.Name != want.Name || s.Segment != want.Seg || uint64(s.Size+s.Zerofill) != want.Size ||
				s.Loaded && s.Address != want.Addr || s.Size > 0 && s.FileOffset != int64(want.Offset) {
				t.Errorf("%s: got %+v, want %+v", name, s, want.SectionHeader)
			}
		}
	}
}

func TestEachPartOfLinkEditIsNamed(t *testing.T) {
	common := []string{"[export trie]", "[function starts]", "[indirect symbols]", "[string table]", "[symbol table]"}
	for name, own := range map[string][]string{
		"zoo-arm64":  {"[chained fixups]", "[code signature]"},
		"zoo-x86_64": {"[binding info]", "[lazy binding info]", "[rebase info]"},
	} {
		o := openThin(t, "macho/"+name)
		var got []string
		for _, s := range o.Sections {
			if s.Pseudo && s.FileOffset >= o.Segments[len(o.Segments)-1].FileOffset {
				got = append(got, s.Name)
			}
		}
		slices.Sort(got)
		if diff := cmp.Diff(slices.Sorted(slices.Values(slices.Concat(common, own))), got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		o.checkDescribed(t)
	}
}

func TestUniversalBinariesHaveOneModuleForEachSlice(t *testing.T) {
	for _, name := range []string{"zoo-universal", "zoo-fat64"} {
		data := testenv.ReadFixture(t, "macho/"+name)
		var arches []string
		var end int64
		for _, slice := range openWhole(t, data) {
			thin := openThin(t, "macho/zoo-"+slice.Arch)
			if diff := cmp.Diff(thin.symbols, slice.symbols); diff != "" || slice.DebugID != thin.DebugID || slice.FileOffset != end {
				t.Errorf("%s: %s at %d differs from the thin file: %s", name, slice.Arch, slice.FileOffset, diff)
			}
			slice.checkDescribed(t)
			arches, end = append(arches, slice.Arch), slice.FileOffset+slice.FileSize
		}
		if !slices.Equal(arches, []string{"x86_64", "arm64"}) || end != int64(len(data)) {
			t.Errorf("%s: %v end at %d of %d", name, arches, end, len(data))
		}
	}
}

// hexColumns returns the hexadecimal groups of each match in llvm-objdump's output.
func hexColumns(t *testing.T, pattern, flag, fixture string) (rows [][]uint64) {
	t.Helper()
	out := testenv.Run(t, "llvm-objdump", "--macho", flag, testenv.Fixture(t, fixture))
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(out, -1) {
		var row []uint64
		for _, digits := range match[1:] {
			n, _ := strconv.ParseUint(digits, 16, 64)
			row = append(row, n)
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		t.Fatalf("nothing matches in:\n%s", out)
	}
	return rows
}

func TestStrippedMachOKeepsFunctionStartsAndExports(t *testing.T) {
	o, whole := openThin(t, "macho/zoo-stripped"), openThin(t, "macho/zoo-x86_64")
	var got [][]uint64
	for _, s := range o.symbols {
		if !s.Data {
			got = append(got, []uint64{s.Address})
		}
		if s.Name == "finish" {
			t.Error("the static function still has its name")
		}
	}
	slices.SortFunc(got, slices.Compare)
	if diff := cmp.Diff(hexColumns(t, `(?m)^([0-9a-f]{16})$`, "--function-starts", "macho/zoo-stripped"), got); diff != "" {
		t.Error(diff)
	}
	if o.address(t, "checksum") != whole.address(t, "checksum") {
		t.Error("the exported function has moved")
	}
}

func TestMachOPointersMatchObjdump(t *testing.T) {
	var chained, rebased [][]uint64
	for _, p := range openThin(t, "macho/zoo-arm64").tables.Pointers {
		chained = append(chained, []uint64{p.From, p.To})
	}
	for _, p := range openThin(t, "macho/zoo-x86_64").tables.Pointers {
		rebased = append(rebased, []uint64{p.From})
	}
	if diff := cmp.Diff(hexColumns(t, `0x(\w+) +0x\w+ +rebase +0x(\w+)`, "--dyld-info", "macho/zoo-arm64"), chained); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(hexColumns(t, `0x(\w+) +pointer`, "--rebase", "macho/zoo-x86_64"), rebased); diff != "" {
		t.Error(diff)
	}
}

func TestMachOEntriesServeTheirSymbols(t *testing.T) {
	const visit = "_ZN3zoo5visitERKNS_6AnimalEi"
	for _, c := range []struct {
		arch, section, name string
		want                int64
	}{
		{"x86_64", "__stubs", "puts", 6},
		{"x86_64", "__stub_helper", "puts", 10},
		{"x86_64", "__la_symbol_ptr", "puts", 8},
		{"x86_64", "[indirect symbols]", "puts", 2 * 4},
		{"x86_64", "[lazy binding info]", "puts", 2 + 1 + int64(1+len("_puts\x00")) + 1 + 1}, // address, library, name, bind, done
		{"x86_64", "[symbol table]", visit, 5 * 16},                                          // with two stabs, and the symbol and stab of its exception table
		{"x86_64", "__unwind_info", visit, 4 + 8},                                            // and a row that leads to its table
		{"x86_64", "__gcc_except_tab", visit, 0x14},
		{"arm64", "__stubs", "puts", 12},
		{"arm64", "__got", "puts", 8},
		{"arm64", "[chained fixups]", "puts", 4 + int64(len("_puts\x00"))},
		{"arm64", "[function starts]", visit, 1},
	} {
		if got := openThin(t, "macho/zoo-"+c.arch).spent(t, c.section, c.name); got != c.want {
			t.Errorf("%s: %s has %d bytes of %s, want %d", c.arch, c.name, got, c.section, c.want)
		}
	}
}

func TestDSYMOpensWithTheBinarysID(t *testing.T) {
	const file = "macho/zoo-arm64.dSYM/Contents/Resources/DWARF/zoo-arm64"
	dsym, binary := openThin(t, file), openThin(t, "macho/zoo-arm64")
	if sets := dsym.DWARF(); len(sets) != 1 || sets[0].ByName["str_offsets"].Size == 0 {
		t.Errorf("DWARF: %v", sets)
	}
	if dsym.address(t, "finish") != binary.address(t, "finish") || dsym.DebugID != binary.DebugID || binary.DebugID != binary.CodeID+"0" {
		t.Errorf("IDs %s and %s", dsym.DebugID, binary.DebugID)
	}
	out := testenv.Run(t, "llvm-dwarfdump", "--uuid", testenv.Fixture(t, file))
	if !strings.Contains(strings.ReplaceAll(out, "-", ""), "UUID: "+dsym.CodeID+" ") {
		t.Errorf("%s is not in %s", dsym.CodeID, out)
	}
}

func TestBrokenMachOIsRefused(t *testing.T) {
	thin, fat := testenv.ReadFixture(t, "macho/zoo-x86_64"), testenv.ReadFixture(t, "macho/zoo-universal")
	for want, data := range map[string][]byte{
		"load commands":      thin[:100],
		"segment __LINKEDIT": thin[:len(thin)-1],
		"a slice of":         fat[:len(fat)-1],
		"not an ELF":         []byte("\xca\xfe\xba\xbe\x00\x00\x00\x41 a Java class"),
	} {
		if _, err := objfile.Open(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// readEverything checks that whatever opens stays within the file.
func readEverything(t *testing.T, data []byte) {
	binaries, _ := objfile.Open(data)
	for _, b := range binaries {
		for i := range b.Sections {
			b.Contents(&b.Sections[i])
		}
		for _, s := range b.Symbols(func(error) {}) {
			_ = b.Sections[s.Section]
		}
		b.DWARF()
		var tables objfile.Metadata
		b.Metadata(&tables, func(error) {})
		for _, e := range tables.Entries {
			if e.FileOffset < 0 || e.Size < 0 || e.FileOffset+e.Size > int64(len(data)) {
				t.Fatalf("%+v lies outside the file", e)
			}
		}
	}
}

func FuzzMachO(f *testing.F) {
	for _, name := range []string{"zoo-x86_64", "zoo-arm64", "zoo-fat64", "main.o"} {
		f.Add(testenv.ReadFixture(f, "macho/"+name))
	}
	f.Fuzz(readEverything)
}
