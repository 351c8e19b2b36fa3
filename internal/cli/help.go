package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpWidth is the most columns that help takes, however wide the terminal is.
const helpWidth = 100

// helpFunc returns the function that prints the help of the cobra command that was built from c.
func (c Command) helpFunc(built *cobra.Command) func(*cobra.Command, []string) {
	standard := built.HelpFunc()
	return func(command *cobra.Command, args []string) {
		if command != built { // one of cobra's own subcommands, such as completion
			standard(command, args)
			return
		}
		c.writeHelp(command.OutOrStdout(), command.CommandPath(), command.Flags())
	}
}

func (c Command) writeHelp(w io.Writer, path string, flags *pflag.FlagSet) {
	fmt.Fprintf(w, "Usage: %s %s\n\n%s\n\n", path, c.Args, strings.TrimSpace(c.About))
	if len(c.Subcommands) > 0 {
		fmt.Fprintln(w, "Subcommands, each with its own --help:")
		for _, subcommand := range c.Subcommands {
			fmt.Fprintf(w, "  %-9s %s\n", subcommand.Name, subcommand.Summary)
		}
		fmt.Fprintln(w)
	}
	flags.VisitAll(func(f *pflag.Flag) {
		// pflag prints "[=true|false]" after a flag that it recognises as a switch, so hide the type.
		if f.Value.Type() == "bool" {
			f.Value, f.NoOptDefVal = struct{ pflag.Value }{f.Value}, ""
		}
	})
	fmt.Fprintf(w, "Flags:\n%s", flags.FlagUsagesWrapped(min(Width(w), helpWidth)))
	if len(c.Examples) > 0 {
		fmt.Fprint(w, "\nExamples:")
	}
	for _, e := range c.Examples {
		fmt.Fprintf(w, "\n  # %s\n  %s\n", e.What, e.Line)
	}
}
