package querycmd

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/atomicfile"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

// call is one run of a subcommand, which calls flags, adds its own, calls
// parse, opens profiles, and writes a table.
type call struct {
	ctx            context.Context
	name           string
	args           []string // after parse, those that are not flags
	stdin          io.Reader
	stdout, stderr io.Writer

	format  table.Format
	output  string
	command cli.Command
	flagSet *pflag.FlagSet
	sources []*load.Source
	opener  load.Opener
	read    []string // further files that it has read
}

// many is the limit of a subcommand that takes any number of arguments.
const many = 1 << 30

// flags returns the subcommand's flag set. The command needs no name.
func (c *call) flags(command cli.Command) *pflag.FlagSet {
	command.Name = "binsize-query " + c.name
	c.command, c.flagSet = command, command.Flags()
	return c.flagSet
}

// parse adds the flags that all subcommands have, parses, and checks the number of arguments.
func (c *call) parse(fewest, most int) error {
	c.addFlags()
	if err := c.command.Parse(c.flagSet, c.args, c.stdout); err != nil {
		return err
	}
	c.chooseFormat()
	switch c.args = c.flagSet.Args(); {
	case len(c.args) < fewest:
		return cli.Usagef("an argument is missing; usage: %s %s", c.command.Name, c.command.Args)
	case len(c.args) > most:
		return cli.Usagef("%s is one argument too many; usage: %s %s", escape.Shell(c.args[most]), c.command.Name, c.command.Args)
	}
	return nil
}

// addFlags registers the flags that all subcommands have.
func (c *call) addFlags() {
	c.flagSet.VarP(&c.format, "format", "f", "write a `FORMAT`: table, json, csv or markdown")
	cli.Complete(c.flagSet, "format", "table", "json", "csv", "markdown")
	c.flagSet.StringVarP(&c.output, "output", "o", "", "write to `FILE`; .json, .csv and .md choose the format")
	c.opener.Extraction.Add(c.flagSet)
	cli.JobsFlag(c.flagSet)
}

func (c *call) start(in cli.Call) {
	c.ctx, c.args, c.stdin, c.stdout, c.stderr = in.Context, in.Args, in.Stdin, in.Stdout, in.Stderr
}

var formatsByExtension = map[string]table.Format{".json": table.JSON, ".csv": table.CSV, ".md": table.Markdown}

// chooseFormat goes by the output's extension, unless --format was given.
func (c *call) chooseFormat() {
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

// open opens a PROFILE argument, which may be empty, until the call ends.
func (c *call) open(path string) (*load.Source, error) {
	source, err := load.Open(path, c.stderr)
	if err == nil {
		c.sources = append(c.sources, source)
	}
	return source, err
}

// openProfile opens a PROFILE argument, which may be empty, until the call ends.
func (c *call) openProfile(path string) (*query.Profile, error) {
	return c.opener.Open(c.ctx, path, c.stderr)
}

func (c *call) close() {
	c.opener.Close()
	for _, source := range c.sources {
		source.Close()
	}
}

// forPeople reports whether the result is to be read rather than parsed.
func (c *call) forPeople() bool { return c.format == table.Text || c.format == table.Markdown }

// write writes the result. Programs get the first table, and people all.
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
	if err := cli.CheckOutput(c.output, c.inputs()...); err != nil {
		return err
	}
	if err := atomicfile.File(c.output, fill); err != nil {
		return err
	}
	cli.Notef(c.stderr, "wrote %s", c.output)
	return nil
}

// inputs returns the profiles and the files of rules that the call has read.
func (c *call) inputs() []string {
	paths := slices.Concat(c.read, c.opener.Inputs())
	for _, source := range c.sources {
		paths = append(paths, source.Path)
	}
	for _, name := range []string{"categories", "budget"} {
		if flag := c.flagSet.Lookup(name); flag != nil {
			paths = append(paths, flag.Value.String())
		}
	}
	return paths
}

// debugNote points at --domain vm if debug info drowns all else, and the user has chosen no domain.
func (c *call) debugNote(p *format.Profile) []string {
	var debug int64
	for i := range p.Sections {
		if p.Sections[i].Kind == format.SectionDebug {
			debug += p.Sections[i].Size
		}
	}
	total := p.Total(format.DomainFile)
	if 2*debug <= total || c.flagSet.Changed("domain") {
		return nil
	}
	return []string{fmt.Sprintf("Debug info is %d%% of the file; --domain vm counts only what is loaded.", 100*debug/total)}
}

// limitFlag registers -n, the number of rows to show. Zero means all.
func limitFlag(flags *pflag.FlagSet, rows uint) *uint {
	return flags.UintP("rows", "n", rows, "show `N` rows and sum up the rest as [other]; 0 shows all")
}
