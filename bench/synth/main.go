// Command synth generates binaries of any size, with debug info, for measuring
// binsize at the scale of Firefox's xul.dll.
//
// It writes some C++ units, compiles each once, and links as many copies of the
// objects as the size takes. Each copy has other names for its files, classes
// and functions, so no name repeats; the shapes of the code do.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/base/humanize"

	"github.com/binsize/binsize/internal/cli"
)

var command = cli.Command{
	Name: "synth",
	Args: "FOLDER [flags]",
	About: "Writes elf/libxul.so, pe/xul.dll and breakpad/xul.dll, each beside its debug info, in FOLDER/SIZE.\n" +
		"It needs clang, lld and llvm-objcopy, and for Breakpad Mozilla's dump_syms.",
	MinArgs: 1, MaxArgs: 1, Setup: setup,
}

func main() { cli.Main("synth", command.Run) }

func setup(flags *pflag.FlagSet) func(cli.Call) error {
	sizes := flags.StringSlice("sizes", []string{"16MB", "160MB"}, "least sizes of the binaries, without debug info")
	formats := flags.StringSlice("formats", []string{"elf", "pe", "breakpad"}, "what to write; breakpad implies pe")
	distinct := flags.Int("units", 32, "how many different units to compile")
	return func(call cli.Call) error { return run(call, *sizes, *formats, *distinct) }
}

func run(call cli.Call, sizes, formats []string, distinct int) error {
	folder := call.Args[0]
	if distinct < 1 {
		return cli.Usagef("--units must be at least 1")
	}
	bytes := make([]int64, len(sizes))
	for i, size := range sizes {
		var err error
		if bytes[i], err = humanize.ParseSize(size); err != nil {
			return cli.Usagef("--sizes: %w", err)
		}
	}
	var targets []target
	for _, format := range formats {
		t, ok := map[string]target{"elf": elf, "pe": pe, "breakpad": pe}[format]
		if !ok {
			return cli.Usagef("%s is not elf, pe or breakpad", format)
		}
		if !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}

	scratch := filepath.Join(folder, "synth.tmp")
	defer os.RemoveAll(scratch)
	for _, t := range targets {
		cli.Notef(call.Stderr, "compiling %d units for %s", distinct, t.binary)
		p, err := compile(t, distinct, scratch)
		if err != nil {
			return err
		}
		for i, size := range sizes {
			dir := filepath.Join(folder, size)
			if err := p.build(bytes[i], filepath.Join(dir, t.name)); err != nil {
				return err
			}
			fmt.Fprintln(call.Stdout, filepath.Join(dir, t.name, t.binary))
			if t == pe && slices.Contains(formats, "breakpad") {
				if err := dumpSymbols(dir); err != nil {
					return err
				}
				fmt.Fprintln(call.Stdout, filepath.Join(dir, "breakpad", t.binary))
			}
		}
	}
	return nil
}
