package querycmd

import (
	"context"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/base/atomicfile"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

// call is one run of a subcommand. It opens the profiles and writes the result.
type call struct {
	ctx            context.Context
	args           []string // the arguments that are not flags
	stdin          io.Reader
	stdout, stderr io.Writer

	flagSet *pflag.FlagSet
	format  table.Format
	output  string
	opener  load.Opener
	read    []string // the files that it has read, apart from the opener's
}

// newCall registers the flags that all subcommands have.
func newCall(flags *pflag.FlagSet) *call {
	c := &call{flagSet: flags}
	flags.VarP(&c.format, "format", "f", "write a `FORMAT`: table, json, csv or markdown")
	cli.Complete(flags, "format", "table", "json", "csv", "markdown")
	flags.StringVarP(&c.output, "output", "o", "", "write to `FILE`; .json, .csv and .md choose the format")
	c.opener.Extraction.Add(flags)
	cli.JobsFlag(flags)
	return c
}

var formatsByExtension = map[string]table.Format{".json": table.JSON, ".csv": table.CSV, ".md": table.Markdown}

// start is called once the flags are parsed.
func (c *call) start(in cli.Call) {
	c.ctx, c.args, c.stdin, c.stdout, c.stderr = in.Context, in.Args, in.Stdin, in.Stdout, in.Stderr
	if !c.flagSet.Changed("format") {
		c.format = formatsByExtension[strings.ToLower(filepath.Ext(c.output))]
	}
}

// addInput notes a file that the call reads, so that the output cannot replace it.
func (c *call) addInput(path string) { c.read = append(c.read, path) }

// firstArg returns the first argument, or "" if there is none.
func (c *call) firstArg() string {
	if len(c.args) > 0 {
		return c.args[0]
	}
	return ""
}

// profileAndName returns the arguments "[PROFILE] NAME". what says what the name stands for.
func (c *call) profileAndName(what string) (path, name string, err error) {
	name = c.args[len(c.args)-1]
	switch {
	case name == "":
		return "", "", cli.Usagef("the name of %s is empty", what)
	case len(c.args) == 2:
		return c.args[0], name, nil
	case filepath.Ext(filepath.Clean(name)) == ".binsize":
		return "", "", cli.Usagef("name %s after %s", what, name)
	}
	return "", name, nil
}

// openProfile opens a PROFILE argument, which may be empty, until the call ends.
func (c *call) openProfile(path string) (*query.Profile, error) {
	return c.opener.Open(c.ctx, path, c.stderr)
}

// forPeople reports whether the result is to be read rather than parsed.
func (c *call) forPeople() bool { return c.format == table.Text || c.format == table.Markdown }

// write writes the result. JSON and CSV have only the first table.
func (c *call) write(tables ...*table.Table) error {
	if !c.forPeople() {
		tables = tables[:1]
	}
	return c.writeWith(func(w io.Writer) error {
		for i, t := range tables {
			if i > 0 {
				if _, err := io.WriteString(w, "\n"); err != nil {
					return err
				}
			}
			if err := t.Write(w, c.format); err != nil {
				return err
			}
		}
		return nil
	})
}

// writeWith lets fill write the result, to standard output or to the file of -o.
func (c *call) writeWith(fill func(io.Writer) error) error {
	if c.output == "" || c.output == "-" {
		return fill(c.stdout)
	}
	if err := c.opener.CheckOutput(c.output, c.read...); err != nil {
		return err
	}
	if err := atomicfile.File(c.output, fill); err != nil {
		return err
	}
	cli.Notef(c.stderr, "wrote %s", c.output)
	return nil
}

// limitFlag registers -n, the number of rows to show. Zero means all.
func limitFlag(flags *pflag.FlagSet, rows uint) *uint {
	return flags.UintP("rows", "n", rows, "show `N` rows and sum up the rest as [other]; 0 shows all")
}

// asLimit converts the value of a flag such as -n to an int. A huge one must not wrap around.
func asLimit(n uint) int { return int(min(n, math.MaxInt32)) }
