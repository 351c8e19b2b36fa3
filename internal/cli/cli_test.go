package cli

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// tool has the subcommand "sub", which prints its flag --by and its one argument.
var tool = Command{Name: "tool", Args: "SUBCOMMAND", About: "Does things.", Subcommands: []Command{{
	Name: "sub", Summary: "does it", Args: "FILE", About: "Does it.", Examples: []Example{{"Try", "tool sub x"}},
	MinArgs: 1, MaxArgs: 1,
	Setup: func(flags *pflag.FlagSet) func(Call) error {
		by := flags.String("by", "", "")
		CompleteList(flags, "by", "file", "section")
		flags.String("domain", "", "")
		Complete(flags, "domain", "vm", "ram")
		JobsFlag(flags)
		return func(c Call) error {
			_, err := fmt.Fprint(c.Stdout, *by, c.Args)
			return err
		}
	},
}}}

func TestCommandLines(t *testing.T) {
	for _, c := range []struct {
		line           string
		code           int
		stdout, stderr string // what they start with
	}{
		{"sub x --by file", 0, "file[x]", ""},
		{"sub --help", 0, "Usage: tool sub FILE\n\nDoes it.\n", ""},
		{"help sub", 0, "Usage: tool sub FILE\n", ""},
		{"--help", 0, "Usage: tool SUBCOMMAND\n\nDoes things.\n\nSubcommands, each with its own --help:\n  sub       does it\n", ""},
		{"sub --version", 0, "tool (devel)\n", ""},
		{"completion bash", 0, "# bash completion", ""},
		{"__complete sub --domain=", 0, "vm\nram\n", "Completion ended"},
		{"__complete sub --by=file,", 0, "file,section\n:", "Completion ended"},
		{"", 2, "", "tool: a subcommand is missing; start with one of sub"},
		{"sup --by file", 2, "", "tool: no subcommand is called \"sup\"; did you mean sub?"},
		{"sub", 2, "", "tool: an argument is missing; usage: tool sub FILE"},
		{"sub x y", 2, "", "tool: y is one argument too many"},
		{"sub --job=1", 2, "", "tool: unknown flag: --job; did you mean --jobs? (see tool sub --help)\n"},
	} {
		var stdout, stderr strings.Builder
		code := Report("tool", tool.Run(strings.Fields(c.line), nil, &stdout, &stderr), &stderr)
		if code != c.code || !strings.HasPrefix(stdout.String(), c.stdout) || !strings.HasPrefix(stderr.String(), c.stderr) {
			t.Errorf("%s: exit %d, %q and %q; want %d, %q and %q", c.line, code, &stdout, &stderr, c.code, c.stdout, c.stderr)
		}
	}
}

func TestExitCodes(t *testing.T) {
	for _, c := range []struct {
		err    error
		code   int
		stderr string
	}{
		{nil, 0, ""},
		{errors.New("a\x1b"), 1, "tool: a\\x1b\n"},
		{fmt.Errorf("flash is %w", ErrOverBudget), 3, "tool: flash is over budget\n"},
	} {
		var stderr strings.Builder
		if code := Report("tool", c.err, &stderr); code != c.code || stderr.String() != c.stderr {
			t.Errorf("%v: exit %d and %q, want %d and %q", c.err, code, &stderr, c.code, c.stderr)
		}
	}
}
