package attribute_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// The flags that each program is built with are the independent answer.
func TestBuildSettings(t *testing.T) {
	testenv.Linux(t)
	testenv.Tool(t, "ld.lld")
	var functions, table string
	for i := range 60 {
		functions += fmt.Sprintf("int f%d(int x) { return x * %d + 1; }\n", i, 1000+i)
		table += fmt.Sprintf("f%d, ", i)
	}
	dir := t.TempDir()
	source := functions + "int (*table[])(int) = {" + table + "};\nint main(int n, char **v) { return table[n](n); }\n"
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "a.c"), []byte(source), 0o666))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "a.rs"), []byte("fn main() {}"), 0o666))

	yes, no, unknown := format.Some(true), format.Some(false), format.Optional[bool]{}
	for _, c := range []struct {
		command             string
		runtime             string
		lto, forSize, hides format.Optional[bool]
	}{
		{"gcc a.c -g -O0", "", no, no, yes},
		{"gcc a.c -g -O2 -Os -rdynamic", "", no, yes, no},
		{"gcc a.c -g -O2 -flto", "", yes, no, yes},
		{"gcc a.c -O2 -fPIC -shared", "", no, no, no},
		{"gcc a.c -O2 -fPIC -shared -fvisibility=hidden", "", no, no, yes},
		{"gcc a.c -O2 -fvisibility=hidden -fuse-ld=gold", "", no, no, yes},
		{"gcc a.c -Os -s", "", unknown, unknown, unknown},
		{"gcc a.c -Os -static", "", no, unknown, yes},
		{"clang a.c -Os -s", "", unknown, yes, unknown},
		{"clang a.c -O2 -flto -fuse-ld=lld", "", yes, no, yes},
		{"rustc a.rs -O -Cstrip=debuginfo", "rust", no, unknown, yes},
	} {
		words := strings.Fields(c.command)
		testenv.RunIn(t, dir, words[0], append(words[1:], "-o", "out")...)
		m := extracttest.Profile(t, filepath.Join(dir, "out"), attribute.Options{}).Modules[0]
		testenv.Equal(t, c.command, []any{m.Runtime, m.LTO, m.OptimizedForSize, m.HidesSymbols}, []any{c.runtime, c.lto, c.forSize, c.hides})
	}
}
