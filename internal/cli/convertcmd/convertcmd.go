// Package convertcmd is the command binsize-convert: its flags, files and messages.
package convertcmd

import (
	"cmp"
	"io"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/queryflags"
)

var command = cli.Command{
	Name: "binsize-convert",
	Args: "[PROFILE] [flags]",
	About: `Write a size profile, or a part of one, for the Firefox Profiler or another tool.

PROFILE is a *.binsize folder, a binary or an archive. The default is the only
profile in this folder. Every output adds up to what was selected, however much
detail is left out.`,
	Examples: []cli.Example{
		{What: "Open one part in the Firefox Profiler, with source and assembly", Line: "binsize-convert --subtree libxul::dom --open"},
		{What: "All of a binary, small enough to send", Line: "binsize-convert app.binsize --max-output 20MB -o app.json.gz"},
		{What: "A treemap to show your team", Line: "binsize-convert app.binsize -o app.html"},
		{What: "What keeps the most alive, as a call tree", Line: "binsize-convert app.binsize --group-by dominator --open"},
		{What: "One flat table for pandas or Polars", Line: "binsize-convert app.binsize -o app.parquet"},
		{What: "What changed between two builds", Line: "binsize-convert new.binsize --base old.binsize"},
	},
	MaxArgs: cli.AnyNumber, // parse has a more helpful message for a second argument
	Setup: func(set *pflag.FlagSet) func(cli.Call) error {
		f := addFlags(set)
		return func(call cli.Call) error { return advise(run(call, f)) }
	},
}

// Run is the whole command.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	return command.Run(args, stdin, stdout, stderr)
}

// A job is a conversion whose inputs are loaded.
type job struct {
	cli.Call
	profile *format.Profile
	options convert.Options
}

func run(call cli.Call, f *flags) error {
	options, err := f.parse(call)
	if err != nil {
		return err
	}
	in, err := findInputs(call, f)
	if err != nil {
		return err
	}
	defer f.opener.Close()
	j := &job{Call: call, options: options}
	name, err := j.load(&f.opener, in)
	if err != nil {
		return err
	}

	output := cmp.Or(f.output, j.defaultName(name))
	if f.output == "" {
		err = j.checkDefaultName(output)
	} else {
		err = j.checkChosenName(output, &f.opener, in.archive)
	}
	if err != nil {
		return err
	}

	// Source text stays out of the output unless it was asked for, so --open needs a copy that has it.
	// A diff has no lines, and so no sources to show.
	openCopy := f.open && options.Format == convert.Firefox && in.base == "" && !f.set.Changed("embed-sources")
	result, err := j.write(output)
	for _, m := range result.Messages {
		superseded := openCopy && m.Topic == convert.TopicSourceMoved
		if (m.Warning || err == nil) && !superseded {
			printMessage(call.Stderr, m)
		}
	}
	if err != nil {
		return err
	}
	queryflags.NoteOnDominators(call.Stderr, f.groupBy, f.selection, options.Retained)
	if output == "-" {
		return nil
	}
	if f.hasUnknownExtension() {
		cli.Warnf(call.Stderr, "%s: no format has that extension, so it is the Firefox Profiler's JSON; --format picks another", output)
	}
	j.printWritten(output, result.Total)

	switch {
	case !f.open:
		if viewer, ok := viewers[options.Format]; ok {
			cli.Notef(call.Stderr, "to see it: %s %s", viewer, escape.Shell(output))
		}
		return nil
	case options.Format == convert.HTML:
		return openInBrowser(output)
	}
	return j.openInSamply(output, openCopy, result.Messages)
}

// viewers has the command that shows a file of each format.
var viewers = map[convert.Format]string{
	convert.Firefox:   "samply load",
	convert.Pprof:     "go tool pprof -http=localhost:",
	convert.Callgrind: "kcachegrind",
}
