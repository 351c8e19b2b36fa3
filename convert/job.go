package convert

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/category"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/render/report"
)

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
