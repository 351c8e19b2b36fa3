package convertcmd

import (
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
	"github.com/binsize/binsize/internal/cli/queryflags"
	"github.com/binsize/binsize/query"
)

// flags holds the values of the command's flags.
type flags struct {
	set *pflag.FlagSet

	options convert.Options // the fields that a flag sets directly

	selection           query.Selection
	groupBy             query.TreeGrouping
	minBytes, maxOutput cli.Size
	perInstruction      bool

	output           string
	open             bool
	base             string
	product, release string
	opener           load.Opener
}

func addFlags(set *pflag.FlagSet) *flags {
	f := &flags{set: set}
	set.StringVarP(&f.output, "output", "o", "", "write to `FILE`, gzipped if it ends in .gz, or to standard output if it is - (default: named after the profile)")
	formats := []string{"firefox", "pprof", "csv", "folded", "callgrind", "arrow", "parquet", "html"}
	set.FuncP("format", "f", "write `FORMAT`: "+strings.Join(formats, ", ")+" (default: by the output's name, or firefox)", f.setFormat)
	cli.Complete(set, "format", formats...)
	queryflags.Selection(set, &f.selection)
	queryflags.Retained(set, &f.options.Retained)
	queryflags.GroupBy(set, &f.groupBy)
	set.StringVar(&f.options.Categories, "categories", "", "sort bytes into the categories that the TOML `FILE` defines")
	set.IntVar(&f.options.MaxDepth, "max-depth", 0, "keep `N` levels, of which the module is the first, and fold the rest into them")
	set.Var(&f.minBytes, "min-bytes", "fold nodes under this `SIZE` into their parents")
	set.Var(&f.maxOutput, "max-output", "give up detail until the output has at most this `SIZE` before gzip; 0 is no limit (default for firefox: 100MB, for html: 10MB)")
	set.BoolVar(&f.perInstruction, "per-instruction", false, "give each instruction its own size (default for firefox, if the binary is there)")
	queryflags.PathMap(set, func(m checkout.Mapping) { f.options.PathMap = append(f.options.PathMap, convert.PathMapping(m)) })
	set.BoolVar(&f.options.EmbedSources, "embed-sources", false, "put the text of the source files in Firefox output")
	set.StringVar(&f.base, "base", "", "write what changed since the profile, binary or archived release `OLD`")
	set.StringVar(&f.product, "product", "", "from an archive, take the product called `NAME`")
	set.StringVar(&f.release, "release", "", "from an archive, take the release called `NAME` (default: the latest)")
	set.BoolVar(&f.open, "open", false, "show firefox output and its sources in the Firefox Profiler through samply, or html in a browser")
	f.opener.Extraction.Add(set)
	cli.JobsFlag(set)
	return f
}

func (f *flags) setFormat(name string) (err error) {
	f.options.Format, err = convert.ParseFormat(name)
	return err
}

// hasUnknownExtension reports whether the output's name had to choose the format, and suggests one that does not exist.
func (f *flags) hasUnknownExtension() bool {
	_, known := convert.FormatOf(f.output)
	return !f.set.Changed("format") && !known && filepath.Ext(f.output) != ""
}

// parse checks the command line, and returns the options that it gives.
func (f *flags) parse(call cli.Call) (convert.Options, error) {
	o := f.conversionOptions()
	isText := o.Format == convert.CSV || o.Format == convert.Folded || o.Format == convert.Callgrind
	switch {
	case len(call.Args) > 1:
		return o, cli.Usagef("want one PROFILE, but got %s; the output's name goes after -o", strings.Join(call.Args, " "))
	case f.set.Changed("base") && f.base == "":
		return o, cli.Usagef("--base is empty")
	case f.open && o.Format != convert.Firefox && o.Format != convert.HTML:
		return o, cli.Usagef("--open shows firefox or html output, not %s", o.Format)
	case f.open && f.output == "-":
		return o, cli.Usagef("--open needs a file; leave out -o -")
	case f.output == "-" && !isText && cli.IsTerminal(call.Stdout):
		return o, cli.Usagef("%s output is not for a terminal; redirect it, or name a file after -o", o.Format)
	}
	return o, o.Check()
}

func (f *flags) conversionOptions() convert.Options {
	o := f.options
	if !f.set.Changed("format") {
		o.Format, _ = convert.FormatOf(f.output)
	}
	o.Subtrees, o.Include, o.Exclude = f.selection.Subtrees, f.selection.Include, f.selection.Exclude
	o.Domain, o.Inlined = f.selection.Domain, f.selection.Inlined
	o.ByScope = f.groupBy == query.TreeByScope
	o.ByDominator = f.groupBy == query.TreeByDominator
	o.ByDependency = f.groupBy == query.TreeByDependency
	o.MinBytes, o.MaxOutput = int64(f.minBytes), int64(f.maxOutput)
	if f.set.Changed("max-output") && f.maxOutput == 0 {
		o.MaxOutput = -1
	}
	switch {
	case f.perInstruction:
		o.PerInstruction = convert.InstructionsAlways
	case f.set.Changed("per-instruction"):
		o.PerInstruction = convert.InstructionsNever
	}
	return o
}
