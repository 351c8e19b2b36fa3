package pe_test

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/objfiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

var windowsImages = []string{"x86.dll", "x64.dll", "arm64.dll", "mingw32.dll", "mingw64.dll"}

// windowsFile is a binary with all its tables read.
type windowsFile struct {
	*objfile.Binary
	meta    objfile.Metadata
	symbols []objfile.Symbol
}

func openWindows(t *testing.T, data []byte) *windowsFile {
	t.Helper()
	binaries, err := container.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	f := &windowsFile{Binary: binaries[0]}
	warn := func(err error) { t.Error(err) }
	f.symbols = f.Symbols(warn)
	f.Metadata(&f.meta, warn)
	return f
}

func windowsFixture(t *testing.T, name string) (*windowsFile, *pe.File) {
	t.Helper()
	data := testenv.ReadFixture(t, "pe/"+name)
	file, err := pe.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return openWindows(t, data), file
}

func (f *windowsFile) symbol(t *testing.T, name string) objfile.Symbol {
	t.Helper()
	i := slices.IndexFunc(f.symbols, func(s objfile.Symbol) bool { return s.Name == name })
	if i < 0 {
		t.Fatalf("no symbol %q in %+v", name, f.symbols)
	}
	return f.symbols[i]
}

// bytesOf sums the entries in the sections of a name that owner accepts.
func (f *windowsFile) bytesOf(section string, owner func(objfile.Entry) bool) (n int64) {
	for _, s := range f.Sections {
		for _, e := range f.meta.Entries {
			if s.Name == section && e.FileOffset >= s.FileOffset && e.FileOffset < s.FileOffset+s.Size && e.Kind == format.RangeContent && owner(e) {
				n += e.Size
			}
		}
	}
	return n
}

func servingAddress(address uint64) func(objfile.Entry) bool {
	return func(e objfile.Entry) bool { return !e.Import && e.Owner == address }
}

func (f *windowsFile) servingImport(name string) func(objfile.Entry) bool {
	return func(e objfile.Entry) bool { return e.Import && f.meta.Imports[e.Owner] == name }
}

// A section's parts add up to its virtual size, and its raw size beyond that is left as padding.
func TestPEPartsAddUpToTheirSections(t *testing.T) {
	for _, name := range windowsImages {
		f, file := windowsFixture(t, name)
		for _, want := range file.Sections {
			var size, zerofill int64
			for _, s := range f.Sections {
				if s.Segment != want.Name && (s.Loaded || s.Name != want.Name) {
					continue
				}
				if s.Pseudo || s.Size > 0 && s.FileOffset != int64(want.Offset)+size || s.Loaded && s.Address != f.BaseAddress+uint64(want.VirtualAddress)+uint64(size) {
					t.Errorf("%s: part %+v is out of place in %+v", name, s, want.SectionHeader)
				}
				size, zerofill = size+s.Size, zerofill+s.Zerofill
			}
			if size != int64(min(want.Size, want.VirtualSize)) || size+zerofill != int64(want.VirtualSize) {
				t.Errorf("%s: %d bytes and %d of zero-fill for %+v", name, size, zerofill, want.SectionHeader)
			}
		}
	}
}

func TestPETablesGetRows(t *testing.T) {
	for _, name := range []string{"x86.dll", "x64.dll", "arm64.dll"} {
		f, _ := windowsFixture(t, name)
		for section, segment := range map[string]string{
			"[PE headers]": "", ".idata": ".rdata", ".didat": ".rdata", ".edata": ".rdata", ".rsrc": ".rsrc", ".reloc": ".reloc",
		} {
			if s := f.Section(section); s == nil || s.Segment != segment {
				t.Errorf("%s: %s is %+v, want it in %q", name, section, s, segment)
			}
		}
		if want := strings.Replace(strings.TrimSuffix(name, ".dll"), "x64", "x86_64", 1); f.Arch != want {
			t.Errorf("%s: arch %s", name, f.Arch)
		}
	}
}

func TestPECertificateGetsARow(t *testing.T) {
	data := testenv.ReadFixture(t, "pe/x64.dll")
	// The directory of certificates is 144 bytes into a 64-bit optional header.
	directory := binary.LittleEndian.Uint32(data[0x3c:]) + 24 + 144
	binary.LittleEndian.PutUint32(data[directory:], uint32(len(data)))
	binary.LittleEndian.PutUint32(data[directory+4:], 1000)
	signed := append(slices.Clone(data), bytes.Repeat([]byte{0x30}, 1000)...)
	if s := openWindows(t, signed).Section("[certificate]"); s == nil || s.FileOffset != int64(len(data)) || s.Size != 1000 || s.Loaded {
		t.Errorf("certificate: %+v", s)
	}
	if _, err := container.Open(data); err == nil || !strings.Contains(err.Error(), "truncated: the certificate") {
		t.Errorf("without the certificate's bytes: %v", err)
	}
}

func TestPEImportsAndExportsOwnTheirEntries(t *testing.T) {
	for _, name := range []string{"x86.dll", "x64.dll", "arm64.dll"} {
		f, _ := windowsFixture(t, name)
		slot := int64(f.PointerSize)
		for _, c := range []struct {
			section string
			owner   func(objfile.Entry) bool
			want    int64
		}{
			{".idata", f.servingImport("GetTickCount"), 2*slot + 2 + 14}, // two slots, a hint, and the name at an even length
			{".idata", f.servingImport("other.dll#5"), 2 * slot},
			{".didat", f.servingImport("delayed"), slot + 2 + 8},
			{".data", f.servingImport("delayed"), slot},
			{".edata", servingAddress(f.symbol(t, "run").Address), 4 + 4 + 2 + 4}, // address, name's address, ordinal, name
			{".edata", f.servingImport("kernel32.GetTickCount"), 4 + 4 + 2 + 6 + 22},
		} {
			if got := f.bytesOf(c.section, c.owner); got != c.want {
				t.Errorf("%s: %d bytes of %s, want %d", name, got, c.section, c.want)
			}
		}
	}
}

func TestPEResourcesAreSymbols(t *testing.T) {
	f, _ := windowsFixture(t, "x64.dll")
	for name, text := range map[string]string{"resource RCDATA 7": "twenty bytes of data", "resource TEXT GREETING": "hello"} {
		s := f.symbol(t, name)
		section := &f.Sections[s.Section]
		if got := f.Contents(section)[s.Address-section.Address:][:s.Size]; string(got) != text {
			t.Errorf("%s holds %q", name, got)
		}
	}
}

func hexFields(text, pattern string) (values []uint64) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		v, _ := strconv.ParseUint(m[1], 0, 64)
		values = append(values, v)
	}
	return values
}

func TestPETablesMatchLLVM(t *testing.T) {
	for _, name := range windowsImages {
		f, _ := windowsFixture(t, name)
		dump := testenv.Run(t, "llvm-readobj", "--unwind", "--coff-basereloc", testenv.Fixture(t, "pe/"+name))

		var pointers []uint64
		for _, p := range f.meta.Pointers {
			pointers = append(pointers, p.From-f.BaseAddress)
			if f.bytesOf(".reloc", servingAddress(p.From)) != 2 || p.To-f.BaseAddress > 1<<20 {
				t.Errorf("%s: pointer %#x has no entry or leaves the image", name, p)
			}
		}
		if want := hexFields(dump, `(?:DIR64|HIGHLOW)\s+Address: (\w+)`); len(want) == 0 || !slices.Equal(pointers, want) {
			t.Errorf("%s: pointers at %#x, want %#x", name, pointers, want)
		}

		starts := hexFields(dump, `(?:StartAddress|Function): .*(0x\w+)`)
		ends, lengths := hexFields(dump, `EndAddress: .*(0x\w+)`), hexFields(dump, `FunctionLength: (\d+)`)
		if len(starts) == 0 && f.Arch != "x86" {
			t.Errorf("%s: no functions in\n%s", name, dump)
		}
		for i, start := range starts {
			if len(ends) > 0 {
				lengths = append(lengths, ends[i]-start)
			}
			if !slices.ContainsFunc(f.symbols, func(s objfile.Symbol) bool { return s.Address == start && s.Size == lengths[i] }) {
				t.Errorf("%s: no function of %d bytes at %#x", name, lengths[i], start)
			}
			if got := f.bytesOf(".pdata", servingAddress(start)); got != map[string]int64{"x86_64": 12, "arm64": 8}[f.Arch] {
				t.Errorf("%s: %d bytes of .pdata serve %#x", name, got, start)
			}
		}
		for i, codes := range hexFields(dump, `UnwindCodeCount: (\d+)`) {
			if got, want := f.bytesOf(".xdata", servingAddress(starts[i])), int64(4+(codes+1)/2*4); got != want {
				t.Errorf("%s: %d bytes of .xdata serve %#x, want %d", name, got, starts[i], want)
			}
		}
	}
}

func TestPEIdentifiers(t *testing.T) {
	f, file := windowsFixture(t, "x64.dll")
	if want := fmt.Sprintf("%08X%x", file.TimeDateStamp, file.OptionalHeader.(*pe.OptionalHeader64).SizeOfImage); f.CodeID != want {
		t.Errorf("code ID %s, want %s", f.CodeID, want)
	}
	if f.DebugName != "x64.pdb" || f.Links.Path != `C:\out\x64.pdb` {
		t.Errorf("PDB %q at %q", f.DebugName, f.Links.Path)
	}
	summary := testenv.Run(t, "llvm-pdbutil", "dump", "--summary", testenv.Fixture(t, "pe/x64.pdb"))
	m := regexp.MustCompile(`Age: (\d)\s+GUID: \{(.*)\}`).FindStringSubmatch(summary)
	if want := strings.ReplaceAll(m[2], "-", "") + m[1]; f.DebugID != want {
		t.Errorf("debug ID %s, want %s", f.DebugID, want)
	}
}

func TestMinGWSymbols(t *testing.T) {
	for name, prefix := range map[string]string{"mingw32.dll": "_", "mingw64.dll": ""} {
		f, file := windowsFixture(t, name)
		for _, want := range []objfile.Symbol{
			{Name: "_ZN3geo5Point5scaleEi"}, {Name: "arena", Data: true}, {Name: "weights", Data: true, Local: true, File: "util.c"},
		} {
			s := file.Symbols[slices.IndexFunc(file.Symbols, func(s *pe.Symbol) bool { return s.Name == prefix+want.Name })]
			got := f.symbol(t, want.Name)
			want.Section, want.Address = got.Section, f.BaseAddress+uint64(file.Sections[s.SectionNumber-1].VirtualAddress+s.Value)
			if got != want {
				t.Errorf("%s: %+v, want %+v", name, got, want)
			}
		}
		f.symbol(t, "__delayLoadHelper2") // ___delayLoadHelper2@8 on x86
		for _, s := range f.symbols {
			if strings.HasPrefix(s.Name, ".text") || strings.HasSuffix(s.Name, "_start__") {
				t.Errorf("%s: %s is no function or variable", name, s.Name)
			}
		}
		scale := servingAddress(f.symbol(t, "_ZN3geo5Point5scaleEi").Address)
		if got, want := f.bytesOf("[string table]", scale), len(prefix+"_ZN3geo5Point5scaleEi")+1; got != int64(want) {
			t.Errorf("%s: the name of scale takes %d bytes, want %d", name, got, want)
		}
	}
}

func TestPEDWARFAgreesWithSymbols(t *testing.T) {
	for _, name := range []string{"mingw32.dll", "mingw64.dll", "mingw64.o"} {
		f, _ := windowsFixture(t, name)
		if got, want := objfiletest.LowPC(t, f.Binary, "__delayLoadHelper2"), f.symbol(t, "__delayLoadHelper2").Address; got != want || got == 0 {
			t.Errorf("%s: DWARF has %#x, the symbol table %#x", name, got, want)
		}
	}
}

func TestGoForWindows(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\n\nfunc main() { println(1) }\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	build := exec.CommandContext(t.Context(), testenv.Tool(t, "go"), "build", "-o", "main.exe", "main.go")
	build.Dir, build.Env = dir, append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	testenv.Output(t, build)
	data, err := os.ReadFile(filepath.Join(dir, "main.exe"))
	if err != nil {
		t.Fatal(err)
	}
	f := openWindows(t, data)
	if got, want := objfiletest.LowPC(t, f.Binary, "main.main"), f.symbol(t, "main.main").Address; got != want {
		t.Errorf("DWARF has %#x, the symbol table %#x", got, want)
	}
	if f.Section("[symbol table]") != nil || f.bytesOf(".symtab", servingAddress(f.symbol(t, "main.main").Address)) < 18 {
		t.Error("the symbols should count in .symtab alone")
	}
}

func TestCOFFObjectsAndLibraries(t *testing.T) {
	f, _ := windowsFixture(t, "demo.obj")
	run := f.symbol(t, "run")
	if pdata, xdata := f.bytesOf(".pdata", servingAddress(run.Address)), f.bytesOf(".xdata", servingAddress(run.Address)); pdata != 12 || xdata != f.Section(".xdata").Size {
		t.Errorf("%d bytes of .pdata and %d of .xdata serve run", pdata, xdata)
	}
	steps := objfile.Pointer{From: f.symbol(t, "?steps@@3PAP6AHH@ZA").Address, To: f.symbol(t, "?twin_a@@YAHH@Z").Address}
	if !slices.Contains(f.meta.Pointers, steps) {
		t.Errorf("no pointer %#x in %#x", steps, f.meta.Pointers)
	}

	library := openWindows(t, testenv.ReadFixture(t, "pe/util.lib"))
	for name, member := range map[string]string{"checksum": "util.obj", "undescribed_table": "plain.obj"} {
		if got := library.Sections[library.symbol(t, name).Section].Member; got != member {
			t.Errorf("%s is in %q, want %s", name, got, member)
		}
	}
	for _, b := range []*windowsFile{f, library} {
		var total int64
		for _, s := range b.Sections {
			total += s.Size
		}
		if total != b.FileSize {
			t.Errorf("sections cover %d of %d bytes", total, b.FileSize)
		}
	}
}

func TestCutPEIsRefused(t *testing.T) {
	data := testenv.ReadFixture(t, "pe/x64.dll")
	for _, size := range []int{2, 100, 200, 500, 1500, 4000} {
		if _, err := container.Open(data[:size]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func FuzzPE(f *testing.F) {
	for _, name := range append([]string{"demo.obj", "mingw64.o", "util.lib"}, windowsImages...) {
		f.Add(testenv.ReadFixture(f, "pe/"+name))
	}
	for _, name := range []string{"arm64ec.obj", "arm64ec.dll", "arm64x.dll", "tls.dll"} {
		f.Add(testenv.ReadFixture(f, "containers/"+name))
	}
	f.Fuzz(objfiletest.ReadEverything)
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
		o := objfiletest.Fixture(t, "containers/"+name+".dll")
		if o.Arch != name {
			t.Errorf("%s is for %s", name, o.Arch)
		}
		for _, f := range want {
			address := o.BaseAddress + f.rva
			hasBounds := slices.ContainsFunc(o.Defined, func(s objfile.Symbol) bool { return s.Address == address && s.Size == f.size })
			if o.Address(t, f.name) != address || !hasBounds || o.Spent(t, ".pdata", f.name) != f.unwindSize {
				t.Errorf("%s: %+v does not match %+v", name, f, o.Defined)
			}
		}
		if got := o.Spent(t, ".hexpthk", "convert"); got != 16 {
			t.Errorf("%s: convert has %d bytes of thunk, want 16", name, got)
		}
	}
}

func TestARM64ECObjectsHavePlainNames(t *testing.T) {
	o := objfiletest.Fixture(t, "containers/arm64ec.obj")
	if got := o.Spent(t, ".pdata", "convert"); o.Arch != "arm64ec" || got != 8 {
		t.Errorf("the object is for %s, and convert has %d bytes of .pdata", o.Arch, got)
	}

}
