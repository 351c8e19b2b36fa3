package macho_test

import (
	"bytes"
	"debug/macho"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/testing/objfiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestMachOSectionsMatchTheStandardLibrary(t *testing.T) {
	for _, name := range []string{"zoo-arm64", "zoo-x86_64", "main.o"} {
		o := objfiletest.Fixture(t, "macho/"+name)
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
		o := objfiletest.Fixture(t, "macho/"+name)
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
		o.CheckDescribed(t)
	}
}

func TestUniversalBinariesHaveOneModuleForEachSlice(t *testing.T) {
	for _, name := range []string{"zoo-universal", "zoo-fat64"} {
		data := testenv.ReadFixture(t, "macho/"+name)
		var arches []string
		var end int64
		for _, slice := range objfiletest.Open(t, data) {
			thin := objfiletest.Fixture(t, "macho/zoo-"+slice.Arch)
			if diff := cmp.Diff(thin.Defined, slice.Defined); diff != "" || slice.DebugID != thin.DebugID || slice.FileOffset != end {
				t.Errorf("%s: %s at %d differs from the thin file: %s", name, slice.Arch, slice.FileOffset, diff)
			}
			slice.CheckDescribed(t)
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
	o, whole := objfiletest.Fixture(t, "macho/zoo-stripped"), objfiletest.Fixture(t, "macho/zoo-x86_64")
	var got [][]uint64
	for _, s := range o.Defined {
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
	if o.Address(t, "checksum") != whole.Address(t, "checksum") {
		t.Error("the exported function has moved")
	}
}

func TestMachOPointersMatchObjdump(t *testing.T) {
	var chained, rebased [][]uint64
	for _, p := range objfiletest.Fixture(t, "macho/zoo-arm64").Found.Pointers {
		chained = append(chained, []uint64{p.From, p.To})
	}
	for _, p := range objfiletest.Fixture(t, "macho/zoo-x86_64").Found.Pointers {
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
		if got := objfiletest.Fixture(t, "macho/zoo-"+c.arch).Spent(t, c.section, c.name); got != c.want {
			t.Errorf("%s: %s has %d bytes of %s, want %d", c.arch, c.name, got, c.section, c.want)
		}
	}
}

func TestDSYMOpensWithTheBinarysID(t *testing.T) {
	const file = "macho/zoo-arm64.dSYM/Contents/Resources/DWARF/zoo-arm64"
	dsym, binary := objfiletest.Fixture(t, file), objfiletest.Fixture(t, "macho/zoo-arm64")
	if sets := dsym.DWARF(); len(sets) != 1 || sets[0].ByName["str_offsets"].Size == 0 {
		t.Errorf("DWARF: %v", sets)
	}
	if dsym.Address(t, "finish") != binary.Address(t, "finish") || dsym.DebugID != binary.DebugID || binary.DebugID != binary.CodeID+"0" {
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
		if _, err := container.Open(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzMachO(f *testing.F) {
	for _, name := range []string{"zoo-x86_64", "zoo-arm64", "zoo-fat64", "main.o"} {
		f.Add(testenv.ReadFixture(f, "macho/"+name))
	}
	f.Fuzz(objfiletest.ReadEverything)
}
