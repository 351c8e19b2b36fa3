package dwarf

import (
	"fmt"
	"slices"

	"github.com/binsize/binsize/internal/base/cursor"
)

// encoding is what the sizes of forms depend on.
type encoding struct {
	version     int
	offsetSize  int
	addressSize int
}

// fixedSize returns the size of a form, or -1 if it varies.
func (e encoding) fixedSize(f form) int {
	switch f {
	case formFlagPresent, formImplicitConst:
		return 0
	case formData1, formFlag, formRef1, formStrx1, formAddrx1:
		return 1
	case formData2, formRef2, formStrx2, formAddrx2:
		return 2
	case formStrx3, formAddrx3:
		return 3
	case formData4, formRef4, formRefSup4, formStrx4, formAddrx4:
		return 4
	case formData8, formRef8, formRefSig8, formRefSup8:
		return 8
	case formData16:
		return 16
	case formAddr:
		return e.addressSize
	case formRefAddr:
		if e.version == 2 {
			return e.addressSize
		}
		return e.offsetSize
	case formStrp, formSecOffset, formStrpSup, formLineStrp, formGNURefAlt, formGNUStrpAlt:
		return e.offsetSize
	}
	return -1
}

// field is one attribute of an abbreviation.
type field struct {
	attribute attribute
	size      int8 // or -1 if it varies
	form      form
	skip      uint32 // bytes of unwanted fields before it
	constant  uint64 // for implicit_const
}

// plan says how to decode the wanted attributes of an entry and step over the rest.
type plan struct {
	fields []field
	skip   uint64 // bytes after the last field
}

func newPlan(fields []field, wanted attributeSet) plan {
	var p plan
	for _, f := range fields {
		if f.size >= 0 && !wanted.has(f.attribute) {
			p.skip += uint64(f.size)
			continue
		}
		f.skip, p.skip = uint32(p.skip), 0
		p.fields = append(p.fields, f)
	}
	return p
}

// action is what the scan does with an entry.
type action uint8

const (
	actionSkip     action = iota // neither it nor its children describe code or data
	actionDescend                // its children may describe code or data
	actionClass                  // like actionDescend, but skipped in C and C++ unless it is inside a function
	actionAbstract               // a function without code, whose local classes and statics may have some
	actionFunction
	actionInline
	actionVariable
)

// abbrev is the layout of an entry (section 7.5.3).
type abbrev struct {
	tag      tag
	children bool
	action   action
	has      attributeSet
	scan     plan // what the action needs
	full     plan // every field
}

func (a *abbrev) prepare(fields []field) {
	wanted := attributeSet(1 << atSibling)
	hasCode := a.has.has(atRanges) || a.has.has(atLowPC) && a.has.has(atHighPC)
	switch {
	case a.tag == tagSubprogram && hasCode:
		a.action, wanted = actionFunction, wanted|1<<atLowPC|1<<atHighPC|1<<atRanges
	case a.tag == tagInlined && hasCode:
		a.action, wanted = actionInline, wanted|1<<atLowPC|1<<atHighPC|1<<atRanges|1<<atOrigin|1<<atCallFile|1<<atCallLine
	case a.tag == tagVariable && a.has.has(atLocation):
		a.action, wanted = actionVariable, wanted|1<<atLocation
	case !a.children:
		wanted = 0
	case a.tag == tagSubprogram:
		a.action, wanted = actionAbstract, 0
	case a.tag.isClass():
		a.action = actionClass
	case a.tag == tagNamespace, a.tag == tagModule, a.tag == tagLexicalBlock, a.tag == tagTryBlock,
		a.tag == tagCatchBlock, a.tag == tagInlined:
		a.action, wanted = actionDescend, 0
	}
	a.scan, a.full = newPlan(fields, wanted|a.has&(1<<atSibling)), plan{fields: fields}
}

// abbrevTable is the abbreviations of a unit, by code.
type abbrevTable struct {
	dense  []abbrev // codes 1, 2, 3 and so on, which is how compilers number them
	sparse map[uint64]*abbrev
	// hasTypes is false for line-tables-only debug info, which lists no parameters.
	hasTypes bool
}

func (t *abbrevTable) find(code uint64) *abbrev {
	if code-1 < uint64(len(t.dense)) {
		return &t.dense[code-1]
	}
	return t.sparse[code]
}

func readAbbrevs(c *cursor.Cursor, enc encoding) (*abbrevTable, error) {
	t := &abbrevTable{sparse: map[uint64]*abbrev{}}
	var fields []field
	for code := c.ULEB(); code != 0; code = c.ULEB() {
		a := abbrev{tag: tag(c.ULEB()), children: c.U8() != 0}
		fields = fields[:0]
		for {
			name, f := c.ULEB(), form(c.ULEB())
			if name == 0 && f == formNone {
				break
			}
			field := field{form: f, size: int8(enc.fixedSize(f))}
			if name < uint64(len(attributes)) {
				field.attribute = attributes[name]
			}
			switch f {
			case formImplicitConst:
				field.constant = uint64(c.SLEB())
			case formFlagPresent:
				field.constant = 1
			}
			a.has |= 1 << field.attribute
			fields = append(fields, field)
		}
		a.prepare(slices.Clone(fields))
		t.hasTypes = t.hasTypes || a.tag == tagBaseType || a.tag == tagFormalParameter
		if code == uint64(len(t.dense))+1 {
			t.dense = append(t.dense, a)
		} else {
			t.sparse[code] = new(a)
		}
	}
	if err := c.Err(); err != nil {
		return nil, fmt.Errorf(".debug_abbrev %w", err)
	}
	return t, nil
}
