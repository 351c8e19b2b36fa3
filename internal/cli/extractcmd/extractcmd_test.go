package extractcmd_test

import (
	"flag"
	"io"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/cli/extractcmd"
	"github.com/binsize/binsize/internal/testing/testenv"
)

var arguments = flag.String("extract", "", "what BenchmarkExtract passes to the command, in place of a fixture")

// BenchmarkExtract is for taking CPU profiles. bench/ compares with other tools.
func BenchmarkExtract(b *testing.B) {
	args := strings.Fields(*arguments)
	if len(args) == 0 {
		args = []string{testenv.Fixture(b, "elf/wordcount")}
	}
	for args = append(args, "-o", b.TempDir()); b.Loop(); {
		if err := extractcmd.Run(args, nil, io.Discard, io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
