package objfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
)

// The .eh_frame section and its index are the same in ELF, Mach-O and MinGW's
// PE. See the Linux Standard Base Core Specification, "Exception Frames".

// Pointer encodings: the low bits give the form, and the high bits the base.
const (
	ehAbsolute     = 0x00
	ehULEB         = 0x01
	ehUData2       = 0x02
	ehUData4       = 0x03
	ehUData8       = 0x04
	ehSigned       = 0x08
	ehFormMask     = 0x0f
	ehPCRelative   = 0x10
	ehDataRelative = 0x30
	ehBaseMask     = 0x70
	ehOmitted      = 0xff
)

// ehRecord is a record of .eh_frame: an FDE, which describes a stretch of code,
// or else a CIE or a terminator.
type ehRecord struct {
	offset, size int64 // within the section
	describes    bool
	start, span  uint64 // of the code
	handlers     uint64 // address of its exception table, or 0
}

// ehCIE says how the FDEs that refer to it store their pointers.
type ehCIE struct{ code, handlers uint8 }

// ehReader reads the encoded pointers of a section.
type ehReader struct {
	cursor.Cursor
	address     uint64
	pointerSize int
}

func (b *Binary) ehReader(s *Section, contents []byte) ehReader {
	return b.ehReaderAt(s.Address, contents)
}

func (b *Binary) ehReaderAt(address uint64, contents []byte) ehReader {
	return ehReader{cursor.New(contents, b.ByteOrder), address, b.PointerSize}
}

// number reads a value in the form that an encoding gives, and ignores its base.
func (r *ehReader) number(encoding uint8) uint64 {
	size := r.pointerSize
	switch encoding & ehFormMask &^ ehSigned {
	case ehAbsolute:
	case ehULEB:
		if encoding&ehSigned != 0 {
			return uint64(r.SLEB())
		}
		return r.ULEB()
	case ehUData2:
		size = 2
	case ehUData4:
		size = 4
	case ehUData8:
		size = 8
	default:
		r.Failf("pointer encoding %#x is not supported", encoding)
	}
	v := r.Uint(size)
	if unused := 64 - 8*size; encoding&ehSigned != 0 {
		return uint64(int64(v) << unused >> unused)
	}
	return v
}

// pointer reads an address. A stored zero means none, whatever the base.
func (r *ehReader) pointer(encoding uint8) uint64 {
	if encoding == ehOmitted {
		return 0
	}
	here := r.address + uint64(r.Pos())
	v := r.number(encoding)
	switch base := encoding & ehBaseMask; {
	case v == 0 || base == ehAbsolute:
	case base == ehPCRelative:
		v += here
	case base == ehDataRelative:
		v += r.address
	default:
		r.Failf("pointer encoding %#x is not supported", encoding)
	}
	if r.pointerSize == 4 {
		return uint64(uint32(v))
	}
	return v
}

// cie reads a CIE from after its id.
func (r *ehReader) cie() ehCIE {
	cie := ehCIE{handlers: ehOmitted}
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
			r.number(r.U8()) // personality routine
		}
	}
	return cie
}

// fde reads an FDE from after its CIE pointer.
func (r *ehReader) fde(cie ehCIE, record *ehRecord) {
	record.start = r.pointer(cie.code)
	record.span = r.number(cie.code &^ ehSigned)
	record.describes = true
	if cie.handlers != ehOmitted && r.ULEB() > 0 {
		record.handlers = r.pointer(cie.handlers)
	}
}

// records visits the records of .eh_frame, up to the first that is broken.
func (r *ehReader) records(visit func(ehRecord)) error {
	cies := map[int]ehCIE{}
	for r.Len() >= 4 {
		start := r.Pos()
		length := uint64(r.U32())
		if length == 0xffffffff {
			length = r.U64()
		}
		idAt := r.Pos()
		body := ehReader{r.Sub(length), r.address, r.pointerSize}
		record := ehRecord{offset: int64(start), size: int64(r.Pos() - start)}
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

// ehFrameSymbols returns a nameless symbol for each stretch of code that the
// .eh_frame section s describes. [Binary.ehFrameMetadata] reports what is broken.
func (b *Binary) ehFrameSymbols(s *Section) []Symbol {
	var symbols []Symbol
	image := b.loadedImage()
	r := b.ehReader(s, b.Contents(s))
	_ = r.records(func(record ehRecord) {
		if record.span > 0 {
			symbols = image.appendBounds(symbols, record.start, record.span)
		}
	})
	return symbols
}

// ehFrameMetadata gives each record of the .eh_frame section s to the code that it
// describes. It returns the exception tables that they name, for [Binary.exceptionMetadata].
func (b *Binary) ehFrameMetadata(s *Section, to *Metadata, warn func(error)) []exceptionTable {
	return b.ehRecordMetadata(s, b.Contents(s), to, warn)
}

// ehRecordMetadata is [Binary.ehFrameMetadata] for contents that needed relocating.
func (b *Binary) ehRecordMetadata(s *Section, contents []byte, to *Metadata, warn func(error)) []exceptionTable {
	var tables []exceptionTable
	r := b.ehReader(s, contents)
	err := r.records(func(record ehRecord) {
		if !record.describes {
			to.mark(s.FileOffset+record.offset, record.size, format.RangeHeaders)
			return
		}
		to.serves(s.FileOffset+record.offset, record.size, record.start)
		if record.handlers != 0 {
			tables = append(tables, exceptionTable{record.handlers, record.start})
		}
	})
	if err != nil {
		warn(fmt.Errorf("%s %w", s.Name, err))
	}
	return tables
}

// ehIndexRow is a row of the search table in .eh_frame_hdr.
type ehIndexRow struct {
	offset, size int64  // within the section
	code, record uint64 // the addresses of a function and of its FDE
}

// index visits the rows of .eh_frame_hdr. It returns the address of .eh_frame,
// and the size of what precedes the rows, which is 0 if that is damaged.
func (r *ehReader) index(visit func(ehIndexRow)) (frames uint64, headerSize int64) {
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
		row := ehIndexRow{offset: int64(r.Pos())}
		row.code, row.record = r.pointer(rowEncoding), r.pointer(rowEncoding)
		if r.Err() != nil {
			break
		}
		row.size = int64(r.Pos()) - row.offset
		visit(row)
	}
	return frames, headerSize
}

// ehIndexMetadata gives each row of .eh_frame_hdr's search table to its code.
func (b *Binary) ehIndexMetadata(s *Section, to *Metadata, warn func(error)) {
	const usualRowSize = 8
	to.Entries = slices.Grow(to.Entries, int(s.Size/usualRowSize))
	r := b.ehReader(s, b.Contents(s))
	_, headerSize := r.index(func(row ehIndexRow) { to.serves(s.FileOffset+row.offset, row.size, row.code) })
	to.mark(s.FileOffset, headerSize, format.RangeHeaders)
	if err := r.Err(); err != nil {
		warn(fmt.Errorf("%s %w", s.Name, err))
	}
}

// exceptionTable is the address of a language-specific data area, and of its function.
type exceptionTable struct{ address, function uint64 }

// exceptionMetadata gives exception tables to their functions. A table does not
// state its size, but they fill a section of their own, so each ends at the next.
func (b *Binary) exceptionMetadata(tables []exceptionTable, to *Metadata) {
	image := b.loadedImage()
	starts := make([]uint64, len(tables))
	for i, table := range tables {
		starts[i] = table.address
	}
	slices.Sort(starts)
	for _, table := range tables {
		s := image.section(table.address)
		if s == nil || !holdsExceptionTables(s.Name) {
			continue
		}
		end := s.Address + uint64(s.Size)
		if next, _ := slices.BinarySearch(starts, table.address+1); next < len(starts) {
			end = min(end, starts[next])
		}
		to.serves(s.FileOffset+int64(table.address-s.Address), int64(end-table.address), table.function)
	}
}

// holdsExceptionTables knows the name as ELF, Mach-O and PE's eight letters spell it.
func holdsExceptionTables(section string) bool {
	return strings.Contains(section, "gcc_exc") || strings.HasPrefix(section, ".ARM.extab")
}
