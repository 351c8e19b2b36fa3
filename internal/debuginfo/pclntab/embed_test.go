package pclntab_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/pclntab"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// embeddingProgram builds testdata/embedded for a target such as "linux/amd64".
func embeddingProgram(t *testing.T, target string, flags ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "embedded")
	system, arch, _ := strings.Cut(target, "/")
	tool := cmp.Or(os.Getenv("BINSIZE_TEST_GO"), testenv.Tool(t, "go"))
	cmd := exec.CommandContext(t.Context(), tool, slices.Concat([]string{"build", "-trimpath", "-o", out}, flags)...)
	cmd.Dir = testenv.Path(t, "testdata/embedded")
	cmd.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0", "GOWORK=off")
	testenv.Output(t, cmd)
	return out
}

func TestEmbeddedFilesAreInTheirPackages(t *testing.T) {
	const web = "example.com/embedded/web"
	size := func(name string) int64 { return int64(len(testenv.ReadFixture(t, "embedded/"+name))) }
	for _, target := range targets {
		for _, flags := range [][]string{nil, {strip}} {
			p := profile(t, embeddingProgram(t, target, flags...))
			bySymbol := bytesBy(p, func(i int) string { return symbolName(p, i) })
			byPackage := bytesBy(p, func(i int) string {
				if id := p.Ranges.SymbolID[i]; id != format.None {
					return p.Text(p.Functions.PackageID[p.Symbols.FunctionID[id]])
				}
				return ""
			})
			for _, name := range []string{"static/font.woff2", "static/index.html"} {
				if got, want := bySymbol[web+".embed:"+name], size("web/"+name); got != want {
					t.Errorf("%s %v: %s has %d bytes, want %d", target, flags, name, got, want)
				}
			}
			if byPackage[web] < size("web/static/font.woff2") || byPackage["main"] < size("notice.txt")+size("table.bin") {
				t.Errorf("%s %v: web has %d bytes and main %d", target, flags, byPackage[web], byPackage["main"])
			}
		}
	}
}

func TestMethodsAndInitializersAreInTheGraph(t *testing.T) {
	b := open(t, testenv.ReadFile(t, embeddingProgram(t, "linux/amd64")))
	addresses := map[string]uint64{}
	for _, s := range b.Symbols(func(err error) { t.Error(err) }) {
		addresses[s.Name] = s.Address
	}
	units, _ := readBinary(t, b)
	for _, u := range units {
		for _, body := range u.Bodies {
			if body.Data {
				addresses[u.Functions[u.Frames[body.Frame].Function].Name] = body.Address
			}
		}
	}
	place := func(name string) objfile.Place { return objfile.Place{Address: addresses[name]} }

	tables := objfile.Metadata{Graph: new(objfile.Graph)}
	pclntab.Metadata(b, &tables)
	if want := (objfile.Root{Place: place("example.com/embedded/web.init.0"), Kind: format.RootInitializer}); !slices.Contains(tables.Graph.Roots, want) {
		t.Errorf("the initializer %+v is not among the roots %+v", want, tables.Graph.Roots)
	}
	for _, want := range []objfile.Reference{
		{From: place("type:main.page"), To: place("main.page.String"), Kind: format.ReferenceMethod},
		{From: place("type:main.page"), To: place("main.(*page).String"), Kind: format.ReferenceMethod},
		{From: place("type:main.page"), To: place("type:*main.page"), Kind: format.ReferenceOffset},
		{From: place("type:main.page"), To: place("type:func() string"), Kind: format.ReferenceOffset},
	} {
		if !slices.Contains(tables.Graph.References, want) {
			t.Errorf("the reference %+v is missing", want)
		}
	}
}
