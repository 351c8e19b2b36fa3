package references

import (
	"bytes"
	"iter"
	"math"
	"strings"

	"github.com/binsize/binsize/internal/attribute/literal"
	"github.com/binsize/binsize/internal/binary/isa"
)

// This file decides whether a number is an address. A number that is not one lands
// anywhere, while an address mostly leads to the start of something. The more common
// a number is in programs, the more exactly it must fit.

// isCommonNumber reports whether an address has a value that programs often use as a number:
// a small one, or one that is next to a round one, such as a mask.
func isCommonNumber(address uint64) bool {
	return address < 1<<16 || (address+1)&0xfff <= 2 || (address+16)&0xffff <= 32
}

// isLikelyOperand tests a number in an instruction or a literal pool.
func (c *collector) isLikelyOperand(address uint64, to destination, access bool) bool {
	node := &c.Nodes[to.Node]
	switch {
	case to.slotOffset >= 0:
		return to.slotOffset == 0
	case node.Code && !c.IsGap(to.Node):
		return !access && c.isEntry(address, to.Place)
	case c.IsGap(to.Node):
		return !isCommonNumber(address) || access || c.startsConstant(to.Place, 0)
	}
	return to.Offset == 0 || !isCommonNumber(address)
}

// isLikelyPointer tests the word of data at from.
func (c *collector) isLikelyPointer(from Place, address uint64, to destination) bool {
	node := &c.Nodes[to.Node]
	switch {
	case to.slotOffset >= 0:
		return to.slotOffset == 0 && !c.isInText(from)
	case node.Code && !c.IsGap(to.Node):
		return (c.isEntry(address, to.Place) || c.isAmongPointers(from, to.Node) && !isCommonNumber(address)) && !c.isInNumbers(from)
	case c.IsGap(to.Node):
		if c.isInText(from) || isCommonNumber(address) && address&0xff == 0 && !startsWithString(c.Contents(to.Place)) {
			return false
		}
		// The linker may have merged a string with the end of a longer one.
		text := c.Contents(to.Place)
		isSuffix := !isCommonNumber(address) && (startsWithString(text) || bytes.HasPrefix(text, []byte{0})) && c.isAmongPointers(from, to.Node)
		return isSuffix && c.distanceToNeighbour(from) > 1 || c.startsConstant(to.Place, c.NextWord(from)) && !c.isInNumbers(from)
	case to.Offset == 0:
		return !c.isInNumbers(from)
	case c.isDeepInConstant(to.Place) && !c.isAmongPointers(from, to.Node):
		return false
	}
	// An object's vtable pointer, for one, leads into the middle of a symbol.
	return !isCommonNumber(address) && address%uint64(c.bin.PointerSize) == 0 && !c.isInText(from) && !c.isInNumbers(from)
}

// isDeepInConstant reports whether a place lies far within a read-only variable.
// Few pointers lead there, but the larger a table is, the more numbers do by chance.
func (c *collector) isDeepInConstant(p Place) bool {
	const minOffset = 1 << 10
	return p.Offset >= minOffset && !strings.Contains(c.bin.Sections[c.Nodes[p.Node].Section].Permissions, "w")
}

// isEntry reports whether an address is that of a function's first instruction, with the Thumb bit if it needs one.
func (c *collector) isEntry(address uint64, to Place) bool {
	return to.Offset == 0 && (c.target.Set.Family != isa.Arm || c.Nodes[to.Node].Thumb == (address&1 == 1))
}

// isInText reports whether a word is the end of a string.
func (c *collector) isInText(word Place) bool {
	const lookBack, minText = 4, 5
	before := min(int(word.Offset), lookBack)
	data := c.Contents(word.plus(-before))[:before+c.bin.PointerSize]
	inWord := literal.Length(data[before:])
	if before == 0 {
		return c.IsGap(word.Node) && inWord >= 3
	}
	// Only the bytes that directly precede the word count.
	text := inWord
	for i := before - 1; i >= 0 && literal.Length(data[i:i+1]) == 1; i-- {
		text++
	}
	return inWord >= 2 && text >= minText
}

// isInNumbers reports whether a word lies in a sequence of plain numbers, such as code points.
func (c *collector) isInNumbers(word Place) bool { return c.distanceToNeighbour(word) == 1 }

// distanceToNeighbour returns the least amount, other than 0, by which a word differs from the word before or after it.
func (c *collector) distanceToNeighbour(word Place) uint64 {
	value, least := c.bin.Word(c.Contents(word)), uint64(math.MaxUint64)
	for other := range c.neighbours(word, 1) {
		if other != value {
			least = min(least, max(other, value)-min(other, value))
		}
	}
	return least
}

// isAmongPointers reports whether one of the words near a word also holds an address in a node.
func (c *collector) isAmongPointers(word Place, node int32) bool {
	const reach = 3
	target := &c.Nodes[node]
	for other := range c.neighbours(word, reach) {
		if other-target.Address < target.Size {
			return true
		}
	}
	return false
}

// neighbours yields the values of up to n words on each side of a word, within its node.
func (c *collector) neighbours(word Place, n int) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		size := c.bin.PointerSize
		before := min(n, int(word.Offset)/size)
		data := c.Contents(word.plus(-before * size))
		for i := 0; i <= before+n && (i+1)*size <= len(data); i++ {
			if i != before && !yield(c.bin.Word(data[i*size:])) {
				return
			}
		}
	}
}

// startsConstant reports whether a place in a gap can be the start of a string or of
// aligned data. length is the string's length, if that may be known.
func (c *collector) startsConstant(to Place, length uint64) bool {
	if to.Offset == 0 {
		return true
	}
	data := c.Contents(to.plus(-1))
	if len(data) < 2 {
		return false
	}
	if literal.Length(data[1:min(len(data), 5)]) == 0 {
		thumbFunction := c.Nodes[to.Node].Code && c.target.Set.Family == isa.Arm && c.Address(to)%2 == 1
		return c.Address(to)%4 == 0 || thumbFunction
	}
	const maxLength = 1 << 12
	counted := 0 < length && length < min(maxLength, uint64(len(data))) && literal.Length(data[1:1+length]) == int(length)
	return counted || literal.Length(data[:1]) == 0
}

// isLikelyBranch tests a call or a jump. It may be data that was read as an
// instruction, so it must lead to code. From a gap, it must lead to a function's start.
func (c *collector) isLikelyBranch(from, to Place) bool {
	if c.IsImport(to.Node) {
		return true
	}
	return c.Nodes[to.Node].Code && (!c.IsGap(from.Node) || c.IsGap(to.Node) || to.Offset == 0)
}
