package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/suggest"
)

// Command is a program or one of its subcommands.
type Command struct {
	Name     string // such as "binsize-query" or "top"
	Summary  string // one line for the parent's list of subcommands
	Args     string // such as "[PROFILE] [flags]"
	About    string
	Examples []Example

	// MinArgs and MaxArgs bound the number of arguments that are not flags.
	MinArgs, MaxArgs int
	// Setup registers the command's flags, and returns the function to call
	// once they are parsed. A command has either Setup or Subcommands.
	Setup       func(*pflag.FlagSet) func(Call) error
	Subcommands []Command
}

// AnyNumber is the [Command.MaxArgs] of a command that has no limit.
const AnyNumber = 1 << 30

// Example is a command line and what it is good for.
type Example struct {
	What string
	Line string
}

// Call is one run of a command.
type Call struct {
	Context        context.Context
	Args           []string // the arguments that are not flags
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run parses args, which do not include the program's name, and runs the command.
func (c Command) Run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	root := c.build()
	root.SetArgs(append([]string{}, args...)) // for nil, cobra would take the process's
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetVersionTemplate(c.Name + " {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	root.SilenceErrors, root.SilenceUsage = true, true
	// An input that happens to be called "completion" is still an input.
	if _, err := os.Lstat("completion"); err == nil && c.Subcommands == nil {
		root.CompletionOptions.DisableDefaultCmd = true
	}
	return root.Execute()
}

func (c Command) build() *cobra.Command {
	command := &cobra.Command{Use: c.Name, Short: c.Summary, Version: Version(), Args: cobra.ArbitraryArgs}
	flags := command.Flags()
	flags.SortFlags = false
	if c.Setup != nil {
		run := c.Setup(flags)
		command.RunE = func(command *cobra.Command, args []string) error {
			if err := c.checkArgs(command, args); err != nil {
				return err
			}
			return run(Call{command.Context(), args, command.InOrStdin(), command.OutOrStdout(), command.ErrOrStderr()})
		}
	} else {
		for _, subcommand := range c.Subcommands {
			command.AddCommand(subcommand.build())
		}
		command.RunE = func(_ *cobra.Command, args []string) error { return c.noSubcommand(args) }
		command.FParseErrWhitelist.UnknownFlags = true // the missing subcommand is the fault to report
	}
	flags.BoolP("help", "h", false, "show this help")
	flags.Bool("version", false, "show the version")
	command.SetHelpFunc(c.helpFunc(command))
	registerChoices(command)
	return command
}

func (c Command) checkArgs(command *cobra.Command, args []string) error {
	switch {
	case len(args) < c.MinArgs:
		return Usagef("an argument is missing; usage: %s %s", command.CommandPath(), c.Args)
	case len(args) > c.MaxArgs:
		return Usagef("%s is one argument too many; usage: %s %s", escape.Shell(args[c.MaxArgs]), command.CommandPath(), c.Args)
	}
	return nil
}

// noSubcommand returns the error for arguments that start with no known subcommand.
func (c Command) noSubcommand(args []string) error {
	var names []string
	for _, subcommand := range c.Subcommands {
		names = append(names, subcommand.Name)
	}
	problem := "a subcommand is missing"
	if len(args) > 0 {
		problem = fmt.Sprintf("no subcommand is called %q", args[0])
		if suggestion := suggest.DidYouMean(args[0], names); suggestion != "" {
			return Usagef("%s%s", problem, suggestion)
		}
	}
	return Usagef("%s; start with one of %s (see %s --help)", problem, strings.Join(names, ", "), c.Name)
}

// flagError turns a pflag error into a usage error, and suggests the right spelling of an unknown flag.
func flagError(command *cobra.Command, err error) error {
	suggestion := ""
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		var known []string
		command.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
		suggestion = suggest.DidYouMean("--"+unknown.GetSpecifiedName(), known)
	}
	return Usagef("%w%s (see %s --help)", err, suggestion, command.CommandPath())
}

// Version returns the version of the module that the program was built from.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// JobsFlag adds -j, which sets GOMAXPROCS as soon as it is parsed.
func JobsFlag(flags *pflag.FlagSet) {
	flags.FuncP("jobs", "j", "use at most `N` threads (default: one for each core)", func(s string) error {
		n, err := strconv.Atoi(s)
		if err != nil || n < 1 {
			return errors.New("want a number of threads, at least 1")
		}
		runtime.GOMAXPROCS(n)
		return nil
	})
}
