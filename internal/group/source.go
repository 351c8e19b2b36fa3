package group

import (
	"cmp"
	"strconv"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/srcpath"
)

// UnitName returns a unit's source file, or else its object file.
func UnitName(u *format.Unit) string {
	switch {
	case u.Source != "":
		return u.Source
	case u.Archive != "" && u.Object != "":
		return u.Archive + "(" + u.Object + ")"
	}
	return cmp.Or(u.Object, u.Archive, NoSource)
}

// owner returns the function that range i is charged to, or None. A string
// literal goes with the function that uses it.
func owner(p *format.Profile, i int, inlined bool) int32 {
	symbol := p.Ranges.SymbolID[i]
	if symbol == format.None {
		return format.None
	}
	if !inlined {
		return p.Symbols.FunctionID[symbol]
	}
	stack := p.Ranges.StackID[i]
	function := p.Stacks.FunctionID[stack]
	if p.Functions.Kind[function] == format.FunctionString {
		if parent := p.Stacks.ParentID[stack]; parent != format.None {
			return p.Stacks.FunctionID[parent]
		}
	}
	return function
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
			return remainder(p, i, keyUnowned)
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
		if function := owner(p, i, true); function != format.None {
			return homes[function]
		}
		return format.None
	}
}

// attribute keys a range by a column of its function, which holds string ids.
// Where that is null, it falls back on what ofUnit says of the range's unit,
// and then on a remainder, which is owned for bytes that have an owner.
func attribute(p *format.Profile, opts Options, column []int32, ofUnit func(*format.Unit) string, owned int32) keys {
	firstUnit := int32(len(p.Strings))
	unitNames := make([]string, len(p.Units))
	for id := range p.Units {
		unitNames[id] = ofUnit(&p.Units[id])
	}
	return keys{
		count: len(p.Strings) + len(p.Units),
		of: func(i int) int32 {
			if function := owner(p, i, opts.Inlined); function != format.None && column[function] != format.None {
				return column[function]
			}
			if unit := p.Ranges.UnitID[i]; unit != format.None && unitNames[unit] != "" {
				return firstUnit + unit
			}
			return remainder(p, i, owned)
		},
		row: func(key int32) Row {
			if key >= firstUnit {
				return Row{Name: unitNames[key-firstUnit]}
			}
			return Row{Name: p.Strings[key]}
		},
	}
}

func byFile(p *format.Profile, opts Options) keys {
	return attribute(p, opts, p.Functions.PathID, func(u *format.Unit) string { return u.Source }, keyNoSource)
}

func byDir(p *format.Profile, opts Options) keys {
	k := byFile(p, opts)
	file := k.row
	k.row = func(key int32) Row { return Row{Name: cmp.Or(srcpath.Dir(file(key).Name), ".")} }
	return k
}

func byPackage(p *format.Profile, opts Options) keys {
	ofUnit := func(u *format.Unit) string {
		return names.Package("", cmp.Or(u.Source, u.Archive, u.Object), u.Language)
	}
	return attribute(p, opts, p.Functions.PackageID, ofUnit, keyUnowned)
}

func byScope(p *format.Profile, opts Options) keys {
	global := int32(len(p.Strings))
	return keys{
		count: len(p.Strings) + 1,
		of: func(i int) int32 {
			function := owner(p, i, opts.Inlined)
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
				return Row{Name: Global}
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
			return Row{Name: p.Strings[at.path] + ":" + strconv.Itoa(int(at.line))}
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
