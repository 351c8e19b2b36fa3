package querycmd

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/query"
)

// detailNote says what a profile with less than full detail lacks.
func detailNote(level format.Detail) string {
	if level == format.DetailInlines {
		return "Stored with --detail inlines, so it has no source lines"
	}
	return "Stored with --detail symbols, so it has no source lines, and inlined code counts as its caller's"
}

// noteMissingInlines says so if a profile has no inlined calls, and they would change the answer to a question.
func (c *call) noteMissingInlines(p *query.Profile, s query.Selection, by query.Dimension) error {
	if by != query.ByFunction && len(s.Include)+len(s.Exclude) == 0 {
		return nil
	}
	level, err := p.Detail(c.ctx)
	if level == format.DetailSymbols {
		cli.Notef(c.stderr, "%s: %s", p.Name, detailNote(level))
	}
	return err
}
