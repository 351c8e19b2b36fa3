package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestStrippedIsWhatStripLeaves(t *testing.T) {
	// llvm-strip's default is stricter than GNU strip's, which --strip-all-gnu follows.
	const program, object = "--strip-all-gnu", "--strip-debug"
	for name, flag := range map[string]string{
		"elf/wordcount": program, "elf/mixed": program, "pe/mingw64.dll": program,
		"macho/libchecksum.a": object, "containers/crel-x86_64.o": object,
	} {
		t.Run(name, func(t *testing.T) {
			path, stripped := testenv.Fixture(t, name), filepath.Join(t.TempDir(), "stripped")
			testenv.Run(t, testenv.Tool(t, "llvm-strip"), flag, path, "-o", stripped)
			info, err := os.Stat(stripped)
			testenv.Must(t, err)
			p, err := extract.Files(t.Context(), []string{path}, extract.Options{})
			testenv.Must(t, err)

			var ranges int64
			for _, n := range p.RangeBytes(format.DomainStripped) {
				ranges += n
			}
			// Strip also lays out headers and string tables afresh, which can save one 512-byte block of a PE file.
			got, want := p.Total(format.DomainStripped), info.Size()
			if slack := 512 + want/100; got != ranges || got < want-slack || got > want+slack {
				t.Errorf("the sections have %d bytes and the ranges %d, but llvm-strip leaves %d", got, ranges, want)
			}
		})
	}
}
