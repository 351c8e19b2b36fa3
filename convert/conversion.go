package convert

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/render/code"
	"github.com/binsize/binsize/internal/render/downsample"
	"github.com/binsize/binsize/internal/render/report"
	"github.com/binsize/binsize/internal/render/view"
	"github.com/binsize/binsize/query"
)

// A conversion runs the stages of internal/render for one call of [WriteContext].
type conversion struct {
	opts   Options
	format formatInfo
	files  mapped.Files // the binaries that are open
	result Result
}

func (c *conversion) run(ctx context.Context, w io.Writer, p *format.Profile) error {
	// Package query fills in what an older profile lacks, such as stripped sizes.
	p, err := query.New(p).Tables(ctx)
	if err != nil {
		return err
	}
	opts := c.viewOptions()
	if c.opts.Base != nil {
		opts.Base, err = query.New(c.opts.Base).Tables(ctx)
		if err != nil {
			return err
		}
	}
	selected, err := view.Select(p, opts)
	if err != nil {
		return err
	}
	c.result.describeSelection(selected)
	if c.opts.Format == HTML {
		return c.writeReport(ctx, w, selected)
	}
	return c.writeTree(ctx, w, selected.Arrange())
}

func (c *conversion) viewOptions() view.Options {
	o := view.Options{
		Selection:    selection.Options(c.opts.selection()),
		Retained:     c.opts.Retained,
		GroupBy:      c.opts.groupBy(),
		Limits:       downsample.Limits{MaxDepth: c.opts.MaxDepth, MinBytes: c.opts.MinBytes},
		CategoryFile: c.opts.Categories,
		EmbedSources: c.opts.EmbedSources,
	}
	for _, m := range c.opts.PathMap {
		o.PathMap = append(o.PathMap, checkout.Mapping(m))
	}
	return o
}

func (c *conversion) hasAssemblyView() bool { return c.opts.Format == Firefox && c.opts.Base == nil }

// wantsInstructions reports whether code is to be split into instructions.
func (c *conversion) wantsInstructions() bool {
	if c.opts.PerInstruction == InstructionsAuto {
		return c.hasAssemblyView()
	}
	return c.opts.PerInstruction == InstructionsAlways && c.format.finest == downsample.ByInstruction
}

// openBinaries checks the binaries that Firefox output has an assembly view of,
// and gives the content those that it needs to split code into instructions.
func (c *conversion) openBinaries(ctx context.Context, content *view.Content) error {
	if !c.wantsInstructions() && !c.hasAssemblyView() {
		return nil
	}
	binaries := code.NewOpener(content.Profile, &c.files, content.LocalPath)
	for _, id := range content.Modules() {
		if err := c.openBinary(ctx, binaries, content, id); err != nil {
			return err
		}
	}
	return nil
}

func (c *conversion) openBinary(ctx context.Context, binaries *code.Opener, content *view.Content, id int32) error {
	m := &content.Profile.Modules[id]
	required := c.opts.PerInstruction == InstructionsAlways
	isPacked := m.MemberOf != "" && m.Path == "" // so the profiler can show no assembly of it
	if !m.IsBinary() || isPacked && !required {
		return nil
	}
	binary, _, err := binaries.Open(ctx, m)
	mismatch, mismatched := errors.AsType[*code.MismatchError](err)
	switch {
	case err != nil && required:
		return &BinaryError{Module: m.Name, Err: err}
	case mismatched && mismatch.Misleading:
		content.ChangedBinaries[id] = true
		c.result.warnf(TopicOther, "%v, so the output has no assembly view of it", err)
		return nil
	case err != nil:
		if c.wantsInstructions() {
			c.result.notef(TopicOther, "runs of instructions stay whole without the binary: %v", err)
		}
		return nil
	}

	if m.Checksum == "" && m.BuildID == "" {
		c.result.notef(TopicOther, "%s is unchecked: the profile has no build ID or checksum to tell whether it has been rebuilt", m.Name)
	}
	if c.wantsInstructions() {
		err := content.Instructions.Add(id, binary)
		if err != nil && required {
			c.result.warnf(TopicOther, "%s: %v, so its runs of instructions stay whole", m.Name, err)
		}
	}
	return nil
}

// writeTree writes the content in any format but HTML.
func (c *conversion) writeTree(ctx context.Context, w io.Writer, content *view.Content) error {
	c.result.describeLimits(content)
	if err := c.openBinaries(ctx, content); err != nil {
		return err
	}
	sources := map[downsample.Plan]view.SourceFiles{}
	finest := max(c.format.finest, content.Finest())
	plan, err := c.fit(ctx, w, output{
		finest: finest,
		ladder: func() downsample.Ladder { return content.Ranking.Ladder(content.Builds[0].Selection, finest) },
		write: func(w *bufio.Writer, plan downsample.Plan) error {
			v := content.Fold(plan)
			err := c.format.write(w, v)
			sources[plan] = v.Sources
			return err
		},
	})
	if err != nil {
		return err
	}
	c.result.describeSources(sources[plan])
	return nil
}

// writeReport writes the HTML report, which has several trees of the same bytes.
func (c *conversion) writeReport(ctx context.Context, w io.Writer, selected *view.Selected) error {
	opts := report.Options{BaseName: c.opts.BaseName, Shown: len(c.opts.Releases) - 1}
	for i, release := range c.opts.Releases {
		opts.Releases = append(opts.Releases, query.Release{Name: release.Name, Path: release.Path})
		if release.Shown {
			opts.Shown = i
		}
	}
	r, err := report.New(ctx, selected, opts)
	if err != nil {
		return err
	}
	_, err = c.fit(ctx, w, output{finest: c.format.finest, ladder: r.Ladder, write: r.Write})
	return err
}

// An output can be written with more or less detail.
type output struct {
	finest downsample.Detail
	ladder func() downsample.Ladder
	write  func(*bufio.Writer, downsample.Plan) error
}

// fit writes an output with as much detail as the limit on its size allows, and returns its plan.
func (c *conversion) fit(ctx context.Context, w io.Writer, out output) (downsample.Plan, error) {
	writePlan := func(w io.Writer, plan downsample.Plan) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A bufio.Writer keeps its first error, so the writers need not check each write.
		buffered := bufio.NewWriterSize(contextWriter{ctx, w}, 1<<16)
		if err := out.write(buffered, plan); err != nil {
			return err
		}
		return buffered.Flush()
	}

	limit := cmp.Or(c.opts.MaxOutput, c.format.maxOutput)
	if limit <= 0 {
		plan := downsample.Plan{Detail: out.finest}
		return plan, writePlan(w, plan)
	}
	hasOwnEstimates := c.opts.Format == Firefox || c.opts.Format == HTML
	plan, err := downsample.Fit(w, out.ladder(), downsample.Target{Limit: limit, Write: writePlan, TrustEstimates: hasOwnEstimates})
	if noFit, ok := errors.AsType[*downsample.NoFitError](err); ok {
		return plan, &LimitError{Format: c.opts.Format, Limit: limit, Needed: noFit.Needed}
	}
	if losses := plan.Losses(out.finest); err == nil && losses != "" {
		c.result.notef(TopicDetailLost, "to fit in %s, gave up %s; totals are still exact", humanize.Size(limit), losses)
	}
	return plan, err
}

// A contextWriter fails once its context is done, which stops the writer that uses it.
type contextWriter struct {
	ctx context.Context
	w   io.Writer
}

func (w contextWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.w.Write(data)
}
