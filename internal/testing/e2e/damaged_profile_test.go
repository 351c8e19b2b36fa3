package e2e

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/columnar"
	"github.com/binsize/binsize/internal/store/schema"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/reader"
)

// readers are the commands that read the profile p, the first of which must read all of it.
var readers = []string{
	"binsize-query verify p", "binsize-convert p -o -", "binsize-convert good --base p -o - --format html",
	"binsize-convert p -o - --format csv --subtree dom", "binsize-query info p", "binsize-query explain p",
	"binsize-query top p", "binsize-query top p --by line", "binsize-query top p --by function", "binsize-query top p --by unit",
	"binsize-query tree p", "binsize-query lookup p 0x1550 0x550", "binsize-query annotate p Element.cpp",
	"binsize-query check p --max-size 1GB --subtree dom", "binsize-query diff good p", "binsize-query compare good p",
	"binsize-query history a --by symbol", "binsize-query history a", "binsize-convert a -o - --format html",
}

const releaseDir = "a/product=app/release=1"

func outputOf(line string) (string, error) {
	var stdout strings.Builder
	words := strings.Fields(line)
	err := commands[words[0]](words[1:], nil, &stdout, io.Discard)
	return stdout.String(), err
}

// intactAnswers makes the profiles in a new working folder, and asks all readers.
func intactAnswers(t *testing.T) map[string]string {
	t.Helper()
	t.Chdir(t.TempDir())
	call(t, "binsize-extract", testenv.Fixture(t, "libxul/libxul.so"), "-o", "good")
	install(t, "good")
	answers := map[string]string{}
	for _, line := range readers {
		var err error
		answers[line], err = outputOf(line)
		testenv.Must(t, err)
	}
	return answers
}

// install copies a profile to where the readers look.
func install(t *testing.T, from string) {
	t.Helper()
	for _, dir := range []string{"p", releaseDir} {
		testenv.Must(t, os.RemoveAll(dir))
		testenv.Must(t, os.CopyFS(dir, os.DirFS(from)))
	}
}

// wantRefusedOrRight checks that a command either names the damage or has no use for the damaged part.
func wantRefusedOrRight(t *testing.T, answers map[string]string, table, cause string) {
	t.Helper()
	for i, line := range readers {
		got, err := outputOf(line)
		if err == nil && (i == 0 || got != answers[line]) {
			t.Errorf("%s missed %q in %s", line, cause, table)
		} else if err != nil && (!strings.Contains(err.Error(), table) || !strings.Contains(err.Error(), cause)) {
			t.Errorf("%s: got %q, want %s and %q", line, err, table, cause)
		}
	}
}

func TestDamagedTables(t *testing.T) {
	answers, other := intactAnswers(t), profiletest.Write(t, profiletest.Small())
	var newer bytes.Buffer
	testenv.Must(t, columnar.Write(&newer, []columnar.Field{{Name: "id"}}, nil, map[string]string{schema.VersionKey: "2", schema.IDKey: "x"}))
	for _, table := range schema.Tables {
		name := table.File()
		flipped := testenv.ReadFile(t, "good", name)
		flipped[len(flipped)/8] ^= 4
		for cause, data := range map[string][]byte{
			"damaged": flipped, "lacks": nil, "another profile": testenv.ReadFile(t, other, name), "newer": newer.Bytes(),
		} {
			if data == nil && table.Optional { // a profile without it is valid
				continue
			}
			install(t, "good")
			for _, dir := range []string{"p", releaseDir} {
				testenv.Must(t, os.Remove(filepath.Join(dir, name)))
				if data != nil {
					testenv.Must(t, os.WriteFile(filepath.Join(dir, name), data, 0o666))
				}
			}
			wantRefusedOrRight(t, answers, name, cause)
		}
	}
}

func TestIDsOutOfRange(t *testing.T) {
	answers := intactAnswers(t)
	ids := func(p *format.Profile) map[string][]*int32 {
		r, s, f := &p.Ranges, &p.Stacks, &p.Functions
		return map[string][]*int32{
			"ranges.parquet":    {&r.SectionID[9], &r.StackID[9], &r.PathID[9], &r.SymbolID[9], &r.UnitID[9]},
			"stacks.parquet":    {&s.ParentID[1], &s.FunctionID[1], &s.CallPathID[1]},
			"functions.parquet": {&f.NameID[1], &f.ScopeID[1], &f.PathID[1], &f.PackageID[1]},
			"symbols.parquet":   {&p.Symbols.SectionID[1], &p.Symbols.FunctionID[1], &p.Symbols.DuplicateOf[1]},
			"sections.parquet":  {&p.Sections[1].ModuleID},
			"units.parquet":     {&p.Units[0].ModuleID},
		}
	}
	p, err := reader.Read("good")
	testenv.Must(t, err)
	for table, all := range ids(p) {
		for _, id := range all {
			right := *id
			*id = 1 << 20
			install(t, profiletest.Write(t, p))
			*id = right
			wantRefusedOrRight(t, answers, table, "out of range")
		}
	}
}

func wantAnswers(t *testing.T, answers map[string]string) {
	t.Helper()
	for _, line := range readers {
		if got, err := outputOf(line); err != nil || got != answers[line] {
			t.Errorf("%s: another answer, or %v", line, err)
		}
	}
}

func TestZippedProfile(t *testing.T) {
	answers := intactAnswers(t)
	var zipped bytes.Buffer
	z := zip.NewWriter(&zipped)
	testenv.Must(t, z.AddFS(os.DirFS("good")))
	testenv.Must(t, z.Close())
	testenv.Must(t, os.RemoveAll("p"))
	testenv.Must(t, os.WriteFile("p", zipped.Bytes(), 0o666))
	wantAnswers(t, answers)
}

func TestExtraColumns(t *testing.T) {
	const addColumns = `
import glob, pyarrow as pa, pyarrow.parquet as pq
for path in glob.glob("wider/*.parquet"):
    table = pq.read_table(path)
    pq.write_table(table.add_column(0, "notes", pa.array([[1.5]] * len(table), pa.list_(pa.float64()))), path)`
	python, answers := testenv.Python(t, "pyarrow"), intactAnswers(t)
	testenv.Must(t, os.CopyFS("wider", os.DirFS("good")))
	testenv.Run(t, python, "-c", addColumns)
	install(t, "wider")
	wantAnswers(t, answers)
}
