package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/base/suggest"
)

// Command describes a command or subcommand for its --help.
type Command struct {
	Name     string // such as "binsize-query top"
	Args     string // such as "[PROFILE] [flags]"
	About    string
	Examples []Example
}

// Example is a command line and what it is good for.
type Example struct {
	What string
	Line string
}

// Flags returns an empty flag set for [Command.Parse].
func (c Command) Flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	return flags
}

// Parse adds --help and --version to flags and parses args. The command must
// return any error as it is: after printing the help or the version, Parse
// returns one that [Report] takes for success.
func (c Command) Parse(flags *pflag.FlagSet, args []string, stdout io.Writer) error {
	help := flags.BoolP("help", "h", false, "show this help")
	version := flags.Bool("version", false, "show the version")
	if err := flags.Parse(args); err != nil {
		return Usagef("%w%s (see %s --help)", err, suggestFlag(flags, err), c.Name)
	}
	var text string
	switch {
	case *help:
		text = c.help(flags, min(Width(stdout), helpWidth))
	case *version:
		program, _, _ := strings.Cut(c.Name, " ")
		text = program + " " + Version() + "\n"
	default:
		return nil
	}
	if _, err := io.WriteString(stdout, text); err != nil {
		return err
	}
	return errDone
}

const helpWidth = 100

func (c Command) help(flags *pflag.FlagSet, width int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Usage: %s %s\n\n%s\n\n", c.Name, c.Args, strings.TrimSpace(c.About))
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Value.Type() == "bool" { // pflag puts "[=true|false]" after what it knows for a switch
			f.Value, f.NoOptDefVal = struct{ pflag.Value }{f.Value}, ""
		}
	})
	fmt.Fprintf(&b, "Flags:\n%s", flags.FlagUsagesWrapped(width))
	for i, e := range c.Examples {
		if i == 0 {
			b.WriteString("\nExamples:")
		}
		fmt.Fprintf(&b, "\n  # %s\n  %s\n", e.What, e.Line)
	}
	return b.String()
}

func suggestFlag(flags *pflag.FlagSet, err error) string {
	name, ok := strings.CutPrefix(err.Error(), "unknown flag: ")
	if !ok {
		return ""
	}
	var known []string
	flags.VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
	return suggest.DidYouMean(name, known)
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
	flags.FuncP("jobs", "j", "use at most `N` threads (default: all processors)", func(s string) error {
		n, err := strconv.Atoi(s)
		if err != nil || n < 1 {
			return errors.New("want a number of threads, at least 1")
		}
		runtime.GOMAXPROCS(n)
		return nil
	})
}
