package convertcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/cli"
)

// openInSamply serves the output to the browser until the user stops it.
//
// samply can serve source files itself, but only those whose path in the profile
// is exactly the one in the debug info, including any "../". So with
// copyWithSources it gets a copy of the output that has their text. Only the
// user can read that copy, and it is removed when samply ends.
func (j *job) openInSamply(output string, copyWithSources bool, printed []convert.Message) error {
	samply, err := exec.LookPath("samply")
	if err != nil {
		return fmt.Errorf("--open needs samply: install it with `cargo install --locked samply`, or drop %s on https://profiler.firefox.com",
			escape.Shell(output))
	}
	// Ctrl-C is the usual way to stop samply. It must not end this process before the copy is removed.
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(j.Context, signals...)
	defer stop()

	path := output
	var messages []convert.Message
	if copyWithSources {
		dir, err := os.MkdirTemp("", "binsize-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		path = filepath.Join(dir, copyName(output))
		messages, err = j.writeWithSources(ctx, path)
		if err != nil {
			return err
		}
	}
	for _, m := range messages {
		if m.Topic != convert.TopicSourceEmbedded && !slices.Contains(printed, m) {
			printMessage(j.Stderr, m)
		}
	}
	return runSamply(ctx, j.Call, samply, path)
}

// copyName returns the name for the copy of an output. samply would unzip a file whose name ends in ".gz".
func copyName(output string) string {
	name := filepath.Base(output)
	if isGzip(name) {
		return name + ".json"
	}
	return name
}

// writeWithSources converts the profile again, to a new file that has the text of the sources.
func (j *job) writeWithSources(ctx context.Context, path string) ([]convert.Message, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	options := j.options
	options.EmbedSources = true
	result, err := convert.WriteContext(ctx, file, j.profile, options)
	return result.Messages, errors.Join(err, file.Close())
}

// runSamply runs samply until it ends or ctx is done.
func runSamply(ctx context.Context, call cli.Call, samply, path string) error {
	path, err := filepath.Abs(path) // so that samply cannot take it for a flag
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, samply, "load", path)
	cmd.Stdout, cmd.Stderr = call.Stdout, call.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 2 * time.Second // after which it is killed
	err = cmd.Run()
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("samply: %w", err)
	}
	return nil
}
