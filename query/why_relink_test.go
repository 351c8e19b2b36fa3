package query_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

// Each program is linked with and without one call. The linker's saving is the independent answer.
func TestRetainedSizeIsWhatTheLinkerSaves(t *testing.T) {
	for _, c := range []struct {
		name, compiler string
		flags          []string
		source, call   string // call is the flag that adds the call
		selector       string
		domain         format.Domain
		caller         string
	}{
		{
			"newlib", "arm-none-eabi-gcc", []string{"-mcpu=cortex-m4", "-mthumb", "--specs=nosys.specs"},
			"thermostat.c", "-DFLOAT", "thermostat.c:14", format.DomainVM, "log_temp",
		},
		{
			"wasm", "clang", []string{"--target=wasm32-wasi", "--sysroot=/usr"},
			"sorter.c", "-DFLOAT", "fn:snprintf", format.DomainStripped, "weight",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			compiler := testenv.Tool(t, c.compiler)
			if _, err := os.Stat("/usr/lib/wasm32-wasi/libc.a"); err != nil && c.name == "wasm" {
				testenv.Missing(t, "wasi-libc")
			}
			link := func(flags ...string) *query.Profile {
				output := filepath.Join(t.TempDir(), "program")
				common := []string{"-Os", "-g", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "-o", output}
				testenv.Run(t, compiler, slices.Concat(c.flags, flags, common, []string{testenv.Fixture(t, "why/"+c.source)})...)
				tables, err := extract.Files(t.Context(), []string{output}, extract.Options{})
				testenv.Must(t, err)
				return query.New(tables)
			}
			without, with := link(), link(c.call)

			opts := query.DiffOptions{Sort: query.MeasureRetained, Selection: query.Selection{Domain: c.domain}}
			changes, err := query.Diff(t.Context(), without, with, opts)
			testenv.Must(t, err)
			saved, retained := changes.Total.Delta(), mustWhy(t, with, c.selector, query.WhyOptions{Domain: c.domain}).RetainedBytes
			t.Logf("the linker saves %d bytes, and %s retains %d", saved, c.selector, retained)
			if saved < 5000 || max(saved-retained, retained-saved) > retained/10 {
				t.Error("those differ by more than 10%")
			}
			testenv.Equal(t, "the first row of the diff", changes.Rows[0].Name, c.caller)
		})
	}
}
