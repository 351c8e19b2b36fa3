// Package convert writes a size profile, or a part of one, in the formats of
// other tools: the Firefox Profiler, pprof, flame graphs, KCachegrind and data frames.
//
// A conversion selects bytes, arranges them as a tree, gives up detail until
// the output fits, and writes it. No stage samples or drops bytes, so every
// output adds up to the selection.
package convert

import (
	"context"
	"io"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/query"
)

// Options control a conversion. The zero value writes the whole file for the Firefox Profiler.
type Options struct {
	Format Format

	// These choose the bytes to convert, as the fields of [query.Selection] do.
	Subtrees []string
	Include  []string
	Exclude  []string
	Domain   format.Domain
	Inlined  bool
	// Retained adds all that only the chosen bytes keep alive. It needs the reference graph.
	Retained bool

	ByScope bool // group functions by namespace and type instead of by folder and file
	// ByDominator puts each symbol under the one that keeps it alive, as [query.TreeByDominator] does.
	ByDominator bool
	// ByDependency groups functions by dependency, and then by namespace and type.
	ByDependency bool

	Categories string // the path of a category file

	MaxDepth  int   // the most frames in a stack, including the module; 0 for no limit
	MinBytes  int64 // nodes smaller than this are folded into their parents
	MaxOutput int64 // the most bytes to write; 0 for the format's default, negative for no limit

	PerInstruction Instructions
	PathMap        []PathMapping // the first mapping that applies is used
	EmbedSources   bool          // put the text of the source files in Firefox output; no output has any otherwise

	// Base, if set, is an older build. The output then shows what has changed
	// since, with negative sizes for what shrank.
	Base *format.Profile
	// BaseName is what HTML output calls the base, such as "release 1.9".
	BaseName string
	// Releases, oldest first, give HTML output a chart of the selection's size in each.
	// There is no chart with Retained.
	Releases []Release
}

// PathMapping says that a folder or file of the build machine is at another path on this one.
type PathMapping struct{ From, To string }

// Release is a stored profile in the chart of HTML output.
type Release struct {
	Name  string
	Path  string
	Shown bool // whether it is the profile being converted
}

// Instructions says whether runs of code are split into single instructions.
// Splitting needs the binary, at the path that the profile has for it.
type Instructions uint8

// The values of [Options.PerInstruction].
const (
	InstructionsAuto   Instructions = iota // split in Firefox output, if the binary is there
	InstructionsAlways                     // split, and fail with a [*BinaryError] if the binary is not there
	InstructionsNever
)

// Check returns an [*OptionError] or a [*query.SyntaxError] if the options are
// invalid for any profile. Write does the same.
func (o Options) Check() error {
	switch {
	case !o.Format.valid():
		return &OptionError{"Format", "there is no such format"}
	case o.ByScope && o.ByDominator:
		return &OptionError{"ByDominator", "cannot be combined with ByScope"}
	case o.ByDependency && (o.ByScope || o.ByDominator):
		return &OptionError{"ByDependency", "cannot be combined with ByScope or ByDominator"}
	case o.MaxDepth < 0:
		return &OptionError{"MaxDepth", "cannot be negative"}
	case o.MinBytes < 0:
		return &OptionError{"MinBytes", "cannot be negative"}
	case o.PerInstruction == InstructionsAlways && o.Base != nil:
		return &OptionError{"PerInstruction", "a comparison with a base has no addresses"}
	}
	return o.selection().Validate()
}

func (o Options) selection() query.Selection {
	return query.Selection{Subtrees: o.Subtrees, Include: o.Include, Exclude: o.Exclude, Domain: o.Domain, Inlined: o.Inlined}
}

func (o Options) groupBy() tree.GroupBy {
	switch {
	case o.ByDominator:
		return tree.ByDominator
	case o.ByDependency:
		return tree.ByDependency
	case o.ByScope:
		return tree.ByScope
	}
	return tree.ByPath
}

// Write is [WriteContext] with a context that is never cancelled.
func Write(w io.Writer, p *format.Profile, opts Options) (Result, error) {
	return WriteContext(context.Background(), w, p, opts)
}

// WriteContext converts a whole, valid profile, which it does not change.
//
// If it fails, it has written nothing, unless the cause is w, ctx, or a binary
// that changed while it was being read. A selection that matches nothing gives
// a [*query.NoMatchError], and too low a limit gives a [*LimitError]. The
// error wraps [query.ErrNoGraph] if the options need a reference graph that a profile lacks.
func WriteContext(ctx context.Context, w io.Writer, p *format.Profile, opts Options) (Result, error) {
	if err := opts.Check(); err != nil {
		return Result{}, err
	}
	c := &conversion{opts: opts, format: formats[opts.Format]}
	err := c.files.During(func() error { return c.run(ctx, w, p) })
	return c.result, publicError(err)
}
