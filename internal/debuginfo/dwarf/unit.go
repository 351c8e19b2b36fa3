package dwarf

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/debuginfo"
)

// unit is a unit of .debug_info. Any worker may look into any unit, since
// entries can refer to other units, so the fields that are read on demand are guarded.
type unit struct {
	file   *file
	index  int
	offset int
	data   []byte // the section up to the unit's end
	// skeleton is the unit in the binary that stands for this split one.
	skeleton *unit
	result   *debuginfo.Unit // a separate allocation, so that it does not keep the section in memory
	readErr  error
	// uncertain lists the paths of result that [settlePaths] may change.
	uncertain []uncertainPath
	linkPaths linkPaths

	prepareOnce sync.Once
	prepareErr  error
	encoding
	abbrevOffset uint64
	abbrevs      *abbrevTable
	root         entry
	dwoID        uint64
	language     string
	compDir      string
	lowPC        uint64

	strOffsetsBase, addrBase, rnglistsBase, rangesBase uint64

	linesOnce sync.Once
	lines     *lineHeader
	linesErr  error

	parents parentIndex
}

// Unit types of section 7.5.1.
const (
	unitType         = 2
	unitSkeleton     = 4
	unitSplitCompile = 5
	unitSplitType    = 6
)

// prepare reads the header and the root entry.
func (u *unit) prepare() error {
	u.prepareOnce.Do(func() {
		if err := u.readHeader(); err != nil {
			u.prepareErr = fmt.Errorf(".debug_info: unit at %#x: %w", u.offset, err)
		}
	})
	return u.prepareErr
}

func (u *unit) readHeader() error {
	c := u.cursorAt(u.offset)
	_, u.offsetSize = initialLength(&c)
	u.version = int(c.U16())
	switch u.version {
	case 2, 3, 4:
		u.abbrevOffset, u.addressSize = c.Uint(u.offsetSize), int(c.U8())
	case 5:
		kind := c.U8()
		u.addressSize, u.abbrevOffset = int(c.U8()), c.Uint(u.offsetSize)
		switch kind {
		case unitSkeleton, unitSplitCompile:
			u.dwoID = c.U64()
		case unitType, unitSplitType:
			c.Skip(8 + uint64(u.offsetSize))
		}
	default:
		return fmt.Errorf("version %d is not supported", u.version)
	}
	if u.addressSize < 1 || u.addressSize > 8 {
		return fmt.Errorf("addresses of %d bytes are not supported", u.addressSize)
	}
	var err error
	u.abbrevs, err = u.file.abbrevsAt(u.abbrevOffset, u.encoding)
	if err != nil {
		return err
	}
	if !u.root.next(u, &c) {
		return cmp.Or(c.Err(), errors.New("it has no entry"))
	}
	u.readRoot()
	return nil
}

func (u *unit) readRoot() {
	root := &u.root
	if root.has.has(atDwoID) {
		u.dwoID = root.number(atDwoID)
	}
	u.language = languages[root.number(atLanguage)]
	if s := u.skeleton; s != nil {
		u.addrBase, u.lowPC, u.compDir = s.addrBase, s.lowPC, s.compDir
		u.rangesBase = s.root.number(atGNURangesBase)
		if u.version >= 5 {
			u.strOffsetsBase, u.rnglistsBase = u.tableHeaderSize(), u.listHeaderSize()
		}
		return
	}
	u.strOffsetsBase, u.addrBase = root.number(atStrOffsetsBase), root.number(atAddrBase)
	u.rnglistsBase = root.number(atRnglistsBase)
	u.lowPC, _ = u.address(root.value(atLowPC))
	u.compDir = root.text(atCompDir)
}

// tableHeaderSize is the size of a header in .debug_addr or .debug_str_offsets.
func (e encoding) tableHeaderSize() uint64 { return 2 * uint64(e.offsetSize) }

// listHeaderSize is the size of a header in .debug_rnglists or .debug_loclists.
func (e encoding) listHeaderSize() uint64 { return e.tableHeaderSize() + 4 }

func (u *unit) cursorAt(offset int) cursor.Cursor { return u.file.cursor(u.data, uint64(offset)) }

// text interprets a string attribute that was read from section.
func (u *unit) text(v value, section []byte) string {
	if offset, ok := u.stringOffset(v); ok {
		return cursor.StringAt(u.file.str, offset)
	}
	switch v.form {
	case formString:
		// Without a copy, a short name would keep all of .debug_info in memory.
		return strings.Clone(cursor.StringAt(section, v.n))
	case formLineStrp:
		return cursor.StringAt(u.file.lineStr, v.n)
	case formGNUStrpAlt, formStrpSup:
		if shared := u.file.shared(); shared != nil {
			return cursor.StringAt(shared.str, v.n)
		}
	}
	return ""
}

// stringOffset returns where in .debug_str an attribute points, if it does.
func (u *unit) stringOffset(v value) (uint64, bool) {
	switch v.form {
	case formStrp:
		return v.n, true
	case formStrx, formStrx1, formStrx2, formStrx3, formStrx4, formGNUStrIndex:
		return u.indexed(u.file.strOffsets, u.strOffsetsBase, v.n, u.offsetSize)
	}
	return 0, false
}

// address interprets an attribute of the address class.
func (u *unit) address(v value) (uint64, bool) {
	switch v.form {
	case formAddr:
		return v.n, true
	case formAddrx, formAddrx1, formAddrx2, formAddrx3, formAddrx4, formGNUAddrIndex:
		return u.indexedAddress(v.n)
	case formLLVMAddrxOffset:
		base, ok := u.indexedAddress(v.n >> 32)
		return base + v.n&math.MaxUint32, ok
	case formExprloc: // LLVM's other way to add an offset to an indexed address
		c := u.cursorAt(int(v.n))
		at, ok := u.fixedLocation(c.Bytes(c.ULEB()))
		return at.address(), ok
	}
	return 0, false
}

func (u *unit) indexedAddress(index uint64) (uint64, bool) {
	return u.indexed(u.file.addr, u.addrBase, index, u.addressSize)
}

func (u *unit) indexed(table []byte, base, index uint64, size int) (uint64, bool) {
	return u.file.empty.UintIn(table, base+index*uint64(size), size)
}
