package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/base/suggest"
)

// Flags returns an empty flag set for [Command.Parse].
func (c Command) Flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	return flags
}

// Parse adds --help and --version to flags and parses args.
func (c Command) Parse(flags *pflag.FlagSet, args []string, stdout io.Writer) error {
	help := flags.BoolP("help", "h", false, "show this help")
	version := flags.Bool("version", false, "show the version")
	if err := flags.Parse(args); err != nil {
		suggestion := ""
		if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
			var known []string
			flags.VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
			suggestion = suggest.DidYouMean("--"+unknown.GetSpecifiedName(), known)
		}
		return Usagef("%w%s (see %s --help)", err, suggestion, c.Name)
	}
	switch {
	case *help:
		c.writeHelp(stdout, c.Name, flags)
	case *version:
		program, _, _ := strings.Cut(c.Name, " ")
		_, _ = io.WriteString(stdout, program+" "+Version()+"\n")
	default:
		return nil
	}
	return errDone
}
