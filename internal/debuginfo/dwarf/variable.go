package dwarf

import (
	"slices"

	"github.com/binsize/binsize/internal/debuginfo"
)

// Operations of section 7.7.1.
const (
	opPlus           = 0x22
	opWasmLocation   = 0xed
	opAddr           = 0x03
	opConst4u        = 0x0c
	opConst8u        = 0x0e
	opFormTLSAddress = 0x9b
	opAddrx          = 0xa1
	opConstx         = 0xa2
	opGNUTLSAddress  = 0xe0
	opGNUAddrIndex   = 0xfb
	opGNUConstIndex  = 0xfc
)

// variable adds a variable if it has a fixed place.
func (s *scanner) variable(e *entry) {
	body, ok := s.unit.fixedLocation(e.block(atLocation))
	if !ok || s.unit.isTombstone(body.Address) {
		return
	}
	var decl declaration
	decl.read(e.ref())
	relative := body.ThreadLocal || e.block(atLocation)[0] == opWasmLocation // so 0 is a place like any other
	if body.Address <= 1 && !relative && (!s.job.HasSymbols || !s.confirmed(&decl, body.Address, 0)) {
		return
	}
	if decl.name == "" && decl.linkageName == "" {
		return // Clang describes string literals
	}
	// A symbol knows the size better than the type, which may be incomplete or have a flexible member.
	sized := func(sym debuginfo.Symbol) bool { return sym.Size > 0 }
	if body.ThreadLocal || !slices.ContainsFunc(s.job.SymbolsAt(body.Address), sized) {
		if body.Size = sizeOf(decl.typ, 0); body.Size == 0 {
			return
		}
	}
	if decl.linkageName == "" && !body.ThreadLocal {
		decl.linkageName = s.symbolFor(&decl, body.Address)
	}
	frame := s.builder.Whole(body, debuginfo.Function{Name: s.name(&decl), Path: s.path(decl.file)}, decl.line)
	s.noteOrigin(frame, &decl)
}

// fixedLocation recognises an expression that is just an address, or an offset in thread-local storage.
func (u *unit) fixedLocation(expression []byte) (body debuginfo.Body, ok bool) {
	if len(expression) == 0 {
		return body, false
	}
	// Position-independent WebAssembly adds the address to a global that holds the module's base.
	const global, globalSize = 3, 6
	if n := len(expression); n > globalSize+1 && expression[0] == opWasmLocation && expression[1] == global && expression[n-1] == opPlus {
		expression = expression[globalSize : n-1]
	}
	c := u.file.cursor(expression, 1)
	op := expression[0]
	switch op {
	case opAddr:
		body.Address, ok = c.Uint(u.addressSize), true
	case opConst4u:
		body.Address, ok = c.Uint(4), true
	case opConst8u:
		body.Address, ok = c.Uint(8), true
	case opAddrx, opGNUAddrIndex, opConstx, opGNUConstIndex:
		body.Address, ok = u.indexedAddress(c.ULEB())
	}
	rest := c.Rest()
	body.Data = true
	body.ThreadLocal = len(rest) == 1 && (rest[0] == opFormTLSAddress || rest[0] == opGNUTLSAddress)
	isAddress := len(rest) == 0 && (op == opAddr || op == opAddrx || op == opGNUAddrIndex)
	return body, ok && c.Err() == nil && (isAddress || body.ThreadLocal)
}

// sizeOf returns the size of a type, or 0 if it is unknown.
func sizeOf(r ref, hops int) uint64 {
	var e entry
	switch {
	case !e.load(r):
		return 0
	case hops > maxHops:
		r.unit.file.warn(errHops)
		return 0
	case e.has.has(atByteSize):
		return e.constant(atByteSize)
	case e.tag == tagPointer, e.tag == tagReference, e.tag == tagRvalueReference:
		return uint64(e.unit.addressSize)
	case e.tag.isClass() && e.tag != tagEnumeration:
		return 0
	}
	size := sizeOf(e.follow(atType), hops+1)
	if e.tag == tagArray {
		for dimension := range e.childEntries {
			if dimension.tag == tagSubrange {
				size *= dimension.length()
			}
		}
	}
	return size
}

// length returns the number of elements of an array's dimension, or 0.
func (e *entry) length() uint64 {
	if e.has.has(atUpperBound) {
		return e.constant(atUpperBound) + 1
	}
	return e.constant(atCount)
}

// constant returns an attribute that may also be computed at run time; then it is 0.
func (e *entry) constant(a attribute) uint64 {
	switch v := e.value(a); v.form {
	case formData1, formData2, formData4, formData8, formUdata, formSdata, formImplicitConst:
		return v.n
	}
	return 0
}
