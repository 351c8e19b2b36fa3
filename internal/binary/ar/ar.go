// Package ar reads static libraries, in the System V and BSD variants of ar(5).
// A library is presented as one binary, in which its object files lie one after another.
package ar

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// library presents a static library as one binary, its objects laid out one after another.
type library struct {
	bin         *objfile.Binary
	openMember  MemberOpener
	objects     []objectMember
	nextAddress uint64
	// ltoMembers were compiled for link-time optimisation, and lto describes the first of them.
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

// add adds the sections of a member. One that is not an object file is a single section.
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

// warner returns a function that adds the member's name to a warning.
func (o *objectMember) warner(warn func(error)) func(error) {
	return func(err error) { warn(fmt.Errorf("member %s: %w", o.Name, err)) }
}

// Symbols returns the symbols of all members.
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

// DWARF returns a set of debug sections for each member that has any.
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

// Metadata reports the table entries of all members.
func (a *library) Metadata(to *objfile.Metadata, warn func(error)) {
	for _, o := range a.objects {
		first := len(to.Entries)
		o.bin.Metadata(to, o.warner(warn))
		for i := first; i < len(to.Entries); i++ {
			to.Entries[i].FileOffset += o.Offset
		}
	}
}
