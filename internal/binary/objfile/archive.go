package objfile

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/binsize/binsize/format"
)

const (
	archiveMagic      = "!<arch>\n"
	archiveHeaderSize = 60
)

// Member is a file in a static archive.
type Member struct {
	Name   string // empty for the archive's own tables
	Offset int64  // of Data in the archive
	Data   []byte
	// Modified is in Unix seconds, or 0 in a reproducible archive.
	Modified int64
}

// Members lists a static archive, in the System V or the BSD variant of ar(5).
func Members(data []byte) ([]Member, error) {
	if bytes.HasPrefix(data, []byte("!<thin>\n")) {
		return nil, errors.New("a thin archive holds only the names of its members; profile those files")
	}
	if !bytes.HasPrefix(data, []byte(archiveMagic)) {
		return nil, ErrUnknownFormat
	}
	var members []Member
	var longNames []byte
	for pos := len(archiveMagic); pos < len(data); pos += pos & 1 {
		if len(data)-pos < archiveHeaderSize {
			return nil, fmt.Errorf("archive is cut short in the header at %#x", pos)
		}
		header := string(data[pos : pos+archiveHeaderSize])
		size, err := strconv.Atoi(strings.TrimSpace(header[48:58]))
		if err != nil || size < 0 || header[58:] != "`\n" {
			return nil, fmt.Errorf("damaged archive header at %#x", pos)
		}
		if pos += archiveHeaderSize; size > len(data)-pos {
			return nil, fmt.Errorf("archive is cut short: the member at %#x needs %d bytes", pos, size)
		}
		m := Member{Name: strings.TrimSpace(header[:16]), Offset: int64(pos), Data: data[pos : pos+size]}
		m.Modified, _ = strconv.ParseInt(strings.TrimSpace(header[16:28]), 10, 64)
		if m.Name == "//" {
			longNames = m.Data
		}
		m.resolveName(longNames)
		members = append(members, m)
		pos += size
	}
	return members, nil
}

func (m *Member) resolveName(longNames []byte) {
	if length, ok := strings.CutPrefix(m.Name, "#1/"); ok {
		if n, err := strconv.Atoi(length); err == nil && n >= 0 && n <= len(m.Data) {
			m.Name, m.Data = strings.TrimRight(string(m.Data[:n]), "\x00"), m.Data[n:]
			m.Offset += int64(n)
		}
	} else if offset, ok := strings.CutPrefix(m.Name, "/"); ok {
		m.Name = ""
		if n, err := strconv.Atoi(offset); err == nil && n >= 0 && n < len(longNames) {
			m.Name = string(longNames[n : n+max(0, bytes.IndexAny(longNames[n:], "\n\x00"))])
		}
	}
	if m.Name = strings.TrimSuffix(m.Name, "/"); strings.HasPrefix(m.Name, "__.SYMDEF") {
		m.Name = ""
	}
}

// archive presents a static archive as one binary, its objects laid out one after another.
type archive struct {
	bin         *Binary
	objects     []archiveObject
	nextAddress uint64
	// ltoMembers have no machine code, for the reason that lto gives for the first.
	ltoMembers []string
	lto        *LTOError
}

type archiveObject struct {
	Member
	bin          *Binary
	firstSection int32
}

func openArchive(data []byte) ([]*Binary, error) {
	b, err := newArchive(data, extent{0, data})
	if err != nil {
		return nil, err
	}
	return []*Binary{b}, nil
}

// newArchive reads an archive that is all of data, or a slice of a universal file.
func newArchive(data []byte, image extent) (*Binary, error) {
	members, err := Members(image.data)
	if err != nil {
		return nil, err
	}
	a := &archive{bin: &Binary{
		Module: format.Module{Format: "archive", FileSize: int64(len(data))},
		Data:   data, ByteOrder: binary.LittleEndian, PointerSize: 8, Library: true, Unlinked: true,
	}}
	a.bin.Tables = a
	end := image.offset
	for _, m := range members {
		m.Offset += image.offset
		a.bin.Sections = append(a.bin.Sections, pseudo("archive headers", format.SectionHeaders, end, m.Offset-end))
		if err := a.add(m); err != nil {
			return nil, fmt.Errorf("member %s: %w", m.Name, err)
		}
		end = m.Offset + int64(len(m.Data))
	}
	a.bin.Sections = append(a.bin.Sections, pseudo("archive headers", format.SectionHeaders, end, image.offset+image.size()-end))
	if a.lto != nil && !a.hasCodeOrData() {
		return nil, a.lto
	}
	return a.bin, nil
}

func (a *archive) hasCodeOrData() bool {
	return slices.ContainsFunc(a.bin.Sections, func(s Section) bool { return s.Loaded && s.Size+s.Zerofill > 0 })
}

// ltoWarning says which members were compiled for link-time optimisation.
func (a *archive) ltoWarning() error {
	if others := len(a.ltoMembers) - 1; others > 0 {
		return fmt.Errorf("member %s, like %d more, %w", a.ltoMembers[0], others, a.lto)
	}
	return fmt.Errorf("member %s %w", a.ltoMembers[0], a.lto)
}

// open reads a member that is an object file, and places it after the others.
func (a *archive) open(m Member) (*Binary, error) {
	if m.Name == "" {
		return nil, ErrUnknownFormat
	}
	if isBitcode(m.Data) {
		return nil, errBitcode
	}
	if bytes.HasPrefix(m.Data, []byte(wasmMagic)) {
		return newWasmMember(m.Data, a.nextAddress)
	}
	if machoByteOrder(m.Data) != nil {
		return newMachO(m.Data, extent{0, m.Data}, (a.nextAddress+15)&^15)
	}
	if !bytes.HasPrefix(m.Data, []byte(elf.ELFMAG)) {
		return newCOFFObject(m.Data, a.nextAddress)
	}
	e, err := newELF(m.Data, a.nextAddress)
	if err != nil {
		return nil, err
	}
	return e.bin, nil
}

func (a *archive) add(m Member) error {
	object, err := a.open(m)
	var lto *LTOError
	if errors.As(err, &lto) {
		a.ltoMembers, a.lto = append(a.ltoMembers, m.Name), cmp.Or(a.lto, lto)
	}
	if errors.Is(err, ErrUnknownFormat) || lto != nil {
		whole := pseudo("archive index", format.SectionSymbols, m.Offset, int64(len(m.Data)))
		if m.Name != "" {
			whole.Name, whole.Kind, whole.Member = "[other members]", format.SectionOther, m.Name
		}
		a.bin.Sections = append(a.bin.Sections, whole)
		return nil
	}
	if err != nil {
		return err
	}
	if len(a.objects) == 0 {
		a.bin.Arch, a.bin.ByteOrder, a.bin.PointerSize = object.Arch, object.ByteOrder, object.PointerSize
	}
	a.objects = append(a.objects, archiveObject{m, object, int32(len(a.bin.Sections))})
	for _, s := range object.Sections {
		s.FileOffset += m.Offset
		s.Member = m.Name
		if s.Loaded {
			a.nextAddress = max(a.nextAddress, s.Address+uint64(s.Size+s.Zerofill))
		}
		a.bin.Sections = append(a.bin.Sections, s)
	}
	return nil
}

func (o *archiveObject) warner(warn func(error)) func(error) {
	return func(err error) { warn(fmt.Errorf("member %s: %w", o.Name, err)) }
}

func (a *archive) Symbols(warn func(error)) []Symbol {
	if a.lto != nil {
		warn(a.ltoWarning())
	}
	var all []Symbol
	for _, o := range a.objects {
		for _, s := range o.bin.Symbols(o.warner(warn)) {
			s.Section += o.firstSection
			all = append(all, s)
		}
	}
	return all
}

func (a *archive) DWARF() []DebugSections {
	var all []DebugSections
	for _, o := range a.objects {
		for _, sections := range o.bin.DWARF() {
			sections.Member = o.Name
			all = append(all, sections)
		}
	}
	return all
}

func (a *archive) Metadata(to *Metadata, warn func(error)) {
	for _, o := range a.objects {
		first := len(to.Entries)
		o.bin.Metadata(to, o.warner(warn))
		for i := first; i < len(to.Entries); i++ {
			to.Entries[i].FileOffset += o.Offset
		}
	}
}
