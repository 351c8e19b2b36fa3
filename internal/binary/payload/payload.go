// Package payload finds the data that a tool has added to a program after it was
// linked, such as the zip file of an installer or the Python modules of PyInstaller.
//
// Most tools append their data, so it lies in none of the binary's sections. Where
// a code signature forbids that, they add a section or stretch the last one.
package payload

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/pack"
)

// Payload is a part of a binary's file. The zero value stands for none.
type Payload struct {
	objfile.Extent
	Kind string // such as [format.PayloadZip]
}

// File is a file in a payload, as it lies there. Its offset counts from the start of the payload.
type File struct {
	Name         string
	Offset, Size int64
}

// minUnknown keeps signatures and the like from counting as a payload of an unknown kind.
const minUnknown = 4 << 10

// dartMagic ends an ELF program from "dart compile exe". See runtime/bin/snapshot_utils.cc in the Dart SDK.
const dartMagic = "\xdc\xdc\xf6\xf6\x00\x00\x00\x00"

// Find returns a binary's payload. Of several it returns one of a known kind.
func Find(bin *objfile.Binary) Payload {
	if bin.Unlinked {
		return Payload{}
	}
	gaps := gapsOf(bin)
	for _, part := range slices.Concat(gaps, unloadedSections(bin)) {
		if archive, ok := findPyInstaller(part); ok {
			return Payload{archive, format.PayloadPyInstaller}
		}
	}
	for i := range bin.Sections {
		s := &bin.Sections[i]
		if (s.Name == "snapshot" || strings.HasSuffix(s.Name, "__dart_app_snap")) && isProgram(bin.Contents(s)) {
			return Payload{extentOf(bin, s), format.PayloadDart}
		}
	}
	var unknown Payload
	for _, gap := range gaps {
		if p := recognize(gap); p.Kind != "" {
			return p
		}
		if gap.Size() >= max(minUnknown, unknown.Size()) && isAppended(bin, gap) {
			unknown = Payload{gap, format.PayloadUnknown}
		}
	}
	return unknown
}

// recognize tells what some bytes outside all sections hold, after any zeros that align it.
func recognize(gap objfile.Extent) Payload {
	data := bytes.TrimLeft(gap.Data, "\x00")
	p := Payload{Extent: objfile.Extent{Offset: gap.Offset + gap.Size() - int64(len(data)), Data: data}}
	switch {
	case isProgram(data) && bytes.HasSuffix(data, []byte(dartMagic)):
		p.Kind = format.PayloadDart
	case isProgram(data):
		p.Kind = format.PayloadBinary
	case pack.IsTar(data):
		p.Kind = format.PayloadTar
	case pack.EndsAsZip(data):
		p.Kind = format.PayloadZip
	}
	return p
}

// isProgram reports whether data is a linked binary. An object file may have no magic number, so it proves too little.
func isProgram(data []byte) bool {
	binaries, err := container.OpenBinary(data)
	return err == nil && !binaries[0].Unlinked
}

func extentOf(bin *objfile.Binary, s *objfile.Section) objfile.Extent {
	return objfile.Extent{Offset: s.FileOffset, Data: bin.Contents(s)}
}

// gapsOf returns the stretches of a binary that are in no section, and are not all zeros.
func gapsOf(bin *objfile.Binary) []objfile.Extent {
	var covered []objfile.Extent
	for i := range bin.Sections {
		if s := &bin.Sections[i]; s.Size > 0 {
			covered = append(covered, extentOf(bin, s))
		}
	}
	slices.SortFunc(covered, func(a, b objfile.Extent) int { return cmp.Compare(a.Offset, b.Offset) })
	var gaps []objfile.Extent
	next := bin.FileOffset
	for _, e := range append(covered, objfile.Extent{Offset: bin.FileOffset + bin.FileSize}) {
		if next < e.Offset && !cursor.IsZero(bin.Data[next:e.Offset]) {
			gaps = append(gaps, objfile.Extent{Offset: next, Data: bin.Data[next:e.Offset]})
		}
		next = max(next, e.Offset+e.Size())
	}
	return gaps
}

// unloadedSections returns the sections that the program's code and data are not in.
func unloadedSections(bin *objfile.Binary) []objfile.Extent {
	var extents []objfile.Extent
	for i := range bin.Sections {
		if s := &bin.Sections[i]; s.Size > 0 && (s.Pseudo || !s.Loaded) && s.Kind != format.SectionDebug {
			extents = append(extents, extentOf(bin, s))
		}
	}
	return extents
}

// isAppended reports whether a gap lies after all that is loaded, and not only between the binary's own parts.
func isAppended(bin *objfile.Binary, gap objfile.Extent) bool {
	for _, s := range bin.Segments {
		if s.FileOffset+s.FileSize >= gap.Offset+gap.Size() {
			return false
		}
	}
	return !slices.ContainsFunc(bin.Sections, func(s objfile.Section) bool {
		return s.Size > 0 && s.FileOffset > gap.Offset && s.Kind != format.SectionMetadata // as a signature is
	})
}

// Files lists the files in a payload, if it has any that can be told without decompressing it. They may overlap.
func (p Payload) Files() []File {
	switch p.Kind {
	case format.PayloadPyInstaller:
		return pyInstallerFiles(p.Data)
	case format.PayloadZip:
		var files []File
		for m := range pack.ZipMembers(p.Data) {
			files = append(files, File{m.Name, m.Offset(), m.PackedSize})
		}
		return files
	}
	return nil
}
