package group

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/graph"
)

// WithSymbols is like [By] for a dimension whose rows hold whole symbols, and also
// returns the index of each symbol's row. The rows are unordered.
//
// A symbol has a row if one of its ranges is marked, even if it has no bytes. For any
// other the index is format.None. If marks is nil, all ranges are marked.
func WithSymbols(p *format.Profile, d Dimension, bytes []int64, marks []bool, opts Options) (rows []Row, rowOfSymbol []int32) {
	k := d.keys(p, opts)
	t := k.tally(bytes)
	rowOfSymbol = slices.Repeat([]int32{format.None}, p.Symbols.Len())
	for i, symbol := range p.Ranges.SymbolID {
		if symbol != format.None && rowOfSymbol[symbol] == format.None && (marks == nil || marks[i]) {
			rowOfSymbol[symbol] = t.indexOf(k.of(i))
		}
	}
	return t.rows, rowOfSymbol
}

// byReach groups bytes by the roots that lead to their symbols.
func byReach(p *format.Profile, _ Options) keys {
	return keys{
		count: int(format.ReachUnreached) + 1,
		of: func(i int) int32 {
			symbol := p.Ranges.SymbolID[i]
			if symbol == format.None || p.Symbols.Reach == nil {
				return remainder(p, i, keyUnowned)
			}
			return int32(p.Symbols.Reach[symbol])
		},
		row: func(key int32) Row { return Row{Name: format.Reach(key).String()} },
	}
}

func checkReach(p *format.Profile) error {
	if err := graph.CheckAny(p); err != nil {
		return err
	}
	if len(p.Symbols.Reach) < p.Symbols.Len() {
		return graph.ErrMissing
	}
	return nil
}
