package group

import (
	"cmp"
	"strconv"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// UnitName returns a unit's source file, or else its [ObjectName].
func UnitName(u *format.Unit) string { return cmp.Or(u.Source, ObjectName(u), NoSource) }

// ObjectName returns the linker input that a unit came from, or "" if that is
// unknown. A member of a static library is named as in "libc.a(puts.o)".
func ObjectName(u *format.Unit) string {
	if u.Archive != "" && u.Object != "" {
		return u.Archive + "(" + u.Object + ")"
	}
	return cmp.Or(u.Object, u.Archive)
}

// InlinedOwner returns the function that a stack's bytes are charged to when
// inlining counts: its innermost, except that a string literal goes to the function that uses it.
func InlinedOwner(p *format.Profile, stack int32) int32 {
	function, parent := p.Stacks.FunctionID[stack], p.Stacks.ParentID[stack]
	if parent != format.None && p.Functions.Kind[function] == format.FunctionString {
		return p.Stacks.FunctionID[parent]
	}
	return function
}

// Owner returns the function that range i is charged to, or None.
func Owner(p *format.Profile, i int, inlined bool) int32 {
	symbol := p.Ranges.SymbolID[i]
	switch {
	case symbol == format.None:
		return format.None
	case inlined:
		return InlinedOwner(p, p.Ranges.StackID[i])
	}
	return p.Symbols.FunctionID[symbol]
}

func byUnit(p *format.Profile, opts Options) keys {
	home := func(int) int32 { return format.None }
	if opts.Inlined {
		home = homeUnits(p)
	}
	return keys{
		count: len(p.Units),
		of: func(i int) int32 {
			if unit := home(i); unit != format.None {
				return unit
			}
			if unit := p.Ranges.UnitID[i]; unit != format.None {
				return unit
			}
			return withoutSource(p, i, keyUnowned)
		},
		row: func(key int32) Row { return Row{Name: UnitName(&p.Units[key])} },
	}
}

// homeUnits finds the unit whose source file defines a range's innermost
// function, which link-time optimisation may have inlined into another unit.
func homeUnits(p *format.Profile) func(i int) int32 {
	bySource := map[string]int32{}
	for id := range p.Units {
		bySource[p.Units[id].Source] = int32(id)
	}
	delete(bySource, "")
	homes := make([]int32, p.Functions.Len())
	for function, path := range p.Functions.PathID {
		homes[function] = format.None
		if unit, ok := bySource[p.Text(path)]; ok {
			homes[function] = unit
		}
	}
	return func(i int) int32 {
		if function := Owner(p, i, true); function != format.None {
			return homes[function]
		}
		return format.None
	}
}

// byFile falls back on the unit's source for bytes whose function has no file, or that have no function.
func byFile(p *format.Profile, opts Options) keys {
	firstUnit := int32(len(p.Strings))
	return keys{
		count: len(p.Strings) + len(p.Units),
		of: func(i int) int32 {
			if function := Owner(p, i, opts.Inlined); function != format.None && p.Functions.PathID[function] != format.None {
				return p.Functions.PathID[function]
			}
			if unit := p.Ranges.UnitID[i]; unit != format.None && p.Units[unit].Source != "" {
				return firstUnit + unit
			}
			return withoutSource(p, i, keyNoSource)
		},
		row: func(key int32) Row {
			if key >= firstUnit {
				u := &p.Units[key-firstUnit]
				return Row{Name: srcpath.OfUnit(u.Source, u.Language)}
			}
			return Row{Name: p.Strings[key]}
		},
	}
}

func byDir(p *format.Profile, opts Options) keys {
	k := byFile(p, opts)
	file := k.row
	k.row = func(key int32) Row { return Row{Name: srcpath.Dir(file(key).Name)} }
	return k
}

func byPackage(p *format.Profile, opts Options) keys {
	ofUnit := unitPackages(p)
	return keys{
		count: len(p.Strings),
		of: func(i int) int32 {
			if function := Owner(p, i, opts.Inlined); function != format.None && p.Functions.PackageID[function] != format.None {
				return p.Functions.PackageID[function]
			}
			if unit := p.Ranges.UnitID[i]; unit != format.None {
				return remainder(p, i, ofUnit[unit])
			}
			return remainder(p, i, keyUnowned)
		},
		row: func(key int32) Row { return Row{Name: p.Strings[key]} },
	}
}

// unitPackages returns, for each unit, the key for its bytes that are in no
// package of their own: the package that holds most of the unit, if one does.
func unitPackages(p *format.Profile) []int32 {
	type share struct{ unit, pkg int32 }
	shares := map[share]int64{}
	totals := make([]int64, len(p.Units))
	r := &p.Ranges
	var run int64 // the bytes of consecutive ranges with one symbol and unit, to spare the map an update for each
	for i, symbol := range r.SymbolID {
		unit := r.UnitID[i]
		run += r.Size[i]
		if i+1 < r.Len() && r.SymbolID[i+1] == symbol && r.UnitID[i+1] == unit {
			continue
		}
		if symbol != format.None && unit != format.None {
			if pkg := p.Functions.PackageID[p.Symbols.FunctionID[symbol]]; pkg != format.None {
				shares[share{unit, pkg}] += run
				totals[unit] += run
			}
		}
		run = 0
	}
	packages := make([]int32, len(p.Units))
	for unit, total := range totals {
		packages[unit] = keyShared
		if total == 0 {
			packages[unit] = keyUnowned
		}
	}
	for s, bytes := range shares {
		if 2*bytes > totals[s.unit] {
			packages[s.unit] = s.pkg
		}
	}
	return packages
}

func byScope(p *format.Profile, opts Options) keys {
	global := int32(len(p.Strings))
	return keys{
		count: len(p.Strings) + 1,
		of: func(i int) int32 {
			function := Owner(p, i, opts.Inlined)
			switch {
			case function == format.None || p.Functions.Kind[function] == format.FunctionString:
				return remainder(p, i, keyUnowned)
			case p.Functions.ScopeID[function] == format.None:
				return global
			}
			return p.Functions.ScopeID[function]
		},
		row: func(key int32) Row {
			if key == global {
				return Row{Name: names.Global}
			}
			return Row{Name: p.Strings[key]}
		},
	}
}

func byLine(p *format.Profile, _ Options) keys {
	type position struct{ path, line int32 }
	var positions []position
	known := map[position]int32{}
	r := &p.Ranges
	ofRange := make([]int32, r.Len())
	for i, path := range r.PathID {
		if path == format.None {
			ofRange[i] = remainder(p, i, keyNoSource)
			continue
		}
		at := position{path, r.Line[i]}
		key, ok := known[at]
		if !ok {
			key = int32(len(positions))
			known[at] = key
			positions = append(positions, at)
		}
		ofRange[i] = key
	}
	return keys{
		count: len(positions),
		of:    func(i int) int32 { return ofRange[i] },
		row: func(key int32) Row {
			at := positions[key]
			path := p.Strings[at.path]
			return Row{Name: path + ":" + strconv.Itoa(int(at.line)), Path: path, Line: at.line}
		},
	}
}

func byCategory(_ *format.Profile, opts Options) keys {
	return keys{
		count: len(opts.Categories.Names),
		of: func(i int) int32 {
			if category := opts.Categories.OfRange[i]; category != format.None {
				return category
			}
			return keyOther
		},
		row: func(key int32) Row { return Row{Name: opts.Categories.Names[key]} },
	}
}

func checkLines(p *format.Profile) error { return p.CheckDetail(format.DetailLines) }
