package dwarf

import (
	"fmt"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/debuginfo"
)

// appendExtents appends the addresses that an entry covers (section 2.17).
// It charges the size of a range list to the builder's budget.
func (e *entry) appendExtents(to []debuginfo.Extent, b *debuginfo.Builder) ([]debuginfo.Extent, error) {
	u := e.unit
	if !e.has.has(atRanges) {
		lo, ok := u.address(e.value(atLowPC))
		if !ok {
			return to, fmt.Errorf("the entry at %#x has an address that .debug_addr lacks", e.offset)
		}
		hi, absolute := u.address(e.value(atHighPC))
		if !absolute {
			hi = lo + e.number(atHighPC)
		}
		return appendExtent(to, lo, hi), nil
	}
	v := e.value(atRanges)
	if u.version < 5 {
		c := u.file.cursor(u.file.ranges, u.rangesBase+v.n)
		start := c.Pos()
		to = u.appendRanges(to, &c)
		b.Spend(c.Pos() - start)
		if c.Err() != nil {
			return to, fmt.Errorf(".debug_ranges %w", c.Err())
		}
		return to, nil
	}
	if v.form == formRnglistx {
		offset, ok := u.indexed(u.file.rnglists, u.rnglistsBase, v.n, u.offsetSize)
		if !ok {
			return to, fmt.Errorf(".debug_rnglists has no list %d", v.n)
		}
		v.n = u.rnglistsBase + offset
	}
	c := u.file.cursor(u.file.rnglists, v.n)
	start := c.Pos()
	to = u.appendRangeList(to, &c)
	b.Spend(c.Pos() - start)
	if c.Err() != nil {
		return to, fmt.Errorf(".debug_rnglists %w", c.Err())
	}
	return to, nil
}

func appendExtent(to []debuginfo.Extent, lo, hi uint64) []debuginfo.Extent {
	if hi <= lo {
		return to
	}
	return append(to, debuginfo.Extent{Lo: lo, Hi: hi})
}

// isTombstone reports whether an address is -1 or -2, which lld writes for discarded code.
func (e encoding) isTombstone(address uint64) bool { return address >= e.maxAddress()-1 }

func (e encoding) maxAddress() uint64 { return ^uint64(0) >> (64 - 8*e.addressSize) }

// appendRanges reads a list of DWARF 2 to 4.
func (u *unit) appendRanges(to []debuginfo.Extent, c *cursor.Cursor) []debuginfo.Extent {
	for base := u.lowPC; ; {
		switch lo, hi := c.Uint(u.addressSize), c.Uint(u.addressSize); {
		case lo == 0 && hi == 0:
			return to
		case lo == u.maxAddress():
			base = hi
		case !u.isTombstone(base) && !u.isTombstone(lo):
			to = appendExtent(to, base+lo, base+hi)
		}
	}
}

// Kinds of entry in a range list (section 7.25).
const (
	rleEnd = iota
	rleBaseAddressx
	rleStartxEndx
	rleStartxLength
	rleOffsetPair
	rleBaseAddress
	rleStartEnd
	rleStartLength
)

// appendRangeList reads a list of DWARF 5.
func (u *unit) appendRangeList(to []debuginfo.Extent, c *cursor.Cursor) []debuginfo.Extent {
	indexed := func() uint64 {
		index := c.ULEB()
		address, ok := u.indexedAddress(index)
		if !ok {
			c.Failf(".debug_addr has no address %d", index)
		}
		return address
	}
	for base := u.lowPC; ; {
		var lo, hi uint64
		switch kind := c.U8(); kind {
		case rleEnd:
			return to
		case rleBaseAddressx:
			base = indexed()
		case rleBaseAddress:
			base = c.Uint(u.addressSize)
		case rleOffsetPair:
			lo, hi = base+c.ULEB(), base+c.ULEB()
			if u.isTombstone(base) {
				continue
			}
		case rleStartxEndx:
			lo, hi = indexed(), indexed()
		case rleStartxLength:
			lo = indexed()
			hi = lo + c.ULEB()
		case rleStartEnd:
			lo, hi = c.Uint(u.addressSize), c.Uint(u.addressSize)
		case rleStartLength:
			lo = c.Uint(u.addressSize)
			hi = lo + c.ULEB()
		default:
			c.Failf("entry kind %d is not supported", kind)
		}
		if c.Err() == nil {
			to = appendExtent(to, lo, hi)
		}
	}
}
