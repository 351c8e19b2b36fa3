package references

import (
	"maps"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/literal"
	"github.com/binsize/binsize/internal/binary/isa"
)

// A gap in code may hold many functions. As one node it would keep alive all that
// any of them uses, so this file divides it at the places where functions are entered.

// functionFinder is the state of the search for functions in the gaps of code.
type functionFinder struct {
	*reader
	// stripped says that most code has no name, so an address in a gap is more likely a function's than a constant's.
	stripped bool
	// hasThumb says that the binary has Thumb code, or that nothing tells.
	hasThumb bool
	// starts has the places where something starts in a gap.
	starts  map[Place]start
	pending []Place // the functions that are yet to be scanned
	// seen marks, by gap, the bytes that have been scanned and the first bytes of data.
	seen map[int32][]bool
}

// start is what starts at a place.
type start uint8

const (
	startsNothing start = iota // It is a label within a function.
	startsData
	startsFunction
	startsThumbFunction
)

// maxRounds bounds how often the functions are scanned again to find the targets of tail calls.
const maxRounds = 4

// findFunctions makes a node of each function in a gap that is called, or whose address is taken.
func (c *collector) findFunctions() {
	if !c.scans || c.bin.SeparateCode {
		return
	}
	f := &functionFinder{reader: c.newReader(), starts: map[Place]start{}, seen: map[int32][]bool{}}
	f.stripped, f.hasThumb = c.describeCode()
	for reference := range c.All() {
		f.note(reference)
	}
	for _, root := range c.Roots {
		if root.Kind != format.RootVector && root.Kind != format.RootRuntime && c.isCodeGap(root.Node) {
			if f.hasThumb {
				root.Offset |= 1
			}
			f.note(&Reference{To: root.Place, Kind: format.ReferenceCall})
		}
	}
	for len(f.pending) > 0 {
		round := f.pending
		f.pending = nil
		slices.SortFunc(round, Place.Compare)
		for _, function := range round {
			f.explore(function)
		}
	}
	// Once the gaps are divided, a jump that leaves its function shows another start: that of a tail call's target.
	functions := f.divide()
	for round := 1; len(f.pending) > 0 && round < maxRounds; round++ {
		f.pending = nil
		functions = f.divide()
	}
	if len(functions) > 0 {
		c.addFunctions(functions)
	}
}

func (c *collector) isCodeGap(node int32) bool { return c.IsGap(node) && c.Nodes[node].Code }

// describeCode reports whether most code has no name, and whether gaps may hold Thumb code.
func (c *collector) describeCode() (stripped, hasThumb bool) {
	var named, nameless, a32 uint64
	for i := range c.Nodes {
		switch node := &c.Nodes[i]; {
		case !node.Code:
		case node.Name == "":
			nameless += node.Size
		case node.Thumb:
			named += node.Size
		default:
			named, a32 = named+node.Size, a32+node.Size
		}
	}
	return nameless > named, c.target.Set.Family == isa.Arm && 2*a32 <= named
}

// note records what a reference shows to start at its target.
func (f *functionFinder) note(reference *Reference) {
	to := reference.To
	if !f.isCodeGap(to.Node) {
		return
	}
	kind := f.classify(reference)
	if kind == startsFunction && f.target.Set.Family == isa.Arm && to.Offset&1 == 1 {
		kind, to.Offset = startsThumbFunction, to.Offset-1
	}
	if kind <= f.starts[to] {
		return
	}
	f.starts[to] = kind
	if kind == startsData {
		f.seenIn(to.Node)[to.Offset] = true
	} else {
		f.pending = append(f.pending, to)
	}
}

func (f *functionFinder) classify(reference *Reference) start {
	const minText = 4
	to, address := reference.To, f.Address(reference.To)
	data := f.Contents(to)
	switch reference.Kind {
	case format.ReferenceCall, format.ReferenceJump, format.ReferenceFallthrough, format.ReferenceException, format.ReferenceMethod:
		return startsFunction
	}
	text := literal.Length(data[:min(len(data), maxLookahead)])
	isString := text == maxLookahead || text >= minText && text < len(data) && data[text] == 0
	if reference.Access || isString || reference.Guess && !f.target.Fixed {
		return startsData
	}
	family := f.target.Set.Family
	switch {
	case family == isa.Arm && address%2 == 1:
		return startsFunction
	case !f.stripped, f.hasThumb:
		return startsData
	case family == isa.X86 && (to.Offset == 0 || address%16 == 0 || f.target.Set.TrailingTraps(f.Contents(to.plus(-min(int(to.Offset), 2)))[:2]) > 0),
		family == isa.RISCV && address%2 == 0,
		family != isa.X86 && address%4 == 0:
		return startsFunction
	}
	return startsNothing
}

func (f *functionFinder) seenIn(gap int32) []bool {
	if f.seen[gap] == nil {
		f.seen[gap] = make([]bool, f.Nodes[gap].Size)
	}
	return f.seen[gap]
}

// explore scans from a function's start up to the next byte that has been seen, to find more starts.
func (f *functionFinder) explore(function Place) {
	seen := f.seenIn(function.Node)[function.Offset:]
	size := 0
	for size < len(seen) && !seen[size] {
		seen[size] = true
		size++
	}
	f.readCode(function, f.Contents(function)[:size], f.starts[function] == startsThumbFunction)
	f.noteFound()
}

func (f *functionFinder) noteFound() {
	for i := range f.found {
		f.note(&f.found[i])
	}
	f.found = f.found[:0]
}

// divide returns the functions in order. Each ends at the next start, without its padding.
// It notes what they refer to, for the next round.
func (f *functionFinder) divide() []Symbol {
	var functions []Symbol
	starts := slices.SortedFunc(maps.Keys(f.starts), Place.Compare)
	for i, place := range starts {
		code := f.Contents(place)
		if i+1 < len(starts) && starts[i+1].Node == place.Node {
			code = code[:starts[i+1].Offset-place.Offset]
		}
		if f.starts[place] == startsData || f.target.Set.IsFill(code) {
			continue
		}
		function := Symbol{Address: f.Address(place), Section: f.Nodes[place.Node].Section, Code: true, Thumb: f.starts[place] == startsThumbFunction}
		function.Size = uint64(f.readCode(place, code, function.Thumb))
		functions = append(functions, function)
	}
	f.noteFound()
	return functions
}

// addFunctions makes nodes of functions that lie in gaps. That changes the gaps, so it moves the places in them.
func (c *collector) addFunctions(functions []Symbol) {
	oldNodes, oldFirstGap := c.Nodes, c.FirstGap
	c.Nodes = append(slices.Clip(c.Nodes[:c.FirstGap]), functions...)
	c.mapAddresses()
	move := func(p *Place) {
		if p.Node >= oldFirstGap {
			gap := &oldNodes[p.Node]
			*p, _ = c.holder(gap.Address + c.addresses.shift[gap.Section] + uint64(p.Offset))
			*p = c.withoutThumbBit(*p)
		}
	}
	for reference := range c.All() {
		move(&reference.From)
		move(&reference.To)
	}
	for i := range c.Roots {
		move(&c.Roots[i].Place)
	}
}

// readGaps collects the references of the functions that were found, and of what is left of the gaps in code.
func (c *collector) readGaps() {
	// Where data starts in each gap. What comes before may be code that nothing calls.
	firstData := map[int32]uint32{}
	for reference := range c.All() {
		if to := reference.To; c.isCodeGap(to.Node) {
			if first, ok := firstData[to.Node]; !ok || to.Offset < first {
				firstData[to.Node] = to.Offset
			}
		}
	}
	_, hasThumb := c.describeCode()
	c.readSpans(func(r *reader, start Place, contents []byte) {
		const minCode = 16 // A shorter gap is assumed to be padding.
		node := &c.Nodes[start.Node]
		switch {
		case !node.Code || start.Node < c.FirstFunction:
		case !c.IsGap(start.Node):
			r.readCode(start, contents, node.Thumb)
		default:
			codeSize := len(contents)
			if first, ok := firstData[start.Node]; ok {
				codeSize = int(first)
			}
			if codeSize >= minCode && !c.isPadding(start.Node) {
				r.readCode(start, contents[:codeSize], hasThumb)
			}
			r.readData(start, contents)
		}
	})
}
