package group

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dependency"
	"github.com/binsize/binsize/internal/base/intern"
)

func byInstantiatingDependency(p *format.Profile, _ Options) keys {
	causes := dependency.NewCauses(p)
	return symbolKeys(p, func(symbol int32) string { return causes.Name(causes.Dependency(symbol)) })
}

func byInstantiatingPackage(p *format.Profile, _ Options) keys {
	return symbolKeys(p, dependency.NewCauses(p).Package)
}

// symbolKeys keys each range by a name for its symbol. It is in [Other] if it has no symbol or that name is empty.
func symbolKeys(p *format.Profile, nameOf func(symbol int32) string) keys {
	var rows intern.Table[string]
	ofSymbol := make([]int32, p.Symbols.Len())
	for symbol := range ofSymbol {
		ofSymbol[symbol] = keyOther
		if name := nameOf(int32(symbol)); name != "" {
			ofSymbol[symbol] = rows.ID(name)
		}
	}
	return keys{
		count: len(rows.Values),
		of: func(i int) int32 {
			if symbol := p.Ranges.SymbolID[i]; symbol != format.None {
				return ofSymbol[symbol]
			}
			return keyOther
		},
		row: func(key int32) Row { return Row{Name: rows.Values[key]} },
	}
}

// SetInstantiated fills in the column InstantiatedBytes of rows, from the rows of their dimension's [Traits.Instantiated].
func SetInstantiated(rows, instantiated []Row) {
	bytes := make(map[string]int64, len(instantiated))
	for _, row := range instantiated {
		if !row.Remainder() {
			bytes[row.Name] = row.Bytes
		}
	}
	for i := range rows {
		rows[i].InstantiatedBytes = bytes[rows[i].Name]
	}
}
