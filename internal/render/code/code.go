// Package code reads the binaries that a profile was extracted from, in order
// to split its ranges into single instructions.
package code

import (
	"context"
	"errors"
	"fmt"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/disasm"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// A MismatchError reports that a binary is not the build that was profiled.
type MismatchError struct {
	Path string
	// Misleading says that a tool that checks only the build ID would still take the
	// binary for that build, although its code may differ.
	Misleading bool
}

func (e *MismatchError) Error() string { return e.Path + " is not the build that was profiled" }

// An Opener opens the binaries of one profile, also those within a package.
type Opener struct {
	profile   *format.Profile
	files     *mapped.Files
	localPath func(recorded string) string
	packages  map[string]*openPackage // by [format.Module.MemberOf]
}

// NewOpener returns an Opener whose binaries are valid until files is closed.
// localPath says where a file is now, given the path that the profile has for it.
func NewOpener(p *format.Profile, files *mapped.Files, localPath func(recorded string) string) *Opener {
	return &Opener{profile: p, files: files, localPath: localPath, packages: map[string]*openPackage{}}
}

// Open returns a module's binary, and the path of the file that holds it. If that is another
// build, or has changed since it was profiled, the error is a [*MismatchError].
func (o *Opener) Open(ctx context.Context, m *format.Module) (bin *objfile.Binary, path string, err error) {
	var data []byte
	switch {
	case m.Format == format.FormatDart:
		err = errors.New(m.Name + " lists a Dart snapshot's objects, but not their bytes")
	case m.Path != "":
		path = o.localPath(m.Path)
		data, err = o.files.Open(path)
	case m.MemberOf != "":
		data, path, err = o.readMember(ctx, m)
	default:
		err = errors.New("the profile has no path for " + m.Name)
	}
	if err != nil {
		return nil, "", err
	}
	bin, err = binaryOf(m, data, path)
	return bin, path, err
}

// binaryOf finds a module's binary in the contents of its file, which come from the given path.
func binaryOf(m *format.Module, data []byte, path string) (*objfile.Binary, error) {
	binaries, err := container.Open(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, b := range binaries {
		sameIDs := b.Arch == m.Arch && b.BuildID == m.BuildID && b.DebugID == m.DebugID
		if !sameIDs || b.FileOffset != m.FileOffset {
			continue
		}
		// The checksum covers a payload that the module's size leaves out.
		if m.Checksum == format.ModuleChecksum(data[b.FileOffset:][:b.FileSize]) {
			return b, nil
		}
		if b.FileSize != m.FileSize {
			continue
		}
		if m.Checksum != "" {
			return nil, &MismatchError{Path: path, Misleading: true}
		}
		return b, nil
	}
	// A binary with the same build ID and another size was stripped or signed, which leaves its code alone.
	return nil, &MismatchError{Path: path, Misleading: m.BuildID == ""}
}

// A Splitter splits ranges into instructions. It decodes each range at most once.
type Splitter struct {
	profile  *format.Profile
	decoders map[int32]*disasm.Decoder // by module
	lengths  [][]uint8                 // for each section, what Lengths has returned so far
}

// NewSplitter returns a Splitter that has no binaries yet.
func NewSplitter(p *format.Profile) *Splitter {
	return &Splitter{profile: p, decoders: map[int32]*disasm.Decoder{}, lengths: make([][]uint8, len(p.Sections))}
}

// Add supplies the binary of a module. It fails if the instruction set is not supported.
func (s *Splitter) Add(module int32, b *objfile.Binary) error {
	decoder, err := disasm.New(b)
	if err != nil {
		return err
	}
	s.decoders[module] = decoder
	return nil
}

// Empty reports whether the Splitter has no binary, and so splits nothing.
func (s *Splitter) Empty() bool { return len(s.decoders) == 0 }

// undecodable is stored as the first length of a range that could not be decoded.
const undecodable = 0xff

// Lengths returns one entry for each byte of range i. The entry for the first
// byte of an instruction is that instruction's length. The result is nil if the
// range cannot be split.
func (s *Splitter) Lengths(i int32) []uint8 {
	ranges := &s.profile.Ranges
	id, start, size := ranges.SectionID[i], ranges.Start[i], ranges.Size[i]
	section := &s.profile.Sections[id]
	decoder := s.decoders[section.ModuleID]
	if decoder == nil || size == 0 || !decoder.Holds(section.FileOffset, section.Size) {
		return nil
	}
	if s.lengths[id] == nil {
		s.lengths[id] = make([]uint8, section.Size)
	}
	lengths := s.lengths[id][start : start+size]
	if lengths[0] == 0 && !decoder.Split(section.FileOffset+start, lengths) {
		lengths[0] = undecodable
	}
	if lengths[0] == undecodable {
		return nil
	}
	return lengths
}
