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
	content, err := view.Arrange(p, opts)
	if err != nil {
		return err
	}
	c.result.describeContent(content)
	if err := c.openBinaries(content); err != nil {
		return err
	}
	write, err := c.format.newWriter(ctx, c.opts)
	if err != nil {
		return err
	}
	return c.write(ctx, w, content, write)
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
	if c.opts.Format == HTML {
		o.Weights = report.Weights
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
func (c *conversion) openBinaries(content *view.Content) error {
	if !c.wantsInstructions() && !c.hasAssemblyView() {
		return nil
	}
	for _, id := range content.Modules() {
		if err := c.openBinary(content, id); err != nil {
			return err
		}
	}
	return nil
}

func (c *conversion) openBinary(content *view.Content, id int32) error {
	m := &content.Profile.Modules[id]
	required := c.opts.PerInstruction == InstructionsAlways
	binary, err := code.Open(&c.files, m, content.LocalPath(m.Path))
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

// write writes the content with as much detail as the limit on its size allows.
func (c *conversion) write(ctx context.Context, w io.Writer, content *view.Content, write writeFunc) error {
	sources := map[downsample.Plan]view.SourceFiles{}
	writePlan := func(w io.Writer, plan downsample.Plan) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A bufio.Writer keeps its first error, so the writers need not check each write.
		buffered := bufio.NewWriterSize(contextWriter{ctx, w}, 1<<16)
		v := content.Fold(plan)
		if err := write(buffered, v); err != nil {
			return err
		}
		sources[plan] = v.Sources
		return buffered.Flush()
	}

	finest := max(c.format.finest, content.Finest())
	limit := cmp.Or(c.opts.MaxOutput, c.format.maxOutput)
	plan := downsample.Plan{Detail: finest}
	var err error
	if limit > 0 {
		ladder := content.Ranking.Ladder(content.Builds[0].Selection, finest)
		// The estimates are made for Firefox JSON.
		plan, err = downsample.Fit(w, ladder, downsample.Target{Limit: limit, Write: writePlan, TrustEstimates: c.opts.Format == Firefox})
	} else {
		err = writePlan(w, plan)
	}
	if noFit, ok := errors.AsType[*downsample.NoFitError](err); ok {
		return &LimitError{Format: c.opts.Format, Limit: limit, Needed: noFit.Needed}
	}
	if err != nil {
		return err
	}

	if losses := plan.Losses(finest); losses != "" {
		c.result.notef(TopicDetailLost, "to fit in %s, gave up %s; totals are still exact", humanize.Size(limit), losses)
	}
	c.result.describeSources(sources[plan])
	return nil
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
