package humanize

import (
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
		{Size(999), "999 B"}, {Size(1000), "1.00 kB"}, {Size(9996), "10.0 kB"},
		{Size(999_500), "1.00 MB"}, {Size(-162_400_000), "-162 MB"}, {Size(1<<63 - 1), "9.22 EB"},
		{Change(12), "+12 B"}, {Change(0), "0 B"},
		{Count(999), "999"}, {Count(-123456), "-123,456"}, {Count(1234567), "1,234,567"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
