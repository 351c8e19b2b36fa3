package attribute

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/constants"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// symbolList has the symbols whose references are followed.
type symbolList struct {
	symbols []constants.Symbol
	ids     []int32 // the builder's id for each
}

// knownSymbols returns the module's symbols that have an address. It leaves out
// compilers' labels, so that their bytes are treated as anonymous data.
func knownSymbols(b *builder.Builder, m *module, symtab *symbolTable) symbolList {
	known := symbolList{symbols: make([]constants.Symbol, 0, len(b.Symbols)-int(m.firstSymbol))}
	mainParts := mainParts(b, m)
	mayBeThumb := isa.Lookup(m.bin.Arch).Family == isa.Arm
	for id, s := range m.symbols(b) {
		section, f := m.sectionOf(s), b.FunctionOf(s.Frame)
		isCode := f.Kind == format.FunctionCode
		if section.index == none || section.Overlaps || !isCode && isLabel(f.Name) {
			continue
		}
		language := b.Language(f.Language)
		symbol := constants.Symbol{
			Address: section.Address + s.Start,
			Size:    s.Size,
			Section: section.index,
			User:    mainParts[id-m.firstSymbol],
			Unit:    s.Unit,
			Code:    isCode,
			Counted: language == "rust" || language == "go" || isRustName(s.LinkageName),
		}
		if isCode && mayBeThumb {
			entries := symtab.from(symbol.Address)
			symbol.Thumb = len(entries) > 0 && entries[0].Thumb
		}
		known.symbols = append(known.symbols, symbol)
		known.ids = append(known.ids, id)
	}
	return known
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

func isLabel(name string) bool {
	return slices.ContainsFunc(labelPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// isRustName reports whether a symbol is mangled in Rust's v0 scheme, or in its legacy scheme, which ends in a hash.
func isRustName(name string) bool {
	hash := len(name) - len("17h0123456789abcdefE")
	isLegacy := strings.HasPrefix(name, "_ZN") && hash > 0 && strings.HasPrefix(name[hash:], "17h")
	return isLegacy || strings.HasPrefix(name, "_R")
}

// findOwners follows the references in the module's code and data, and decides who uses each anonymous constant.
func findOwners(m *module, known symbolList, metadata *objfile.Metadata) constants.Result {
	return constants.Find(m.bin, metadata, known.symbols)
}

// adoptUsersUnits gives each known symbol that has no unit the unit of its users.
func adoptUsersUnits(b *builder.Builder, claims *claimSet, known symbolList, usersUnits []int32) {
	units := map[int32]int32{}
	for i, unit := range usersUnits {
		if unit != known.symbols[i].Unit {
			units[known.ids[i]] = unit
		}
	}
	claims.setUnits(b, units)
}
