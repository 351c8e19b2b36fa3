package pack

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/decompress"
)

// method is a compression method of a zip file (APPNOTE.TXT, 4.4.5).
type method uint16

const (
	stored   method = 0
	deflated method = 8
)

var decoders = map[method]decompress.Decoder{deflated: decompress.Deflate, 12: decompress.Bzip2, 93: decompress.Zstd, 95: decompress.XZ}

// encryptedFlag is a general purpose bit flag (APPNOTE.TXT, 4.4.4).
const encryptedFlag = 1

var errOverlap = errors.New("has members that overlap, as those of a decompression bomb do")

// isZip recognises the header of a first member, or the end of a zip file that has none.
func isZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

// EndsAsZip recognises a zip file with other bytes before it, such as the script that starts a program in it.
func EndsAsZip(data []byte) bool {
	r, _ := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	return r != nil && len(r.File) > 0
}

// ZipMembers yields those members of a zip file whose place in it is known. It unpacks nothing, so it has no limits.
func ZipMembers(data []byte) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		r, _ := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if r == nil {
			return
		}
		for _, f := range r.File {
			if m := zipMember(f, zipName(f), int64(len(data))); m.offset != unknownOffset && !yield(m) {
				return
			}
		}
	}
}

func (u *Unpacker) openZip(data []byte) (*Package, error) {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	// zip.ErrInsecurePath comes with a reader, and is harmless because no path is ever created.
	switch {
	case r == nil:
		return nil, fmt.Errorf("is a damaged or truncated zip file (%w)", err)
	case len(r.File) > MaxMembers:
		return nil, errTooManyMembers
	}
	p := &Package{Format: format.FormatZip, data: data}
	isLastPart := isLastOfParts(data)
	for _, f := range r.File {
		name := zipName(f)
		if strings.HasSuffix(name, "/") && f.UncompressedSize64 == 0 {
			continue
		}
		if err := u.countUnpacked(f.UncompressedSize64); err != nil {
			return nil, err
		}
		m := zipMember(f, name, int64(len(data)))
		if isLastPart && m.offset == unknownOffset {
			return nil, errors.New("is the last part of a split zip file; join the parts with zip -s 0")
		}
		p.Members = append(p.Members, m)
		u.disk.Passed(m.PackedSize)
	}
	slices.SortStableFunc(p.Members, func(a, b Member) int { return cmp.Compare(a.offset, b.offset) })
	return p, p.checkExtents()
}

// isLastOfParts reports whether the end record of a zip file says that other parts precede it (APPNOTE.TXT, 4.3.16).
func isLastOfParts(data []byte) bool {
	const signature, inZip64Record = "PK\x05\x06", 0xffff
	at := bytes.LastIndex(data, []byte(signature)) + len(signature)
	if at < len(signature) || at+2 > len(data) {
		return false
	}
	part := binary.LittleEndian.Uint16(data[at:])
	return part != 0 && part != inZip64Record
}

// zipName returns a member's name in UTF-8 and with slashes, whatever program wrote it.
func zipName(f *zip.File) string {
	name := f.Name
	if unicode := unicodeName(f); unicode != "" {
		name = unicode
	} else if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // every byte has a character
	}
	return strings.ReplaceAll(name, `\`, "/")
}

// unicodeName returns the name in UTF-8 that some programs add to one in a local code page, or "" (APPNOTE.TXT, 4.6.9).
func unicodeName(f *zip.File) string {
	const unicodePathField, headerSize = 0x7075, 4
	for rest := f.Extra; len(rest) >= headerSize; {
		id, size := binary.LittleEndian.Uint16(rest), int(binary.LittleEndian.Uint16(rest[2:]))
		field := rest[headerSize:min(headerSize+size, len(rest))]
		rest = rest[headerSize+len(field):]
		if id != unicodePathField {
			continue
		}
		// The field starts with its version and the checksum of the name that it stands for.
		start := binary.LittleEndian.AppendUint32([]byte{1}, crc32.ChecksumIEEE([]byte(f.Name)))
		if name, isCurrent := bytes.CutPrefix(field, start); isCurrent {
			return string(name)
		}
	}
	return ""
}

func zipMember(f *zip.File, name string, packageSize int64) Member {
	offset, err := f.DataOffset()
	m := newMember(name, offset, int64(f.UncompressedSize64))
	m.PackedSize = int64(min(f.CompressedSize64, uint64(packageSize)))
	m.method, m.checksum, m.hasSum = method(f.Method), f.CRC32, true
	switch {
	case err != nil || offset < 0 || m.PackedSize > packageSize-offset:
		m.offset, m.unreadable = unknownOffset, errors.New("is damaged (its header is wrong)")
	case f.Flags&encryptedFlag != 0:
		m.unreadable = errors.New("is encrypted")
	case m.method != stored && decoders[m.method] == nil:
		m.unreadable = fmt.Errorf("is compressed by a method that binsize cannot read (number %d)", m.method)
	}
	if m.Size == 0 {
		// A member without contents has no byte to charge its stream to, so that counts as structure.
		m.PackedSize, m.method, m.hasSum = 0, stored, false
	}
	return m
}

// checkExtents makes sure that no byte of the package counts for two members.
func (p *Package) checkExtents() error {
	var end int64
	unclaimed := int64(len(p.data))
	for _, m := range p.Members {
		if m.offset == unknownOffset || m.PackedSize == 0 {
			continue
		}
		if m.offset < end {
			return errOverlap
		}
		end = m.offset + m.PackedSize
		unclaimed -= m.PackedSize
	}
	// A member with a damaged header lies somewhere among the other bytes, if its stated size is possible.
	for i := range p.Members {
		m := &p.Members[i]
		if m.offset != unknownOffset {
			continue
		}
		if m.PackedSize >= unclaimed {
			m.PackedSize = 0
		}
		unclaimed -= m.PackedSize
	}
	return nil
}
