package e2e

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// timeLimit is how long a command may take on a fixture, however damaged.
const timeLimit = 20 * time.Second

// outcome is how a command ended.
type outcome struct {
	*os.ProcessState
	stdout, stderr string
}

// run runs one of the commands, which [TestMain] has put on the PATH, in a folder.
func run(t testing.TB, dir string, line ...string) outcome {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), timeLimit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{cmd.ProcessState, stdout.String(), stderr.String()}
}

// succeed is run for a command that must not fail.
func succeed(t testing.TB, dir string, line ...string) {
	t.Helper()
	if o := run(t, dir, line...); !o.Success() {
		t.Fatalf("%q: %v\n%s", line, o.ProcessState, o.stderr)
	}
}

// refused reports whether the command failed with a last line of its own that has all the words.
func (o outcome) refused(words ...string) bool {
	text := strings.TrimSuffix(o.stderr, "\n")
	last := text[strings.LastIndexByte(text, '\n')+1:]
	for _, word := range words {
		if !strings.Contains(last, word) {
			return false
		}
	}
	return o.ExitCode() == 1 && strings.HasPrefix(last, "binsize-")
}

// listing returns the names in a folder, with spaces between them.
func listing(t testing.TB, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	testenv.Must(t, err)
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return strings.Join(names, " ")
}
