package extraction

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestEnvironment(t *testing.T) {
	headers := filepath.Join(t.TempDir(), "headers")
	testenv.Must(t, os.WriteFile(headers, []byte("X-Team: size\n"), 0o600))
	t.Setenv("BINSIZE_CACHE_DIR", "cache")
	t.Setenv("_NT_SYMBOL_PATH", "srv*symbols")
	t.Setenv("DEBUGINFOD_URLS", " https://a.example  https://b.example ")
	t.Setenv("DEBUGINFOD_HEADERS_FILE", headers)
	t.Setenv("DEBUGINFOD_MAXSIZE", "1000")
	t.Setenv("DEBUGINFOD_TIMEOUT", "5")
	got := withEnvironment(extract.Servers{URLs: []string{"store"}}, func(err error) { t.Error(err) })
	testenv.Equal(t, "servers", got, extract.Servers{
		URLs: []string{"store"}, CacheDir: "cache", SymbolPath: "srv*symbols", Timeout: 5 * time.Second,
		DebuginfodURLs:    []string{"https://a.example", "https://b.example"},
		DebuginfodHeaders: http.Header{"X-Team": {"size"}},
		DebuginfodMaxSize: 1000,
	})

	t.Setenv("DEBUGINFOD_MAXSIZE", "10M")
	t.Setenv("DEBUGINFOD_HEADERS_FILE", headers+".missing")
	var warnings []string
	withEnvironment(extract.Servers{}, func(err error) { warnings = append(warnings, strings.Fields(err.Error())[0]) })
	testenv.Equal(t, "warnings", warnings, []string{"DEBUGINFOD_MAXSIZE", "DEBUGINFOD_HEADERS_FILE"})
}

func TestAdviceNamesTheFlag(t *testing.T) {
	debugFile := testenv.Fixture(t, "locate/walk.debug")
	alone := filepath.Join(t.TempDir(), "split")
	testenv.Must(t, os.WriteFile(alone, testenv.ReadFixture(t, "locate/split"), 0o644))
	for _, test := range []struct {
		args []string
		want string
	}{
		{[]string{debugFile}, "name this with --debug-file"},
		{[]string{testenv.Fixture(t, "locate/walk"), "--debug-dir", debugFile}, "is not a folder; name one file with --debug-file"},
		{[]string{testenv.Fixture(t, "elf/shapes-symbols")}, "name it with --debug-file or --debug-dir"},
		{[]string{alone}, "name its folder with --debug-dir"},
	} {
		var f Flags
		flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
		f.Add(flags)
		testenv.Must(t, flags.Parse(append(test.args, "--offline")))
		var messages bytes.Buffer
		if _, err := f.Run(t.Context(), cli.NewStatus(&messages, false), flags.Args()...); err != nil {
			messages.WriteString(err.Error())
		}
		if !strings.Contains(messages.String(), test.want) {
			t.Errorf("%q: got %q, want %q", test.args, &messages, test.want)
		}
	}
}
