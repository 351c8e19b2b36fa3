package convertcmd

import (
	"errors"
	"fmt"
	"io"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/queryflags"
)

// flagOfField has the flags that can give a field of [convert.Options] an invalid value.
var flagOfField = map[string]string{
	"MaxDepth":       "--max-depth",
	"MinBytes":       "--min-bytes",
	"PerInstruction": "--per-instruction",
}

// advise adds to a library's error the flag that caused it, or the flag to try.
func advise(err error) error {
	if option, ok := errors.AsType[*convert.OptionError](err); ok {
		return cli.Usagef("%s: %s", flagOfField[option.Field], option.Problem)
	}
	if limit, ok := errors.AsType[*convert.LimitError](err); ok {
		return fmt.Errorf("%w; try --max-output %dkB or more", err, (limit.Needed+999)/1000)
	}
	if _, ok := errors.AsType[*convert.BinaryError](err); ok {
		return fmt.Errorf("%w; if it has moved, try --path-map FROM=TO", err)
	}
	return queryflags.Advise(err)
}

// printMessage prints a message of a conversion, with advice on which flag to try.
func printMessage(stderr io.Writer, m convert.Message) {
	text := m.Text
	switch m.Topic {
	case convert.TopicSourceMissing:
		text += "; try --path-map FROM=TO"
	case convert.TopicSourceMoved:
		text += "; --open or --embed-sources shows them"
	}
	if m.Warning {
		cli.Warnf(stderr, "%s", text)
	} else {
		cli.Notef(stderr, "%s", text)
	}
	if m.Topic == convert.TopicDetailLost {
		cli.Notef(stderr, "to get that back, take a part with --subtree, or raise --max-output (0 is no limit)")
	}
}
