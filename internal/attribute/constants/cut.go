package constants

import (
	"bytes"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/literal"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/base/cursor"
)

// The minimum length of a string. The less other evidence there is, the longer the text must be.
const (
	minPointedText  = 4  // it is terminated, and a pointer leads to it
	minEndedText    = 6  // it is terminated
	minUnendedText  = 8  // it is not terminated, but something refers to it
	minIsolatedText = 24 // it is neither terminated nor referred to
)

// maxAccess is the largest number of bytes that one instruction loads.
const maxAccess = 64

// cutter divides one gap into constants. Positions count from the gap's start.
type cutter struct {
	*finder
	gap     int32
	address uint64
	inCode  bool
	data    []byte
	refs    []references.Reference // those to the current position and beyond

	// These describe the most recent run of printable bytes: where it ends, and
	// whether it holds strings without terminators.
	textEnd int
	counted bool
}

// cut divides the gaps into constants.
func (f *finder) cut() {
	refs := f.graph.IntoGaps
	f.constants = make([]Constant, 0, len(refs)/2)
	var uses []references.Reference
	for gap := f.graph.FirstGap; int(gap) < len(f.graph.Nodes); gap++ {
		n := 0
		for n < len(refs) && refs[n].To.Node == gap {
			n++
		}
		node := &f.graph.Nodes[gap]
		c := cutter{finder: f, gap: gap, address: node.Address, inCode: node.Code, refs: refs[:n]}
		refs = refs[n:]
		if c.inCode {
			uses = slices.DeleteFunc(append(uses[:0], c.refs...), func(r references.Reference) bool { return !f.usesData(&r) })
			c.refs = uses
		}
		if c.inCode && len(c.refs) == 0 {
			continue
		}
		c.data = f.graph.Contents(references.Place{Node: gap})
		for pos := 0; pos < len(c.data); {
			pos = c.step(pos)
		}
	}
}

func (c *cutter) position(r references.Reference) int { return int(r.To.Offset) }

// statedLength returns the small number that follows a pointer, or 0. It may be the length of a string.
func (c *cutter) statedLength(r references.Reference) int {
	const maxLength = 1<<16 - 1
	if r.Kind != format.ReferencePointer {
		return 0
	}
	if length := c.graph.NextWord(r.From); length <= maxLength {
		return int(length)
	}
	return 0
}

// step adds the constant that starts at pos, if one does, and returns the position at which to continue.
func (c *cutter) step(pos int) int {
	for len(c.refs) > 0 && c.position(c.refs[0]) < pos {
		c.refs = c.refs[1:]
	}
	n, next := 0, len(c.data)
	for n < len(c.refs) && c.position(c.refs[n]) == pos {
		n++
	}
	if n < len(c.refs) {
		next = c.position(c.refs[n])
	}
	here := c.refs[:n]
	pointed := slices.ContainsFunc(here, func(r references.Reference) bool { return !r.Access })
	if !c.inCode {
		if end, text := c.text(pos, next, here, pointed); end > pos {
			return c.add(pos, end, text)
		}
	}
	switch {
	case pointed && c.usesCountedStrings(here) && literal.IsMostlyText(c.data[pos:next]):
		return c.add(pos, next, literal.Name(bytes.TrimRight(c.data[pos:next], "\x00"))) // a template of Rust's format!
	case pointed, n > 0 && next-pos <= maxAccess && !c.inCode:
		return c.add(pos, next, "")
	case n > 0:
		// A single value is aligned to its size, so its alignment bounds it.
		address := c.address + uint64(pos)
		alignment := address & -address
		size := int(min(max(alignment, 4), maxAccess))
		return c.add(pos, min(next, pos+size), "")
	case c.inCode:
		return next
	}
	return c.afterZeros(pos, next)
}

// afterZeros returns the next place before end where a string could start.
func (c *cutter) afterZeros(pos, end int) int {
	zero := bytes.IndexByte(c.data[pos:end], 0)
	if zero < 0 {
		return end
	}
	return end - len(bytes.TrimLeft(c.data[pos+zero:end], "\x00"))
}

func (c *cutter) add(pos, end int, text string) int {
	start := references.Place{Node: c.gap, Offset: uint32(pos)}
	c.constants = append(c.constants, Constant{Place: start, Size: uint32(end - pos), Text: text, Marked: text == "" && c.graph.Marked[start]})
	return end
}

// text returns the end and the name of the string at pos, or 0 if there is none.
// here has the references to pos, and pointed says that one of them takes its
// address. next is the next position that is referred to.
func (c *cutter) text(pos, next int, here []references.Reference, pointed bool) (end int, name string) {
	if pos >= c.textEnd {
		c.textEnd = pos + literal.Length(c.data[pos:])
		c.counted = c.isCounted(pos)
	}
	length, end := c.textEnd-pos, c.textEnd
	if length == 1 && (c.address+uint64(pos))%2 == 0 {
		n := literal.WideLength(c.data[pos:])
		if n >= minEndedText || pointed && n >= 2 && cursor.IsZero(c.data[min(pos+2*n, next):next]) {
			return pos + 2*n + 2, literal.WideName(c.data[pos : pos+2*n])
		}
	}
	ended := end < len(c.data) && c.data[end] == 0
	if c.counted {
		if cut := c.nextStart(here); cut < end {
			length, end, ended = cut-pos, cut, false
		}
	}
	// A table of numbers may start with a letter, so short text is a string only if just zeros follow it.
	alone := pointed && cursor.IsZero(c.data[min(end, next):next])
	switch {
	case length == 0:
	case ended && (length >= minEndedText || pointed && length >= minPointedText || alone):
		return end + 1, literal.Name(c.data[pos:end])
	case length >= minIsolatedText,
		c.counted && alone,
		len(here) > 0 && length >= minUnendedText && (end >= next || c.usesCountedStrings(here)):
		return end, literal.Name(c.data[pos:end])
	}
	return 0, ""
}

// nextStart returns the position at which the next string starts. It skips the
// loads with which one function copies the current string piece by piece.
func (c *cutter) nextStart(here []references.Reference) int {
	for _, r := range c.refs[len(here):] {
		if !r.Access || len(here) == 0 || r.From.Node != here[0].From.Node || c.position(r) >= c.textEnd {
			return c.position(r)
		}
	}
	return len(c.data)
}

// isCounted reports whether the text at pos is a sequence of strings without
// terminators, as in Rust and Go. Text with several references can also be one
// C string that the linker tail-merged with shorter ones.
func (c *cutter) isCounted(pos int) bool {
	const maxSuffixes = 4
	if c.textEnd == pos {
		return false
	}
	within := c.refs[:sort.Search(len(c.refs), func(i int) bool { return c.position(c.refs[i]) >= c.textEnd })]
	if c.textEnd == len(c.data) || c.data[c.textEnd] != 0 || c.usesCountedStrings(within) {
		return true
	}
	starts := 0
	for i, r := range within {
		if !r.Access && (i == 0 || r.To != within[i-1].To) {
			starts++
		}
		// A pointer with a length that covers only a part of the text marks a counted string.
		length := c.statedLength(r)
		end := c.position(r) + length
		if length > 0 && (end == c.textEnd && c.position(r) > pos || i+1 < len(within) && end == c.position(within[i+1])) {
			return true
		}
	}
	return starts > maxSuffixes
}

// usesCountedStrings reports whether any of the references comes from Rust or Go.
func (c *cutter) usesCountedStrings(refs []references.Reference) bool {
	return slices.ContainsFunc(refs, func(r references.Reference) bool { return !c.graph.IsGap(r.From.Node) && c.nodes[r.From.Node].Counted })
}
