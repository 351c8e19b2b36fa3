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
	TopicOther          Topic = iota
	TopicDetailLost           // detail was given up to stay within [Options.MaxOutput]
	TopicSourceMissing        // source files were not found; [Options.PathMap] may help
	TopicSourceMoved          // source files cannot be shown without [Options.EmbedSources]
	TopicSourceEmbedded       // the output contains source text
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

// describeSelection says what the selectors and categories matched.
func (r *Result) describeSelection(c *view.Selected) {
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
}

// describeLimits says what the limits on depth and size folded.
func (r *Result) describeLimits(c *view.Content) {
	if folded := c.Ranking.FoldedNodes; folded > 0 {
		r.notef(TopicOther, "folded %s of %s nodes (%s) into their parents, for being too deep or too small",
			humanize.Count(folded), humanize.Count(int64(c.Tree.Len()-1)), humanize.Size(c.Ranking.FoldedBytes))
	}
}

// describeSources says which source files the output has the text of, and which cannot be trusted.
func (r *Result) describeSources(s view.SourceFiles) {
	switch embedded := len(s.Embedded); {
	case embedded == 0:
	case len(s.Missing)+len(s.Changed) == 0:
		r.notef(TopicSourceEmbedded, "the output has the text of every source file (%d)", embedded)
	default:
		r.notef(TopicSourceEmbedded, "the output has the text of %s", humanize.Counted(int64(embedded), "source file", "source files"))
	}
	switch {
	case len(s.Missing) == 0:
	case len(s.Embedded)+len(s.Changed) == 0:
		r.warnf(TopicSourceMissing, "none of the source files is here, such as %s", s.Missing[0])
	default:
		r.notef(TopicSourceMissing, "not found on this machine: %s", listFiles(s.Missing))
	}
	if len(s.Changed) > 0 {
		r.warnf(TopicOther, "changed since the build, so shown as line numbers without text: %s", listFiles(s.Changed))
	}
	if len(s.Unchecked) > 0 {
		r.notef(TopicOther, "unchecked, since the profile has no checksum to detect a change: %s", listFiles(s.Unchecked))
	}
	if len(s.Moved) > 0 {
		r.notef(TopicSourceMoved, "samply cannot serve files that are mapped to another path: %s", listFiles(s.Moved))
	}
}

// listFiles names the first of some source files, and counts the rest.
func listFiles(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return paths[0] + " and " + humanize.Counted(int64(len(paths)-1), "other source file", "other source files")
}
