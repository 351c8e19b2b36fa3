//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/testing/stacktest"
	"github.com/binsize/binsize/reader"
)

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
	debugFiles := map[int]string{} // by row
	for _, binary := range binaries {
		first := len(t.Rows)
		contests, debugFile, err := b.contests(binary)
		if err != nil {
			return nil, err
		}
		if b.details {
			for _, level := range []format.Detail{format.DetailInlines, format.DetailSymbols} {
				lower := b.extractor("binsize-extract --detail "+level.String(), binary, "--debug-dir", debugDir(binary), "--detail", level.String())
				contests = append(contests, []program{lower})
			}
		}
		for _, contest := range contests {
			if err := b.addRows(t, filepath.Base(binary), contest); err != nil {
				return nil, err
			}
		}
		debugFiles[first] = debugFile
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

// addRows measures binsize, which comes first, beside its peers.
func (b *bench) addRows(t *table.Table, input string, contest []program) error {
	costs, err := b.measure(contest...)
	if err != nil {
		return err
	}
	sizes := make([]int64, len(contest))
	for i, c := range costs {
		if sizes[i], err = b.outputSize(contest[i]); err != nil {
			return err
		}
		row := []any{input, contest[i].name, seconds(c.wall), seconds(c.cpu), c.memory, sizes[i], nil, nil, nil, nil}
		if ours := costs[0]; i > 0 {
			row[6], row[7] = ratio(ours.wall, c.wall), ratio(ours.memory, c.memory)
			if sizes[i] > 0 {
				row[8] = ratio(sizes[0], sizes[i])
			}
		}
		t.Add(row...)
	}
	return nil
}

// contests returns, for each kind of debug info, binsize and then its peers. It also returns the file that binsize reads.
func (b *bench) contests(binary string) (contests [][]program, debugFile string, err error) {
	ours, p, err := b.extract(binary)
	if err != nil {
		return nil, "", err
	}
	debugFile, jobs := p.Modules[0].DebugPath, strconv.Itoa(b.jobs)
	gsym, sym := b.path("out.gsym"), b.path("out.sym")
	dumper := peer("dump_syms", sym, "--inlines", "-j", jobs, "-o", sym, debugFile)
	switch {
	case p.Modules[0].MemberOf != "" && !b.alone:
		// No other tool profiles a package. This one only inflates and checks it.
		return [][]program{{ours, peer("unzip", "", "-tqq", binary)}}, "", nil
	case debugFile == "" || filepath.Ext(debugFile) == ".sym" || b.alone:
		return [][]program{{ours}}, debugFile, nil
	case filepath.Ext(debugFile) == ".pdb":
		symbolizer, err := b.symbolizer(binary, p)
		if err != nil {
			return nil, "", err
		}
		contests = append(contests, []program{ours, dumper, symbolizer})
	default:
		contests = append(contests, []program{ours, peer("llvm-gsymutil", gsym, "--convert", debugFile, "--out-file", gsym, "--quiet", "--num-threads", jobs)})
	}
	if b.breakpad {
		_, err = b.runOnce(dumper)
		contests = append(contests, []program{b.extractor("binsize-extract from Breakpad", binary, "--debug-file", sym), dumper})
	}
	return contests, debugFile, err
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) extractor(name string, args ...string) program {
	out := b.path("out.binsize")
	return program{name: name, output: out, line: append([]string{b.path("binsize-extract"), "--offline", "-o", out, "-j", strconv.Itoa(b.jobs)}, args...)}
}

// extract runs the extraction once, which also brings its inputs into the cache, and loads the modules and sections.
func (b *bench) extract(binary string) (program, *format.Profile, error) {
	ours := b.extractor("binsize-extract", binary, "--debug-dir", debugDir(binary))
	if _, err := b.runOnce(ours); err != nil {
		return ours, nil, err
	}
	r, err := reader.Open(ours.output)
	if err != nil {
		return ours, nil, err
	}
	defer r.Close()
	p, err := r.Load("modules", "sections")
	return ours, p, err
}

func peer(name, output string, args ...string) program {
	return program{name: name, output: output, line: append([]string{tool(name)}, args...)}
}

// symbolizer looks up a sample of addresses, which is a small part of what extraction does.
func (b *bench) symbolizer(binary string, p *format.Profile) (program, error) {
	symbolizer := peer("llvm-symbolizer", b.path("stdout"), "--obj="+binary)
	symbolizer.name += " at 10,000 addresses"
	// It crashes at some addresses, so take only those that it knows.
	addresses := stacktest.Addresses(p, sampledAddresses)
	stacks, err := stacktest.Symbolize(b.ctx, symbolizer.line[0], binary, addresses)
	for i, stack := range stacks {
		if len(stack) > 0 {
			symbolizer.input = fmt.Appendf(symbolizer.input, "%#x\n", addresses[i])
		}
	}
	return symbolizer, err
}
