// Package pack reads the packages in which programs are shipped: zip files, tar
// files, compressed or not, and Debian packages.
//
// A package is not trusted. Its members are read into memory or into a temporary
// file without a name, and never under their own paths. Links are not followed.
// An [Unpacker] counts all that one input expands to, and refuses to go past its limits.
package pack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"path"
	"strings"
	"sync/atomic"

	"github.com/binsize/binsize/internal/base/decompress"
	"github.com/binsize/binsize/internal/base/mapped"
)

// Package lists the files in a package.
type Package struct {
	Format  string   // format.FormatZip, FormatTar or FormatDeb
	Members []Member // in the order in which they lie in the package
	// Solid says that the whole package is one compressed stream, as in a .tar.gz file.
	Solid bool

	data []byte // after decompressing it, if it is solid
}

// Member is a regular file in a package.
type Member struct {
	// Name is a relative path with slashes, and without "." or ".." in it.
	Name string
	// Folder is what the names of its own members start with, if it is a package too.
	Folder string
	// Size is its unpacked size, as the package states it.
	Size int64
	// PackedSize is how many bytes it takes in the package, without its headers.
	// In a solid package, that is before compression.
	PackedSize int64

	offset     int64 // of the packed bytes, or unknownOffset
	method     method
	checksum   uint32
	hasSum     bool
	unreadable error // why its contents cannot be had, if the headers show that
}

const unknownOffset = -1

// Unpacker opens one input and the packages nested in it.
type Unpacker struct {
	ctx  context.Context
	disk *mapped.Files
	limits
	reread atomic.Int64 // the bytes that have been read through an FS
}

// NewUnpacker returns an unpacker for an input of the given size. What it returns
// is valid until disk is closed. It stops decompressing when ctx is cancelled.
func NewUnpacker(ctx context.Context, disk *mapped.Files, size int64) *Unpacker {
	return &Unpacker{ctx: ctx, disk: disk, limits: newLimits(size)}
}

// Is reports whether data starts as a package does.
func Is(data []byte) bool {
	return isZip(data) || isDeb(data) || IsTar(data)
}

// IsTar reports whether data starts as a tar file does, compressed or not.
func IsTar(data []byte) bool { return isTar(data) || isCompressedTar(data) }

// IsNested is [Is] for a member of a package. Starting a decoder is slow and many
// members are compressed, so it looks into only those that are named like a tar file.
func IsNested(name string, data []byte) bool {
	return isZip(data) || isDeb(data) || isTar(data) || hasTarName(name) && isCompressedTar(data)
}

// Open lists the members of what [Is] or [EndsAsZip] has recognised. Their names
// will be put in a folder of the given name, which counts against the limits.
func (u *Unpacker) Open(data []byte, folder string) (*Package, error) {
	var p *Package
	var err error
	switch {
	case isDeb(data):
		p, err = openDeb(data)
	case isTar(data):
		p, err = u.openTar(data)
	case isCompressedTar(data):
		p, err = u.openCompressedTar(data)
	default:
		p, err = u.openZip(data)
	}
	if err != nil {
		return nil, err
	}
	for i := range p.Members {
		if err := u.CountMember(len(folder) + len(p.Members[i].Name)); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// newMember returns a member that is stored as it is. Like unzip and tar, it drops
// the parts of a name that would lead out of the package.
func newMember(name string, offset, size int64) Member {
	name = strings.TrimPrefix(path.Clean("/"+strings.ToValidUTF8(name, "\uFFFD")), "/")
	if name == "" {
		name = "[no name]"
	}
	return Member{Name: name, Folder: name + "/", Size: size, PackedSize: size, offset: offset}
}

// Offset returns where the packed bytes of a member start in its package, after any decompression of the whole.
func (m *Member) Offset() int64 { return m.offset }

// Stored reports whether the member lies in the package as it is.
func (m *Member) Stored() bool { return m.method == stored }

// Deflate returns the raw DEFLATE stream of a member, or nil if it is not compressed in that way.
func (p *Package) Deflate(m *Member) []byte {
	if m.method != deflated || m.unreadable != nil {
		return nil
	}
	return p.packed(m)
}

func (p *Package) packed(m *Member) []byte {
	end := m.offset + m.PackedSize
	return p.data[m.offset:end:end]
}

// Read returns the contents of a member. An error for which [IsFatal] is false concerns only this member.
func (u *Unpacker) Read(p *Package, m *Member) ([]byte, error) {
	if m.unreadable != nil {
		return nil, m.unreadable
	}
	u.disk.Passed(m.PackedSize)
	data := p.packed(m)
	if !m.Stored() {
		var err error
		// One byte more than the stated size shows that the statement is false.
		data, err = u.load(decoders[m.method], data, m.Size, m.Size+1)
		if IsFatal(err) {
			return nil, err
		}
		if err != nil {
			return nil, fmt.Errorf("is damaged (%w)", err)
		}
	}
	var problem error
	switch {
	case int64(len(data)) != m.Size:
		problem = errors.New("is damaged (its size is not the stated one)")
	case m.hasSum && crc32.ChecksumIEEE(data) != m.checksum:
		problem = errors.New("is damaged (its checksum is wrong)")
	default:
		return data, nil
	}
	if !m.Stored() {
		u.disk.Release(data)
	}
	return nil, problem
}

// load decompresses at most limit bytes. The expected size is 0 if it is unknown.
func (u *Unpacker) load(decode decompress.Decoder, packed []byte, expected, limit int64) ([]byte, error) {
	r, err := decode(packed)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return u.disk.Load(&pacedReader{u, io.LimitReader(r, limit)}, expected)
}

// pacedReader stops when the work is cancelled, and frees the pages of the input that it has passed.
type pacedReader struct {
	unpacker *Unpacker
	reader   io.Reader
}

func (r *pacedReader) Read(p []byte) (int, error) {
	if err := r.unpacker.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.reader.Read(p)
	r.unpacker.disk.Passed(int64(n))
	return n, err
}

// IsFatal reports whether an error must end the work on the whole input, as opposed to that on one member.
func IsFatal(err error) bool {
	_, overLimit := errors.AsType[*LimitError](err)
	return overLimit || errors.Is(err, mapped.ErrTemporaryFile) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// StructureSize returns how many bytes of the package belong to no member with contents.
func (p *Package) StructureSize() int64 {
	size := int64(len(p.data))
	for i := range p.Members {
		size -= p.Members[i].PackedSize
	}
	return size
}

// Structure returns those bytes, joined.
func (u *Unpacker) Structure(p *Package) ([]byte, error) {
	size := p.StructureSize()
	return u.disk.Load(io.LimitReader(&gapReader{disk: u.disk, data: p.data, members: p.Members}, size), size)
}

// gapReader reads what lies between the members.
type gapReader struct {
	disk    *mapped.Files
	data    []byte
	members []Member // those that it has not passed yet
	offset  int64
}

func (r *gapReader) Read(p []byte) (int, error) {
	for len(r.members) > 0 && r.members[0].offset <= r.offset {
		m := &r.members[0]
		if m.offset != unknownOffset {
			r.offset = max(r.offset, m.offset+m.PackedSize)
			r.disk.Passed(m.PackedSize)
		}
		r.members = r.members[1:]
	}
	end := int64(len(r.data))
	if len(r.members) > 0 {
		end = r.members[0].offset
	}
	n, err := bytes.NewReader(r.data[r.offset:end]).Read(p)
	r.offset += int64(n)
	r.disk.Passed(int64(n))
	return n, err
}
