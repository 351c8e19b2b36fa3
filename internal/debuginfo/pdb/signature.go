package pdb

import (
	"cmp"
	"strconv"

	"github.com/binsize/binsize/internal/base/cursor"
)

// maxNameSize bounds a name that is built from types, which can double at each level.
const maxNameSize = 1 << 15

// The flags of a pointer's record.
const (
	pointerVolatile  = 1 << 9
	pointerConst     = 1 << 10
	thisIsLvalue     = 1 << 20
	thisIsRvalue     = 1 << 21
	pointerModeShift = 5
)

// The flags of a modifier's record.
const (
	modifierConst    = 1
	modifierVolatile = 2
)

// speller writes types as the demangler of Itanium names does, so that a
// function has the same name on Windows as elsewhere.
type speller struct {
	table *typeTable
	text  []byte
	depth int
}

func (s *speller) write(text string) { s.text = append(s.text, text...) }

// parameters writes what follows the name of a function of the given type.
func (s *speller) parameters(function uint32) {
	kind, c := s.table.record(function)
	var this uint32
	switch kind {
	case leafProcedure:
		c.Skip(8)
	case leafMemberFunction:
		c.Skip(8)
		this = c.U32()
		c.Skip(4)
	default:
		return
	}
	s.write("(")
	if kind, list := s.table.record(c.U32()); kind == leafArguments {
		for i := range list.Count(uint64(list.U32()), 4) {
			if len(s.text) > maxNameSize {
				s.table.pastLimit.Store(true)
				break
			}
			if i > 0 {
				s.write(", ")
			}
			s.spell(list.U32(), false)
		}
	}
	s.write(")")
	s.methodQualifiers(this)
}

func (s *speller) methodQualifiers(this uint32) {
	kind, c := s.table.record(this)
	if kind != leafPointer {
		return
	}
	class, flags := c.U32(), c.U32()
	if kind, c := s.table.record(class); kind == leafModifier {
		_, modifiers := c.U32(), c.U16()
		s.qualifiers(modifiers&modifierConst != 0, modifiers&modifierVolatile != 0)
	}
	if flags&thisIsLvalue != 0 {
		s.write(" &")
	} else if flags&thisIsRvalue != 0 {
		s.write(" &&")
	}
}

func (s *speller) qualifiers(isConst, isVolatile bool) {
	if isConst {
		s.write(" const")
	}
	if isVolatile {
		s.write(" volatile")
	}
}

// spell writes a type. The outermost qualifiers of a parameter are not part of a signature.
func (s *speller) spell(index uint32, qualified bool) {
	if index < firstRecord {
		s.builtin(index)
		return
	}
	if s.depth >= maxTypeDepth || len(s.text) > maxNameSize {
		s.table.pastLimit.Store(true)
		s.write("?")
		return
	}
	s.depth++
	switch kind, c := s.table.record(index); kind {
	case leafModifier:
		s.spell(c.U32(), qualified)
		if modifiers := c.U16(); qualified {
			s.qualifiers(modifiers&modifierConst != 0, modifiers&modifierVolatile != 0)
		}
	case leafPointer:
		s.pointer(c, qualified)
	case leafArray:
		s.spell(s.element(index), true)
		s.bounds(index)
	case leafProcedure, leafMemberFunction:
		s.spell(c.U32(), true)
		s.write(" ")
		s.parameters(index)
	default:
		tag, _ := readTag(kind, c)
		s.write(cmp.Or(tag.name, "?"))
	}
	s.depth--
}

func (s *speller) builtin(index uint32) {
	const nullPointer = 0x103
	switch index {
	case 0:
		s.write("...")
	case nullPointer:
		s.write("decltype(nullptr)")
	default:
		s.write(cmp.Or(builtins[uint8(index)].name, "?"))
		if index > 0xff {
			s.write("*")
		}
	}
}

func (s *speller) pointer(c cursor.Cursor, qualified bool) {
	const lvalue, toData, toMethod, rvalue = 1, 2, 3, 4
	target, flags := c.U32(), c.U32()
	kind, targetRecord := s.table.record(target)
	isFunction := kind == leafProcedure || kind == leafMemberFunction
	switch {
	case isFunction:
		s.spell(targetRecord.U32(), true)
		s.write(" (")
	case kind == leafArray:
		s.spell(s.element(target), true)
		s.write(" (")
	default:
		s.spell(target, true)
	}
	switch flags >> pointerModeShift & 7 {
	case lvalue:
		s.write("&")
	case rvalue:
		s.write("&&")
	case toData, toMethod:
		if !isFunction && kind != leafArray {
			s.write(" ")
		}
		s.spell(c.U32(), false)
		s.write("::*")
	default:
		s.write("*")
	}
	s.qualifiers(qualified && flags&pointerConst != 0, qualified && flags&pointerVolatile != 0)
	if isFunction {
		s.write(")")
		s.parameters(target)
	} else if kind == leafArray {
		s.write(")")
		s.bounds(target)
	}
}

// element returns the type that an array of any number of dimensions holds.
func (s *speller) element(index uint32) uint32 {
	for range maxTypeDepth {
		kind, c := s.table.record(index)
		if kind != leafArray {
			break
		}
		index = c.U32()
	}
	return index
}

func (s *speller) bounds(index uint32) {
	s.write(" ")
	for range maxTypeDepth {
		kind, c := s.table.record(index)
		if kind != leafArray {
			return
		}
		s.write("[")
		index, _ = c.U32(), c.U32()
		if size, each := readNumber(&c), s.table.sizeOf(index); size > 0 && each > 0 {
			s.text = strconv.AppendUint(s.text, uint64(size/each), 10)
		}
		s.write("]")
	}
}
