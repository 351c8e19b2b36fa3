package e2e

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// snapshot returns the files in a folder by their name.
func snapshot(t *testing.T, path ...string) map[string]string {
	t.Helper()
	dir, files := filepath.Join(path...), map[string]string{}
	for name := range strings.FieldsSeq(listing(t, dir)) {
		files[name] = string(testenv.ReadFile(t, dir, name))
	}
	return files
}

// interrupt runs a command that replaces dir/p, and signals it some time after it has begun to write.
// It returns for how long the command was writing, and whether it was the signal that ended it.
func interrupt(t *testing.T, dir string, delay time.Duration, signal os.Signal, line ...string) (time.Duration, bool) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), line[0], line[1:]...)
	cmd.Dir = dir
	testenv.Must(t, cmd.Start())
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for len(done) == 0 && listing(t, dir) == "p" {
		time.Sleep(50 * time.Microsecond)
	}
	start := time.Now()
	timer := time.AfterFunc(delay, func() { _ = cmd.Process.Signal(signal) })
	defer timer.Stop()
	if err := <-done; err != nil && cmd.ProcessState.ExitCode() != -1 {
		t.Fatal(err)
	}
	return time.Since(start), !cmd.ProcessState.Success()
}

func TestStoppedWhileWriting(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(8, 2))
	t.Chdir(dir)
	extract := func(name string) []string {
		return []string{"binsize-extract", "-q", "-o", "p", testenv.Fixture(t, "elf/"+name)}
	}
	first, second := extract("shapes-x86"), extract("shapes-arm64")
	window, _ := interrupt(t, dir, time.Hour, os.Kill, second...)
	fresh := snapshot(t, "p")
	call(t, first...)
	old := snapshot(t, "p")
	for signal, count := range map[os.Signal]int{os.Kill: 100, syscall.SIGINT: 30} {
		if testenv.Race() { // each run takes many times as long
			count /= 10
		}
		kept := 0
		for stopped := 0; stopped < count; {
			took, hit := interrupt(t, dir, time.Duration(random.Int64N(int64(window)+1)), signal, second...)
			if !hit {
				window = took
			} else if stopped++; reflect.DeepEqual(snapshot(t, "p"), old) {
				kept++
			} else if !reflect.DeepEqual(snapshot(t, "p"), fresh) {
				t.Fatalf("%v left neither profile", signal)
			}
			// What a kill leaves, the next run clears.
			left := listing(t, dir)
			if call(t, first...); listing(t, dir) != "p" || signal != os.Kill && left != "p" {
				t.Fatalf("%v left %s", signal, left)
			}
		}
		t.Logf("%v: %d of %d left the old profile, and the others the new one", signal, kept, count)
	}
}

func TestNowhereToWrite(t *testing.T) {
	dir, binary := t.TempDir(), testenv.Fixture(t, "elf/wordcount")
	for _, c := range []struct{ output, line string }{
		{"p", "binsize-extract -o p"}, {"out.json", "binsize-convert -o out.json"}, {"out.json", "binsize-query top -n 0 -o out.json"},
		{"release=1", "binsize-extract --archive . --product app --release 1 --force"},
	} {
		line := strings.Fields(c.line)
		succeed(t, dir, append(line, testenv.Fixture(t, "elf/mixed"))...)
		state := func() string {
			return testenv.Run(t, "find", dir, "-type", "f", "-printf", "%p %i %s\n", "-o", "-print")
		}
		before := state()
		// A limit on the size of files stands in for a full disk.
		if o := run(t, dir, limited("-f 2", append(line, binary)...)...); !o.refused(c.output+": ", "too large") || state() != before {
			t.Errorf("%s, out of room: %v: %s", c.line, o.ProcessState, o.stderr)
		}
		if os.Geteuid() == 0 {
			continue // root may write anywhere
		}
		testenv.Run(t, "chmod", "-R", "a-w", dir)
		if o := run(t, dir, append(line, binary)...); !o.refused("permission denied") || state() != before {
			t.Errorf("%s, read-only: %v: %s", c.line, o.ProcessState, o.stderr)
		}
		testenv.Run(t, "chmod", "-R", "u+w", dir)
	}
}

func TestStandardOutputFails(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	testenv.Must(t, err)
	defer full.Close()
	unread, closed, err := os.Pipe()
	testenv.Must(t, err)
	defer closed.Close()
	testenv.Must(t, unread.Close())
	for _, line := range []string{"binsize-extract -o p", "binsize-convert -o -", "binsize-convert -o - --format parquet", "binsize-query top"} {
		for stdout, want := range map[*os.File]string{full: "exit status 1", closed: "signal: broken pipe"} {
			var stderr strings.Builder
			words := append(strings.Fields(line), testenv.Fixture(t, "elf/mixed"))
			cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
			cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), stdout, &stderr
			_ = cmd.Run()
			if cmd.ProcessState.String() != want || strings.Contains(stderr.String(), "no space left") != (stdout == full) {
				t.Errorf("%s: %v, want %s: %s", line, cmd.ProcessState, want, &stderr)
			}
			if left := listing(t, cmd.Dir); left != "" && left != "p" {
				t.Errorf("%s left %s", line, left)
			}
		}
	}
}
