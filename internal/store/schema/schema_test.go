package schema_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/columnar"
	"github.com/binsize/binsize/internal/store/schema"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// withOptionalParts returns a profile that uses every optional table and column.
func withOptionalParts() *format.Profile {
	p := profiletest.Linked()
	p.FillStrippedSizes()
	p.Modules[0].Checksum = "cbf43926"
	data := &p.Sections[4]
	data.InFlash, data.InRAM, data.Region, data.LoadRegion = format.Some(true), format.Some(false), "RAM", "FLASH"
	for i := range p.Summary {
		p.Summary[i].StrippedBytes = p.Sections[i].StrippedSize
	}
	p.Regions = []format.Region{{Name: "RAM", Origin: 1 << 63, Size: 4096, Used: 416}}
	p.Sources = []format.Source{format.NewSource("/src/app/main.cpp", nil)}
	p.Payloads = []format.Payload{{Kind: format.PayloadZip, Size: 8, Section: data.Name}}
	p.Dependencies, p.Generics = []format.Dependency{{Name: "geo", Version: "1.2.0"}}, []string{"geo::area"}
	p.Symbols.DependencyID, p.Functions.GenericID = make([]int32, p.Symbols.Len()), make([]int32, p.Functions.Len())
	p.Symbols.Sketch = slices.Repeat([]int64{format.None}, p.Symbols.Len())
	p.Symbols.Sketch[1] = 1 << 62
	return p
}

func TestEveryColumnSurvivesABatch(t *testing.T) {
	want, got := withOptionalParts(), new(format.Profile)
	testenv.Must(t, want.Validate())
	rows := func(name string) int {
		for _, table := range schema.Tables {
			if table.Name == name {
				return table.Len(want)
			}
		}
		t.Fatalf("a column refers to the unknown table %s", name)
		return 0
	}
	for _, table := range schema.Tables {
		if table.Len(want) == 0 {
			continue
		}
		table.Make(got, table.Len(want), table.Columns)
		for _, c := range table.Columns {
			var b columnar.Batch
			b.Reset(table.Len(want))
			c.Get(want, 0, &b)
			testenv.Must(t, c.Check(0, &b, rows))
			c.Set(got, 0, &b)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// The stored profile is from the first release, so whatever it lacks must be declared optional.
func TestWhatVersionOneLacksIsOptional(t *testing.T) {
	for _, table := range schema.Tables {
		data, err := os.ReadFile(testenv.Fixture(t, "v1/app.binsize/"+table.File()))
		if err != nil {
			if !table.Optional {
				t.Errorf("%s must be optional: %v", table.Name, err)
			}
			continue
		}
		file, err := columnar.Open(strings.NewReader(string(data)), int64(len(data)))
		testenv.Must(t, err)
		for _, c := range table.Columns {
			if file.Has(c.Name) == c.MayBeMissing {
				t.Errorf("%s.%s: optional is %v, but that version 1 has it is %v", table.Name, c.Name, c.MayBeMissing, file.Has(c.Name))
			}
			if c.MayBeMissing && table.OfRows && !c.Optional {
				t.Errorf("%s.%s may be missing, so it must be nullable", table.Name, c.Name)
			}
		}
	}
}

func TestOnlyAProfileIsReplaceable(t *testing.T) {
	profile := profiletest.Write(t, withOptionalParts())
	testenv.Must(t, schema.Replaceable(profile))
	testenv.Must(t, schema.Replaceable(t.TempDir()))
	testenv.Must(t, schema.Replaceable(filepath.Join(profile, "absent")))

	other := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(other, "ranges.parquet"), []byte("someone else's"), 0o666))
	testenv.Must(t, os.WriteFile(filepath.Join(profile, "notes.txt"), nil, 0o666))
	for path, want := range map[string]string{
		other: "not a profile", profile: `holds "notes.txt"`, filepath.Join(profile, "notes.txt"): "is a file",
	} {
		if err := schema.Replaceable(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
