//go:build linux

// Command bench measures binsize-extract beside the fastest tools that read the
// same debug info, and checks its stacks against llvm-symbolizer's.
//
//	go run ./bench [--stacks] BINARY...
//
// A binary's debug info is inside it, beside it, or in a folder "debug" beside it.
package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
)

var command = cli.Command{
	Name: "bench", Args: "BINARY... [flags]",
	About: `Measure binsize-extract beside its peers: llvm-gsymutil for DWARF, dump_syms
and llvm-symbolizer for PDB, and unzip for a zip package. Run it in the module's root.`,
	Examples: []cli.Example{
		{What: "Time, memory and size", Line: "go run ./bench libjvm.so python312.dll"},
		{What: "Agreement with llvm-symbolizer", Line: "go run ./bench --stacks libjvm.so"},
	},
	MinArgs: 1, MaxArgs: cli.AnyNumber, Setup: setup,
}

// bench is one run of the command.
type bench struct {
	ctx           context.Context
	dir           string // for outputs
	jobs          int
	runs          int
	breakpad      bool
	alone         bool
	details       bool
	subtree       string
	base          string
	scaling       bool
	compareStacks bool
	show          int
	format        table.Format
	stderr        io.Writer
}

func main() { cli.Main("bench", command.Run) }

func setup(flags *pflag.FlagSet) func(cli.Call) error {
	b := &bench{}
	flags.IntVarP(&b.jobs, "jobs", "j", runtime.NumCPU(), "threads for each tool that has a choice")
	flags.IntVar(&b.runs, "runs", 3, "run the tools in turn this often, and keep each one's fastest run")
	flags.BoolVar(&b.breakpad, "breakpad", false, "also extract from the Breakpad file that dump_syms makes")
	flags.BoolVar(&b.alone, "alone", false, "run no peers")
	flags.StringVar(&b.subtree, "questions", "", "measure queries and conversions instead, with this `selector` for --subtree")
	flags.StringVar(&b.base, "base", "", "with --questions, the other `binary` for diff")
	flags.BoolVar(&b.details, "details", false, "also extract with each lower level of detail")
	flags.BoolVar(&b.scaling, "scaling", false, "measure what ten times the sections, modules, selectors and addresses cost instead")
	flags.BoolVar(&b.compareStacks, "stacks", false, "compare stacks at 10,000 addresses instead")
	flags.IntVar(&b.show, "show", 0, "with --stacks, print this many differences")
	flags.Var(&b.format, "format", "table, json, csv or markdown")
	return b.run
}

func (b *bench) run(call cli.Call) error {
	b.ctx, b.stderr = call.Context, call.Stderr
	if b.runs < 1 {
		return cli.Usagef("--runs must be at least 1")
	}
	runtime.GOMAXPROCS(b.jobs)
	var err error
	if b.dir, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)

	measure := b.speed
	switch {
	case b.compareStacks:
		measure = b.stacks
	case b.scaling:
		measure = b.scale
	case b.subtree != "":
		measure = b.questions
	}
	result, err := measure(call.Args)
	if err != nil {
		return err
	}
	return result.Write(call.Stdout, b.format)
}

// debugDir returns the folder of debug files beside a binary, or else the binary's own folder.
func debugDir(binary string) string {
	dir := filepath.Join(filepath.Dir(binary), "debug")
	if _, err := os.Stat(dir); err != nil {
		return filepath.Dir(binary)
	}
	return dir
}

// tool returns the command for a program, preferring Debian's name for LLVM 19's.
func tool(name string) string {
	if _, err := exec.LookPath(name + "-19"); err == nil {
		return name + "-19"
	}
	return name
}
