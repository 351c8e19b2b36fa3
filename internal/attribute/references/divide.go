package references

import (
	"sort"

	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/xref"
)

// A function can end only after a return, a jump or a call, and only if none of its
// branches, literals or switch cases lies further on. Whether it does end there depends on what follows:
//
//   - something that other code refers to: it ends.
//   - something that nothing refers to: it ends, unless that may be reached in a way
//     that the scan cannot see. A switch case may be, and so may the instruction after
//     a call. If the symbol table is complete, any other function would have a symbol.
//
// What follows is joined to the function again if it jumps back into it, as a landing pad does.

// divider is the state of the division of one stretch. Its offsets count from the start of the gap.
type divider struct {
	*functionFinder
	stretch
	gap  int32
	code []byte // of the gap, up to the end of the stretch

	thumb bool
	// steps are those that lie ahead. Their offsets count from stepsStart.
	steps      []xref.Step
	stepsStart int
	// indexed has the addresses of the arrays that the stretch indexes.
	indexed map[uint64]bool
	// tailCalled has the targets of the jumps that have left a function for later code in the stretch.
	tailCalled map[int]bool
	parts      []part
}

// part is a function that has been found, or a candidate for one.
type part struct {
	start, end int
	target     *codeTarget // at its start; nil if nothing refers to it
	// returns says that it has a return or a jump. A landing pad ends in a call.
	returns bool
	// back is the lowest offset that it jumps to, or its start.
	back int
	// blocked says that it ends because data follows, and not after its last instruction.
	blocked bool
}

// divide returns the nameless functions of a stretch, and sets the sizes of those that have a symbol.
func (f *functionFinder) divide(s stretch) []Symbol {
	gap := s.targets[0].Node
	d := divider{functionFinder: f, stretch: s, gap: gap, code: f.Contents(Place{Node: gap})[:s.end], stepsStart: -1}
	for start := d.nextEntry(); start != nil; start = d.nextEntry() {
		d.readRun(start)
	}
	var functions []Symbol
	for _, p := range d.parts {
		size := uint64(p.end - p.start)
		switch {
		case p.target != nil && p.target.symbol != nil:
			node := &f.Nodes[p.target.symbol.node]
			node.Size, node.Thumb = size, d.thumb
		case !f.target.Set.IsFill(d.code[p.start:p.end]):
			functions = append(functions, Symbol{
				Address: f.Address(d.place(p.start)), Size: size, Section: f.Nodes[gap].Section, Code: true, Thumb: d.thumb,
			})
		}
	}
	return functions
}

func (d *divider) place(offset int) Place { return Place{d.gap, uint32(offset)} }

// offset returns the offset of an address, and whether it lies before the end of the stretch.
func (d *divider) offset(address uint64) (int, bool) {
	offset := address - d.Nodes[d.gap].Address
	return int(offset), offset < uint64(len(d.code))
}

// nextEntry skips data, and returns the next target at which code starts, or nil. The data
// that directly follows a function becomes a part of it if only that function uses it.
func (d *divider) nextEntry() *codeTarget {
	var previous *part
	afterPadding := 0
	if len(d.parts) > 0 {
		previous = &d.parts[len(d.parts)-1]
		afterPadding = d.skipFill(previous.end)
	}
	ownData, foreignData := false, false
	for ; len(d.targets) > 0; d.targets = d.targets[1:] {
		t := d.targets[0]
		if previous != nil && int(t.Offset) < previous.end {
			continue
		}
		if previous != nil && !foreignData && !d.last && !d.isForeign(t, previous.start, previous.end) && !d.followsTrap(t.Place) {
			ownData = ownData || int(t.Offset) <= afterPadding
			continue
		}
		if ownData && !foreignData {
			previous.end = d.trimTraps(previous.end, int(t.Offset))
		}
		// Among the constants at the end of the code, a guess is more likely the address of another constant.
		likely := t.has(signJumped|signAligned) && (t.has(signCertain) || !d.last || !foreignData)
		if t.symbol != nil || t.has(signCalled) || likely {
			return t
		}
		foreignData = true
	}
	if ownData && !foreignData {
		previous.end = d.trimTraps(previous.end, d.end)
	}
	return nil
}

// isForeign reports whether anything but the code between two offsets refers to a target.
func (d *divider) isForeign(t *codeTarget, lo, hi int) bool {
	return t.firstUser < d.keyOf(d.place(lo)) || t.lastUser >= d.keyOf(d.place(hi))
}

// readRun adds the functions that follow each other from a target on, up to the next data.
func (d *divider) readRun(t *codeTarget) {
	start := int(t.Offset)
	if d.stepsStart < 0 {
		d.outline(t)
	}
	for {
		p := d.follow(start, t)
		if !d.add(p) || p.blocked {
			return
		}
		start = d.skipFill(p.end)
		t = d.targetIn(p.end, start)
		switch {
		case t != nil && t.isData() && t.symbol == nil:
			return
		case t != nil:
			start = int(t.Offset)
		case d.tailCalled[start]:
			t = &codeTarget{Place: d.place(start)}
		case start == d.end, d.last && !d.hasCodeAhead():
			return
		}
	}
}

// outline scans the rest of the stretch.
func (d *divider) outline(from *codeTarget) {
	d.scanner.Scan(xref.Code{Bytes: d.code[from.Offset:], Address: d.Address(from.Place), Thumb: from.thumb})
	d.steps, d.stepsStart, d.thumb = d.scanner.Steps(), int(from.Offset), from.thumb
	d.indexed, d.tailCalled = map[uint64]bool{}, map[int]bool{}
	for _, step := range d.steps {
		if step.Kind == xref.StepIndex {
			d.indexed[step.To] = true
		}
	}
}

// hasCodeAhead reports whether the next target is probably a function.
func (d *divider) hasCodeAhead() bool {
	return len(d.targets) > 0 && d.targets[0].has(signJumped|signAligned)
}

// add keeps a part, or joins it to the function that it belongs to. It reports false if the part is not code.
func (d *divider) add(p part) bool {
	if p.target == nil && (p.blocked || !p.returns && p.end == d.end) {
		return false
	}
	// Find the function that it jumps back into. Any parts in between are of that function too.
	for i := len(d.parts) - 1; i >= 0 && (p.target == nil || p.target.symbol == nil); i-- {
		whole := &d.parts[i]
		if whole.start < p.back && p.back < whole.end || p.target == nil && !p.returns {
			whole.end, d.parts = p.end, d.parts[:i+1]
			return true
		}
		if p.back >= whole.start || whole.target != nil || len(d.parts)-i > maxJoinedParts {
			break
		}
	}
	d.parts = append(d.parts, p)
	return true
}

// maxJoinedParts bounds the search for the function that a part jumps back into.
const maxJoinedParts = 16

// trace is what is known of the function that is being followed.
type trace struct {
	part
	listed bool
	// reach is the highest offset that certainly belongs to the function.
	reach int
	// jumps are the targets of its forward jumps, which may be tail calls, and farthestJump is the highest.
	jumps        []int
	farthestJump int
	// hasHiddenCases says that it has a switch statement whose table could not be read.
	hasHiddenCases bool
	// mayHaveEnded says that it has passed a place where it could end.
	mayHaveEnded bool
	// lastIndex is its last StepIndex.
	lastIndex xref.Step
}

// follow reads the steps from the start of a function to its end. t is the target at the start, or nil.
func (d *divider) follow(start int, t *codeTarget) part {
	d.dropTargets(start + 1)
	f := trace{part: part{start: start, end: start, target: t, back: start}, reach: start, mayHaveEnded: t == nil}
	f.listed = t != nil && t.symbol.isListed()
	for ; len(d.steps) > 0; d.steps = d.steps[1:] {
		step := d.steps[0]
		step.At = min(step.At+d.stepsStart, d.end) // A literal may be cut off.
		if step.At < start || step.At == start && step.Kind.EndsBlock() {
			continue
		}
		if d.meetsData(&f, step.At) {
			return f.part
		}
		d.takeStep(&f, step)
		if step.Kind.EndsBlock() && f.reach < f.end && d.endsAfter(&f, step.Kind) {
			d.noteTailCalls(&f)
			if f.listed && d.skipFill(f.end) == d.end { // An assembler's no-ops cannot be told from the source's.
				f.end = max(f.end, d.trimTraps(start, d.end))
			}
			return f.part
		}
	}
	if !d.meetsData(&f, d.end) && (f.end == start || d.skipFill(f.end) < d.end) {
		f.end = d.trimTraps(start, d.end)
	}
	return f.part
}

// meetsData passes the targets before an offset. If one of them is data that is not the function's, it ends the function there.
func (d *divider) meetsData(f *trace, before int) bool {
	for ; len(d.targets) > 0 && int(d.targets[0].Offset) < before; d.targets = d.targets[1:] {
		t := d.targets[0]
		at := int(t.Offset)
		if f.mayHaveEnded && at > f.reach && t.isData() && (t.has(signCertain) || d.last) && d.isForeign(t, f.start, at) {
			f.end, f.blocked = d.trimTraps(f.start, at), true
			return true
		}
	}
	return false
}

func (d *divider) takeStep(f *trace, step xref.Step) {
	to, _ := d.offset(step.To)
	switch step.Kind {
	case xref.StepBranch, xref.StepLiteral:
		f.reach, f.back = max(f.reach, to), min(f.back, to)
	case xref.StepJump:
		f.back = min(f.back, to)
		if t := d.known[d.place(to)]; t == nil || !t.has(signAligned) || f.hasHiddenCases && !t.has(signCertain) {
			f.jumps, f.farthestJump = append(f.jumps, to), max(f.farthestJump, to)
		}
	case xref.StepIndex:
		f.lastIndex = step
	case xref.StepCall:
		f.end = step.At
	case xref.StepLeave:
		f.end, f.returns = step.At, true
	case xref.StepSwitch:
		f.end, f.returns = step.At, true
		if !d.readCases(f) {
			f.hasHiddenCases = true
		}
	}
}

// readCases reads the table of addresses that the function has just jumped through. It reports false if there is none.
func (d *divider) readCases(f *trace) bool {
	const maxDistance, maxCases = 32, 1 << 12
	table, ok := d.holder(d.key(d.Nodes[d.gap].Section, f.lastIndex.To))
	if !ok || f.lastIndex.Kind != xref.StepIndex || f.end-f.lastIndex.At > maxDistance {
		return false
	}
	cases := 0
	for data := d.Contents(table); len(data) >= d.bin.PointerSize && cases < maxCases; data = data[d.bin.PointerSize:] {
		to, inside := d.offset(d.bin.Word(data))
		// The table of another switch statement may follow.
		if !inside || to <= f.start || cases > 0 && d.indexed[f.lastIndex.To+uint64(cases*d.bin.PointerSize)] {
			break
		}
		f.reach = max(f.reach, to)
		cases++
	}
	// Microsoft's compiler puts the table after the function's code.
	if t := d.known[table]; t != nil && cases > 0 {
		t.signs = signData | signCertain
	}
	return cases > 0
}

// endsAfter reports whether the function ends after its last step, which no branch has passed.
func (d *divider) endsAfter(f *trace, kind xref.StepKind) bool {
	next := d.skipFill(f.end)
	if next == d.end {
		return true
	}
	afterCall := kind == xref.StepCall
	passed := f.farthestJump >= f.end // by a jump, which may be a tail call
	f.mayHaveEnded = f.mayHaveEnded || !afterCall
	t := d.targetIn(f.end, next)
	switch {
	case t != nil && t.has(signInner):
		return false
	case f.listed:
		return t != nil && d.isForeign(t, f.start, d.end) && (!afterCall || t.has(signCertain))
	case t != nil && t.isData():
		if afterCall {
			return !passed && (t.has(signCertain) || d.last)
		}
		return !passed || t.has(signCertain)
	case t != nil && t.has(signJumped):
		return !afterCall || !passed
	case t != nil && t.has(signAligned) && f.hasHiddenCases && !t.has(signCertain) && !d.thumb:
		return !passed // The pointer may be in the table of cases.
	case t != nil && t.has(signAligned):
		return !afterCall || t.has(signCertain) || !passed
	case next > f.end+1 && d.followsTrap(d.place(next)):
		return true
	case d.tailCalled[next]:
		return true
	}
	return !afterCall && !passed && !f.hasHiddenCases
}

func (d *divider) noteTailCalls(f *trace) {
	for _, to := range f.jumps {
		if to >= f.end {
			d.tailCalled[to] = true
		}
	}
}

// dropTargets passes the targets before an offset.
func (d *divider) dropTargets(before int) {
	d.targets = d.targets[sort.Search(len(d.targets), func(i int) bool { return int(d.targets[i].Offset) >= before }):]
}

// targetIn returns the last target from lo up to and including hi that something refers to, or nil.
// The bytes in between must be padding.
func (d *divider) targetIn(lo, hi int) *codeTarget {
	var found *codeTarget
	for _, t := range d.targets {
		if int(t.Offset) > hi {
			break
		}
		// A constant may start with zeros, which look like padding.
		if int(t.Offset) >= lo && t.signs != 0 && (found == nil || !found.has(signCertain)) {
			found = t
		}
	}
	return found
}

// skipFill returns the offset after the padding at an offset.
func (d *divider) skipFill(at int) int {
	const maxLength = 15 // of an instruction
	unit := d.instructionUnit()
	for length := unit; length <= maxLength && at+length <= d.end; {
		if d.target.Set.IsFill(d.code[at : at+length]) {
			at, length = at+length, unit
		} else {
			length += unit
		}
	}
	return at
}

// instructionUnit returns what the lengths of instructions are multiples of.
func (d *divider) instructionUnit() int {
	switch family := d.target.Set.Family; {
	case family == isa.X86, family == isa.Xtensa:
		return 1
	case family == isa.RISCV, d.thumb:
		return 2
	}
	return 4
}

// trimTraps returns where the code from lo up to hi ends without the traps that pad it.
func (d *divider) trimTraps(lo, hi int) int { return hi - d.target.Set.TrailingTraps(d.code[lo:hi]) }
