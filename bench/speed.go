//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/stacktest"
	"github.com/binsize/binsize/internal/table"
	"github.com/binsize/binsize/reader"
)

// cost is what a run of a tool took.
type cost struct {
	tool         string
	wall, cpu    time.Duration
	memory, size int64
	debugFile    string // that binsize read
}

func (b *bench) build() error {
	if out, err := exec.CommandContext(b.ctx, "go", "build", "-o", b.dir, "./cmd/...").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w: %s", err, out)
	}
	return nil
}

func (b *bench) speed(binaries []string) (*table.Table, error) {
	if err := b.build(); err != nil {
		return nil, err
	}
	t := &table.Table{
		Columns: []table.Column{
			{Key: "input", Title: "Input", Kind: table.Word}, {Key: "tool", Title: "Tool", Kind: table.Word},
			{Key: "time", Title: "Time", Kind: table.Word}, {Key: "cpu", Title: "CPU", Kind: table.Word},
			{Key: "memory", Title: "Memory", Kind: table.Bytes}, {Key: "output", Title: "Output", Kind: table.Bytes},
			{Key: "time_ratio", Title: "Time ratio", Kind: table.Word}, {Key: "memory_ratio", Title: "Memory ratio", Kind: table.Word},
			{Key: "output_ratio", Title: "Output ratio", Kind: table.Word},
			{Key: "floor", Title: "Floor", Kind: table.Word},
		},
		Notes: []string{fmt.Sprintf("Ratios are binsize's figure over the peer's. A peer's output is measured after zstd -9. Threads: %d.", b.jobs)},
	}
	var debugFiles []string // by row
	for _, binary := range binaries {
		groups, err := b.contests(binary)
		if err != nil {
			return nil, err
		}
		for _, costs := range groups {
			for i, c := range costs {
				row := []any{filepath.Base(binary), c.tool, seconds(c.wall), seconds(c.cpu), c.memory, c.size, nil, nil, nil, nil}
				if ours := costs[0]; i > 0 {
					row[6], row[7], row[8] = ratio(ours.wall, c.wall), ratio(ours.memory, c.memory), ratio(ours.size, c.size)
				}
				t.Add(row...)
				debugFiles = append(debugFiles, c.debugFile)
			}
		}
	}
	// These come last, since a child's peak memory is at least that of this process.
	for i, debugFile := range debugFiles {
		floor, err := b.floor(debugFile)
		if err != nil {
			return nil, err
		} else if floor > 0 {
			t.Rows[i][len(t.Columns)-1] = seconds(floor)
		}
	}
	return t, nil
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3g s", d.Seconds()) }

func ratio[T ~int64](a, b T) string { return fmt.Sprintf("%.2f", float64(a)/float64(b)) }

// contests returns, for each kind of debug info, binsize's cost and then those of its peers.
func (b *bench) contests(binary string) ([][]cost, error) {
	ours, p, err := b.extract("binsize-extract", binary, "--debug-dir", debugDir(binary))
	if err != nil {
		return nil, err
	}
	debugFile := p.Modules[0].DebugPath
	ours.debugFile = debugFile
	if debugFile == "" || filepath.Ext(debugFile) == ".sym" || b.alone {
		return [][]cost{{ours}}, nil
	}
	first := []func() (cost, error){func() (cost, error) { return b.gsymutil(debugFile) }}
	dump := func() (cost, error) { return b.dumpSyms(binary, debugFile) }
	symbolize := func() (cost, error) { return b.symbolizer(binary, p) }
	if filepath.Ext(debugFile) == ".pdb" {
		first = []func() (cost, error){dump, symbolize}
	}
	costs, err := measureAll(ours, first...)
	if err != nil || !b.breakpad {
		return [][]cost{costs}, err
	}
	dumped, err := dump()
	if err != nil {
		return nil, err
	}
	ours, _, err = b.extract("binsize-extract from Breakpad", binary, "--debug-file", b.path("out.sym"))
	return [][]cost{costs, {ours, dumped}}, err
}

func measureAll(ours cost, peers ...func() (cost, error)) ([]cost, error) {
	costs := []cost{ours}
	for _, peer := range peers {
		c, err := peer()
		if err != nil {
			return nil, err
		}
		costs = append(costs, c)
	}
	return costs, nil
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) extract(name, binary string, flags ...string) (cost, *format.Profile, error) {
	out := b.path("out.binsize")
	c, err := b.measure(name, nil, "", b.path("binsize-extract"), append(flags, binary, "--offline", "-o", out, "-j", strconv.Itoa(b.jobs))...)
	if err != nil {
		return c, nil, err
	}
	err = filepath.WalkDir(out, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := os.Stat(path)
		if err == nil {
			c.size += info.Size()
		}
		return err
	})
	if err != nil {
		return c, nil, err
	}
	r, err := reader.Open(out)
	if err != nil {
		return c, nil, err
	}
	defer r.Close()
	p, err := r.Load("modules", "sections")
	return c, p, err
}

func (b *bench) gsymutil(debugFile string) (cost, error) {
	out := b.path("out.gsym")
	return b.peer("llvm-gsymutil", nil, out, "--convert", debugFile, "--out-file", out, "--quiet", "--num-threads", strconv.Itoa(b.jobs))
}

func (b *bench) dumpSyms(binary, debugFile string) (cost, error) {
	out := b.path("out.sym")
	if filepath.Ext(debugFile) == ".pdb" {
		debugFile = binary // it finds the PDB, and takes the unwind tables from the binary
	}
	return b.peer("dump_syms", nil, out, "--inlines", "-j", strconv.Itoa(b.jobs), "-o", out, debugFile)
}

// symbolizer looks up a sample of addresses, which is a small part of what extraction does.
func (b *bench) symbolizer(binary string, p *format.Profile) (cost, error) {
	path, err := tool("llvm-symbolizer")
	if err != nil {
		return cost{}, err
	}
	// It crashes at some addresses, so take only those that it knows.
	addresses := stacktest.Addresses(p, sampledAddresses)
	stacks, err := stacktest.Symbolize(b.ctx, path, binary, addresses)
	if err != nil {
		return cost{}, err
	}
	var input []byte
	for i, address := range addresses {
		if len(stacks[i]) > 0 {
			input = fmt.Appendf(input, "%#x\n", address)
		}
	}
	c, err := b.peer("llvm-symbolizer", input, b.path("stdout"), "--obj="+binary)
	c.tool += " at 10,000 addresses"
	return c, err
}

// peer measures another tool, and its output once compressed.
func (b *bench) peer(name string, input []byte, out string, args ...string) (cost, error) {
	path, err := tool(name)
	if err != nil {
		return cost{}, err
	}
	c, err := b.measure(name, input, b.path("stdout"), path, args...)
	if err != nil {
		return c, err
	}
	compressed, err := exec.CommandContext(b.ctx, "zstd", "-9", "-c", out).Output()
	if err != nil {
		return c, fmt.Errorf("zstd: %w", err)
	}
	c.size = int64(len(compressed))
	return c, nil
}

// measure runs a program several times and returns the cost of the fastest run.
func (b *bench) measure(name string, input []byte, stdout, path string, args ...string) (cost, error) {
	var best cost
	for range b.runs {
		var output, stderr bytes.Buffer
		cmd := exec.CommandContext(b.ctx, path, args...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &output, &stderr
		start := time.Now()
		if err := cmd.Run(); err != nil {
			return best, fmt.Errorf("%s: %w: %s", name, err, &stderr)
		}
		wall, state := time.Since(start), cmd.ProcessState
		if best.wall == 0 || wall < best.wall {
			best = cost{tool: name, wall: wall, cpu: state.UserTime() + state.SystemTime(), memory: state.SysUsage().(*syscall.Rusage).Maxrss << 10}
		}
		if stdout != "" {
			if err := os.WriteFile(stdout, output.Bytes(), 0o666); err != nil {
				return best, err
			}
		}
	}
	return best, nil
}
