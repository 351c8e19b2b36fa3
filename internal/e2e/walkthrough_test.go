package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/testenv"
)

// walkThrough runs the shell blocks of a page in one shell, in a new folder that has testdata.
func walkThrough(t *testing.T, page string) (dir, output string) {
	t.Helper()
	testenv.Linux(t)
	text, err := os.ReadFile(testenv.Path(t, page))
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(text, -1) {
		script.Write(block[1])
	}
	dir = t.TempDir()
	if err := os.Symlink(testenv.Path(t, "testdata"), filepath.Join(dir, "testdata")); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "bash"), "-euc", "unset CARGO_TARGET_DIR\n"+script.String())
	cmd.Dir = dir
	return dir, testenv.Output(t, cmd)
}

func TestShrinkingRustPage(t *testing.T) {
	testenv.Tool(t, "cargo")
	testenv.Tool(t, "strip")
	dir, output := walkThrough(t, "docs/shrink-rust.md")
	for _, want := range []string{"of which backtraces", "of which formatting", "Hello, world!"} {
		if !strings.Contains(output, want) {
			t.Errorf("the output lacks %q:\n%s", want, output)
		}
	}
	size := func(name string) int64 {
		info, err := os.Stat(filepath.Join(dir, "hello", name))
		if err != nil {
			t.Fatal(err)
		}
		return info.Size()
	}
	if before, after := size("hello-before"), size("hello-stripped"); after > before*95/100 {
		t.Errorf("the settings take the stripped size from %d to %d", before, after)
	}
}

func TestFirmwarePage(t *testing.T) {
	// size gives text + data = 334 + 48, and blink.c's samples are 100 ints.
	_, output := walkThrough(t, "docs/firmware.md")
	if !strings.Contains(output, "takes 382 B of flash") || !regexp.MustCompile(`400 B .* samples`).MatchString(output) {
		t.Errorf("unexpected output:\n%s", output)
	}
}
