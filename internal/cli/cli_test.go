package cli

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestExitCodes(t *testing.T) {
	command := Command{Name: "tool sub", Args: "FILE", About: "Does it.", Examples: []Example{{"Try", "tool sub x"}}}
	var out strings.Builder
	parse := func(args ...string) error {
		flags := command.Flags()
		JobsFlag(flags)
		return command.Parse(flags, args, &out)
	}
	for _, c := range []struct {
		err    error
		code   int
		stderr string
	}{
		{parse(), 0, ""},
		{parse("--help"), 0, ""},
		{parse("--job=1"), 2, "tool: unknown flag: --job; did you mean --jobs? (see tool sub --help)\n"},
		{errors.New("a\x1b"), 1, "tool: a\\x1b\n"},
		{fmt.Errorf("flash is %w", ErrOverBudget), 3, "tool: flash is over budget\n"},
	} {
		var stderr strings.Builder
		if code := Report("tool", c.err, &stderr); code != c.code || stderr.String() != c.stderr {
			t.Errorf("%v: exit %d and %q, want %d and %q", c.err, code, &stderr, c.code, c.stderr)
		}
	}
	if !strings.HasPrefix(out.String(), "Usage: tool sub FILE\n") || !strings.HasSuffix(out.String(), "# Try\n  tool sub x\n") {
		t.Errorf("help is\n%s", &out)
	}
}
