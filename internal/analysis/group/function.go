package group

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/memory"
)

// functionKeys keys each range by the function that of returns for it.
func functionKeys(p *format.Profile, of func(i int) int32) keys {
	return keys{
		count: p.Functions.Len(), distinct: !hasRepeats(&p.Functions),
		of: func(i int) int32 {
			if p.Ranges.SymbolID[i] == format.None {
				return remainder(p, i, keyUnowned)
			}
			return of(i)
		},
		row: func(key int32) Row {
			return Row{Name: p.Text(p.Functions.NameID[key]), Path: p.Text(p.Functions.PathID[key])}
		},
	}
}

// isRepeat reports whether a function has the name and file of the one before it, as a constant in several modules does.
func isRepeat(t *format.Functions, f int) bool {
	return f > 0 && t.NameID[f] == t.NameID[f-1] && t.PathID[f] == t.PathID[f-1]
}

func hasRepeats(t *format.Functions) bool {
	for f := range min(len(t.NameID), len(t.PathID)) {
		if isRepeat(t, f) {
			return true
		}
	}
	return false
}

// FirstOfEach returns, for each function, the first that has its name and file. They all make one row.
func FirstOfEach(t *format.Functions) []int32 {
	first := make([]int32, t.Len())
	for f := range first {
		first[f] = int32(f)
		if isRepeat(t, f) {
			first[f] = first[f-1]
		}
	}
	return first
}

func bySymbol(p *format.Profile, _ Options) keys {
	k := functionKeys(p, func(i int) int32 { return Owner(p, i, false) })
	k.detail = func(bytes []int64, rowOf func(int32) *Row) { addAliases(p, bytes, rowOf) }
	return k
}

func byFunction(p *format.Profile, _ Options) keys {
	k := functionKeys(p, func(i int) int32 { return p.Stacks.FunctionID[p.Ranges.StackID[i]] })
	k.detail = func(bytes []int64, rowOf func(int32) *Row) {
		addInlining(p, bytes, rowOf)
		addAliases(p, bytes, rowOf)
	}
	return k
}

// addInlining fills in each function's total, and what its inlined copies cost.
func addInlining(p *format.Profile, bytes []int64, rowOf func(int32) *Row) {
	stacks := &p.Stacks
	// below is the bytes of each stack and of all that is inlined into it.
	below := memory.Zeros[int64](stacks.Len())
	for i, stack := range p.Ranges.StackID {
		switch {
		case stack != format.None && !isDebugInfo(p, i):
			below[stack] += bytes[i]
		case bytes[i] != 0:
			rowOf(withoutSymbol(p, i)).TotalBytes += bytes[i]
		}
	}
	type sums struct{ total, inlined, sites int64 } // much smaller than a Row, so updating it misses the cache less
	byFunction := memory.Zeros[sums](p.Functions.Len())
	for s, parent := range slices.Backward(stacks.ParentID) {
		if below[s] == 0 {
			continue
		}
		function := stacks.FunctionID[s]
		sum := &byFunction[function]
		// If a function is inlined into itself, only its outermost frame counts the bytes.
		// caller is the nearest frame above s that has the same function, if any.
		caller := parent
		for caller != format.None && stacks.FunctionID[caller] != function {
			caller = stacks.ParentID[caller]
		}
		if caller == format.None {
			sum.total += below[s]
		}
		if parent == format.None {
			continue
		}
		below[parent] += below[s]
		if p.Functions.Kind[function] == format.FunctionCode {
			sum.sites++
			if caller == format.None || stacks.ParentID[caller] == format.None {
				sum.inlined += below[s]
			}
		}
	}
	for function, sum := range byFunction {
		if sum.total != 0 {
			row := rowOf(int32(function))
			row.TotalBytes += sum.total
			row.InlinedBytes += sum.inlined
			row.CallSites += sum.sites
		}
	}
}

func addAliases(p *format.Profile, bytes []int64, rowOf func(int32) *Row) {
	if p.Aliases.Len() == 0 {
		return
	}
	selected := make([]bool, p.Symbols.Len())
	for i, symbol := range p.Ranges.SymbolID {
		if symbol != format.None && bytes[i] != 0 && !isDebugInfo(p, i) {
			selected[symbol] = true
		}
	}
	seen := map[[2]int32]bool{}
	for i, symbol := range p.Aliases.SymbolID {
		function, name := p.Symbols.FunctionID[symbol], p.Aliases.NameID[i]
		if key := [2]int32{function, name}; selected[symbol] && !seen[key] {
			seen[key] = true
			row := rowOf(function)
			row.Aliases = append(row.Aliases, p.Strings[name])
		}
	}
}
