package budget

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"

	"github.com/binsize/binsize/internal/base/humanize"
)

// Growth is how much something may grow: by some bytes, or by a share of its old size.
type Growth struct {
	bytes   int64
	percent *big.Rat // exact, so that growth right at the limit passes
}

var percentSyntax = regexp.MustCompile(`^(\d+(?:\.\d+)?|\.\d+)[\s\p{Zs}]*%$`)

// parseGrowth reads a size or a percentage.
func parseGrowth(text string) (g Growth, err error) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "+")
	if !strings.Contains(text, "%") {
		g.bytes, err = humanize.ParseSize(text)
		return g, err
	}
	match := percentSyntax.FindStringSubmatch(text)
	if match == nil {
		return g, fmt.Errorf("%q is not a percentage such as 1.5%%", text)
	}
	g.percent, _ = new(big.Rat).SetString(match[1])
	return g, nil
}

// From returns how many bytes may be added to old.
func (g Growth) From(old int64) int64 {
	if g.percent == nil {
		return g.bytes
	}
	exact := new(big.Rat).Mul(g.percent, big.NewRat(old, 100))
	if n := new(big.Int).Quo(exact.Num(), exact.Denom()); n.IsInt64() {
		return n.Int64()
	}
	return math.MaxInt64
}
