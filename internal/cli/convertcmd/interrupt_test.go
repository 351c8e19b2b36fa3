//go:build unix

package convertcmd

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestInterruptRemovesThePrivateCopy(t *testing.T) {
	profile := profiletest.Write(t, profiletest.Small())
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "samply"), []byte("#!/bin/sh\necho \"$2\"\nexec sleep 600\n"), 0o700))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("TMPDIR", dir)
	output := filepath.Join(dir, "app.json")

	reader, stdout := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- Run([]string{profile, "--open", "-o", output}, nil, stdout, io.Discard)
		stdout.Close()
	}()
	line, err := bufio.NewReader(reader).ReadString('\n')
	if err != nil {
		t.Fatalf("samply did not start: %v", <-done)
	}
	served := strings.TrimSpace(line)
	for _, path := range []string{served, filepath.Dir(served)} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v", path, err)
		}
	}

	testenv.Must(t, syscall.Kill(os.Getpid(), syscall.SIGINT))
	testenv.Must(t, <-done)
	if _, err := os.Stat(filepath.Dir(served)); err == nil {
		t.Errorf("%s is still there", served)
	}
	testenv.ReadFile(t, output)
}
