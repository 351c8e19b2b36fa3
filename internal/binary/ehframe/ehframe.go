// Package ehframe reads the unwind section .eh_frame and its index .eh_frame_hdr,
// which are the same in ELF, Mach-O and MinGW's PE. See "Exception Frames" in the
// Linux Standard Base Core Specification.
package ehframe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// Pointer encodings: the low bits give the form, and the high bits the base.
const (
	encodingAbsolute     = 0x00
	encodingULEB         = 0x01
	encodingUData2       = 0x02
	encodingUData4       = 0x03
	encodingUData8       = 0x04
	encodingSigned       = 0x08
	encodingFormMask     = 0x0f
	encodingPCRelative   = 0x10
	encodingDataRelative = 0x30
	encodingBaseMask     = 0x70
	encodingOmitted      = 0xff
)

// frameRecord is a record of .eh_frame: an FDE, which describes a range of code,
// or else a CIE or a terminator.
type frameRecord struct {
	offset, size int64 // within the section
	isFDE        bool
	start, span  uint64 // of the code
	handlers     uint64 // address of its exception table, or 0
	personality  uint64 // address of the routine that reads that table, or of a pointer to it
}

// commonInfo says how the FDEs that refer to it store their pointers, and which personality routine they use.
type commonInfo struct {
	code, handlers uint8
	personality    uint64
}

// reader reads the encoded pointers of a section.
type reader struct {
	cursor.Cursor
	address     uint64
	pointerSize int
}

func newReader(b *objfile.Binary, s *objfile.Section, contents []byte) reader {
	return newReaderAt(b, s.Address, contents)
}

func newReaderAt(b *objfile.Binary, address uint64, contents []byte) reader {
	return reader{cursor.New(contents, b.ByteOrder), address, b.PointerSize}
}

// number reads a value in the form that an encoding gives, and ignores its base.
func (r *reader) number(encoding uint8) uint64 {
	size := r.pointerSize
	switch encoding & encodingFormMask &^ encodingSigned {
	case encodingAbsolute:
	case encodingULEB:
		if encoding&encodingSigned != 0 {
			return uint64(r.SLEB())
		}
		return r.ULEB()
	case encodingUData2:
		size = 2
	case encodingUData4:
		size = 4
	case encodingUData8:
		size = 8
	default:
		r.Failf("pointer encoding %#x is not supported", encoding)
	}
	v := r.Uint(size)
	if unused := 64 - 8*size; encoding&encodingSigned != 0 {
		return uint64(int64(v) << unused >> unused)
	}
	return v
}

// pointer reads an address. A stored zero means none, whatever the base.
func (r *reader) pointer(encoding uint8) uint64 {
	if encoding == encodingOmitted {
		return 0
	}
	here := r.address + uint64(r.Pos())
	v := r.number(encoding)
	switch base := encoding & encodingBaseMask; {
	case v == 0 || base == encodingAbsolute:
	case base == encodingPCRelative:
		v += here
	case base == encodingDataRelative:
		v += r.address
	default:
		r.Failf("pointer encoding %#x is not supported", encoding)
	}
	if r.pointerSize == 4 {
		return uint64(uint32(v))
	}
	return v
}

// optionalPointer is pointer for an address that the caller can do without. If
// its base is not supported, it skips the value and returns 0.
func (r *reader) optionalPointer(encoding uint8) uint64 {
	ahead := *r
	r.number(encoding)
	if address := ahead.pointer(encoding); ahead.Err() == nil {
		return address
	}
	return 0
}

// cie reads a CIE from after its id.
func (r *reader) cie() commonInfo {
	cie := commonInfo{handlers: encodingOmitted}
	version := r.U8()
	letters, sized := strings.CutPrefix(r.CString(), "z")
	if !sized {
		return cie
	}
	if version >= 4 {
		r.Skip(2) // address and segment sizes
	}
	r.ULEB() // code alignment
	r.SLEB() // data alignment
	if version == 1 {
		r.U8() // return address register
	} else {
		r.ULEB()
	}
	r.ULEB() // length of what the letters describe
	for _, letter := range letters {
		switch letter {
		case 'L':
			cie.handlers = r.U8()
		case 'R':
			cie.code = r.U8()
		case 'P':
			cie.personality = r.optionalPointer(r.U8())
		}
	}
	return cie
}

// fde reads an FDE from after its CIE pointer.
func (r *reader) fde(cie commonInfo, record *frameRecord) {
	record.start = r.pointer(cie.code)
	record.span = r.number(cie.code &^ encodingSigned)
	record.isFDE, record.personality = true, cie.personality
	if cie.handlers != encodingOmitted && r.ULEB() > 0 {
		record.handlers = r.pointer(cie.handlers)
	}
}

// records visits the records of .eh_frame, up to the first that is broken.
func (r *reader) records(visit func(frameRecord)) error {
	cies := map[int]commonInfo{}
	for r.Len() >= 4 {
		start := r.Pos()
		length := uint64(r.U32())
		if length == 0xffffffff {
			length = r.U64()
		}
		idAt := r.Pos()
		body := reader{r.Sub(length), r.address, r.pointerSize}
		record := frameRecord{offset: int64(start), size: int64(r.Pos() - start)}
		if length > 0 {
			if back := body.U32(); back == 0 {
				cies[start] = body.cie()
			} else if cie, ok := cies[idAt-int(back)]; ok {
				body.fde(cie, &record)
			} else {
				body.Failf("an FDE refers to no CIE")
			}
		}
		if err := body.Err(); err != nil {
			return err
		}
		visit(record)
	}
	return nil
}

// Symbols returns a nameless symbol for each range of code that the
// .eh_frame section s describes. [Metadata] reports what is broken.
func Symbols(b *objfile.Binary, s *objfile.Section) []objfile.Symbol {
	var symbols []objfile.Symbol
	image := b.LoadedImage()
	r := newReader(b, s, b.Contents(s))
	_ = r.records(func(record frameRecord) {
		if record.span > 0 {
			symbols = image.AppendBounds(symbols, record.start, record.span)
		}
	})
	return symbols
}

// Metadata gives each record of the .eh_frame section s to the code that it
// describes. It returns the exception tables that they name, for [ExceptionMetadata].
func Metadata(b *objfile.Binary, s *objfile.Section, to *objfile.Metadata, warn func(error)) []ExceptionTable {
	return RelocatedMetadata(b, s, b.Contents(s), to, warn)
}

// RelocatedMetadata is [Metadata] for contents that needed relocating.
func RelocatedMetadata(b *objfile.Binary, s *objfile.Section, contents []byte, to *objfile.Metadata, warn func(error)) []ExceptionTable {
	var tables []ExceptionTable
	r := newReader(b, s, contents)
	err := r.records(func(record frameRecord) {
		if !record.isFDE {
			to.Mark(s.FileOffset+record.offset, record.size, format.RangeHeaders)
			return
		}
		to.Serves(s.FileOffset+record.offset, record.size, record.start)
		if record.personality != 0 && !b.Unlinked {
			to.Graph.AddReference(format.ReferenceException, objfile.At(record.start), objfile.At(record.personality))
		}
		if record.handlers != 0 {
			tables = append(tables, ExceptionTable{record.handlers, record.start})
		}
	})
	if err != nil {
		warn(fmt.Errorf("%s %w", s.Name, err))
	}
	return tables
}

// indexRow is a row of the search table in .eh_frame_hdr.
type indexRow struct {
	offset, size int64  // within the section
	code, record uint64 // the addresses of a function and of its FDE
}

// index visits the rows of .eh_frame_hdr. It returns the address of .eh_frame,
// and the size of what precedes the rows, which is 0 if that is damaged.
func (r *reader) index(visit func(indexRow)) (frames uint64, headerSize int64) {
	if version := r.U8(); version != 1 {
		r.Failf("version %d is not supported", version)
	}
	framesEncoding, countEncoding, rowEncoding := r.U8(), r.U8(), r.U8()
	frames = r.pointer(framesEncoding)
	rows := r.Count(r.pointer(countEncoding), 2)
	if r.Err() != nil {
		return 0, 0
	}
	headerSize = int64(r.Pos())
	for range rows {
		row := indexRow{offset: int64(r.Pos())}
		row.code, row.record = r.pointer(rowEncoding), r.pointer(rowEncoding)
		if r.Err() != nil {
			break
		}
		row.size = int64(r.Pos()) - row.offset
		visit(row)
	}
	return frames, headerSize
}

// Bounds reads the contents of .eh_frame_hdr, which lie at an address. It returns
// the addresses of .eh_frame and of the last record that the index lists.
func Bounds(b *objfile.Binary, address uint64, index []byte) (start, last uint64, ok bool) {
	r := newReaderAt(b, address, index)
	start, _ = r.index(func(row indexRow) { last = max(last, row.record) })
	return start, last, r.Err() == nil
}

// IndexMetadata gives each row of .eh_frame_hdr's search table to its code.
func IndexMetadata(b *objfile.Binary, s *objfile.Section, to *objfile.Metadata, warn func(error)) {
	const usualRowSize = 8
	to.Entries = slices.Grow(to.Entries, int(s.Size/usualRowSize))
	r := newReader(b, s, b.Contents(s))
	_, headerSize := r.index(func(row indexRow) { to.Serves(s.FileOffset+row.offset, row.size, row.code) })
	to.Mark(s.FileOffset, headerSize, format.RangeHeaders)
	if err := r.Err(); err != nil {
		warn(fmt.Errorf("%s %w", s.Name, err))
	}
}
