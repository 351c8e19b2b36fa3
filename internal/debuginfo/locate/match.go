package locate

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// MismatchError means that a debug file is from another build than the binary.
// It comes wrapped in the debug file's path.
type MismatchError struct {
	Binary    string // path
	What      string // what was compared, such as "build ID"
	Got, Want string // the debug file's, and the binary's
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("is from another build: its %s is %s, but %s needs %s",
		e.What, cmp.Or(e.Got, "missing"), e.Binary, cmp.Or(e.Want, "none"))
}

// expect returns a [*MismatchError] unless got is want.
func (s *search) expect(what, got, want string) error {
	if got == want {
		return nil
	}
	return &MismatchError{Binary: s.path, What: what, Got: got, Want: want}
}

// sameDebugID checks the ID of a PDB or of Breakpad symbols.
func (s *search) sameDebugID(id string) error {
	return s.expect("debug ID", strings.ToUpper(id), strings.ToUpper(s.binary.DebugID))
}

// sameBuild checks a debug file by the best evidence that both files have.
func (s *search) sameBuild(d *objfile.Binary) error {
	b := s.binary
	// Only ELF debug files are sure to keep the ID.
	if b.BuildID != "" && (d.BuildID != "" || b.Format == "elf") {
		return s.expect("build ID", d.BuildID, b.BuildID)
	}
	if err := s.expect("format", d.Format+" "+d.Arch, b.Format+" "+b.Arch); err != nil {
		return err
	}
	code, twin := firstCode(b), firstCode(d)
	hasCode := code != nil && twin != nil && twin.Size > 0
	switch {
	case hasCode && code.Address == twin.Address && bytes.Equal(b.Contents(code), d.Contents(twin)):
		return nil // the binary as it was before stripping
	case b.Links.CRC != 0:
		return s.expect("CRC", checksum(d.Data), fmt.Sprintf("%08x", b.Links.CRC))
	case hasCode:
		return s.expect("checksum of code", checksum(d.Contents(twin)), checksum(b.Contents(code)))
	case code != nil && twin != nil && b.Format == "elf":
		return s.expect("code", extent(twin), extent(code))
	}
	return nil
}

func checksum(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }

func extent(s *objfile.Section) string {
	return fmt.Sprintf("%d bytes at %#x", s.Size+s.Zerofill, s.Address)
}

// firstCode returns the main section of code, or nil.
func firstCode(b *objfile.Binary) *objfile.Section {
	if text := b.Section(".text"); text != nil {
		return text
	}
	for i := range b.Sections {
		if b.Sections[i].Kind == format.SectionCode {
			return &b.Sections[i]
		}
	}
	return nil
}
