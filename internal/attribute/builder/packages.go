package builder

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
)

// several stands for more than one package or scope.
const several = -2

// inheritPackages puts each symbol whose name tells no package, such as a constant, in the
// package that all its users are in, and likewise for its scope. If they are in several
// packages, its bytes that have no unit are shared.
func inheritPackages(p *format.Profile) {
	if p.References.Len() == 0 {
		return
	}
	inherits := make([]bool, p.Functions.Len())
	for _, f := range p.Symbols.FunctionID {
		inherits[f] = names.BelongsToUsers(p.Text(p.Functions.NameID[f]), p.Text(p.Functions.ScopeID[f]))
	}
	heirs := heirsOf(p, inherits)
	packages, scopes := heirs.inherit(p.Functions.PackageID), heirs.inherit(p.Functions.ScopeID)
	for f, inherit := range inherits {
		if !inherit {
			continue
		}
		p.Functions.PackageID[f] = max(packages[f], none)
		if p.Functions.Kind[f] != format.FunctionString {
			p.Functions.ScopeID[f] = max(scopes[f], none)
		}
	}
	r := &p.Ranges
	for i, symbol := range r.SymbolID {
		if symbol != none && r.UnitID[i] == none && r.Kind[i] == format.RangeContent {
			if f := p.Symbols.FunctionID[symbol]; inherits[f] && packages[f] == several {
				r.Kind[i] = format.RangeShared
			}
		}
	}
}

// heirs has, for each function, the functions that it refers to and that inherit from their users.
type heirs struct {
	inherits []bool
	first    []int32 // targets[first[f]:first[f+1]] are those of function f
	targets  []int32
}

func heirsOf(p *format.Profile, inherits []bool) heirs {
	h := heirs{inherits: inherits, first: make([]int32, len(inherits)+1)}
	functionOf := p.Symbols.FunctionID
	for i, to := range p.References.ToID {
		if inherits[functionOf[to]] {
			h.first[functionOf[p.References.FromID[i]]]++
		}
	}
	for f := range inherits {
		h.first[f+1] += h.first[f]
	}
	h.targets = make([]int32, h.first[len(inherits)])
	for i, to := range p.References.ToID {
		if from := functionOf[p.References.FromID[i]]; inherits[functionOf[to]] {
			h.first[from]--
			h.targets[h.first[from]] = functionOf[to]
		}
	}
	return h
}

// inherit returns a column in which each heir has the value that all its users have, or several.
// An heir without users has none. For any other function, none is a value like the rest.
func (h heirs) inherit(column []int32) []int32 {
	const unknown = -3
	values := slices.Clone(column)
	var pending []int32
	for f, inherits := range h.inherits {
		if inherits {
			values[f] = unknown
		} else {
			pending = append(pending, int32(f))
		}
	}
	// A value changes at most twice.
	for len(pending) > 0 {
		from := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, to := range h.targets[h.first[from]:h.first[from+1]] {
			switch values[to] {
			case values[from], several:
				continue
			case unknown:
				values[to] = values[from]
			default:
				values[to] = several
			}
			pending = append(pending, to)
		}
	}
	for f, value := range values {
		if value == unknown {
			values[f] = none
		}
	}
	return values
}
