package querycmd

import (
	"fmt"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
)

var verifyCommand = cli.Command{
	Args: "[PROFILE] [flags]",
	About: `Read all of a profile, and check its checksums, its ids, and that every byte
counts exactly once. The exit code is 1 if anything is wrong.`,
	Examples: []cli.Example{{What: "Check a profile after copying it", Line: "binsize-query verify app.binsize"}},
}

func runVerify(c *call) error {
	c.flags(verifyCommand)
	if err := c.parse(0, 1); err != nil {
		return err
	}
	source, err := c.open(c.firstArg())
	if err != nil {
		return err
	}
	p, err := source.LoadAll()
	if err != nil {
		return err
	}
	if err := p.Validate(); err != nil {
		return fmt.Errorf("%s: %w", source.Path, err)
	}
	size := p.Total(format.DomainFile)
	t := &table.Table{
		Columns: []table.Column{{Key: "profile"}, {Key: "ok"}, {Key: "file_bytes"}, {Key: "ranges"}},
		Notes: []string{fmt.Sprintf("%s is ok: %s in %s, each counted once", source.Path,
			humanize.Counted(size, "byte", "bytes"), humanize.Counted(int64(p.Ranges.Len()), "range", "ranges"))},
	}
	t.Add(source.Path, true, size, p.Ranges.Len())
	t.Value = t.Objects()[0]
	return c.write(t)
}
