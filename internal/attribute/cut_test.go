//go:build unix

package attribute_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestCutAtEachStage(t *testing.T) {
	for _, name := range []string{"elf/wordcount", "elf/shapes-zlib", "elf/libshapes.a", "macho/main.o", "pe/mingw64.dll", "wasm/tally.wasm"} {
		for stage := int64(1); stage <= 3; stage++ {
			path := filepath.Join(t.TempDir(), "input")
			if err := os.WriteFile(path, testenv.ReadFixture(t, name), 0o666); err != nil {
				t.Fatal(err)
			}
			var reports atomic.Int64
			_, err := attribute.Files(t.Context(), []string{path}, attribute.Options{Progress: func(string, int64, int64) {
				if reports.Add(1) == stage {
					_ = os.Truncate(path, 0)
				}
			}})
			if err == nil || !strings.HasPrefix(err.Error(), path+": changed while") {
				t.Errorf("%s, cut at report %d: %v", name, stage, err)
			}
		}
	}
}
