package diff

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/store/column"
)

// nameless is the symbols of a build whose names say nothing in another build. A function
// may be called after its address, as in sub_1a2b0, or after its index, as in func[123], and
// any change before it gives it another number. A constant is called after its checksum.
//
// The nodes of the build's graph are the indexes of symbols, followed by those of named.
type nameless struct {
	symbols []namelessSymbol // in the order that they have in the binary
	named   []string         // the keys of the symbols with names that are linked to them
}

type namelessSymbol struct {
	name     string
	size     int64
	sketch   int64 // or format.None
	constant bool
	links    []link
}

// A link is a node and how it is related to a symbol.
type link int32

// The relations.
const (
	toTarget   link = iota // the symbol refers to the node
	toReferrer             // the node refers to the symbol
	toPrevious             // the node lies directly before the symbol
	toNext
	relations
)

func newLink(node int32, relation link) link { return link(node)*relations + relation }

func (l link) node() int32    { return int32(l / relations) }
func (l link) relation() link { return l % relations }

// namelessColumns is what [namelessOf] reads.
var namelessColumns = []column.Name{
	column.Strings, column.FunctionName, column.FunctionKind,
	column.SymbolFunction, column.SymbolSize, column.SymbolSketch, column.ReferenceTo,
}

// namelessOf returns the nameless symbols of a profile. The result shares no memory with it.
func namelessOf(p *format.Profile) *nameless {
	n := &nameless{}
	nodeOf := slices.Repeat([]int32{format.None}, p.Functions.Len())
	minified := minifiedModules(p)
	for symbol, function := range p.Symbols.FunctionID {
		name := p.Text(p.Functions.NameID[function])
		isMinified := minified[p.Sections[p.Symbols.SectionID[symbol]].ModuleID] && p.Functions.Kind[function] == format.FunctionCode
		constant := strings.HasPrefix(name, names.ConstantPrefix)
		isNameless := constant || names.IsNameless(name) || isMinified && names.MayBeMinified(name)
		if !isNameless || nodeOf[function] != format.None {
			continue
		}
		s := namelessSymbol{name: strings.Clone(name), size: p.Symbols.Size[symbol], sketch: format.None, constant: constant}
		if p.Symbols.Sketch != nil {
			s.sketch = p.Symbols.Sketch[symbol]
		}
		nodeOf[function] = int32(len(n.symbols))
		n.symbols = append(n.symbols, s)
	}
	if len(n.symbols) > 0 {
		n.addLinks(p, nodeOf)
	}
	return n
}

// addLinks links each symbol to its neighbours in the binary and in the reference graph.
// nodeOf has the node of each function that is nameless, and receives those of others.
func (n *nameless) addLinks(p *format.Profile, nodeOf []int32) {
	isNameless := make([]bool, p.Symbols.Len()) // small enough for the cache, which matters with millions of references
	for symbol, function := range p.Symbols.FunctionID {
		isNameless[symbol] = nodeOf[function] != format.None
	}
	add := func(symbol, other int32, relation link) {
		if !isNameless[symbol] {
			return
		}
		node, function := nodeOf[p.Symbols.FunctionID[symbol]], p.Symbols.FunctionID[other]
		if nodeOf[function] == format.None {
			nodeOf[function] = int32(len(n.symbols) + len(n.named))
			n.named = append(n.named, strings.Clone(NameKey(p.Text(p.Functions.NameID[function]))))
		}
		n.symbols[node].links = append(n.symbols[node].links, newLink(nodeOf[function], relation))
	}
	for symbol := int32(1); int(symbol) < p.Symbols.Len(); symbol++ {
		add(symbol, symbol-1, toPrevious)
		add(symbol-1, symbol, toNext)
	}
	for i, to := range p.References.ToID {
		add(p.References.FromID[i], to, toTarget)
		add(to, p.References.FromID[i], toReferrer)
	}
}

// minifiedModules marks the WebAssembly modules in which no function has a longer name than a minifier gives.
func minifiedModules(p *format.Profile) []bool {
	minified := make([]bool, len(p.Modules))
	for id := range p.Modules {
		minified[id] = p.Modules[id].Format == "wasm"
	}
	hasNumbered := make([]bool, len(p.Modules))
	for symbol, function := range p.Symbols.FunctionID {
		module := p.Sections[p.Symbols.SectionID[symbol]].ModuleID
		if !minified[module] || p.Functions.Kind[function] != format.FunctionCode {
			continue
		}
		if name := p.Text(p.Functions.NameID[function]); names.IsNameless(name) {
			hasNumbered[module] = true
		} else if !names.MayBeMinified(name) {
			minified[module] = false
		}
	}
	for id := range minified {
		minified[id] = minified[id] && hasNumbered[id]
	}
	return minified
}
