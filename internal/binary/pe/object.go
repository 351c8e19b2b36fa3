package pe

import (
	"debug/pe"
	"errors"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

const (
	coffRelocationSize = 10
	// coffBigClass is the GUID that marks an object file from /bigobj, which has 32-bit section numbers.
	coffBigClass = "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
)

// objectFile reads an object file for Windows.
type objectFile struct {
	coffFile
	relocations []cursor.Cursor // by section; their offsets are the file's
}

// OpenObject reads an object file, and lays out its sections from firstAddress as
// a linker would. It returns [objfile.ErrUnknownFormat] for any other file.
func OpenObject(data []byte, firstAddress uint64) (*objfile.Binary, error) {
	const anonymous, importStub = 0xffff, 0
	c := cursor.Little(data)
	machine, sections := c.U16(), uint32(c.U16())
	var symbolsAt, symbols uint32
	big := machine == 0 && sections == anonymous
	if big {
		version := c.U16()
		machine, _ = c.U16(), c.U32()
		if version == importStub || coffArchs[machine] == "" {
			return nil, objfile.ErrUnknownFormat
		}
		if string(c.Bytes(16)) != coffBigClass {
			return nil, objfile.ErrMSVCLTO
		}
		c.Skip(16)
		sections, symbolsAt, symbols = c.U32(), c.U32(), c.U32()
	} else {
		_, symbolsAt, symbols = c.U32(), c.U32(), c.U32()
		// The format has no magic number, but objects lack the optional header.
		if optionalSize, _ := c.U16(), c.U16(); optionalSize != 0 {
			return nil, objfile.ErrUnknownFormat
		}
	}
	if c.Err() != nil || coffArchs[machine] == "" {
		return nil, objfile.ErrUnknownFormat
	}

	o := &objectFile{coffFile: newCOFF(data, machine)}
	o.bin.Tables, o.bin.Unlinked = o, true
	if machine == pe.IMAGE_FILE_MACHINE_I386 || machine == pe.IMAGE_FILE_MACHINE_ARMNT {
		o.bin.PointerSize = 4
	}
	if big {
		o.symbolSize += 2
	}
	if err := o.findSymbols(symbolsAt, symbols); err != nil {
		return nil, err
	}
	if err := o.readSectionTable(uint64(c.Pos()), uint64(sections)); err != nil {
		return nil, err
	}
	o.addPseudo("COFF headers", format.SectionHeaders, 0, int64(c.Pos()+len(o.sections)*coffSectionSize))
	o.addSymbolSections()
	if err := o.placeSections(firstAddress); err != nil {
		return nil, err
	}
	if o.bin.IsSlimLTO() {
		return nil, objfile.ErrGCCLTO
	}
	if o.bin.Section(".debug_info.dwo") != nil && o.bin.Section(".debug_info") == nil {
		o.bin.DebugOnly = objfile.SplitDWARFFile
	}
	return o.bin, nil
}

func (o *objectFile) placeSections(next uint64) error {
	const linkerOnly = 0x200 | 0x800 // IMAGE_SCN_LNK_INFO, IMAGE_SCN_LNK_REMOVE
	o.relocations = make([]cursor.Cursor, len(o.sections))
	room := len(o.bin.Data)
	for i := range o.sections {
		s := &o.sections[i]
		if s.header.Characteristics&linkerOnly != 0 {
			s.Loaded, s.Permissions = false, ""
		}
		if s.header.PointerToRawData != 0 {
			s.FileOffset, s.Size = int64(s.header.PointerToRawData), int64(s.header.SizeOfRawData)
		} else if s.Loaded {
			s.Zerofill = int64(s.header.SizeOfRawData)
		}
		if _, err := o.bin.Part("section "+s.Name, uint64(s.FileOffset), uint64(s.Size)); err != nil {
			return err
		}
		if s.Size == 0 {
			s.FileOffset = 0
		}
		if s.Loaded {
			s.Address = objfile.AlignSection(next)
			next = s.Address + uint64(s.Size+s.Zerofill)
		}
		o.bin.MarkDebug(&s.Section, ".")
		s.first = int32(len(o.bin.Sections))
		s.end = s.first + 1
		o.bin.Sections = append(o.bin.Sections, s.Section)
		if err := o.findRelocations(i); err != nil {
			return err
		}
		room -= o.relocations[i].Len()
		if room < 0 {
			return errors.New("damaged COFF headers: tables of relocations overlap")
		}
	}
	return nil
}

func (o *objectFile) findRelocations(section int) error {
	const overflow = 0x1000000 // IMAGE_SCN_LNK_NRELOC_OVFL: the first entry holds the count
	s := &o.sections[section]
	offset, count := uint64(s.header.PointerToRelocations), uint64(s.header.NumberOfRelocations)
	if count == 0 {
		return nil
	}
	c := cursor.Little(o.bin.Data)
	c.Seek(offset)
	if s.header.Characteristics&overflow != 0 {
		first := c
		count = uint64(first.U32())
	}
	if _, err := o.bin.Part("the relocations of "+s.Name, offset, count*coffRelocationSize); err != nil {
		return err
	}
	o.relocations[section] = c.Sub(count * coffRelocationSize)
	if s.header.Characteristics&overflow != 0 {
		o.relocations[section].Skip(coffRelocationSize)
	}
	o.bin.Sections = append(o.bin.Sections, objfile.RelocationsOf(&s.Section, int64(offset), int64(count*coffRelocationSize)))
	return nil
}

// Symbols returns what the object defines.
func (o *objectFile) Symbols(func(error)) []objfile.Symbol { return o.tableSymbols() }

// coffFixup is a kind of relocation that adds to what the field holds.
type coffFixup struct {
	size      int
	inSection bool // it adds the symbol's offset in its section, not its address
}

// relocationType is a type of relocation, whose number depends on the machine.
type relocationType struct{ machine, number uint16 }

var coffFixups = map[relocationType]coffFixup{
	{pe.IMAGE_FILE_MACHINE_I386, 0x6}:  {size: 4},                  // DIR32
	{pe.IMAGE_FILE_MACHINE_I386, 0x7}:  {size: 4},                  // DIR32NB
	{pe.IMAGE_FILE_MACHINE_I386, 0xb}:  {size: 4, inSection: true}, // SECREL
	{pe.IMAGE_FILE_MACHINE_I386, 0x14}: {size: 4},                  // REL32
	{pe.IMAGE_FILE_MACHINE_AMD64, 0x1}: {size: 8},                  // ADDR64
	{pe.IMAGE_FILE_MACHINE_AMD64, 0x2}: {size: 4},                  // ADDR32
	{pe.IMAGE_FILE_MACHINE_AMD64, 0x3}: {size: 4},                  // ADDR32NB
	{pe.IMAGE_FILE_MACHINE_AMD64, 0x4}: {size: 4},                  // REL32
	{pe.IMAGE_FILE_MACHINE_AMD64, 0xb}: {size: 4, inSection: true}, // SECREL
	{pe.IMAGE_FILE_MACHINE_ARMNT, 0x1}: {size: 4},                  // ADDR32
	{pe.IMAGE_FILE_MACHINE_ARMNT, 0x2}: {size: 4},                  // ADDR32NB
	{pe.IMAGE_FILE_MACHINE_ARMNT, 0xf}: {size: 4, inSection: true}, // SECREL
	{pe.IMAGE_FILE_MACHINE_ARM64, 0x1}: {size: 4},                  // ADDR32
	{pe.IMAGE_FILE_MACHINE_ARM64, 0x2}: {size: 4},                  // ADDR32NB
	{pe.IMAGE_FILE_MACHINE_ARM64, 0x8}: {size: 4, inSection: true}, // SECREL
	{pe.IMAGE_FILE_MACHINE_ARM64, 0xe}: {size: 8},                  // ADDR64
}

// coffRelocation is a relocation. Its target is nil unless the object defines its symbol.
type coffRelocation struct {
	entryAt int64  // in the file
	offset  uint32 // of the field in its section
	size    int    // of the field, or 0 if it is part of an instruction
	value   uint64 // for the field
	target  *coffSection
}

func (o *objectFile) eachRelocation(section int, visit func(coffRelocation)) {
	contents := o.bin.Contents(&o.bin.Sections[o.sections[section].first])
	for c := o.relocations[section]; c.Len() >= coffRelocationSize; {
		r := coffRelocation{entryAt: int64(c.Pos()), offset: c.U32()}
		symbol, fixup := o.entryAt(c.U32()), coffFixups[relocationType{o.machine, c.U16()}]
		if uint64(r.offset)+uint64(fixup.size) <= uint64(len(contents)) && fixup.size > 0 {
			field := cursor.Little(contents[r.offset:])
			r.size, r.value = fixup.size, field.Uint(fixup.size)
			if r.size == 4 {
				r.value = uint64(int32(r.value))
			}
		}
		if symbol.section >= 1 && int(symbol.section) <= len(o.sections) {
			r.target = &o.sections[symbol.section-1]
			r.value += uint64(symbol.value)
			if !fixup.inSection {
				r.value += r.target.Address
			}
		}
		visit(r)
	}
}

// DWARF returns the debug sections of an object from MinGW, relocated.
func (o *objectFile) DWARF() []objfile.DebugSections {
	return o.bin.CollectDWARF(func(i int) (objfile.DebugSection, bool) {
		s := &o.bin.Sections[i]
		if s.InflatedSize != 0 {
			return objfile.Unreadable(fmt.Errorf("%s: compression is not supported in an object file", s.Name)), true
		}
		return objfile.DebugSection{Size: s.Size, Load: func(func([]byte)) ([]byte, error) {
			data := slices.Clone(o.bin.Contents(s))
			section, _ := slices.BinarySearchFunc(o.sections, i, func(s coffSection, i int) int { return int(s.first) - i })
			o.eachRelocation(section, func(r coffRelocation) {
				for i := range r.size {
					data[int(r.offset)+i] = byte(r.value >> (8 * i))
				}
			})
			return data, nil
		}}, true
	})
}

// Metadata gives relocations, symbols and unwind entries to what they serve.
func (o *objectFile) Metadata(to *objfile.Metadata, _ func(error)) {
	to.Unlinked = true
	o.symbolMetadata(to)
	if to.Graph != nil {
		o.addRoots(to.Graph)
	}
	for i := range o.sections {
		s := &o.sections[i]
		if !s.Loaded {
			continue
		}
		var function uint64 // the one that the current entry of .pdata describes
		o.eachRelocation(i, func(r coffRelocation) {
			from := s.Address + uint64(r.offset)
			to.Serves(r.entryAt, coffRelocationSize, from)
			switch size := unwindForm(o.machine).entrySize(); {
			case r.target == nil || !r.target.Loaded:
			case !isGroup(s.Name, ".pdata"):
				to.Pointers = append(to.Pointers, objfile.Pointer{From: from, To: r.value})
			case int(r.offset)%size == 0 && int64(r.offset)+int64(size) <= s.Size:
				function = r.value
				to.Serves(s.FileOffset+int64(r.offset), int64(size), function)
			case r.target.Kind == format.SectionUnwind && r.value-r.target.Address < uint64(r.target.Size):
				c := o.bin.ExtentOf(&r.target.Section).FileCursor(o.bin.Data)
				c.Skip(r.value - r.target.Address)
				if info := unwindForm(o.machine).readInfo(c); info.size > 0 {
					to.Serves(info.offset, info.size, function)
				}
			}
		})
	}
}
