package dwarf

import (
	"math"

	"github.com/binsize/binsize/internal/debuginfo"
)

// frameRecord is a CIE or an FDE of .debug_frame (section 6.4.1).
type frameRecord struct {
	lo, hi uint64
	unit   *unit // nil for a CIE, and for an FDE of discarded or unknown code
}

// addFrames gives each FDE to the unit whose code it describes. The section
// names no units, but each object file's part starts with a CIE, so the other
// records of a part belong to the one unit, if any, that its FDEs lead to.
func (p *footprints) addFrames(f *file, section []byte) {
	if len(section) == 0 {
		return
	}
	code, addressSize := codeOfUnits(f.wait())
	var part []frameRecord
	for c := f.cursor(section, 0); c.Len() > 0 && len(code) > 0; {
		start := c.Pos()
		length, offsetSize := initialLength(&c)
		body := c.Sub(length)
		if c.Err() != nil {
			break
		}
		record := frameRecord{lo: uint64(start), hi: uint64(c.Pos())}
		if id := body.Uint(offsetSize); id == math.MaxUint32 || id == math.MaxUint64 {
			p.addFramePart(part)
			part = part[:0]
		} else {
			lo := body.Uint(addressSize)
			described := debuginfo.Extent{Lo: lo, Hi: lo + body.Uint(addressSize)}
			// GNU ld points the FDEs of an inline function's later copies at the first.
			record.unit = code[described]
			if record.unit != nil {
				code[described] = nil
			}
		}
		part = append(part, record)
	}
	p.addFramePart(part)
}

// codeOfUnits returns the first unit to describe each range of code.
func codeOfUnits(units []*unit) (code map[debuginfo.Extent]*unit, addressSize int) {
	code = map[debuginfo.Extent]*unit{}
	for _, u := range units {
		if !u.isCompileUnit() {
			continue
		}
		addressSize = u.addressSize
		for _, b := range u.result.Bodies {
			if extent := (debuginfo.Extent{Lo: b.Address, Hi: b.Address + b.Size}); !b.Data && code[extent] == nil {
				code[extent] = u
			}
		}
	}
	return code, addressSize
}

// addFramePart gives out the records from one CIE up to the next.
func (p *footprints) addFramePart(part []frameRecord) {
	var only *unit
	several := false
	for _, r := range part {
		if only == nil {
			only = r.unit
		} else if r.unit != nil && r.unit != only {
			several = true
		}
	}
	for _, r := range part {
		if r.unit == nil && !several {
			r.unit = only
		}
		if r.unit != nil {
			p.give(r.unit, "frame", r.lo, r.hi)
		}
	}
}
