package extract_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestInputsAgreesWithFiles(t *testing.T) {
	for _, name := range []string{"locate/walk", "locate/split", "pe/x64.dll", "macho/zoo-universal", "elf/libshapes.a"} {
		opts := extract.Options{Warn: func(err error) { t.Errorf("%s: %v", name, err) }}
		want, err := extract.Files(t.Context(), []string{testenv.Fixture(t, name)}, opts)
		testenv.Must(t, err)
		input := extract.Input{Name: name, Data: testenv.ReadFixture(t, name), FS: os.DirFS(testenv.Path(t, "testdata"))}
		got, err := extract.Inputs(t.Context(), []extract.Input{input}, opts)
		testenv.Must(t, err)

		clear(input.Data) // the profile must not point into it
		for i := range got.Modules {
			testenv.Equal(t, "path", got.Modules[i].Path, "")
			got.Modules[i].Path, got.Modules[i].DebugPath = want.Modules[i].Path, want.Modules[i].DebugPath
		}
		testenv.Equal(t, name, got, want)
	}
}

func TestCancellationAtEachStage(t *testing.T) {
	for _, stage := range []string{"Reading", "Placing", "Naming"} {
		ctx, cancel := context.WithCancel(t.Context())
		var laterStage atomic.Bool
		p, err := extract.Files(ctx, []string{testenv.Fixture(t, "elf/wordcount")}, extract.Options{
			Warn: func(err error) { t.Error(err) },
			Progress: func(current string, _, _ int64) {
				if strings.HasPrefix(current, stage) {
					cancel()
				} else if ctx.Err() != nil {
					laterStage.Store(true)
				}
			},
		})
		cancel()
		if p != nil || !errors.Is(err, context.Canceled) || laterStage.Load() {
			t.Errorf("cancelled while %s: the error is %v, and a later stage ran: %v", stage, err, laterStage.Load())
		}
	}
}

func TestErrorsAreTypedAndNameNoFlag(t *testing.T) {
	is := func(target error) func(error) bool {
		return func(err error) bool { return errors.Is(err, target) }
	}
	stale := testenv.Fixture(t, "locate/stale.debug")
	for _, test := range []struct {
		input   string
		opts    extract.Options
		matches func(error) bool
	}{
		{"locate/walk.c", extract.Options{}, is(extract.ErrUnknownFormat)},
		{"locate/missing", extract.Options{}, is(os.ErrNotExist)},
		{"locate/walk", extract.Options{DebugDirs: []string{stale}}, is(extract.ErrNotFolder)},
		{"locate/walk", extract.Options{DebugFiles: []string{stale}}, hasType[*extract.MismatchError]},
		{"locate/walk.debug", extract.Options{}, hasType[*extract.DebugFileError]},
	} {
		_, err := extract.Files(t.Context(), []string{testenv.Fixture(t, test.input)}, test.opts)
		if !test.matches(err) || strings.Contains(err.Error(), " --") {
			t.Errorf("%s: got %v", test.input, err)
		}
	}

	bitcode := extract.Input{Name: "a.o", Data: []byte("BC\xc0\xde\x35\x14\x00\x00")}
	if _, err := extract.Inputs(t.Context(), []extract.Input{bitcode}, extract.Options{}); !hasType[*extract.LTOError](err) {
		t.Errorf("bitcode: got %v", err)
	}
	if _, err := extract.Files(t.Context(), nil, extract.Options{}); err == nil {
		t.Error("no input is no error")
	}
}

func hasType[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func TestLeavesTheProcessAlone(t *testing.T) {
	const percent = 123
	defer debug.SetGCPercent(debug.SetGCPercent(percent))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	t.Setenv("_NT_SYMBOL_PATH", "srv*"+t.TempDir())
	input := extract.Input{Name: "x64.dll", Data: testenv.ReadFixture(t, "pe/x64.dll")}
	var warning error
	_, err := extract.Inputs(t.Context(), []extract.Input{input}, extract.Options{Warn: func(err error) { warning = err }})
	testenv.Must(t, err)

	// The warning lists the places that were searched.
	if !errors.Is(warning, extract.ErrNoDebugInfo) || strings.Contains(warning.Error(), t.Name()) {
		t.Errorf("got the warning %v", warning)
	}
	runtime.ReadMemStats(&after)
	testenv.Equal(t, "forced collections", after.NumForcedGC, before.NumForcedGC)
	testenv.Equal(t, "GOGC", debug.SetGCPercent(percent), percent)
}
