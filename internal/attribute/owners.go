package attribute

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/constants"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/names"
)

// nodeList relates the nodes of the reference graph to the builder's symbols.
type nodeList struct {
	ids   []int32 // the builder's symbol for each node, or none
	users []constants.Node
}

func (l nodeList) with(id int32, user constants.Node) nodeList {
	return nodeList{append(l.ids, id), append(l.users, user)}
}

// knownSymbols returns the module's symbols that have an address and bytes, as the first
// nodes of the graph. It leaves out compilers' labels, so that their bytes are treated as anonymous data.
func knownSymbols(b *builder.Builder, m *module, claims *claimSet, symtab *symbolTable, unsized unsizedSymbols) ([]references.Symbol, nodeList) {
	ids := symbolsByRank(b, m, claims)
	symbols := make([]references.Symbol, 0, len(ids))
	nodes := nodeList{make([]int32, 0, len(ids)), make([]constants.Node, 0, len(ids))}
	mainParts := mainParts(b, m)
	mayBeThumb := isa.Lookup(m.bin.Arch).Family == isa.Arm
	for _, id := range ids {
		s := &b.Symbols[id]
		section, f := m.sectionOf(s), b.FunctionOf(s.Frame)
		isCode := f.Kind == format.FunctionCode
		if section.index == none || section.Overlaps || !isCode && isLabel(f.Name) {
			continue
		}
		symbol := references.Symbol{Name: s.LinkageName, Address: section.Address + s.Start, Size: s.Size, Section: section.index, Code: isCode, Reach: unsized[id]}
		if names.IsNameless(symbol.Name) {
			symbol.Name = ""
		}
		if isCode && mayBeThumb {
			entries := symtab.from(symbol.Address)
			symbol.Thumb = len(entries) > 0 && entries[0].Thumb
		}
		language := b.Language(f.Language)
		symbols = append(symbols, symbol)
		nodes = nodes.with(id, constants.Node{
			User:    mainParts[id-m.firstSymbol],
			Unit:    s.Unit,
			Counted: language == "rust" || language == "go" || isRustName(s.LinkageName),
		})
	}
	return symbols, nodes
}

// symbolsByRank returns the symbols whose claims have won bytes. Those with the
// best evidence come first, so that they also win where they overlap in the graph.
func symbolsByRank(b *builder.Builder, m *module, claims *claimSet) []int32 {
	ranks := slices.Repeat([]int32{-1}, len(b.Symbols)-int(m.firstSymbol))
	for _, span := range claims.winners() {
		if symbol := claims.byID[span.ID].symbol; symbol != none {
			ranks[symbol-m.firstSymbol] = max(ranks[symbol-m.firstSymbol], span.Rank)
		}
	}
	ids := make([]int32, 0, len(ranks))
	for r := rankDescribed; r >= rankUnsized; r-- {
		for i, symbolRank := range ranks {
			if symbolRank == int32(r) {
				ids = append(ids, m.firstSymbol+int32(i))
			}
		}
	}
	return ids
}

// mainParts returns, for each of the module's symbols, the id of the symbol that
// stands for its whole function. A compiler may split a function into a hot and a cold part.
func mainParts(b *builder.Builder, m *module) []int32 {
	symbols := b.Symbols[m.firstSymbol:]
	mains := make([]int32, len(symbols))
	coldParts := map[string][]int{} // by the name of the hot part
	for i, s := range symbols {
		mains[i] = m.firstSymbol + int32(i)
		if name, _, ok := strings.Cut(s.LinkageName, ".cold"); ok {
			coldParts[name] = append(coldParts[name], i)
		}
	}
	// Linkers put cold code first, so a backward pass meets the hot part first.
	mainByFrame := make(map[int32]int32, len(symbols))
	for i, s := range slices.Backward(symbols) {
		if main, ok := mainByFrame[s.Frame]; ok {
			mains[i] = main
			continue
		}
		mainByFrame[s.Frame] = mains[i]
		for _, cold := range coldParts[s.LinkageName] {
			if symbols[cold].Unit == s.Unit {
				mains[cold] = mains[i]
				mainByFrame[symbols[cold].Frame] = mains[i]
			}
		}
	}
	return mains
}

// labelPrefixes start the names that compilers make up for anonymous constants.
var labelPrefixes = []string{"go:string.", "anon.", "l_anon.", "l_.str", ".L", ".rodata", "CSWTCH.", "switch.table.", "str."}

// goCarriers are the symbols under which Go's linker groups many small things.
var goCarriers = []string{"go:funcdesc", "go:func.*", "go.func.*", "type:*", "type.*", "runtime.gcbits.*", "go.string.*", "go:main.inittasks", "go:runtime.inittasks"}

func isLabel(name string) bool {
	if slices.Contains(goCarriers, name) || strings.HasSuffix(name, "..inittask") {
		return true
	}
	return slices.ContainsFunc(labelPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// isRustName reports whether a symbol is mangled in Rust's v0 scheme, or in its legacy scheme, which ends in a hash.
func isRustName(name string) bool {
	hash := len(name) - len("17h0123456789abcdefE")
	isLegacy := strings.HasPrefix(name, "_ZN") && hash > 0 && strings.HasPrefix(name[hash:], "17h")
	return isLegacy || strings.HasPrefix(name, "_R")
}

// adoptUsersUnits gives each symbol in the graph that has no unit the unit of its users.
func adoptUsersUnits(b *builder.Builder, claims *claimSet, nodes nodeList, usersUnits []int32) {
	units := map[int32]int32{}
	for i, unit := range usersUnits {
		if unit != nodes.users[i].Unit && nodes.ids[i] != none {
			units[nodes.ids[i]] = unit
		}
	}
	claims.setUnits(b, units)
}
