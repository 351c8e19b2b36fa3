package wasm

// With shared memory every data segment is passive: it states no address, and the
// start function copies it into place. For each segment, the linker writes
//
//	const ADDRESS; const 0; const SIZE; memory.init SEGMENT
//
// A position-independent module adds its base to the address. For the thread-local
// segment, the address is also stored in a global, which DWARF counts from.

import "github.com/binsize/binsize/internal/base/cursor"

// placement is what the start function says about the layout of memory.
type placement struct {
	segments map[uint64]uint64 // the address of each passive segment, by its index
	globals  map[uint32]uint64 // the address that is stored in a global, by its index
}

func (m *module) readStart() placement {
	c := m.cursor(m.known[startSection])
	if c.Len() == 0 || m.known[dataCountSection].Size() == 0 {
		return placement{}
	}
	body, ok := m.functions(func(error) {}).body(c.ULEB())
	if !ok {
		return placement{}
	}
	p := placement{segments: map[uint64]uint64{}, globals: map[uint32]uint64{}}
	code := m.Data[body.from:body.to]
	for i, op := range code {
		if op == opI32Const || op == opI64Const {
			const longestSequence = 96
			p.evaluate(cursor.Little(code[i:min(len(code), i+longestSequence)]))
		}
	}
	return p
}

// evaluate runs the instructions at c. It records what they do if they are one of
// the sequences that copy a segment. The module's base counts as 0.
func (p *placement) evaluate(c cursor.Cursor) {
	var stack []int64
	var local int64 // the sequences use only one
	var storedIn []uint32
	for c.Err() == nil {
		top := len(stack) - 1
		switch op := c.U8(); {
		case op == opI32Const:
			stack = append(stack, int64(uint32(c.SLEB())))
		case op == opI64Const:
			stack = append(stack, c.SLEB())
		case op == opGlobalGet:
			c.ULEB()
			stack = append(stack, 0)
		case op == opLocalGet:
			c.ULEB()
			stack = append(stack, local)
		case op == opLocalTee && top >= 0:
			c.ULEB()
			local = stack[top]
		case op == opGlobalSet && top >= 0:
			storedIn, stack = append(storedIn, uint32(c.ULEB())), stack[:top]
		case (op == opI32Add || op == opI64Add) && top >= 1:
			stack = append(stack[:top-1], stack[top-1]+stack[top])
		case op == opMiscPrefix && c.ULEB() == miscMemoryInit && len(stack) == 3 && stack[1] == 0:
			p.place(c.ULEB(), uint64(stack[0]), storedIn)
			return
		default:
			return
		}
	}
}

// place records a segment's address, unless an earlier sequence has. The earliest
// is the whole one, as a later one may have started in the middle of it.
func (p *placement) place(segment, address uint64, storedIn []uint32) {
	if _, seen := p.segments[segment]; seen {
		return
	}
	p.segments[segment] = address
	for _, global := range storedIn {
		p.globals[global] = address
	}
}
