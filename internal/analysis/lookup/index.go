package lookup

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/column"
)

// symbolIndex finds the places of functions.
type symbolIndex struct {
	*format.Profile
	*Names
	layout *layout

	symbols     map[int32][]int32 // by function
	symbolBytes []int64           // for each symbol, its bytes in the file with all that serves it
	firstRange  []int32           // for each function, the first range that has it in its stack
}

func (l *Locator) loadIndex() error {
	if l.index != nil {
		return nil
	}
	p, err := l.data.Load(slices.Concat(stackColumns, NameColumns, []column.Name{column.Symbols, "functions.self_bytes"})...)
	if err != nil {
		return err
	}
	x := &symbolIndex{
		Profile: p, Names: NewNames(p), layout: l.layout,
		symbols:     map[int32][]int32{},
		symbolBytes: make([]int64, p.Symbols.Len()),
		firstRange:  slices.Repeat([]int32{format.None}, p.Functions.Len()),
	}
	for symbol, function := range p.Symbols.FunctionID {
		x.symbols[function] = append(x.symbols[function], int32(symbol))
	}
	visited := make([]bool, p.Stacks.Len())
	for i, symbol := range p.Ranges.SymbolID {
		if symbol != format.None {
			x.symbolBytes[symbol] += p.Ranges.Size[i]
		}
		if !l.layout.searched.contains[p.Ranges.SectionID[i]] {
			continue
		}
		for stack := p.Ranges.StackID[i]; stack != format.None && !visited[stack]; stack = p.Stacks.ParentID[stack] {
			visited[stack] = true
			if function := p.Stacks.FunctionID[stack]; x.firstRange[function] == format.None {
				x.firstRange[function] = int32(i)
			}
		}
	}
	l.index = x
	return nil
}

// symbolsOf returns the symbols of some functions that lie in a scope.
func (x *symbolIndex) symbolsOf(in scope, functions []int32) []int32 {
	var symbols []int32
	for _, function := range functions {
		for _, symbol := range x.symbols[function] {
			if in.contains[x.Symbols.SectionID[symbol]] {
				symbols = append(symbols, symbol)
			}
		}
	}
	return symbols
}

// hitIn returns the hit for an offset from the start of a symbol.
func (x *symbolIndex) hitIn(symbol int32, offset uint64) hit {
	h := x.layout.at(x.Symbols.SectionID[symbol], uint64(x.Symbols.Start[symbol])+offset)
	// A return address is just past the end if the last instruction is a call.
	h.pastSymbol = offset > uint64(x.Symbols.Size[symbol])
	return h
}

// firstUse returns the first copy of a function that has no symbol, because it is
// always inlined or is a literal. It returns nothing if that is outside the scope.
func (x *symbolIndex) firstUse(in scope, function int32) []hit {
	i := x.firstRange[function]
	if i == format.None || !in.contains[x.Ranges.SectionID[i]] {
		return nil
	}
	h := x.layout.at(x.Ranges.SectionID[i], uint64(x.Ranges.Start[i]))
	h.bytes = format.Some(x.Functions.SelfBytes[function])
	return []hit{h}
}

// pageSize is the smallest step by which a loader moves a binary.
const pageSize = 4096

// hitsAtAddress returns the places in the functions that have an address. If none
// has, the binary may have been loaded elsewhere. That keeps the address's offset in
// its page, so if just one place has the same offset, that place is returned.
func (x *symbolIndex) hitsAtAddress(in scope, functions []int32, address uint64) []hit {
	var exact, moved []hit
	for _, symbol := range x.symbolsOf(in, functions) {
		size := uint64(x.Symbols.Size[symbol])
		offset := address - x.hitIn(symbol, 0).address
		if offset < size {
			exact = append(exact, x.hitIn(symbol, offset))
		}
		for offset %= pageSize; offset <= size && len(moved) < 2; offset += pageSize {
			moved = append(moved, x.hitIn(symbol, offset))
		}
	}
	if len(exact) == 0 && len(moved) == 1 {
		return moved
	}
	return exact
}
