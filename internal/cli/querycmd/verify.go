package querycmd

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
)

var verifyCommand = cli.Command{
	Args: "[PROFILE] [flags]", MaxArgs: 1,
	About: `Read all of a profile, and check its checksums, its ids, and that every byte
counts exactly once. The exit code is 1 if anything is wrong.`,
	Examples: []cli.Example{{What: "Check a profile after copying it", Line: "binsize-query verify app.binsize"}},
}

func setupVerify(*pflag.FlagSet) func(*call) error {
	return func(c *call) error {
		p, err := c.openProfile(c.firstArg())
		if err != nil {
			return err
		}
		if err := p.Verify(c.ctx); err != nil {
			return err
		}
		info, err := p.Info(c.ctx)
		if err != nil {
			return err
		}
		t := &table.Table{
			Columns: []table.Column{{Key: "profile"}, {Key: "ok"}, {Key: "file_bytes"}, {Key: "ranges"}},
			Notes: []string{fmt.Sprintf("%s is ok: %s in %s, each counted once", p.Name,
				humanize.Counted(info.File, "byte", "bytes"), humanize.Counted(int64(info.Ranges), "range", "ranges"))},
		}
		t.Add(p.Name, true, info.File, info.Ranges)
		t.Value = t.Objects()[0]
		return c.write(t)
	}
}
