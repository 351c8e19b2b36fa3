// Package querycmd is the binsize-query command. Each subcommand is one file,
// which registers its flags, asks package query, and lays the result out as a table.
package querycmd

import (
	"io"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/queryflags"
)

var command = cli.Command{
	Name: "binsize-query", Args: "SUBCOMMAND [PROFILE] [flags]",
	About: `Answer questions about where a binary's bytes come from.

PROFILE is a folder from binsize-extract, or a binary, which is extracted on the
fly. Without it, the only *.binsize in the current folder is meant.`,
	Examples: []cli.Example{
		{What: "The largest functions and data objects", Line: "binsize-query top app.binsize"},
		{What: "What costs the most by being inlined", Line: "binsize-query top --by function --sort inlined"},
		{What: "One part of a library, as a tree", Line: "binsize-query tree --subtree libxul::dom"},
		{What: "Complete subcommands, flags and their values in bash", Line: "source <(binsize-query completion bash)"},
	},
	Subcommands: []cli.Command{
		subcommand("info", "a profile's totals, modules and labels", infoCommand, setupInfo),
		subcommand("explain", "why it is so large, on one screen", explainCommand, setupExplain),
		subcommand("top", "the largest sections, files, functions and more", topCommand, setupTop),
		subcommand("tree", "sizes from module down to inlined call", treeCommand, setupTree),
		subcommand("why", "why something is linked, and what removing it would save", whyCommand, setupWhy),
		subcommand("duplicates", "identical functions, data and files", duplicatesCommand, setupDuplicates),
		subcommand("lookup", "the inline stack at an address", lookupCommand, setupLookup),
		subcommand("annotate", "source lines with their bytes", annotateCommand, setupAnnotate),
		subcommand("check", "check sizes against limits, for CI", checkCommand, setupCheck),
		subcommand("diff", "what grew and what shrank between two builds", diffCommand, setupDiff),
		subcommand("compare", "several builds side by side", compareCommand, setupCompare),
		subcommand("history", "sizes across the releases of an archive", historyCommand, setupHistory),
		subcommand("verify", "check that a profile is whole and adds up", verifyCommand, setupVerify),
	},
}

// Run is the whole command.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	return command.Run(args, stdin, stdout, stderr)
}

// subcommand completes a subcommand with the flags that all have. setup registers
// the subcommand's own flags, and returns the function that runs it.
func subcommand(name, summary string, sub cli.Command, setup func(*pflag.FlagSet) func(*call) error) cli.Command {
	sub.Name, sub.Summary = name, summary
	sub.Setup = func(flags *pflag.FlagSet) func(cli.Call) error {
		run := setup(flags)
		c := newCall(flags)
		return func(in cli.Call) error {
			c.start(in)
			defer c.opener.Close()
			return queryflags.Advise(run(c))
		}
	}
	return sub
}
