// Package convert writes a size profile, or a part of one, in the formats of
// other tools: the Firefox Profiler, pprof, flame graphs, KCachegrind and data frames.
//
// A conversion selects bytes, arranges them as a tree, folds that until the
// output fits, and writes it. No stage samples or drops bytes, so every output
// sums to the selection.
package convert

import (
	"io"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/cli"
)

// Options are the flags of binsize-convert. The zero value writes the whole
// file for the Firefox Profiler.
type Options struct {
	Format Format

	Subtrees   []string // selectors, such as "libxul::dom", of which a byte must match one
	Include    []string // regular expressions on any frame's function or file
	Exclude    []string
	Domain     format.Domain
	Inlined    bool   // place each byte by its innermost function
	ByScope    bool   // group by namespaces and types, not by folders and file
	Categories string // path of a category file

	MaxDepth  int   // most frames in a stack, the module's included; 0 for any number
	MinBytes  int64 // smallest node that is not folded into its parent
	MaxOutput int64 // most bytes to write; 0 for the format's default, negative for any number

	PerInstruction Instructions
	PathMap        []PathMapping // the first that applies is used
	EmbedSources   bool          // put the text of the source files in Firefox output

	// Base, if set, is an older build. The output then has what changed since,
	// with negative sizes for what shrank.
	Base *format.Profile
	// Releases, oldest first, give HTML output a chart of the selection's size in each.
	Releases []Release
}

// PathMapping moves the files in a folder of the build machine, or one file, to a local place.
type PathMapping struct{ From, To string }

// Instructions says whether runs of code are split into single instructions.
// That needs the binary, at the path that the profile has for it.
type Instructions uint8

// The values of [Options.PerInstruction].
const (
	InstructionsAuto   Instructions = iota // in Firefox output, if the binary is at hand
	InstructionsAlways                     // it is an error if the binary is not
	InstructionsNever
)

// Result describes a finished conversion.
type Result struct {
	Total    int64    // the sum of the sizes in the output
	Notes    []string // for people: what matched, what was folded, and how to get it back
	Warnings []string
}

// Write converts a whole, valid profile. Any error but one from w, or from a
// binary that changes meanwhile, comes before the first byte is written.
func Write(w io.Writer, p *format.Profile, opts Options) (Result, error) {
	if err := opts.Check(); err != nil {
		return Result{}, err
	}
	j := &job{opts: opts, output: outputs[opts.Format], profile: p}
	for _, m := range opts.PathMap {
		j.sources.mappings = append(j.sources.mappings, checkout.Mapping(m))
	}
	err := j.files.During(func() error { return j.run(w) })
	return j.Result, err
}

// Check reports what is wrong with the options whatever the profile.
func (o Options) Check() error {
	switch {
	case int(o.Format) >= len(outputs):
		return cli.Usagef("there is no format %d", o.Format)
	case o.MaxDepth < 0 || o.MinBytes < 0:
		return cli.Usagef("--max-depth and --min-bytes cannot be negative")
	case o.PerInstruction == InstructionsAlways && o.Base != nil:
		return cli.Usagef("a difference has no addresses; leave out --per-instruction or --base")
	}
	return o.selection().Check()
}

func (o Options) selection() selection.Options {
	return selection.Options{Subtrees: o.Subtrees, Include: o.Include, Exclude: o.Exclude, Domain: o.Domain, Inlined: o.Inlined}
}
