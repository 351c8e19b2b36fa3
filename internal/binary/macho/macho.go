// Package macho reads thin and universal Mach-O files, as Apple's <mach-o/loader.h>
// and <mach-o/fat.h> define them.
package macho

import (
	"cmp"
	"debug/macho"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

const (
	magicFat64  = 0xcafebabf
	loadCmdMain = 0x80000028
	loadCmdUUID = 0x1b

	typeDSYM macho.Type = 10

	cpuArm64_32 macho.Cpu = 0x200000c
)

// reader is a thin file, or one slice of a universal one.
type reader struct {
	*objfile.Binary
	image    []byte // the slice; the offsets in its headers count from its start
	start    int64  // of image in Data
	shift    uint64 // added to the addresses in the file
	cpu      macho.Cpu
	fileType macho.Type
	segments []objfile.Segment // all segments, loaded or not, since fixups refer to them by index
	headers  []sectionHeader   // the real sections, which come first in Sections

	// An executable gives its entry point as an offset from its header, or as an address.
	mainOffset, entry uint64

	// The parts of __LINKEDIT.
	symtab, strtab, indirect, functionStarts, dataInCode objfile.Extent
	rebases, binds, weakBinds, lazyBinds, fixups         objfile.Extent
	exports, signature                                   objfile.Extent
}

// SliceOpener reads a slice of a universal file that is not Mach-O, such as a static library.
type SliceOpener func(data []byte, slice objfile.Extent) (*objfile.Binary, error)

// Open reads a thin file, or each slice of a universal one. It returns
// [objfile.ErrUnknownFormat] for any other format.
func Open(data []byte, openOther SliceOpener) ([]*objfile.Binary, error) {
	if byteOrder(data) != nil {
		b, err := openThin(data, objfile.WholeFile(data), 0)
		if err != nil {
			return nil, fmt.Errorf("damaged Mach-O file: %w", err)
		}
		return []*objfile.Binary{b}, nil
	}
	images, err := fatSlices(data)
	if err != nil {
		return nil, err
	}
	return openUniversal(data, images, openOther)
}

// OpenObject reads an object file, and moves it to firstAddress or just above.
func OpenObject(data []byte, firstAddress uint64) (*objfile.Binary, error) {
	if byteOrder(data) == nil {
		return nil, objfile.ErrUnknownFormat
	}
	return openThin(data, objfile.WholeFile(data), objfile.AlignSection(firstAddress))
}

// byteOrder returns nil unless data starts as a thin Mach-O file does.
func byteOrder(data []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) >= 4 && (order.Uint32(data) == macho.Magic32 || order.Uint32(data) == macho.Magic64) {
			return order
		}
	}
	return nil
}

// openThin reads the headers. It adds shift to every address, so that the
// members of a static library can lie side by side.
func openThin(data []byte, image objfile.Extent, shift uint64) (*objfile.Binary, error) {
	order := byteOrder(image.Data)
	f := &reader{Binary: &objfile.Binary{Data: data, ByteOrder: order, PointerSize: 4}, image: image.Data, start: image.Offset, shift: shift}
	f.Tables = f
	f.Format, f.FileOffset, f.FileSize = "macho", image.Offset, image.Size()

	c := cursor.New(image.Data, order)
	if c.U32() == macho.Magic64 {
		f.PointerSize = 8
	}
	f.cpu = macho.Cpu(c.U32())
	f.Arch = archName(f.cpu, c.U32())
	f.fileType = macho.Type(c.U32())
	count, size := c.U32(), c.U32()
	c.Skip(uint64(f.PointerSize)) // flags, and in a 64-bit file a reserved word
	headerSize := int64(c.Pos())
	commands := c.Sub(uint64(size))
	if c.Err() != nil {
		return nil, fmt.Errorf("load commands: %w", c.Err())
	}
	parts, err := f.readCommands(&commands, count)
	if err != nil {
		return nil, err
	}
	if err := f.checkSymbolNames(); err != nil {
		return nil, err
	}
	f.ListsFunctions = len(f.functionStarts.Data) > 0
	parts = append(parts,
		objfile.Pseudo("Mach-O header", format.SectionHeaders, f.start, headerSize),
		objfile.Pseudo("load commands", format.SectionHeaders, f.start+headerSize, int64(size)))
	f.Sections = append(f.Sections, slices.DeleteFunc(parts, func(s objfile.Section) bool { return s.Size == 0 })...)
	f.ThreadDescriptor = 3 * uint64(f.PointerSize)
	f.Links.Convention, f.Links.DebugMap = objfile.AppleConvention, f.debugMap
	f.Unlinked = f.fileType == macho.TypeObj
	if f.fileType == typeDSYM {
		f.DebugOnly = objfile.DSYMFile
	}
	return f.Binary, nil
}

// readCommands returns the pseudo-sections that the load commands describe.
func (f *reader) readCommands(commands *cursor.Cursor, count uint32) ([]objfile.Section, error) {
	var parts []objfile.Section
	for i := range count {
		kind, size := commands.U32(), commands.U32()
		c := commands.Sub(uint64(size - 8)) // a size below 8 wraps around and fails
		switch macho.LoadCmd(kind) {
		case macho.LoadCmdSegment:
			parts = f.readSegment(parts, &c, 4)
		case macho.LoadCmdSegment64:
			parts = f.readSegment(parts, &c, 8)
		case loadCmdMain:
			f.mainOffset = c.U64()
		case macho.LoadCmdUnixThread:
			f.entry = f.threadPC(c)
		case loadCmdUUID:
			id := c.Bytes(16)
			f.BuildID = hex.EncodeToString(id)
			f.CodeID, f.DebugID = strings.ToUpper(f.BuildID), objfile.BreakpadID(id, binary.BigEndian, 0)
		default:
			parts = f.readLinkEdit(parts, &c, kind)
		}
		if c.Err() != nil {
			return nil, fmt.Errorf("load command %d: %w", i, c.Err())
		}
	}
	if len(f.Segments) > 0 {
		f.BaseAddress = slices.MinFunc(f.Segments, func(a, b objfile.Segment) int { return cmp.Compare(a.Address, b.Address) }).Address
	}
	return parts, nil
}

// within returns a part of the slice. It fails c if that lies beyond the end.
func (f *reader) within(c *cursor.Cursor, what string, offset, size uint64) objfile.Extent {
	e, ok := objfile.Extent{Offset: f.start, Data: f.image}.Part(offset, size)
	if !ok && size > 0 {
		c.Failf("%s (%d bytes at %#x) lies beyond the end of the file", what, size, offset)
	}
	if !ok {
		return objfile.Extent{Offset: f.start}
	}
	return e
}

func (f *reader) cursor(e objfile.Extent) cursor.Cursor { return cursor.New(e.Data, f.ByteOrder) }

// archName tells apart the subtypes that can share a universal binary.
func archName(cpu macho.Cpu, subtype uint32) string {
	type key struct {
		cpu     macho.Cpu
		subtype uint32
	}
	variants := map[key]string{
		{macho.CpuAmd64, 8}: "x86_64h", {macho.CpuArm64, 2}: "arm64e",
		{macho.CpuArm, 6}: "armv6", {macho.CpuArm, 11}: "armv7s", {macho.CpuArm, 12}: "armv7k",
	}
	families := map[macho.Cpu]string{
		macho.Cpu386: "x86", macho.CpuAmd64: "x86_64", macho.CpuArm: "arm", macho.CpuArm64: "arm64",
		cpuArm64_32: "arm64_32", macho.CpuPpc: "ppc", macho.CpuPpc64: "ppc64",
	}
	return cmp.Or(variants[key{cpu, subtype & 0xffffff}], families[cpu], fmt.Sprintf("cpu%d", cpu))
}
