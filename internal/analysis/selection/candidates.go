package selection

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// candidates is all that the words of a selector are compared with. Selectors share it.
type candidates struct {
	functions []int32  // those that place any bytes
	paths     []int32  // the strings that are the files of functions
	aliases   []int32  // the strings that are aliases
	units     []string // the path of each unit
	ofRange   []placement
}

// A placement is the function, symbol and unit whose names and paths apply to a range. Each may be None.
type placement struct{ function, symbol, unit int32 }

func (x *Index) findCandidates() *candidates {
	p := x.Profile
	c := &candidates{
		paths:   distinctStrings(p, p.Functions.PathID),
		aliases: distinctStrings(p, p.Aliases.NameID),
		ofRange: make([]placement, p.Ranges.Len()),
	}
	places, owners := make([]bool, p.Functions.Len()), x.Owners()
	for i := range c.ofRange {
		c.ofRange[i] = placementOf(p, owners, i)
		if function := c.ofRange[i].function; function != format.None {
			places[function] = true
		}
	}
	for f := range places {
		if places[f] {
			c.functions = append(c.functions, int32(f))
		}
	}
	for i := range p.Units {
		c.units = append(c.units, srcpath.OfUnit(p.Units[i].Source, p.Units[i].Language))
	}
	return c
}

func placementOf(p *format.Profile, owners []int32, i int) placement {
	r := &p.Ranges
	if r.StackID[i] == format.None {
		return placement{format.None, format.None, r.UnitID[i]}
	}
	place := placement{owners[r.StackID[i]], r.SymbolID[i], r.UnitID[i]}
	if place.function != p.Symbols.FunctionID[place.symbol] {
		place.symbol = format.None // an alias does not name what is inlined into the symbol
	}
	if p.Functions.PathID[place.function] != format.None {
		place.unit = format.None // only a function without a file is matched by its unit's source
	}
	return place
}
