package dwarf

import "github.com/binsize/binsize/internal/base/cursor"

// value is an attribute that is not yet interpreted. For a string or a block
// that is stored in place, n is where it starts.
type value struct {
	n    uint64
	form form
}

// entry is a debugging information entry. It is decoded in place and reused:
// only the values that its abbreviation has, and its plan wants, are current.
type entry struct {
	*abbrev
	unit   *unit
	offset int // in the unit's section
	end    int // where its children, or else its next sibling, start
	values [attributeCount]value
}

// ref identifies an entry. The zero ref means no entry.
type ref struct {
	unit   *unit
	offset int
}

// begin reads an entry's code. It returns false at the end of a list of siblings.
func (e *entry) begin(u *unit, c *cursor.Cursor) bool {
	e.unit, e.offset = u, c.Pos()
	code := c.ULEB()
	if code == 0 {
		return false
	}
	e.abbrev = u.abbrevs.find(code)
	if e.abbrev == nil {
		c.Failf("abbreviation %d is not defined", code)
		return false
	}
	return true
}

// decode reads the attributes that follow the code.
func (e *entry) decode(c *cursor.Cursor, p *plan) {
	for i := range p.fields {
		f := &p.fields[i]
		c.Skip(uint64(f.skip))
		if f.size > 0 && f.size <= 8 { // the usual case, without a call
			e.values[f.attribute] = value{c.Uint(int(f.size)), f.form}
		} else {
			e.values[f.attribute] = e.unit.readField(c, f)
		}
	}
	c.Skip(p.skip)
	e.end = c.Pos()
}

// next reads the whole of the next entry in a list of siblings.
func (e *entry) next(u *unit, c *cursor.Cursor) bool {
	if !e.begin(u, c) {
		return false
	}
	e.decode(c, &e.full)
	return c.Err() == nil
}

// load reads the whole of the entry that r identifies, and reports whether it could.
func (e *entry) load(r ref) bool {
	if r.unit == nil {
		return false
	}
	c := r.unit.cursorAt(r.offset)
	return e.next(r.unit, &c)
}

// skipChildren moves c, which is at the end of e's attributes, to e's next sibling.
func (e *entry) skipChildren(c *cursor.Cursor) {
	if !e.children || e.jumpToSibling(c) {
		return
	}
	var child entry
	for depth := 1; depth > 0 && c.Len() > 0; {
		if !child.begin(e.unit, c) {
			depth--
			continue
		}
		child.decode(c, &child.scan)
		if child.children && !child.jumpToSibling(c) {
			depth++
		}
	}
}

func (e *entry) jumpToSibling(c *cursor.Cursor) bool {
	if !e.has.has(atSibling) {
		return false
	}
	v := e.values[atSibling]
	if v.form != formRefAddr {
		v.n += uint64(e.unit.offset)
	}
	// A sibling that lies backwards would make the scan loop forever.
	if v.n <= uint64(c.Pos()) {
		return false
	}
	c.Seek(v.n)
	return true
}

// childEntries yields the children of e, each in the same storage.
func (e *entry) childEntries(yield func(*entry) bool) {
	if !e.children {
		return
	}
	var child entry
	for c := e.unit.cursorAt(e.end); c.Len() > 0 && child.next(e.unit, &c) && yield(&child); {
		child.skipChildren(&c)
	}
}

func (enc encoding) readField(c *cursor.Cursor, f *field) value {
	switch {
	case f.size == 0:
		return value{f.constant, f.form}
	case f.size > 0 && f.size <= 8:
		return value{c.Uint(int(f.size)), f.form}
	}
	start := value{uint64(c.Pos()), f.form}
	switch f.form {
	case formUdata, formRefUdata, formStrx, formAddrx, formLoclistx, formRnglistx, formGNUAddrIndex, formGNUStrIndex:
		return value{c.ULEB(), f.form}
	case formSdata:
		return value{uint64(c.SLEB()), f.form}
	case formLLVMAddrxOffset:
		index, offset := c.ULEB(), c.Uint(4)
		return value{index<<32 | offset, f.form}
	case formString:
		c.CString()
	case formData16:
		c.Skip(16)
	case formExprloc, formBlock, formBlock1, formBlock2, formBlock4:
		c.Skip(blockLength(c, f.form))
	case formIndirect:
		if actual := form(c.ULEB()); actual != formIndirect {
			return enc.readForm(c, actual)
		}
		c.Failf("an indirect form refers to another")
	default:
		c.Failf("form %#x is not supported", uint16(f.form))
	}
	return start
}

func (enc encoding) readForm(c *cursor.Cursor, f form) value {
	return enc.readField(c, &field{form: f, size: int8(enc.fixedSize(f))})
}

func blockLength(c *cursor.Cursor, f form) uint64 {
	switch f {
	case formBlock1:
		return c.Uint(1)
	case formBlock2:
		return c.Uint(2)
	case formBlock4:
		return c.Uint(4)
	}
	return c.ULEB()
}

// value returns an attribute, with formNone if e lacks it.
func (e *entry) value(a attribute) value {
	if !e.has.has(a) {
		return value{}
	}
	return e.values[a]
}

func (e *entry) number(a attribute) uint64 { return e.value(a).n }

func (e *entry) text(a attribute) string { return e.unit.text(e.value(a), e.unit.data) }

// block returns an expression, or nil if the attribute is something else.
func (e *entry) block(a attribute) []byte {
	switch v := e.value(a); v.form {
	case formExprloc, formBlock, formBlock1, formBlock2, formBlock4:
		c := e.unit.cursorAt(int(v.n))
		return c.Bytes(blockLength(&c, v.form))
	}
	return nil
}

func (e *entry) ref() ref { return ref{e.unit, e.offset} }

// follow returns the entry that an attribute refers to.
func (e *entry) follow(a attribute) ref {
	u := e.unit
	switch v := e.value(a); v.form {
	case formRef1, formRef2, formRef4, formRef8, formRefUdata:
		if v.n < uint64(len(u.data)-u.offset) {
			return ref{u, u.offset + int(v.n)}
		}
	case formRefAddr:
		if v.n >= uint64(u.offset) && v.n < uint64(len(u.data)) {
			return ref{u, int(v.n)}
		}
		return u.file.refAt(v.n)
	case formGNURefAlt, formRefSup4, formRefSup8:
		if shared := u.file.shared(); shared != nil {
			return shared.refAt(v.n)
		}
	}
	return ref{}
}
