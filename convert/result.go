package convert

import (
	"fmt"

	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/render/view"
)

// Result describes a conversion.
type Result struct {
	Total int64 // the sum of the sizes in the output

	// Messages tell people what matched, what was folded and what was not found.
	Messages []Message
	// Notes and Warnings have the texts of the same messages.
	Notes    []string
	Warnings []string
}

// Message is a note or a warning about a conversion.
type Message struct {
	Text    string
	Warning bool
	Topic   Topic
}

// Topic says what a [Message] is about, so that a program can add advice.
type Topic uint8

// The topics.
const (
	TopicOther         Topic = iota
	TopicDetailLost          // detail was given up to stay within [Options.MaxOutput]
	TopicSourceMissing       // source files were not found; [Options.PathMap] may help
)

func (r *Result) notef(topic Topic, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	r.Messages = append(r.Messages, Message{Text: text, Topic: topic})
	r.Notes = append(r.Notes, text)
}

func (r *Result) warnf(topic Topic, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	r.Messages = append(r.Messages, Message{Text: text, Warning: true, Topic: topic})
	r.Warnings = append(r.Warnings, text)
}

// describeContent says what the selectors matched and what the limits folded.
func (r *Result) describeContent(c *view.Content) {
	r.Total = c.Total
	for _, match := range c.Builds[0].Matches {
		r.notef(TopicOther, "%s", match)
	}
	if c.Base != nil {
		for _, match := range c.Builds[1].Matches {
			r.notef(TopicOther, "in the base, %s", match)
		}
	}
	if c.Categories != nil {
		for _, warning := range c.Categories.Warnings {
			r.warnf(TopicOther, "%s", warning)
		}
	}
	if folded := c.Ranking.FoldedNodes; folded > 0 {
		r.notef(TopicOther, "folded %s of %s nodes (%s) into their parents, for being too deep or too small",
			humanize.Count(folded), humanize.Count(int64(c.Tree.Len()-1)), humanize.Size(c.Ranking.FoldedBytes))
	}
}

// describeSources says how many source files the output has the text of.
func (r *Result) describeSources(sources []view.Source) {
	var missing []string
	for _, s := range sources {
		if !s.Found {
			missing = append(missing, s.Path)
		}
	}
	switch {
	case len(sources) == 0:
	case len(missing) == 0:
		r.notef(TopicOther, "the output has the text of every source file (%d)", len(sources))
	case len(missing) < len(sources):
		r.notef(TopicSourceMissing, "the output has the text of %d source files; %d are not here, such as %s",
			len(sources)-len(missing), len(missing), missing[0])
	default:
		r.warnf(TopicSourceMissing, "none of the source files is here, such as %s", missing[0])
	}
}
