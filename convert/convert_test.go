package convert

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func extracted(t *testing.T, binary string) *format.Profile {
	t.Helper()
	return extracttest.Profile(t, binary, attribute.Options{})
}

func converted(t *testing.T, p *format.Profile, o Options) ([]byte, Result) {
	t.Helper()
	var out bytes.Buffer
	result, err := Write(&out, p, o)
	check(t, err)
	return out.Bytes(), result
}

func writeFile(t *testing.T, p *format.Profile, o Options) (string, Result) {
	path := filepath.Join(t.TempDir(), "out"+o.Format.Extension())
	data, result := converted(t, p, o)
	check(t, os.WriteFile(path, data, 0o666))
	return path, result
}

func fileSize(t *testing.T, path string) int64 {
	info, err := os.Stat(path)
	check(t, err)
	return info.Size()
}

const frameTotals = `
import sys, pandas, polars, pyarrow, pyarrow.feather, pyarrow.parquet
table, frame = pyarrow.feather.read_table(sys.argv[1]), pandas.read_parquet(sys.argv[2])
table.validate(full=True)
assert table.schema == pyarrow.parquet.read_schema(sys.argv[2])
assert table.to_pylist() == pyarrow.parquet.read_table(sys.argv[2]).to_pylist()
assert pyarrow.types.is_dictionary(table["function"].type) and frame["function"].dtype == "category"
print(sum(table["size"].to_pylist()), frame["size"].sum(),
      polars.read_ipc(sys.argv[1])["size"].sum(), polars.read_parquet(sys.argv[2])["size"].sum())
`

func TestOtherToolsSeeTheFileSize(t *testing.T) {
	library := testenv.Fixture(t, "libxul/libxul.so")
	p, size := extracted(t, library), fmt.Sprint(fileSize(t, library))
	file := func(t *testing.T, f Format) string {
		path, _ := writeFile(t, p, Options{Format: f})
		return path
	}
	expect := func(t *testing.T, out, pattern string) {
		t.Helper()
		if !regexp.MustCompile(pattern).MatchString(out) {
			t.Errorf("no %s in\n%s", pattern, out)
		}
	}
	t.Run("pprof", func(t *testing.T) {
		out := testenv.Run(t, "go", "tool", "pprof", "-top", "-unit=B", "-nodefraction=0", "-symbolize=none", file(t, Pprof))
		expect(t, out, "100% of "+size+"B total")
		expect(t, out, `mozilla::Mix\(unsigned int, unsigned int\) \(inline\)`)
	})
	t.Run("DuckDB", func(t *testing.T) {
		for _, f := range []Format{CSV, Parquet} {
			expect(t, testenv.Run(t, "duckdb", "-csv", "-noheader", "-c", "select sum(size) from '"+file(t, f)+"'"), "^"+size+"\n")
		}
	})
	t.Run("callgrind_annotate", func(t *testing.T) {
		// Without these lines it adds up the costs itself.
		path := file(t, Callgrind)
		data, err := os.ReadFile(path)
		check(t, err)
		bare := filepath.Join(t.TempDir(), "bare")
		check(t, os.WriteFile(bare, regexp.MustCompile(`(?m)^(summary|totals):.*\n`).ReplaceAll(data, nil), 0o666))
		for _, args := range [][]string{{path}, {bare}, {"--inclusive=yes", path}} {
			cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "callgrind_annotate"), append([]string{"--auto=no"}, args...)...)
			out, err := cmd.CombinedOutput()
			if err != nil || strings.Contains(string(out), "WARNING") {
				t.Fatalf("%v\n%s", err, out)
			}
			text := strings.ReplaceAll(string(out), ",", "")
			expect(t, text, size+` \(100.0%\) +PROGRAM TOTALS`)
			if len(args) > 1 {
				expect(t, text, size+` \(100.0%\) +\?\?\?:libxul.so`)
			}
		}
	})
	t.Run("data frames", func(t *testing.T) {
		python := testenv.Python(t, "pyarrow", "pandas", "polars")
		out := testenv.Output(t, exec.CommandContext(t.Context(), python, "-c", frameTotals, file(t, Arrow), file(t, Parquet)))
		expect(t, out, "^"+strings.Repeat(size+`\s`, 4)+"$")
	})
}

func TestInstructionsHaveObjdumpsLengths(t *testing.T) {
	for _, name := range []string{
		"libxul/libxul.so", "owners/shop-x86.so", "owners/shop-arm.so", "owners/shop-thumb.so",
		"owners/shop-arm64.so", "owners/shop-riscv64.so", "firmware/cortex-m.elf", "portable/inline.exe", "portable/inline.macho",
	} {
		binary := testenv.Fixture(t, name)
		lengths := testenv.Instructions(t, binary)
		data, _ := converted(t, extracted(t, binary), Options{Format: CSV, PerInstruction: InstructionsAlways, Subtrees: []string{"section:text"}})
		same := 0
		for _, row := range readCSV(t, data) {
			want, isCode := lengths[uint64(number(t, row["address"]))]
			if !isCode || strings.HasPrefix(row["function"], "[") {
				continue
			}
			same++
			if number(t, row["size"]) != int64(want) {
				t.Errorf("%s: %s in %s has %s bytes, want %d", name, row["address"], row["function"], row["size"], want)
			}
		}
		if same < 20 {
			t.Errorf("%s: only %d instructions", name, same)
		}
	}
}

func TestInstructionsNeedTheSameBuild(t *testing.T) {
	library := testenv.Fixture(t, "libxul/libxul.so")
	p := extracted(t, library)
	whole, _ := converted(t, p, Options{PerInstruction: InstructionsNever})
	split, _ := converted(t, p, Options{})
	p.Modules[0].Path = testenv.Fixture(t, "owners/shop-x86_64.so")
	other, result := converted(t, p, Options{})
	if a, b, c := len(parseFirefox(t, whole)), len(parseFirefox(t, split)), len(parseFirefox(t, other)); b <= a || c != a {
		t.Errorf("%d samples without instructions, %d with, and %d with another build", a, b, c)
	}
	if !strings.Contains(strings.Join(result.Notes, "\n"), "is not the build that was profiled") {
		t.Errorf("the notes are %q", result.Notes)
	}
	if _, err := Write(&bytes.Buffer{}, p, Options{PerInstruction: InstructionsAlways}); err == nil {
		t.Error("split the instructions of another build")
	}
	converted(t, p, Options{PerInstruction: InstructionsAlways, PathMap: []PathMapping{{p.Modules[0].Path, library}}})
}

func TestFirefoxTimelineIsTheFileOffset(t *testing.T) {
	data, _ := converted(t, profiletest.Small(), Options{})
	f := readFirefox(t, data)
	samples := f.Threads[0].Samples
	var time, offset int64
	var deepest []string
	for i, weight := range samples.Weight {
		time += samples.TimeDeltas[i]
		if time != offset {
			t.Fatalf("sample %d is at %d, want %d", i, time, offset)
		}
		offset += weight
		frames := f.frames(samples.Stack[i])
		if table := f.Shared.FrameTable; table.InlineDepth[frames[len(frames)-1]] == 2 {
			for _, frame := range frames[len(frames)-3:] {
				symbol := *table.NativeSymbol[frame]
				deepest = append(deepest, fmt.Sprintf("%d %t %s in %#x", table.InlineDepth[frame], int64(table.Address[frame]) == 0x1000+time-64,
					f.Meta.Categories[table.Category[frame]].Name, f.Shared.NativeSymbols.Address[symbol]))
			}
		}
	}
	if got, want := strings.Join(deepest, ", "), "0 true Code in 0x1000, 1 true Code in 0x1000, 2 true Code in 0x1000"; got != want {
		t.Errorf("the deepest stack has %q, want %q", got, want)
	}
}

func TestEachCopyHasItsNativeSymbol(t *testing.T) {
	data, _ := converted(t, extracted(t, testenv.Fixture(t, "libxul/libxul.so")), Options{Subtrees: []string{"fn:HashText"}})
	symbols := readFirefox(t, data).Shared.NativeSymbols
	if len(symbols.Name) != 2 || symbols.Name[0] != symbols.Name[1] || symbols.Address[0] == symbols.Address[1] {
		t.Errorf("the native symbols are %+v", symbols)
	}
}

func TestDetailGoesInOrder(t *testing.T) {
	p := extracted(t, testenv.Fixture(t, "libxul/libxul.so"))
	o := Options{Subtrees: []string{"section:.text"}}
	seen := map[string]bool{}
	for data, _ := converted(t, p, o); len(data) > 2600; data, _ = converted(t, p, o) {
		f := readFirefox(t, data)
		has := map[string]bool{"addresses": len(f.Shared.NativeSymbols.Name) > 0}
		for frame, line := range f.Shared.FrameTable.Line {
			has["lines"] = has["lines"] || line != nil
			has["calls"] = has["calls"] || f.Shared.FrameTable.InlineDepth[frame] > 0
			has["functions"] = has["functions"] || f.name(frame) == "freedom"
		}
		seen[fmt.Sprint(has["addresses"], has["lines"], has["calls"], has["functions"])] = true
		o.MaxOutput = int64(len(data) - 1)
	}
	const want = "map[false false false false:true false false false true:true false false true true:true false true true true:true true true true true:true]"
	if got := fmt.Sprint(seen); got != want {
		t.Errorf("addresses, lines, calls and functions came as %s", got)
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "=cmd|\"x\";\n\x1b[2J\\</script>"
	var b profiletest.Builder
	b.Module(format.Module{Name: "app"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	b.Bytes(10, profiletest.Frame{Name: name, Path: "@a.c", Line: 1})
	p := b.Profile()
	for f, parse := range parsers {
		data, _ := converted(t, p, Options{Format: f})
		samples := parse(t, data)
		if len(samples) != 1 || samples[0].size != 10 {
			t.Errorf("%s: read back %v", f, samples)
		}
		switch f {
		case Firefox, Pprof:
			if got := samples[0].stack[3]; got != name {
				t.Errorf("%s: the name is %q", f, got)
			}
		case CSV, Folded, Callgrind:
			if bytes.IndexByte(data, 0x1b) >= 0 {
				t.Errorf("%s has an escape character", f)
			}
		}
		if f == CSV {
			if row := readCSV(t, data)[0]; row["function"][0] != '\'' || row["file"] != "'@a.c" {
				t.Errorf("a spreadsheet would run %q", row)
			}
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteErrorsAreReturned(t *testing.T) {
	for _, p := range []*format.Profile{profiletest.Small(), profiletest.Random(1, 3000)} {
		for f := range Format(len(formats)) {
			if _, err := Write(fullDisk{}, p, Options{Format: f}); err == nil {
				t.Errorf("%s: no error", f)
			}
		}
	}
}

func BenchmarkFirefox(b *testing.B) {
	p := profiletest.Random(1, 300_000)
	for b.Loop() {
		_, err := Write(io.Discard, p, Options{MaxOutput: 10e6})
		check(b, err)
	}
}

// DuckDB guesses the quoting from a sample, and a C program needs none before its string literals.
func TestDuckDBReadsQuotesBeyondItsSample(t *testing.T) {
	binary := testenv.Fixture(t, "elf/wordcount")
	p := extracted(t, binary)
	for i, s := range p.Strings {
		p.Strings[i] = strings.NewReplacer(",", "", ";", "", `"`, "").Replace(s)
		if strings.Contains(s, "max_size()\"") {
			p.Strings[i] = `", "`
		}
	}
	path, _ := writeFile(t, p, Options{Format: CSV})
	query := "select sum(size) from read_csv('" + path + "', sample_size = 1)"
	if got := strings.TrimSpace(testenv.Run(t, "duckdb", "-csv", "-noheader", "-c", query)); got != fmt.Sprint(fileSize(t, binary)) {
		t.Errorf("DuckDB sees %s bytes", got)
	}
}

func TestStrippedLeavesOutDebugInfoAndSymbols(t *testing.T) {
	library := testenv.Fixture(t, "libxul/libxul.so")
	stripped := filepath.Join(t.TempDir(), "stripped")
	testenv.Run(t, "llvm-strip", "--strip-all-gnu", library, "-o", stripped)
	want, p := fileSize(t, stripped), extracted(t, library)
	for f, parse := range parsers {
		data, result := converted(t, p, Options{Format: f, Domain: format.DomainStripped})
		var sum int64
		for _, s := range parse(t, data) {
			sum += s.size
		}
		// The profile cannot tell how strip will align what is left.
		if sum != result.Total || sum < want-64 || sum > want+64 {
			t.Errorf("%s adds up to %d and reports %d, but the stripped file has %d bytes", f, sum, result.Total, want)
		}
	}
}

func TestLibraryMembersAreNamedAsInQueries(t *testing.T) {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	b.Unit(format.Unit{Archive: "lib.a", Object: "x.o"})
	b.UnitBytes(10)
	p := b.Profile()
	for _, f := range []Format{Firefox, CSV, Folded, Callgrind, Arrow, HTML} {
		if data, _ := converted(t, p, Options{Format: f}); !bytes.Contains(data, []byte("lib.a(x.o)")) {
			t.Errorf("%s output does not name lib.a(x.o)", f)
		}
	}
}
