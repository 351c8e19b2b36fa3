//go:build linux || darwin

package atomicfile

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// TestMain is also the process that the tests stop: it replaces a folder until it fails.
func TestMain(m *testing.M) {
	dir := os.Getenv("STAGE_TEST_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	CleanOnSignal()
	if os.Getenv("STAGE_TEST_FULL") != "" {
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: 100})
	}
	for i := 0; ; i++ {
		err := Dir(dir, anything, func(fresh string) error {
			if i == 0 {
				fmt.Println("writing")
			}
			if os.Getenv("STAGE_TEST_STALL") != "" {
				defer time.Sleep(time.Minute)
			}
			return pair(strings.Repeat(strconv.Itoa(i), 1000))(fresh)
		})
		if err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
	}
}

// start returns a process that has begun to write dir, and its output.
func start(t *testing.T, dir string, env ...string) (*exec.Cmd, *bufio.Scanner) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(append(os.Environ(), env...), "STAGE_TEST_DIR="+dir)
	out, err := cmd.StdoutPipe()
	testenv.Must(t, err)
	testenv.Must(t, cmd.Start())
	lines := bufio.NewScanner(out)
	lines.Scan()
	return cmd, lines
}

func oldFolder(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out")
	testenv.Must(t, Dir(dir, anything, pair("old")))
	return dir
}

func TestKilledAtAnyPoint(t *testing.T) {
	dir, random := oldFolder(t), rand.New(rand.NewPCG(1, 2))
	for range 100 {
		cmd, _ := start(t, dir)
		time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
		testenv.Must(t, cmd.Process.Kill())
		_ = cmd.Wait()
		if a := read(dir, "a"); a == "" || a != read(dir, "b") {
			t.Fatalf("the folder is not whole: %q and %q", a, read(dir, "b"))
		}
	}
	testenv.Must(t, Dir(dir, anything, pair("last")))
	wantOnly(t, filepath.Dir(dir), "out")
}

func TestTerminated(t *testing.T) {
	dir := oldFolder(t)
	cmd, _ := start(t, dir, "STAGE_TEST_STALL=1")
	testenv.Must(t, cmd.Process.Signal(syscall.SIGTERM))
	if err := cmd.Wait(); err == nil || err.Error() != "signal: terminated" || read(dir, "a") != "old" {
		t.Errorf("%v, with %q", err, read(dir, "a"))
	}
	wantOnly(t, filepath.Dir(dir), "out")
}

func TestNoRoom(t *testing.T) {
	dir := oldFolder(t)
	cmd, lines := start(t, dir, "STAGE_TEST_FULL=1")
	if lines.Scan(); lines.Text() != dir+": file too large" || read(dir, "a") != "old" {
		t.Errorf("%s, with %q", lines.Text(), read(dir, "a"))
	}
	_ = cmd.Wait()
	wantOnly(t, filepath.Dir(dir), "out")
}

func TestFileKeepsLinksModesAndPipes(t *testing.T) {
	parent := t.TempDir()
	file, link := filepath.Join(parent, "file"), filepath.Join(parent, "link")
	testenv.Must(t, os.WriteFile(file, nil, 0o600))
	testenv.Must(t, os.Symlink("file", link))
	testenv.Must(t, File(link, text("new")))
	if info, _ := os.Stat(file); read(file) != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("%q, mode %v", read(file), info.Mode())
	}

	pipe, got := filepath.Join(parent, "pipe"), make(chan string)
	testenv.Must(t, syscall.Mkfifo(pipe, 0o600))
	go func() { got <- read(pipe) }()
	testenv.Must(t, File(pipe, text("piped")))
	if s := <-got; s != "piped" {
		t.Errorf("the pipe gave %q", s)
	}
}
