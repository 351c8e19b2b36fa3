package budget

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"

	"github.com/binsize/binsize/internal/base/humanize"
)

// Limit is a number of bytes, or a percentage of some other size.
type Limit struct {
	text    string
	bytes   int64
	percent *big.Rat // exact, so that a size right at the limit passes
}

var percentSyntax = regexp.MustCompile(`^(\d+(?:\.\d+)?|\.\d+)[\s\p{Zs}]*%$`)

// ParseLimit reads a size such as "16 KiB", or a percentage such as "1.5%".
func ParseLimit(text string) (*Limit, error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "+")
	if !strings.Contains(text, "%") {
		bytes, err := humanize.ParseSize(text)
		if err != nil {
			return nil, err
		}
		return &Limit{text: text, bytes: bytes}, nil
	}
	match := percentSyntax.FindStringSubmatch(text)
	if match == nil {
		return nil, fmt.Errorf("%q is not a percentage such as 1.5%%", text)
	}
	percent, _ := new(big.Rat).SetString(match[1])
	return &Limit{text: text, percent: percent}, nil
}

// String returns the limit as it was written, or "" for a nil limit.
func (l *Limit) String() string {
	if l == nil {
		return ""
	}
	return l.text
}

func (l *Limit) isPercentage() bool { return l.percent != nil }

// of returns the limit in bytes. A percentage is taken of whole, and rounded down.
func (l *Limit) of(whole int64) int64 {
	if !l.isPercentage() {
		return l.bytes
	}
	exact := new(big.Rat).Mul(l.percent, big.NewRat(whole, 100))
	bytes := new(big.Int).Quo(exact.Num(), exact.Denom())
	if !bytes.IsInt64() {
		return math.MaxInt64
	}
	return bytes.Int64()
}
