package reader_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/columnar"
	"github.com/binsize/binsize/internal/store/schema"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/reader"
)

func wantRefusal(t *testing.T, dir, want string) {
	t.Helper()
	if _, err := reader.Read(dir); err == nil || !strings.HasPrefix(err.Error(), dir) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

// The committed profile is never written again: it shows that version 1 stays readable.
func TestVersion1(t *testing.T) { wantProfile(t, "testdata/app.binsize", profiletest.Small()) }

func TestRefusesByName(t *testing.T) {
	small := profiletest.Write(t, profiletest.Small())
	empty := func(version string) []byte {
		var file bytes.Buffer
		testenv.Must(t, columnar.Write(&file, []columnar.Field{{Name: "id"}}, nil, map[string]string{schema.VersionKey: version, schema.IDKey: "x"}))
		return file.Bytes()
	}
	for want, data := range map[string][]byte{
		"it lacks stacks.parquet":                         nil,
		"stacks.parquet: not a Parquet file":              {},
		"stacks.parquet: damaged or truncated":            testenv.ReadFile(t, small, "stacks.parquet")[:100],
		"stacks.parquet came from another profile":        testenv.ReadFile(t, profiletest.Write(t, profiletest.Random(1, 9)), "stacks.parquet"),
		"stacks.parquet: format version 2 is newer":       empty("2"),
		"stacks.parquet: not a table of a profile":        empty(""),
		"stacks.parquet: the column parent_id is missing": empty("1"),
	} {
		dir := profiletest.Write(t, profiletest.Small())
		testenv.Must(t, os.Remove(filepath.Join(dir, "stacks.parquet")))
		if data != nil {
			testenv.Must(t, os.WriteFile(filepath.Join(dir, "stacks.parquet"), data, 0o666))
		}
		wantRefusal(t, dir, want)
		if _, err := reader.ReadSummary(dir); err != nil {
			t.Errorf("the summary alone: %v", err)
		}
	}
	for _, path := range []string{t.TempDir(), "testdata/produce.py"} {
		if _, err := reader.Open(path); !errors.Is(err, reader.ErrNotProfile) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestRefusesWhatWouldMakeAConsumerPanic(t *testing.T) {
	for want, spoil := range map[string]func(p *format.Profile){
		"ranges.parquet: column stack_id: id 99 is out of range": func(p *format.Profile) { p.Ranges.StackID[1] = 99 },
		"functions.parquet: column name_id: id -1":               func(p *format.Profile) { p.Functions.NameID[0] = -1 },
		"sections.parquet: column module_id: id 1":               func(p *format.Profile) { p.Sections[0].ModuleID = 1 },
		"ranges.parquet: column size: the value -5":              func(p *format.Profile) { p.Ranges.Size[0] = -5 },
		"ranges.parquet: row 0: it reaches beyond":               func(p *format.Profile) { p.Ranges.Size[0] = 1 << 40 },
		"stacks.parquet: row 1: its parent":                      func(p *format.Profile) { p.Stacks.ParentID[1] = 1 },
		"stacks.parquet: row 0: its depth":                       func(p *format.Profile) { p.Stacks.Depth[0] = 7 },
		"symbols.parquet: row 1: it duplicates":                  func(p *format.Profile) { p.Symbols.DuplicateOf[1] = 1 },
		"ranges.parquet: row 1: it has only one":                 func(p *format.Profile) { p.Ranges.SymbolID[1] = format.None },
	} {
		p := profiletest.Small()
		spoil(p)
		wantRefusal(t, profiletest.Write(t, p), want)
	}
}

func TestAFlippedBitNeverChangesAnAnswer(t *testing.T) {
	want := profiletest.Small()
	dir := profiletest.Write(t, want)
	data := testenv.ReadFile(t, dir, "summary.parquet")
	file, err := os.OpenFile(filepath.Join(dir, "summary.parquet"), os.O_WRONLY, 0)
	testenv.Must(t, err)
	defer file.Close()
	accepted := 0
	for i, b := range data {
		_, err := file.WriteAt([]byte{b ^ 1<<(i%8)}, int64(i))
		testenv.Must(t, err)
		if got, err := reader.ReadSummary(dir); err == nil && reflect.DeepEqual(got, want.Summary) {
			accepted++
		} else if err == nil || !strings.Contains(err.Error(), "summary.parquet") {
			t.Errorf("byte %d: %v", i, err)
		}
		_, err = file.WriteAt([]byte{b}, int64(i))
		testenv.Must(t, err)
	}
	if accepted > len("BSZ-CRC:") { // without this mark, the footer counts as another producer's
		t.Errorf("%d flips went unnoticed", accepted)
	}
}

func TestZipped(t *testing.T) {
	zipped := func(folders ...string) string {
		var data bytes.Buffer
		z := zip.NewWriter(&data)
		entries, err := fs.Glob(os.DirFS("testdata/app.binsize"), "*")
		testenv.Must(t, err)
		for _, folder := range folders {
			for _, name := range entries {
				w, err := z.Create(folder + name)
				testenv.Must(t, err)
				_, err = w.Write(testenv.ReadFile(t, "testdata/app.binsize", name))
				testenv.Must(t, err)
			}
		}
		testenv.Must(t, z.Close())
		path := filepath.Join(t.TempDir(), "artifact.zip")
		testenv.Must(t, os.WriteFile(path, data.Bytes(), 0o666))
		return path
	}
	wantProfile(t, zipped(""), profiletest.Small())
	wantProfile(t, zipped("out/app.binsize/", "__MACOSX/out/app.binsize/._"), profiletest.Small())
	wantRefusal(t, zipped("a/", "b/"), "several profiles")
	cut := zipped("")
	testenv.Must(t, os.Truncate(cut, 2000))
	wantRefusal(t, cut, "truncated")
}

func TestAnotherProducer(t *testing.T) {
	want, out := profiletest.Random(2, 3000), t.TempDir()
	testenv.Run(t, testenv.Python(t, "pyarrow"), "testdata/produce.py", profiletest.Write(t, want), out)
	for _, dialect := range []string{"default", "small-pages", "plain", "old", "v2", "delta"} {
		t.Run(dialect, func(t *testing.T) {
			wantProfile(t, filepath.Join(out, dialect), want)
			at := reader.Place{SectionID: 1, Offset: 9999}
			got, err := open(t, filepath.Join(out, dialect)).LoadAt(at)
			if err != nil || !reflect.DeepEqual(describe(got, at), describe(want, at)) {
				t.Errorf("LoadAt differs: %v", err)
			}
		})
	}
	p, err := reader.Read(filepath.Join(out, "minimal"))
	testenv.Must(t, err)
	testenv.Must(t, p.Validate())
	if p.Total(format.DomainFile) != 512 || p.Ranges.Evidence[0] != format.EvidenceOther {
		t.Errorf("read %+v", p)
	}
}

// FuzzRead replaces one table, with the names of its checksums spoiled so that changes reach the decoders.
func FuzzRead(f *testing.F) {
	dir := profiletest.Write(f, profiletest.Small())
	for i, table := range schema.Tables {
		data := strings.NewReplacer("BSZ-CRC:", "--------", "crc32", "-----").Replace(string(testenv.ReadFile(f, dir, table.File())))
		f.Add(uint8(i), []byte(data))
	}
	f.Fuzz(func(t *testing.T, table uint8, data []byte) {
		path := filepath.Join(dir, schema.Tables[int(table)%len(schema.Tables)].File())
		original := testenv.ReadFile(t, path)
		defer func() { testenv.Must(t, os.WriteFile(path, original, 0o666)) }()
		testenv.Must(t, os.WriteFile(path, data, 0o666))
		r, err := reader.Open(dir)
		if err != nil {
			return
		}
		defer r.Close()
		_, _ = r.LoadAt(reader.Place{SectionID: 1, Offset: 65})
		if p, err := r.LoadAll(); err == nil {
			_ = p.Validate()
			p.FunctionBytes()
		}
	})
}
