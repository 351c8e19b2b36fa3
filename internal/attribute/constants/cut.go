package constants

import (
	"bytes"
	"slices"
	"sort"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/base/interval"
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
	gap  interval.Span
	data []byte
	refs []reference // those to the current position and beyond

	// These describe the most recent run of printable bytes: where it ends, and
	// whether it holds strings without terminators.
	textEnd int
	counted bool
}

// cut divides the gaps into constants, given the references into them. Both are in order of address.
func (f *finder) cut(refs []reference) {
	f.constants = make([]Constant, 0, len(refs)/2)
	for _, gap := range f.gaps {
		n := 0
		for n < len(refs) && refs[n].to < gap.Hi {
			n++
		}
		if n > 0 || !f.isCode(gap.ID) {
			c := cutter{finder: f, gap: gap, data: f.contents(gap.ID, gap.Lo, gap.Hi), refs: refs[:n]}
			for pos := 0; pos < len(c.data); {
				pos = c.step(pos)
			}
		}
		refs = refs[n:]
	}
}

func (c *cutter) position(r reference) int { return int(r.to - c.gap.Lo) }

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
	pointed := slices.ContainsFunc(here, func(r reference) bool { return !r.access })
	if !c.isCode(c.gap.ID) {
		if end, text := c.text(pos, next, here, pointed); end > pos {
			return c.add(pos, end, text)
		}
	}
	switch {
	case pointed && c.usesCountedStrings(here) && isMostlyText(c.data[pos:next]):
		return c.add(pos, next, quote(bytes.TrimRight(c.data[pos:next], "\x00"))) // a template of Rust's format!
	case pointed, n > 0 && next-pos <= maxAccess && !c.isCode(c.gap.ID):
		return c.add(pos, next, "")
	case n > 0:
		// A single value is aligned to its size, so its alignment bounds it.
		address := c.gap.Lo + uint64(pos)
		alignment := address & -address
		size := int(min(max(alignment, 4), maxAccess))
		return c.add(pos, min(next, pos+size), "")
	case c.isCode(c.gap.ID):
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
	c.constants = append(c.constants, Constant{Address: c.gap.Lo + uint64(pos), Size: uint64(end - pos), Section: c.gap.ID, Text: text})
	return end
}

// text returns the end and the name of the string at pos, or 0 if there is none.
// here has the references to pos, and pointed says that one of them takes its
// address. next is the next position that is referred to.
func (c *cutter) text(pos, next int, here []reference, pointed bool) (end int, name string) {
	if pos >= c.textEnd {
		c.textEnd = pos + textLength(c.data[pos:])
		c.counted = c.isCounted(pos)
	}
	length, end := c.textEnd-pos, c.textEnd
	if length == 1 && (c.gap.Lo+uint64(pos))%2 == 0 {
		n := wideLength(c.data[pos:])
		if n >= minEndedText || pointed && n >= 2 && cursor.IsZero(c.data[min(pos+2*n, next):next]) {
			return pos + 2*n + 2, quoteWide(c.data[pos : pos+2*n])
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
		return end + 1, quote(c.data[pos:end])
	case length >= minIsolatedText,
		c.counted && alone,
		len(here) > 0 && length >= minUnendedText && (end >= next || c.usesCountedStrings(here)):
		return end, quote(c.data[pos:end])
	}
	return 0, ""
}

// nextStart returns the position at which the next string starts. It skips the
// loads with which one function copies the current string piece by piece.
func (c *cutter) nextStart(here []reference) int {
	for _, r := range c.refs[len(here):] {
		if !r.access || len(here) == 0 || r.source != here[0].source || c.position(r) >= c.textEnd {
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
		if !r.access && (i == 0 || r.to != within[i-1].to) {
			starts++
		}
		// A pointer with a length that covers only a part of the text marks a counted string.
		end := c.position(r) + int(r.length)
		if r.length > 0 && (end == c.textEnd && c.position(r) > pos || i+1 < len(within) && end == c.position(within[i+1])) {
			return true
		}
	}
	return starts > maxSuffixes
}

// usesCountedStrings reports whether any of the references comes from Rust or Go.
func (c *cutter) usesCountedStrings(refs []reference) bool {
	return slices.ContainsFunc(refs, func(r reference) bool { return r.source != None && c.symbols[r.source].Counted })
}
