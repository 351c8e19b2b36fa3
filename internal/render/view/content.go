// Package view prepares a profile for the writers of the output formats.
//
// [Select] selects bytes, and [Selected.Arrange] builds their tree. The result is a [Content],
// which does not depend on how much detail the output has room for.
// [Content.Fold] applies a downsampling plan to it and returns a [View], from
// which a writer reads rows of bytes, each with its stack of calls.
package view

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/category"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/detail"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/render/code"
	"github.com/binsize/binsize/internal/render/downsample"
)

// Options say which bytes an output has and how they are arranged.
type Options struct {
	Selection selection.Options
	Retained  bool // also select what the selection retains
	GroupBy   tree.GroupBy
	Limits    downsample.Limits

	CategoryFile string          // the path of a category file, or ""
	Base         *format.Profile // an older build to subtract, or nil

	PathMap      []checkout.Mapping
	EmbedSources bool
}

// Selected is the bytes of a profile that an output has.
type Selected struct {
	Options
	Profile *format.Profile
	// Builds has the selection from Profile, followed by that from Base if there is one.
	Builds []Build
	// Total is the sum of the sizes of all rows.
	Total int64
	// Categories is nil without a category file.
	Categories *Categories
}

// Content is the selected bytes of a profile, arranged as a tree.
type Content struct {
	*Selected
	Tree    *tree.Tree
	Ranking *downsample.Ranking
	// Instructions splits rows into instructions. It has no binaries until the caller adds them.
	Instructions *code.Splitter
	// ChangedBinaries marks the modules whose binaries a viewer must not disassemble. The caller sets it.
	ChangedBinaries []bool

	sources map[string]checkout.File // the files that have been read, by their paths in the profile
}

// A Build is the selection from one profile.
type Build struct {
	*selection.Selection
	Leaves []int32 // the tree node of each range, or None if it is not selected; set by [Selected.Arrange]

	sign       int64   // 1, or -1 for the base
	categories []int32 // the category of each range, or None; nil without a category file
	sections   []int32 // for each section, a number that it shares with its counterpart in the other build
}

// Categories describes the categories of a category file.
type Categories struct {
	Names    []string
	Colors   []string
	Warnings []string // about rules that matched nothing
}

// Select selects bytes from a profile.
func Select(p *format.Profile, opts Options) (*Selected, error) {
	if err := opts.Selection.CheckProfile(p); err != nil {
		return nil, err
	}
	if opts.Base != nil {
		if err := opts.Selection.CheckProfile(opts.Base); err != nil {
			return nil, fmt.Errorf("in the base: %w", err)
		}
		// Inlined calls that only one profile has would look like a change.
		level := max(p.Detail(), opts.Base.Detail())
		p, opts.Base = detail.Reduce(p, level), detail.Reduce(opts.Base, level)
	}
	builds, err := selectBuilds(p, opts)
	if err != nil {
		return nil, err
	}
	if err := prepare(builds, opts); err != nil {
		return nil, err
	}
	s := &Selected{Options: opts, Profile: p, Builds: builds}
	for _, b := range builds {
		s.Total += b.sign * b.Total
	}
	if opts.CategoryFile != "" {
		s.Categories, err = categorize(builds, opts.CategoryFile)
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Arrange builds the tree of the selected bytes.
func (s *Selected) Arrange() *Content {
	c := &Content{
		Selected:        s,
		Instructions:    code.NewSplitter(s.Profile),
		ChangedBinaries: make([]bool, len(s.Profile.Modules)),
		sources:         map[string]checkout.File{},
	}
	if s.Base == nil {
		c.Tree = tree.Build(s.Builds[0].Selection, s.GroupBy)
	} else {
		c.Tree = tree.Diff(s.Builds[1].Selection, s.Builds[0].Selection, s.GroupBy)
		s.Builds[1].Leaves = c.Tree.Base.Leaf
	}
	s.Builds[0].Leaves = c.Tree.Leaf
	c.Ranking = downsample.Rank(c.Tree, c.Tree.Weights(), s.Limits)
	return c
}

// selectBuilds applies the selection to the profile and to the base, if any.
func selectBuilds(p *format.Profile, opts Options) ([]Build, error) {
	after, err := selection.Apply(p, opts.Selection)
	if opts.Base == nil || (err != nil && !isNoMatch(err)) {
		return []Build{{Selection: after, sign: 1}}, err
	}
	before, baseErr := selection.Apply(opts.Base, opts.Selection)
	if baseErr != nil && !isNoMatch(baseErr) {
		return nil, baseErr
	}
	builds := []Build{{Selection: after, sign: 1}, {Selection: before, sign: -1}}

	// Something that is in only one of the builds was added or removed, which is not an error.
	if err == nil || baseErr == nil {
		return builds, nil
	}
	for _, text := range opts.Selection.Subtrees {
		if !matched(after, text) && !matched(before, text) {
			selector, _ := selection.Parse(text) // Apply has already checked it
			return nil, after.NoMatch(selector)
		}
	}
	if after.Total == 0 && before.Total == 0 {
		return nil, err
	}
	return builds, nil
}

// prepare adds what each selection retains, if that is asked for, and makes the builds ready for grouping.
func prepare(builds []Build, opts Options) error {
	var sectionNames intern.Table[string]
	for i := range builds {
		b := &builds[i]
		err := opts.GroupBy.Check(b.Selection)
		if err == nil && opts.Retained {
			err = b.Retain()
		}
		if err != nil && b.sign < 0 {
			return fmt.Errorf("in the base: %w", err)
		}
		if err != nil {
			return err
		}
		var renamed map[string]string
		if b.sign < 0 {
			renamed = diff.MatchSections(b.Profile, builds[0].Profile)
		}
		for _, section := range b.Profile.Sections {
			b.sections = append(b.sections, sectionNames.ID(cmp.Or(renamed[section.Name], section.Name)))
		}
	}
	return nil
}

func isNoMatch(err error) bool {
	_, ok := errors.AsType[*selection.NoMatchError](err)
	return ok
}

func matched(s *selection.Selection, selector string) bool {
	return slices.ContainsFunc(s.Matches, func(m selection.Match) bool { return m.Selector == selector })
}

// categorize reads a category file and assigns the ranges of each build to its categories.
func categorize(builds []Build, path string) (*Categories, error) {
	set, err := category.Read(path)
	if err != nil {
		return nil, err
	}
	var names []string
	for i := range builds {
		classified := set.Classify(builds[i].Index)
		builds[i].categories = classified.OfRange
		names = classified.Names
	}
	return &Categories{Names: names, Colors: set.Colors, Warnings: set.Warnings()}, nil
}

// Modules returns the ids of the modules that have selected bytes. It must not be called on a diff.
func (c *Content) Modules() []int32 {
	var ids []int32
	for n, kind := range c.Tree.Kind {
		if kind == tree.KindModule {
			ids = append(ids, c.Tree.Ref[n])
		}
	}
	return ids
}

// Finest returns the most detail that the content has.
func (c *Content) Finest() downsample.Detail {
	switch {
	case c.Base != nil:
		return downsample.ByNode
	case c.Instructions.Empty():
		return downsample.ByAddress
	}
	return downsample.ByInstruction
}

// PlacesInlined reports whether the tree has inlined code under the function that was inlined.
func (o *Options) PlacesInlined() bool { return o.Selection.Inlined && o.GroupBy != tree.ByDominator }

// LocalPath returns the local path of a file that the profile names.
func (c *Content) LocalPath(path string) string { return checkout.Path(c.PathMap, path) }

// Subject names the inputs and the selectors, as in "libxul.so: libxul::dom".
func (s *Selected) Subject() string {
	subject := InputNames(s.Profile)
	if len(s.Selection.Subtrees) > 0 {
		subject += ": " + strings.Join(s.Selection.Subtrees, ", ")
	}
	return subject
}

// InputNames names the first few binaries and packages that a profile was made from.
func InputNames(p *format.Profile) string {
	const maxListed = 3
	var inputs []string
	for i := range p.Modules {
		m := &p.Modules[i]
		if m.MemberOf != "" && slices.Contains(inputs, m.MemberOf) {
			continue
		}
		if len(inputs) == maxListed {
			inputs = append(inputs, "…")
			break
		}
		inputs = append(inputs, cmp.Or(m.MemberOf, m.Name))
	}
	return cmp.Or(strings.Join(inputs, ", "), "binsize")
}

// Title is the subject, marked if the output is a diff.
func (c *Content) Title() string {
	if c.Base != nil {
		return c.Subject() + " (change)"
	}
	return c.Subject()
}

// Label returns the name of a node. It is never empty.
func (c *Content) Label(n int32) string { return cmp.Or(c.Tree.ShortName(n), "[unnamed]") }

// Branch returns the qualified name of a folder, file or scope, starting below
// its section. It returns "" for other kinds of node.
func (c *Content) Branch(n int32) string {
	t := c.Tree
	switch t.Kind[n] {
	case tree.KindFolder, tree.KindPackageFolder:
		return c.Branch(t.Parent[n]) + t.Name(n) + "/"
	case tree.KindFile:
		return c.Branch(t.Parent[n]) + t.Name(n)
	case tree.KindScope:
		if outer := c.Branch(t.Parent[n]); outer != "" {
			return outer + "::" + t.Name(n)
		}
		return t.Name(n)
	}
	return ""
}
