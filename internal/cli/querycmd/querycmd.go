// Package querycmd is the binsize-query command. Each subcommand is one file that
// builds a [table.Table], and one line in the list of subcommands.
package querycmd

import (
	"fmt"
	"io"
	"strings"

	"github.com/binsize/binsize/internal/base/suggest"
	"github.com/binsize/binsize/internal/cli"
)

type subcommand struct {
	name    string
	summary string
	run     func(*call) error
}

var subcommands = []subcommand{
	{"info", "a profile's totals, modules and labels", runInfo},
	{"explain", "why it is so large, on one screen", runExplain},
	{"top", "the largest sections, files, functions and more", runTop},
	{"tree", "sizes from module down to inlined call", runTree},
	{"lookup", "the inline stack at an address", runLookup},
	{"annotate", "source lines with their bytes", runAnnotate},
	{"check", "check sizes against limits, for CI", runCheck},
	{"diff", "what grew and what shrank between two builds", runDiff},
	{"compare", "several builds side by side", runCompare},
	{"history", "sizes across the releases of an archive", runHistory},
	{"verify", "check that a profile is whole and adds up", runVerify},
}

// Run is the whole command.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	if len(args) == 2 && args[0] == "help" {
		args = []string{args[1], "--help"}
	} else if len(args) == 1 && args[0] == "help" {
		args = []string{"--help"}
	}
	var names []string
	for _, s := range subcommands {
		if len(args) > 0 && args[0] == s.name {
			c := &call{name: s.name, args: args[1:], stdin: stdin, stdout: stdout, stderr: stderr}
			defer c.close()
			return s.run(c)
		}
		names = append(names, s.name)
	}
	problem := "a subcommand is missing"
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		if suggestion := suggest.DidYouMean(args[0], names); suggestion != "" {
			return cli.Usagef("no subcommand is called %q%s", args[0], suggestion)
		}
		problem = fmt.Sprintf("no subcommand is called %q", args[0])
	} else if command := overview(); len(args) == 1 {
		if err := command.Parse(command.Flags(), args, stdout); err != nil {
			return err
		}
	}
	return cli.Usagef("%s; start with one of %s (see binsize-query --help)", problem, strings.Join(names, ", "))
}

func overview() cli.Command {
	var about strings.Builder
	about.WriteString(`Answer questions about where a binary's bytes come from.

PROFILE is a folder from binsize-extract, or a binary, which is extracted on the
fly. Without it, the only *.binsize in the current folder is meant.

Subcommands, each with its own --help:
`)
	for _, s := range subcommands {
		fmt.Fprintf(&about, "  %-9s %s\n", s.name, s.summary)
	}
	return cli.Command{
		Name: "binsize-query", Args: "SUBCOMMAND [PROFILE] [flags]", About: about.String(),
		Examples: []cli.Example{
			{What: "The largest functions and data objects", Line: "binsize-query top app.binsize"},
			{What: "What costs the most by being inlined", Line: "binsize-query top --by function --sort inlined"},
			{What: "One part of a library, as a tree", Line: "binsize-query tree --subtree libxul::dom"},
		},
	}
}
