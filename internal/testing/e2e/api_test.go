package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestPublicPackagesKnowNoCommandLine(t *testing.T) {
	deps := testenv.RunIn(t, testenv.Path(t, "."), "go", "list", "-deps", "./format", "./reader", "./writer", "./convert", "./extract", "./query")
	if found := regexp.MustCompile(`(?m)^.*(spf13|internal/cli).*$`).FindAllString(deps, -1); found != nil || !strings.Contains(deps, "binsize/query") {
		t.Errorf("the public packages depend on %q", found)
	}
}

// Another module cannot import the internal packages, so this shows that the public ones are enough.
func TestExampleRunsInAnotherModule(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles a program")
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.go": string(testenv.ReadFile(t, testenv.Path(t, "examples/sizes/main.go"))),
		"go.mod":  "module example.com/sizes\n\ngo 1.26.0\n",
		"go.work": fmt.Sprintf("go 1.26.0\n\nuse (\n\t.\n\t%q\n)\n", testenv.Path(t, ".")),
	} {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	before, after := testenv.Fixture(t, "elf/mixed"), testenv.Fixture(t, "elf/wordcount")
	var total, change int
	for line := range strings.Lines(testenv.RunIn(t, dir, "go", "run", "-trimpath", ".", before, after)) {
		number := strings.Fields(line)[0]
		n, err := strconv.Atoi(number)
		testenv.Must(t, err)
		if strings.ContainsAny(number, "+-") {
			change += n
		} else {
			total += n
		}
	}
	oldSize, newSize := len(testenv.ReadFile(t, before)), len(testenv.ReadFile(t, after))
	if total != newSize || change != newSize-oldSize {
		t.Errorf("the rows add up to %d and %+d, but the files have %d and %d bytes", total, change, oldSize, newSize)
	}
}
