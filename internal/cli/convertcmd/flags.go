package convertcmd

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/internal/analysis/category"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/queryflags"
	"github.com/binsize/binsize/query"
)

var command = cli.Command{
	Name: "binsize-convert",
	Args: "[PROFILE] [flags]",
	About: `Write a size profile, or a part of one, for the Firefox Profiler or another tool.

PROFILE is a *.binsize folder, a binary or an archive; without it, the only profile
in this folder is meant. However much is folded, every output sums to what was
selected.`,
	Examples: []cli.Example{
		{What: "Open one part in the Firefox Profiler, with source and assembly", Line: "binsize-convert --subtree libxul::dom --open"},
		{What: "All of a binary, small enough to send", Line: "binsize-convert app.binsize --max-output 20MB -o app.json.gz"},
		{What: "A treemap to show your team", Line: "binsize-convert app.binsize -o app.html"},
		{What: "One flat table for pandas or Polars", Line: "binsize-convert app.binsize -o app.parquet"},
		{What: "What changed between two builds", Line: "binsize-convert new.binsize --base old.binsize"},
	},
}

// A request is a parsed command line.
type request struct {
	convert.Options
	profile, base string
	oddExtension  bool   // the output's name suggests a format that there is not
	output        string // empty: pick a name
	open          bool

	product, release string // of an archive
}

func parse(args []string, stdout io.Writer) (*request, error) {
	var (
		r                   request
		selected            query.Selection
		by                  tree.GroupBy
		minBytes, maxOutput cli.Size
	)
	flags := command.Flags()
	flags.StringVarP(&r.output, "output", "o", "", "write to `FILE`, gzipped if it ends in .gz, or to standard output if it is - (default: named after the profile)")
	flags.FuncP("format", "f", "write `FORMAT`: firefox, pprof, csv, folded, callgrind, arrow, parquet or html (default: by the output's name, or firefox)", func(name string) (err error) {
		r.Format, err = convert.ParseFormat(name)
		return err
	})
	queryflags.Selection(flags, &selected)
	flags.Var(&by, "group-by", "arrange functions by source path or by scope")
	categories := category.Flag(flags)
	flags.IntVar(&r.MaxDepth, "max-depth", 0, "keep `N` levels, of which the module is the first, and fold the rest into them")
	flags.Var(&minBytes, "min-bytes", "fold nodes under this `SIZE` into their parents")
	flags.Var(&maxOutput, "max-output", "give up detail until the output has at most this `SIZE` before gzip; 0 is no limit (default for firefox: 100MB, for html: 10MB)")
	perInstruction := flags.Bool("per-instruction", false, "give each instruction its own size (default for firefox, if the binary is at hand)")
	flags.Func("path-map", "look for the build's files under another folder, as `FROM=TO` (repeatable)", func(text string) error {
		m, err := checkout.ParseMapping(text)
		r.PathMap = append(r.PathMap, convert.PathMapping(m))
		return err
	})
	flags.BoolVar(&r.EmbedSources, "embed-sources", false, "put the text of the source files in Firefox output (default with --open)")
	flags.StringVar(&r.base, "base", "", "write what changed since the profile, binary or archived release `OLD`")
	flags.StringVar(&r.product, "product", "", "of an archive, take the product called `NAME`")
	flags.StringVar(&r.release, "release", "", "of an archive, take the release called `NAME` (default: the latest)")
	flags.BoolVar(&r.open, "open", false, "show the output in the Firefox Profiler, through samply; html in a browser")
	cli.JobsFlag(flags)
	if err := command.Parse(flags, args, stdout); err != nil {
		return nil, err
	}
	if flags.NArg() > 1 {
		return nil, cli.Usagef("want one PROFILE, but got %s; the output's name goes after -o", strings.Join(flags.Args(), " "))
	}
	if flags.Changed("base") && r.base == "" {
		return nil, cli.Usagef("--base is empty")
	}

	r.profile = flags.Arg(0)
	r.Subtrees, r.Include, r.Exclude = selected.Subtrees, selected.Include, selected.Exclude
	r.Domain, r.Inlined, r.ByScope, r.Categories = selected.Domain, selected.Inlined, by == tree.ByScope, *categories
	r.MinBytes, r.MaxOutput = int64(minBytes), int64(maxOutput)
	if flags.Changed("max-output") && maxOutput == 0 {
		r.MaxOutput = -1
	}
	if !flags.Changed("format") {
		var known bool
		r.Format, known = convert.FormatOf(r.output)
		r.oddExtension = !known && filepath.Ext(r.output) != ""
	}
	switch {
	case *perInstruction:
		r.PerInstruction = convert.InstructionsAlways
	case flags.Changed("per-instruction"):
		r.PerInstruction = convert.InstructionsNever
	}
	// samply serves a file only under the very path that the debug info spells, "../" and all.
	if r.open && !flags.Changed("embed-sources") {
		r.EmbedSources = true
	}
	return &r, r.check(stdout)
}

func (r *request) check(stdout io.Writer) error {
	switch {
	case r.open && r.Format != convert.Firefox && r.Format != convert.HTML:
		return cli.Usagef("--open shows firefox or html output, not %s", r.Format)
	case r.open && r.output == "-":
		return cli.Usagef("--open needs a file; leave out -o -")
	case r.output == "-" && cli.IsTerminal(stdout) && r.Format != convert.CSV && r.Format != convert.Folded && r.Format != convert.Callgrind:
		return cli.Usagef("%s output is not for a terminal; redirect it, or name a file after -o", r.Format)
	}
	return r.Check()
}
