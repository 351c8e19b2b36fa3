package writer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/columnar"
	"github.com/binsize/binsize/internal/store/schema"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// The answers follow from the layout in the comments on profiletest.Small and profiletest.Linked.
func TestDuckDBRecipes(t *testing.T) {
	dir := write(t, profiletest.Linked())
	want := []string{
		"1000,1056\n",
		"net::Socket::send(char const*),/src/app/net/socket.cpp,216\ngeo::table,/src/app/geo/shapes.h,128\nmain,/src/app/main.cpp,124\n",
		"geo::area(int),/src/app/geo/shapes.h,30\ngeo::square(int),/src/app/geo/shapes.h,18\n",
		"main,/src/app/main.cpp,11,30\n",
		"/src/app/net/socket.cpp,21,200\n/src/app/geo/shapes.h,1,128\n/src/app/geo/shapes.h,7,100\n",
		"libnet.a,code,200\nlibnet.a,debug,144\nlibnet.a,unwind,16\n",
		"net::buffer,.bss,0x403010,400\ngeo::table,.rodata,0x402000,128\n",
		"main,556,NULL\ngeo::area(int),216,main\n",
		".text,400\n.debug_info,344\n",
	}
	recipes := testenv.Blocks(t, "docs/sql.md", "sql")
	if len(recipes) != len(want) {
		t.Fatalf("%d recipes, but %d answers", len(recipes), len(want))
	}
	for i, recipe := range recipes {
		if got := testenv.DuckDB(t, dir, "-csv", recipe); !strings.HasPrefix(got, want[i]) {
			t.Errorf("%sgave\n%swant\n%s", recipe, got, want[i])
		}
	}
}

func TestViewsOfAProfileWithoutAGraph(t *testing.T) {
	got := testenv.DuckDB(t, write(t, profiletest.Small()), "-csv", "SELECT count(*), count(retained_bytes), count(kept_by) FROM named_symbols")
	testenv.Equal(t, "counts", got, "6,0,0\n")
}

func TestPythonRecipes(t *testing.T) {
	python := testenv.Python(t, "pandas", "pyarrow", "polars")
	want := []string{`^1000 bytes in all\n(?s:.*)send\(char const\*\),/src/app/net/socket.cpp,216\n`, `^1000 bytes in all\nname,size\n.text,400\n`}
	recipes := testenv.Blocks(t, "docs/sql.md", "python")
	if len(recipes) != len(want) {
		t.Fatalf("%d recipes, but %d answers", len(recipes), len(want))
	}
	for i, recipe := range recipes {
		got := testenv.RunIn(t, filepath.Dir(write(t, profiletest.Small())), python, "-c", recipe)
		if !regexp.MustCompile(want[i]).MatchString(got) {
			t.Errorf("%sgave\n%s", recipe, got)
		}
	}
}

func TestOthersReadEveryColumn(t *testing.T) {
	p := profiletest.Random(3, 140_000)
	dir := write(t, p)
	want := fmt.Sprintf("%d,%d,%d\n", p.Total(format.DomainFile), p.Total(format.DomainVM), p.Modules[1].BaseAddress+0x1000)

	t.Run("DuckDB", func(t *testing.T) {
		query := "SELECT sum(size), sum(vm_size), min(address) FILTER (module = 'libb.so') FROM bytes"
		if got := testenv.DuckDB(t, dir, "-csv", query); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		for _, table := range schema.Tables {
			got := testenv.DuckDB(t, dir, "-csv", `SELECT count(*), max(hash(t)) FROM "`+table.Name+`" t`)
			if !strings.HasPrefix(got, fmt.Sprint(table.Len(p), ",")) {
				t.Errorf("%s: %s", table.Name, got)
			}
		}
	})
	t.Run("pandas and Polars", func(t *testing.T) {
		const script = `
import glob, pandas, polars, pyarrow.parquet
for name in glob.glob("*.parquet"):
    table = pyarrow.parquet.read_table(name, page_checksum_verification=True)
    assert polars.from_arrow(table).equals(polars.read_parquet(name)), name
    assert len(pandas.read_parquet(name)) == table.num_rows, name
print(pandas.read_parquet("ranges.parquet")["size"].sum(), polars.read_parquet("ranges.parquet")["size"].sum())`
		got := testenv.RunIn(t, dir, testenv.Python(t, "pandas", "pyarrow", "polars"), "-c", script)
		if total := p.Total(format.DomainFile); got != fmt.Sprintln(total, total) {
			t.Errorf("got %s, want %d", got, total)
		}
	})
	t.Run("arrow-go", func(t *testing.T) {
		var total int64
		for _, table := range schema.Tables {
			total += readWithArrow(t, filepath.Join(dir, table.File()), table == schema.Ranges)
		}
		if total != p.Total(format.DomainFile) {
			t.Errorf("the ranges sum to %d", total)
		}
	})
}

// readWithArrow reads a whole table, and may sum its column "size".
func readWithArrow(t *testing.T, path string, sum bool) (total int64) {
	t.Helper()
	f, err := file.OpenParquetFile(path, false)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	r, err := pqarrow.NewFileReader(f, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	if err != nil {
		t.Fatal(err)
	}
	table, err := r.ReadTable(t.Context())
	if err != nil {
		t.Fatal(path, err)
	}
	defer table.Release()
	if sum {
		for _, chunk := range table.Column(table.Schema().FieldIndices("size")[0]).Data().Chunks() {
			for _, size := range chunk.(*array.Int64).Int64Values() {
				total += size
			}
		}
	}
	return total
}

func TestSpecHasEveryColumn(t *testing.T) {
	spec, err := os.ReadFile(testenv.Path(t, "SPEC.md"))
	if err != nil {
		t.Fatal(err)
	}
	types := map[columnar.Type]string{
		columnar.Int32: "int32", columnar.Int64: "int64", columnar.Uint64: "uint64", columnar.Bool: "bool", columnar.Text: "text",
	}
	for _, table := range schema.Tables {
		_, text, _ := strings.Cut(string(spec), "### "+table.Name+"\n")
		text, _, _ = strings.Cut(text, "\n#")
		for _, c := range table.Columns {
			row := "| `" + c.Name + "` | " + types[c.Type]
			if c.Optional {
				row += "?"
			}
			if c.Refers != "" {
				row += " → " + c.Refers
			}
			if !strings.Contains(text, row+" |") {
				t.Errorf("%s lacks the row %s", table.Name, row)
			}
		}
	}
}
