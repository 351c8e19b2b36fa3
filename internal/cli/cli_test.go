package cli

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "4096": 4096, "010": 10, "0x8000": 32768, "16 KiB": 16384, "16kb": 16000, " 16\u00a0kB ": 16000,
		"1.5MB": 1500000, "4.35 MB": 4350000, ".5 MiB": 524288, "2GiB": 1 << 31, "1_000 bytes": 1000, "0.1KiB": 102,
	} {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("ParseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"": "not a size", "-1": "not a size", "1e3": "not a size", "16K": "16kB for powers of 1000 or 16KiB",
		"1,5 MB": "with a point", "3 furlongs": "unknown unit", "1.5": "add a unit", "99999999999GB": "too large",
	} {
		if _, err := ParseSize(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseSize(%q) fails with %v; want %q", text, err, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{HumanSize(999), "999 B"}, {HumanSize(1000), "1.00 kB"}, {HumanSize(9996), "10.0 kB"},
		{HumanSize(999_500), "1.00 MB"}, {HumanSize(-162_400_000), "-162 MB"}, {HumanSize(1<<63 - 1), "9.22 EB"},
		{HumanChange(12), "+12 B"}, {HumanChange(0), "0 B"},
		{Count(999), "999"}, {Count(-123456), "-123,456"}, {Count(1234567), "1,234,567"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		`größe<T>"\`: `größe<T>"\`, "a\x1b[2Jb": `a\x1b[2Jb`, "a\nb\r": `a\nb\r`, "\u009b\u202e\xff": `\u009b\u202e\xff`,
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %s, want %s", text, got, want)
		}
	}
}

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
