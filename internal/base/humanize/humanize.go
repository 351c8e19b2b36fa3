// Package humanize reads and writes sizes and counts as people do.
package humanize

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

var (
	sizeSyntax = regexp.MustCompile(`^(\d+(?:_\d+)*(?:\.\d+)?|\.\d+)[\s\p{Zs}]*([a-z]*)$`)
	sizeUnits  = map[string]int64{
		"": 1, "b": 1, "byte": 1, "bytes": 1,
		"kb": 1e3, "mb": 1e6, "gb": 1e9,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
	}
)

// ParseSize reads a size such as "4096", "0x8000", "16 KiB" or "1.5mb", in any
// letter case, and rounds it down to whole bytes. It refuses what could be read
// in two ways, such as "16K" and "1,500 kB".
func ParseSize(s string) (int64, error) {
	text := strings.ToLower(strings.TrimSpace(s))
	if digits, ok := strings.CutPrefix(text, "0x"); ok {
		if n, err := strconv.ParseUint(digits, 16, 63); err == nil {
			return int64(n), nil
		}
	}
	match := sizeSyntax.FindStringSubmatch(text)
	if match == nil {
		if strings.Contains(text, ",") {
			return 0, fmt.Errorf("%q is not a size: write decimals with a point, and thousands without a comma", s)
		}
		return 0, fmt.Errorf("%q is not a size such as 4096, 16KiB or 1.5MB", s)
	}
	number, unit := strings.ReplaceAll(match[1], "_", ""), match[2]
	scale, ok := sizeUnits[unit]
	switch {
	case unit == "k" || unit == "m" || unit == "g":
		decimal := strings.NewReplacer("k", "kB", "m", "MB", "g", "GB").Replace(unit)
		return 0, fmt.Errorf("%q is ambiguous: write %s%s for powers of 1000 or %s%siB for powers of 1024",
			s, number, decimal, number, strings.ToUpper(unit))
	case !ok:
		return 0, fmt.Errorf("%q has an unknown unit; there are B, kB, MB, GB, KiB, MiB and GiB", s)
	case scale == 1 && strings.Contains(number, "."):
		return 0, fmt.Errorf("%q is not a whole number of bytes: add a unit, as in %sMB", s, number)
	}
	exact, _ := new(big.Rat).SetString(number)
	exact.Mul(exact, big.NewRat(scale, 1))
	n := new(big.Int).Quo(exact.Num(), exact.Denom())
	if !n.IsInt64() {
		return 0, fmt.Errorf("%q is too large", s)
	}
	return n.Int64(), nil
}

// Size returns n with three significant digits, in powers of 1000: "999 B", "1.50 kB", "26.2 MB".
func Size(n int64) string {
	if -1000 < n && n < 1000 {
		return strconv.FormatInt(n, 10) + " B"
	}
	value, unit := float64(n)/1000, 0
	const prefixes = "kMGTPE"
	for math.Abs(value) >= 999.5 {
		value /= 1000
		unit++
	}
	decimals := 0
	switch {
	case math.Abs(value) < 9.995:
		decimals = 2
	case math.Abs(value) < 99.95:
		decimals = 1
	}
	return fmt.Sprintf("%.*f %cB", decimals, value, prefixes[unit])
}

// Change is [Size] with a plus sign before growth.
func Change(n int64) string {
	if n > 0 {
		return "+" + Size(n)
	}
	return Size(n)
}

// Count returns n with commas between the thousands.
func Count(n int64) string {
	s := strconv.FormatInt(n, 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Counted returns n and the form of a noun that goes with it.
func Counted(n int64, one, several string) string {
	if n == 1 {
		return "1 " + one
	}
	return Count(n) + " " + several
}
