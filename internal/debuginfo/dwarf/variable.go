package dwarf

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/debuginfo"
)

// variable adds a variable if it has a fixed place.
func (s *scanner) variable(e *entry) {
	at, ok := s.unit.fixedLocation(e.block(atLocation))
	if !ok || s.unit.isTombstone(at.base) {
		return
	}
	body := debuginfo.Body{Address: at.address(), Data: true, ThreadLocal: at.threadLocal}
	if at.inWasmModule {
		body.Address += s.wasmGlobals[at.wasmGlobal]
	}
	var decl declaration
	decl.read(e.ref())
	// Linkers move discarded variables to 0 or 1, so only a symbol shows that one is really there.
	mayBeDiscarded := at.base <= 1 && !at.threadLocal && !at.inWasmModule
	if mayBeDiscarded && (!s.job.HasSymbols || !s.inSymbolTable(&decl, body.Address, 0)) {
		return
	}
	if decl.name == "" && decl.linkageName == "" {
		return // Clang describes string literals
	}
	// A symbol knows the size better than the type, which may be incomplete or have a flexible member.
	if body.ThreadLocal || !slices.ContainsFunc(s.job.SymbolsAt(body.Address), sizesVariable) {
		body.Size = sizeOf(decl.typ, 0)
		if body.Size == 0 {
			return
		}
	}
	if decl.linkageName == "" && !body.ThreadLocal {
		decl.linkageName = s.symbolFor(&decl, body.Address)
	}
	file, line := s.variablePosition(&decl, body.Address)
	frame := s.builder.Whole(body, debuginfo.Function{Name: s.name(&decl), Path: file}, line)
	s.noteOrigin(frame, &decl)
}

// sizesVariable reports whether a symbol has the size of the variable at its address.
func sizesVariable(sym debuginfo.Symbol) bool { return sym.Size > 0 && !IsMergedGlobals(sym.Name) }

// IsMergedGlobals reports whether a symbol names a block into which LLVM merged several variables.
func IsMergedGlobals(symbol string) bool { return strings.Contains(symbol, "_MergedGlobals") }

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
