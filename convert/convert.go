// Package convert writes a size profile, or a part of one, in the formats of
// other tools: the Firefox Profiler, pprof, flame graphs, KCachegrind and data frames.
//
// A conversion selects bytes, arranges them as a tree, folds that until the
// output fits, and writes it. No stage samples or drops bytes, so every output
// sums to the selection.
package convert

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/category"
	"github.com/binsize/binsize/internal/checkout"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/group"
	"github.com/binsize/binsize/internal/mapped"
	"github.com/binsize/binsize/internal/report"
	"github.com/binsize/binsize/internal/selection"
	"github.com/binsize/binsize/internal/tree"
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

func (j *job) run(w io.Writer) error {
	if err := j.arrange(); err != nil {
		return err
	}
	if err := j.openCode(); err != nil {
		return err
	}
	if err := j.loadHistory(); err != nil {
		return err
	}
	err := j.fit(w, cmp.Or(j.opts.MaxOutput, j.output.maxOutput))
	j.reportSources()
	return err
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

// A job is one conversion: all that does not depend on how much is folded.
type job struct {
	Result
	opts    Options
	output  output
	profile *format.Profile
	tree    *tree.Tree
	sides   []side
	sizes   sizes
	files   mapped.Files
	history *report.History
	code    *code
	colors  []string // of the categories from a file
	sources sources
}

// A side is the selection from one build. A difference has two.
type side struct {
	*selection.Selection
	leaf       []int32
	categories group.Categories
	sign       int64
}

// arrange selects the bytes and builds their tree.
func (j *job) arrange() error {
	if err := j.selectSides(); err != nil {
		return err
	}
	if err := j.categorize(); err != nil {
		return err
	}
	by := tree.ByPath
	if j.opts.ByScope {
		by = tree.ByScope
	}
	if j.opts.Base == nil {
		j.tree = tree.Build(j.sides[0].Selection, by)
	} else {
		j.tree = tree.Diff(j.sides[1].Selection, j.sides[0].Selection, by)
		j.sides[1].leaf = j.tree.Base.Leaf
	}
	j.sides[0].leaf = j.tree.Leaf
	j.sizes = j.measureNodes()
	return nil
}

func (j *job) selectSides() error {
	var misses []error
	for i, p := range []*format.Profile{j.profile, j.opts.Base} {
		if p == nil {
			break
		}
		s, err := selection.Apply(p, j.opts.selection())
		if _, miss := errors.AsType[*selection.NoMatchError](err); miss {
			misses = append(misses, err)
		} else if err != nil {
			return err
		}
		sign := int64(1 - 2*i)
		j.sides = append(j.sides, side{Selection: s, sign: sign})
		j.Total += sign * s.Total
		for _, match := range s.Matches {
			j.notef("%s%s", []string{"", "in the base, "}[i], match)
		}
	}
	// What only one of two builds has is a change, not a mistake.
	if len(misses) < len(j.sides) {
		return nil
	}
	for _, text := range j.opts.Subtrees {
		if !slices.ContainsFunc(j.sides, func(s side) bool { return s.matched(text) }) {
			selector, _ := selection.Parse(text) // Apply has checked it
			return j.sides[0].NoMatch(selector)
		}
	}
	if !slices.ContainsFunc(j.sides, func(s side) bool { return s.Total > 0 }) {
		return misses[0]
	}
	return nil
}

func (s side) matched(selector string) bool {
	return slices.ContainsFunc(s.Matches, func(m selection.Match) bool { return m.Selector == selector })
}

func (j *job) categorize() error {
	if j.opts.Categories == "" {
		return nil
	}
	set, err := category.Read(j.opts.Categories)
	if err != nil {
		return err
	}
	for i := range j.sides {
		j.sides[i].categories = set.Classify(j.sides[i].Index)
	}
	j.colors, j.Warnings = set.Colors, append(j.Warnings, set.Warnings()...)
	return nil
}

func (j *job) write(w io.Writer, p plan) error {
	// A bufio.Writer keeps its first error, so the outputs need not check each write.
	buffered := bufio.NewWriterSize(w, 1<<16)
	if err := j.output.write(buffered, j.view(p)); err != nil {
		return err
	}
	return buffered.Flush()
}

func (j *job) notef(format string, args ...any) {
	j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
}

func (j *job) warnf(format string, args ...any) {
	j.Warnings = append(j.Warnings, fmt.Sprintf(format, args...))
}
