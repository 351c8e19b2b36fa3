// Package ar reads static libraries, in the System V and BSD variants of ar(5).
// A library is presented as one binary, in which its object files lie one after another.
package ar

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

const (
	magic      = "!<arch>\n"
	headerSize = 60
)

// Members lists a static archive, in the System V or the BSD variant of ar(5).
func Members(data []byte) ([]objfile.Member, error) {
	if bytes.HasPrefix(data, []byte("!<thin>\n")) {
		return nil, errors.New("a thin archive holds only the names of its members; profile those files")
	}
	if !bytes.HasPrefix(data, []byte(magic)) {
		return nil, objfile.ErrUnknownFormat
	}
	var members []objfile.Member
	var longNames []byte
	for pos := len(magic); pos < len(data); pos += pos & 1 {
		if len(data)-pos < headerSize {
			return nil, fmt.Errorf("archive is cut short in the header at %#x", pos)
		}
		header := string(data[pos : pos+headerSize])
		size, err := strconv.Atoi(strings.TrimSpace(header[48:58]))
		if err != nil || size < 0 || header[58:] != "`\n" {
			return nil, fmt.Errorf("damaged archive header at %#x", pos)
		}
		if pos += headerSize; size > len(data)-pos {
			return nil, fmt.Errorf("archive is cut short: the member at %#x needs %d bytes", pos, size)
		}
		m := objfile.Member{Name: strings.TrimSpace(header[:16]), Offset: int64(pos), Data: data[pos : pos+size]}
		m.Modified, _ = strconv.ParseInt(strings.TrimSpace(header[16:28]), 10, 64)
		if m.Name == "//" {
			longNames = m.Data
		}
		resolveName(&m, longNames)
		members = append(members, m)
		pos += size
	}
	return members, nil
}

func resolveName(m *objfile.Member, longNames []byte) {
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

// library presents a static archive as one binary, its objects laid out one after another.
type library struct {
	bin         *objfile.Binary
	openMember  MemberOpener
	objects     []objectMember
	nextAddress uint64
	// ltoMembers have no machine code, for the reason that lto gives for the first.
	ltoMembers []string
	lto        *objfile.LTOError
}

// objectMember is a member that is an object file.
type objectMember struct {
	objfile.Member
	bin          *objfile.Binary
	firstSection int32
}

// MemberOpener reads an object file, and lays out its sections from firstAddress.
// It returns [objfile.ErrUnknownFormat] for any other file.
type MemberOpener func(data []byte, firstAddress uint64) (*objfile.Binary, error)

// Open reads a static library. Its image is all of data, or a slice of a universal binary.
func Open(data []byte, image objfile.Extent, open MemberOpener) (*objfile.Binary, error) {
	members, err := Members(image.Data)
	if err != nil {
		return nil, err
	}
	a := &library{openMember: open, bin: &objfile.Binary{
		Module: format.Module{Format: "archive", FileSize: int64(len(data))},
		Data:   data, ByteOrder: binary.LittleEndian, PointerSize: 8, Library: true, Unlinked: true,
	}}
	a.bin.Tables = a
	end := image.Offset
	for _, m := range members {
		m.Offset += image.Offset
		a.bin.Sections = append(a.bin.Sections, objfile.Pseudo("archive headers", format.SectionHeaders, end, m.Offset-end))
		if err := a.add(m); err != nil {
			return nil, fmt.Errorf("member %s: %w", m.Name, err)
		}
		end = m.Offset + int64(len(m.Data))
	}
	a.bin.Sections = append(a.bin.Sections, objfile.Pseudo("archive headers", format.SectionHeaders, end, image.Offset+image.Size()-end))
	if a.lto != nil && !a.hasCodeOrData() {
		return nil, a.lto
	}
	return a.bin, nil
}

func (a *library) hasCodeOrData() bool {
	return slices.ContainsFunc(a.bin.Sections, func(s objfile.Section) bool { return s.Loaded && s.Size+s.Zerofill > 0 })
}

// ltoWarning says which members were compiled for link-time optimisation.
func (a *library) ltoWarning() error {
	if others := len(a.ltoMembers) - 1; others > 0 {
		return fmt.Errorf("member %s, like %d more, %w", a.ltoMembers[0], others, a.lto)
	}
	return fmt.Errorf("member %s %w", a.ltoMembers[0], a.lto)
}

// open reads a member that is an object file, and places it after the others.
func (a *library) open(m objfile.Member) (*objfile.Binary, error) {
	if m.Name == "" {
		return nil, objfile.ErrUnknownFormat
	}
	return a.openMember(m.Data, a.nextAddress)
}

func (a *library) add(m objfile.Member) error {
	object, err := a.open(m)
	var lto *objfile.LTOError
	if errors.As(err, &lto) {
		a.ltoMembers, a.lto = append(a.ltoMembers, m.Name), cmp.Or(a.lto, lto)
	}
	if errors.Is(err, objfile.ErrUnknownFormat) || lto != nil {
		whole := objfile.Pseudo("archive index", format.SectionSymbols, m.Offset, int64(len(m.Data)))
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
	a.objects = append(a.objects, objectMember{m, object, int32(len(a.bin.Sections))})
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

func (o *objectMember) warner(warn func(error)) func(error) {
	return func(err error) { warn(fmt.Errorf("member %s: %w", o.Name, err)) }
}

func (a *library) Symbols(warn func(error)) []objfile.Symbol {
	if a.lto != nil {
		warn(a.ltoWarning())
	}
	var all []objfile.Symbol
	for _, o := range a.objects {
		for _, s := range o.bin.Symbols(o.warner(warn)) {
			s.Section += o.firstSection
			all = append(all, s)
		}
	}
	return all
}

func (a *library) DWARF() []objfile.DebugSections {
	var all []objfile.DebugSections
	for _, o := range a.objects {
		for _, sections := range o.bin.DWARF() {
			sections.Member = o.Name
			all = append(all, sections)
		}
	}
	return all
}

func (a *library) Metadata(to *objfile.Metadata, warn func(error)) {
	for _, o := range a.objects {
		first := len(to.Entries)
		o.bin.Metadata(to, o.warner(warn))
		for i := first; i < len(to.Entries); i++ {
			to.Entries[i].FileOffset += o.Offset
		}
	}
}
