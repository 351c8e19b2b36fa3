package references

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/literal"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/xref"
)

// A gap in code may hold many functions. As one node it would keep alive all that any
// of them uses, so it is divided. A function whose symbol has no size is first made
// a part of the gap, so that its end is found in the same way. There are three stages:
//
//  1. Explore the gaps from the known references and roots, and note each place that is referred to.
//  2. Cut the gaps into stretches at the certain starts: symbols, and the targets of calls.
//  3. Divide each stretch where the flow of control shows that a function has ended. See divide.go.

// functionFinder is the state of the search for functions in the gaps of code.
type functionFinder struct {
	*reader
	// stripped says that most code has no symbol with a size, so an address in a
	// gap is more likely a function's than a constant's.
	stripped bool
	// hasThumb says that the gaps hold Thumb code, and not A32.
	hasThumb bool
	known    map[Place]*codeTarget
	pending  []Place // the targets that are yet to be explored
	// seen marks, by gap, the bytes that have been explored and the first bytes of data.
	seen map[int32][]bool
}

// codeTarget is a place in a gap of code that something refers to, or that has a symbol.
type codeTarget struct {
	Place
	signs signs
	thumb bool
	// firstUser and lastUser are the lowest and the highest key from which it is referred to.
	firstUser, lastUser uint64
	// symbol is the symbol without a size that starts here, or nil.
	symbol *unsizedFunction
}

// signs is a set of the kinds of evidence for what lies at a target.
type signs uint8

const (
	signCalled  signs = 1 << iota // It is called, or is a root.
	signJumped                    // Another function jumps to it.
	signPointed                   // Its address is taken, and may be that of a function.
	signAligned                   // It is signPointed, and lies where compilers start functions.
	signData                      // It is loaded, or looks like a string, or cannot be a function's address.
	signCertain                   // One of the references is more than a guess.
	signInner                     // It is called, but only as a jump within a function.
	signLimit                     // The bytes that the previous symbol can have end here.
)

func (t *codeTarget) has(anyOf signs) bool { return t.signs&anyOf != 0 }

// isData reports whether all the evidence is for data.
func (t *codeTarget) isData() bool {
	return t.has(signData) && !t.has(signCalled|signJumped|signPointed)
}

// findFunctions makes a node of each function in a gap, and gives a size to each of the unsized ones.
func (c *collector) findFunctions(unsized []unsizedFunction) {
	if !c.scans || c.bin.SeparateCode {
		return
	}
	f := &functionFinder{reader: c.newReader(), known: map[Place]*codeTarget{}, seen: map[int32][]bool{}}
	f.scanner = xref.NewOutliner(c.target)
	f.stripped, f.hasThumb = c.describeCode()
	f.noteSymbols(unsized)
	for reference := range c.All() {
		f.note(reference)
	}
	f.noteRoots()
	for len(f.pending) > 0 {
		round := f.pending
		f.pending = nil
		slices.SortFunc(round, Place.Compare)
		for _, place := range round {
			f.explore(f.known[place])
		}
	}
	targets := f.sortedTargets()
	f.markFarJumps(targets)
	for _, s := range f.stretches(targets) {
		f.noteJumps(s)
	}
	var functions []Symbol
	for _, s := range f.stretches(f.sortedTargets()) {
		functions = append(functions, f.divide(s)...)
	}
	if len(functions)+len(unsized) > 0 {
		c.remap(functions)
	}
}

func (c *collector) isCodeGap(node int32) bool { return c.IsGap(node) && c.Nodes[node].Code }

// describeCode reports whether most code has no name, and whether the gaps hold Thumb code.
func (c *collector) describeCode() (stripped, hasThumb bool) {
	var named, nameless, thumb, a32 uint64
	for i := range c.Nodes {
		node := &c.Nodes[i]
		if !node.Code {
			continue
		}
		if node.Name == "" {
			nameless += node.Size
		} else {
			named += node.Size
		}
		switch {
		case c.target.Set.Family != isa.Arm:
		case node.Thumb, node.Name == "" && !looksLikeA32(c.Contents(Place{Node: int32(i)})):
			thumb += node.Size
		default:
			a32 += node.Size
		}
	}
	return nameless > named, c.target.Set.Family == isa.Arm && thumb >= a32
}

// looksLikeA32 reports whether many words of some code have the condition "always". Three
// quarters of those in A32 code do, and a tenth in Thumb code. The code may include constants.
func looksLikeA32(code []byte) bool {
	const conditionAlways = 14
	always := 0
	for at := 0; at+4 <= len(code); at += 4 {
		if binary.LittleEndian.Uint32(code[at:])>>28 == conditionAlways {
			always++
		}
	}
	return 3*always > len(code)/4
}

func (f *functionFinder) targetAt(p Place) *codeTarget {
	t := f.known[p]
	if t == nil {
		t = &codeTarget{Place: p, firstUser: math.MaxUint64}
		f.known[p] = t
	}
	return t
}

func (f *functionFinder) noteSymbols(unsized []unsizedFunction) {
	for i := range unsized {
		u := &unsized[i]
		start, ok := f.holder(u.start)
		if !ok || !f.isCodeGap(start.Node) {
			continue
		}
		t := f.targetAt(start)
		t.symbol, t.thumb = u, f.Nodes[u.node].Thumb || f.hasThumb && !u.looksLikeA32
		if u.reach != ReachLabel {
			f.pending = append(f.pending, start)
		}
		if end, ok := f.holder(u.limit); ok && end.Node == start.Node {
			f.targetAt(end).signs |= signLimit
		}
	}
}

func (f *functionFinder) noteRoots() {
	for _, root := range f.Roots {
		// A table's start is a root too. What the table points to is noted through its references.
		if root.Kind == format.RootVector || root.Kind == format.RootRuntime || !f.isCodeGap(root.Node) {
			continue
		}
		if f.hasThumb {
			root.Offset |= 1
		}
		t := f.mark(root.Place, signCalled|signCertain)
		t.firstUser, t.lastUser = 0, math.MaxUint64
	}
}

// note records what a reference shows to lie at its target.
func (f *functionFinder) note(reference *Reference) {
	if !f.isCodeGap(reference.To.Node) {
		return
	}
	if found := f.classify(reference); found != 0 {
		t, user := f.mark(reference.To, found), f.keyOf(reference.From)
		t.firstUser, t.lastUser = min(t.firstUser, user), max(t.lastUser, user)
	}
}

// mark adds signs to the target at a place, which has the Thumb bit if it is that of Thumb code.
func (f *functionFinder) mark(p Place, found signs) *codeTarget {
	const entered = signCalled | signJumped | signAligned
	thumb := f.target.Set.Family == isa.Arm && found&signData == 0 && f.Address(p)%2 == 1 && p.Offset > 0
	if thumb {
		p.Offset--
	}
	t := f.targetAt(p)
	switch {
	case found&signData != 0:
		f.seenIn(p.Node)[p.Offset] = true
	case found&entered != 0 && !t.has(entered):
		f.pending = append(f.pending, p)
	}
	t.signs, t.thumb = t.signs|found, t.thumb || thumb
	return t
}

func (f *functionFinder) classify(reference *Reference) signs {
	callLength := 4
	if f.target.Set.Family == isa.X86 {
		callLength = 5
	}
	switch reference.Kind {
	case format.ReferenceCall:
		// Code calls its next instruction to read the program counter, or in place of a missing weak function.
		if reference.To == reference.From.plus(callLength) {
			return 0
		}
		return signCalled | signCertain
	case format.ReferenceFallthrough, format.ReferenceMethod:
		return signCalled | signCertain
	case format.ReferenceJump, format.ReferenceException:
		return signJumped | signCertain
	}
	if reference.Guess {
		return f.classifyAddress(reference)
	}
	return f.classifyAddress(reference) | signCertain
}

// classifyAddress tells the address of data from that of a function.
func (f *functionFinder) classifyAddress(reference *Reference) signs {
	const minText = 4
	to, address := reference.To, f.Address(reference.To)
	data := f.Contents(to)
	text := literal.Length(data[:min(len(data), maxLookahead)])
	isString := text == maxLookahead || text >= minText && text < len(data) && data[text] == 0
	family := f.target.Set.Family
	switch {
	case reference.Access, isString, reference.Guess && !f.target.Fixed:
		return signData
	case family == isa.Arm && address%2 == 1:
		return signPointed | signAligned
	case !f.stripped, f.hasThumb:
		return signData
	case family == isa.X86 && (to.Offset == 0 || address%16 == 0 || f.followsTrap(to)),
		family == isa.RISCV && address%2 == 0,
		family != isa.X86 && address%4 == 0:
		return signPointed | signAligned
	}
	return signPointed
}

// followsTrap reports whether a place comes after the traps with which x86 linkers pad functions.
func (f *functionFinder) followsTrap(p Place) bool {
	return p.Offset >= 2 && f.target.Set.TrailingTraps(f.Contents(p.plus(-2))[:2]) > 0
}

func (f *functionFinder) seenIn(gap int32) []bool {
	if f.seen[gap] == nil {
		f.seen[gap] = make([]bool, f.Nodes[gap].Size)
	}
	return f.seen[gap]
}

// explore scans from a target up to the next byte that has been seen, to find more targets.
// Those bounds are arbitrary, so a jump across them is no evidence yet.
func (f *functionFinder) explore(t *codeTarget) {
	seen := f.seenIn(t.Node)[t.Offset:]
	size := 0
	for size < len(seen) && !seen[size] {
		seen[size] = true
		size++
	}
	f.found = f.found[:0]
	f.readCode(t.Place, f.Contents(t.Place)[:size], t.thumb)
	for i := range f.found {
		if reference := &f.found[i]; reference.Kind != format.ReferenceJump || reference.To.Node != t.Node {
			f.note(reference)
		}
	}
}

// stretch is the part of a gap from one certain start up to the next.
type stretch struct {
	targets []*codeTarget // in order; the first is the start, unless the stretch begins the gap
	end     int           // an offset in the gap
	// last says that no code is known to follow, so the stretch may end in constants.
	last bool
}

func (f *functionFinder) sortedTargets() []*codeTarget {
	return slices.SortedFunc(maps.Values(f.known), func(a, b *codeTarget) int { return a.Compare(b.Place) })
}

// markFarJumps finds the calls that are really jumps. A jump of the Cortex-M0 reaches only 2 KiB, so a
// longer function uses calls within itself. No function's prologue lies between such a call and its target.
func (f *functionFinder) markFarJumps(targets []*codeTarget) {
	const maxJump = 2000
	if !f.hasThumb {
		return
	}
	var prologues []uint64
	for _, t := range targets {
		if t.symbol != nil || t.has(signCalled|signAligned) && isThumbPrologue(f.Contents(t.Place)) {
			prologues = append(prologues, f.keyOf(t.Place))
		}
	}
	for _, t := range targets {
		if t.signs&^signCertain != signCalled || t.symbol != nil {
			continue
		}
		key, gap := f.keyOf(t.Place), f.keyOf(Place{Node: t.Node})
		lo, hi := min(key, t.firstUser), max(key, t.lastUser)
		next, _ := slices.BinarySearch(prologues, lo)
		inGap := gap <= lo && hi < gap+f.Nodes[t.Node].Size
		if inGap && hi-lo > maxJump && (next == len(prologues) || prologues[next] > hi) {
			t.signs = signInner
		}
	}
}

// isThumbPrologue reports whether Thumb code starts with a PUSH.
func isThumbPrologue(code []byte) bool {
	if len(code) < 2 {
		return false
	}
	first := binary.LittleEndian.Uint16(code)
	return first&0xfe00 == 0xb400 || first == 0xe92d
}

// stretches cuts the gaps at the certain starts. The targets must be in order.
func (f *functionFinder) stretches(targets []*codeTarget) []stretch {
	var all []stretch
	for len(targets) > 0 {
		first, n := targets[0], 1
		for n < len(targets) && targets[n].Node == first.Node && !startsStretch(targets[n], first) {
			n++
		}
		s := stretch{targets: targets[:n]}
		targets = targets[n:]
		if len(targets) > 0 && targets[0].Node == first.Node {
			s.end = int(targets[0].Offset)
		} else {
			s.end = int(f.Nodes[first.Node].Size)
			next, ok := f.holder(f.keyOf(Place{first.Node, uint32(s.end)}))
			s.last = !ok || !f.Nodes[next.Node].Code || f.Nodes[next.Node].Section != f.Nodes[first.Node].Section
		}
		all = append(all, s)
	}
	return all
}

// startsStretch reports whether a target ends the stretch that began at first.
func startsStretch(t, first *codeTarget) bool {
	if t.symbol != nil {
		return t.symbol.reach != ReachLabel || t.has(signCalled)
	}
	// A function that has no label, and that only one piece of assembly calls, is a part of that.
	if owner := first.symbol; owner.isListed() && t.has(signCalled) && owner.start <= t.firstUser && t.lastUser < owner.limit {
		return false
	}
	return t.has(signCalled | signLimit)
}

// noteJumps notes the jumps that leave a stretch. They are tail calls, or lead to a function's cold part.
func (f *functionFinder) noteJumps(s stretch) {
	i := slices.IndexFunc(s.targets, func(t *codeTarget) bool { return t.symbol != nil || t.has(signCalled|signJumped|signAligned) })
	if i < 0 {
		return
	}
	start := s.targets[i]
	f.found = f.found[:0]
	f.readCode(start.Place, f.Contents(start.Place)[:s.end-int(start.Offset)], start.thumb)
	for i := range f.found {
		if f.found[i].Kind == format.ReferenceJump {
			f.note(&f.found[i])
		}
	}
}

// readGaps collects the references of the functions that were found or given
// their sizes, and of what is left of the gaps in code.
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
		case !node.Code || start.Node < c.FirstFunction && !c.needsEnd(node):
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
