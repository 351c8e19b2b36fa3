package references

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/xref"
)

// batchSize is how many spans a worker reads at a time.
const batchSize = 512

// reader collects the references of nodes. Each goroutine has its own.
type reader struct {
	*collector
	scanner *xref.Scanner
	found   []Reference
	// scanCount numbers the scans, and calledIn has the last scan that saw a call of each node.
	// Together they drop all but a function's first and last call of another.
	scanCount int32
	calledIn  []callRecord
}

// callRecord is the last scan that saw a call of some node.
type callRecord struct {
	scan   int32
	repeat int32 // 1 plus the index in found of that scan's last repeated call, or 0
}

func (c *collector) newReader() *reader {
	return &reader{collector: c, scanner: xref.NewScanner(c.target), calledIn: make([]callRecord, c.FirstGap)}
}

// readSymbols collects the references of the caller's symbols, and of the gaps in data.
func (c *collector) readSymbols() {
	c.readSpans(func(r *reader, start Place, contents []byte) {
		switch {
		case !c.Nodes[start.Node].Code:
			r.readData(start, contents)
		case !c.IsGap(start.Node):
			r.readCode(start, contents, c.Nodes[start.Node].Thumb)
		}
	})
}

// readSpans calls read, in parallel, for each stretch of bytes that one node has.
// It reads each byte once, however the symbols overlap.
func (c *collector) readSpans(read func(r *reader, start Place, contents []byte)) {
	spans := c.addresses.spans
	batches := make([][]Reference, (len(spans)+batchSize-1)/batchSize)
	parallel.Workers(len(batches), func() func(int) {
		r := c.newReader()
		return func(batch int) {
			r.found = r.found[:0]
			for _, span := range spans[batch*batchSize : min(len(spans), (batch+1)*batchSize)] {
				if span.Rank != rankSlot {
					start, contents := c.spanContents(span)
					read(r, start, contents)
				}
			}
			batches[batch] = append([]Reference(nil), r.found...)
		}
	})
	c.batches = append(c.batches, batches...)
}

func (c *collector) spanContents(span interval.Span) (Place, []byte) {
	start := c.placeIn(span, span.Lo)
	contents := c.Contents(start)
	return start, contents[:min(uint64(len(contents)), span.Hi-span.Lo)]
}

// readCode collects the references of some instructions.
func (r *reader) readCode(start Place, code []byte, thumb bool) {
	r.scanCount++
	relocations := r.relocationsIn(start, len(code))
	var result xref.Result
	if r.scans {
		result = r.scanner.Scan(xref.Code{Bytes: code, Address: r.Address(start), Thumb: thumb})
	}
	used := make([]bool, len(relocations))
	for _, ref := range result.Refs {
		if thumb && ref.Kind == xref.Jump {
			ref.To |= 1
		}
		if len(r.relocations) == 0 || !r.relocate(start, &ref, relocations, used) {
			r.addOperand(start, ref)
		}
	}
	for i := range relocations {
		if !used[i] {
			r.addCodeRelocation(start, &relocations[i])
		}
	}
	if result.FallsThrough && !r.IsGap(start.Node) {
		r.addFallThrough(start, len(code))
	}
}

// operandKinds has the kind of reference that each kind of operand makes.
var operandKinds = [...]format.ReferenceKind{
	xref.Address: format.ReferenceAddress, xref.Compare: format.ReferenceAddress,
	xref.Table: format.ReferenceAddress, xref.Access: format.ReferenceAddress, xref.Literal: format.ReferenceAddress,
	xref.Call: format.ReferenceCall, xref.IndirectCall: format.ReferenceCall, xref.IndexCall: format.ReferenceCall,
	xref.Jump: format.ReferenceJump, xref.IndirectJump: format.ReferenceJump, xref.IndexAddress: format.ReferenceAddress,
}

// addOperand adds the reference that the scanner found in the code at start, if it leads anywhere.
func (r *reader) addOperand(start Place, ref xref.Ref) {
	reference := Reference{From: start.plus(int(ref.At)), Kind: operandKinds[ref.Kind], Table: ref.Kind == xref.Table, Guess: ref.Guess}
	if ref.Kind == xref.IndexCall || ref.Kind == xref.IndexAddress {
		r.addIndexed(reference, ref.To)
		return
	}
	to, ok := r.resolve(r.key(r.Nodes[start.Node].Section, ref.To))
	if !ok {
		return
	}
	reference.To = to.Place
	indirect := ref.Kind == xref.IndirectCall || ref.Kind == xref.IndirectJump
	if to.slotOffset < 0 && (indirect || ref.Kind == xref.Access || ref.Kind == xref.Literal) {
		reference.Kind, reference.Access = format.ReferenceAddress, true
	}
	branches := ref.Kind == xref.Call || ref.Kind == xref.Jump
	switch {
	case ref.Guess && ref.Kind == xref.Compare && (to.Offset != 0 || isCommonNumber(ref.To)):
	case ref.Guess && !r.isLikelyOperand(ref.To, to, reference.Access):
	case branches && to.slotOffset < 0 && !r.isLikelyBranch(start, to.Place):
	default:
		r.add(reference)
		if ref.Kind == xref.Literal {
			r.addLiteral(reference.From, to.Place)
		}
	}
}

// addIndexed adds a reference to the WebAssembly function of an index.
func (r *reader) addIndexed(reference Reference, index uint64) {
	if index >= uint64(len(r.listed.Functions)) {
		return
	}
	if to, ok := r.resolvePlace(r.listed.Functions[index]); ok {
		reference.To = to
		r.add(reference)
	}
}

// addLiteral adds a reference from an instruction to the address in the literal that it loads.
// The linker shares a literal among functions, so the literal is not the address's user.
func (r *reader) addLiteral(from, literal Place) {
	word := r.Contents(literal)
	if len(word) < r.bin.PointerSize || !r.IsGap(literal.Node) || !r.Nodes[literal.Node].Code {
		return
	}
	reference := Reference{From: from, Kind: format.ReferenceAddress}
	address := r.bin.Word(word)
	to, ok := r.resolve(r.key(r.Nodes[literal.Node].Section, address))
	reference.To = to.Place
	if len(r.relocations) > 0 {
		ok = ok && !r.meta.Unlinked && len(r.relocationsIn(literal, 1)) > 0
	} else {
		reference.Guess = true
		ok = ok && r.target.Fixed && r.isLikelyOperand(address, to, false)
	}
	if ok {
		r.add(reference)
	}
}

// addFallThrough adds a reference to the code that follows some code, after any padding.
func (r *reader) addFallThrough(start Place, size int) {
	key := r.keyOf(start) + uint64(size)
	next, ok := r.holder(key)
	if ok && r.IsGap(next.Node) && r.isPadding(next.Node) {
		next, ok = r.holder(key + r.Nodes[next.Node].Size)
	}
	if !ok || !r.Nodes[next.Node].Code || r.Nodes[next.Node].Section != r.Nodes[start.Node].Section {
		return
	}
	if r.IsGap(next.Node) && r.target.Set.Family == isa.Arm && r.Nodes[start.Node].Thumb {
		next.Offset |= 1
	}
	r.add(Reference{From: start.plus(size - 1), To: next, Kind: format.ReferenceFallthrough})
}

// isPadding reports whether a gap is only the fill between two functions.
func (c *collector) isPadding(gap int32) bool {
	const maxPadding = 64
	return c.Nodes[gap].Size <= maxPadding && c.target.Set.IsFill(c.Contents(Place{Node: gap}))
}

// add keeps a reference, unless it stays within a symbol or repeats a call.
func (r *reader) add(reference Reference) {
	from, to := reference.From.Node, reference.To.Node
	isCall := reference.Kind == format.ReferenceCall
	switch {
	case r.IsGap(from) || r.IsGap(to) || r.isUnsizedVariable(r.Nodes[from]):
	case from == to && (!isCall || reference.To.Offset == 0):
		return
	case isCall && reference.To.Offset == 0:
		switch record := &r.calledIn[to]; {
		case record.scan != r.scanCount:
			*record = callRecord{scan: r.scanCount}
		case record.repeat == 0:
			record.repeat = int32(len(r.found)) + 1
		default:
			r.found[record.repeat-1] = reference
			return
		}
	}
	r.found = append(r.found, reference)
}
