//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// program is a command line to measure.
type program struct {
	name  string
	line  []string
	input []byte
	// output is the file or folder that it writes, if any. One called "stdout" takes its standard output.
	output string
}

// cost is what a run of a program took.
type cost struct {
	wall, cpu time.Duration
	memory    int64
}

// measure returns the fastest run of each program. They take turns, so that a slow spell of the machine hits them alike.
func (b *bench) measure(programs ...program) ([]cost, error) {
	best := make([]cost, len(programs))
	for round := range b.runs {
		for i, p := range programs {
			c, err := b.runOnce(p)
			if err != nil {
				return nil, err
			} else if round == 0 || c.wall < best[i].wall {
				best[i] = c
			}
		}
	}
	return best, nil
}

func (b *bench) runOnce(p program) (cost, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(b.ctx, p.line[0], p.line[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(p.input), &stderr
	if p.output == b.path("stdout") {
		out, err := os.Create(p.output)
		if err != nil {
			return cost{}, err
		}
		defer out.Close()
		cmd.Stdout = out
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w: %s", p.name, err, &stderr)
	}
	state := cmd.ProcessState
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}

// outputSize returns the size of a profile, or of a peer's file once compressed.
func (b *bench) outputSize(p program) (size int64, err error) {
	if p.output == "" {
		return 0, nil
	}
	if tables, err := os.ReadDir(p.output); err == nil {
		for _, table := range tables {
			info, err := table.Info()
			if err != nil {
				return 0, err
			}
			size += info.Size()
		}
		return size, nil
	}
	packed := b.path("out.zst")
	if _, err := b.runOnce(program{name: "zstd", line: []string{"zstd", "-9", "-f", "-o", packed, p.output}}); err != nil {
		return 0, err
	}
	info, err := os.Stat(packed)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
