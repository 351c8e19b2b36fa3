package convertcmd

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"

	"github.com/binsize/binsize/internal/base/escape"
)

// openInSamply serves a profile to the browser until the user stops it.
func openInSamply(path string, stdout, stderr io.Writer) error {
	samply, err := exec.LookPath("samply")
	if err != nil {
		return fmt.Errorf("--open needs samply: install it with `cargo install --locked samply`, or drop %s on https://profiler.firefox.com",
			escape.Shell(path))
	}
	if path, err = filepath.Abs(path); err != nil { // so that it cannot pass for a flag
		return err
	}
	cmd := exec.Command(samply, "load", path)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("samply: %w", err)
	}
	return nil
}
