package pack

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/decompress"
)

const tarBlock = 512

// ErrSparse means that a member is a sparse file. The package has only the parts of it that are not zeros.
var ErrSparse = errors.New("is a sparse file")

// isTar recognises the first header of a tar file. The oldest kind has no magic
// number, so it goes by the header's checksum.
func isTar(data []byte) bool {
	const checksumAt, checksumSize = 148, 8
	if len(data) < tarBlock {
		return false
	}
	field := data[checksumAt:][:checksumSize]
	digits := strings.Trim(string(field), " \x00")
	if digits == "" || strings.Trim(digits, "01234567") != "" {
		return false
	}
	sum := checksumSize * int(' ') // the field itself counts as spaces
	for i, b := range data[:tarBlock] {
		if i < checksumAt || i >= checksumAt+checksumSize {
			sum += int(b)
		}
	}
	return strings.TrimLeft(digits, "0") == fmt.Sprintf("%o", sum)
}

func isCompressedTar(data []byte) bool {
	decode := decompress.Recognize(data)
	if decode == nil {
		return false
	}
	r, err := decode(data)
	if err != nil {
		return false
	}
	defer r.Close()
	header := make([]byte, tarBlock)
	_, err = io.ReadFull(r, header)
	return err == nil && isTar(header)
}

func hasTarName(name string) bool {
	extension := path.Ext(name)
	return path.Ext(strings.TrimSuffix(name, extension)) == ".tar" ||
		slices.Contains([]string{".tgz", ".txz", ".tzst", ".tbz", ".tbz2", ".crate"}, extension)
}

func (u *Unpacker) openCompressedTar(packed []byte) (*Package, error) {
	data, err := u.load(decompress.Recognize(packed), packed, 0, u.remaining()+1)
	if IsFatal(err) {
		return nil, err
	}
	if err != nil {
		return nil, damagedTar(err)
	}
	if err := u.countUnpacked(uint64(len(data))); err != nil {
		return nil, err
	}
	p, err := u.openTar(data)
	if err != nil {
		return nil, err
	}
	p.Solid = true
	return p, nil
}

func damagedTar(err error) error { return fmt.Errorf("is a damaged or truncated tar file (%w)", err) }

// openTar lists the regular files. Links, folders and devices have no contents, so they are only structure.
func (u *Unpacker) openTar(data []byte) (*Package, error) {
	p := &Package{Format: format.FormatTar, data: data}
	source := bytes.NewReader(data)
	position := func() int64 { return int64(len(data) - source.Len()) }
	r := tar.NewReader(source)
	for {
		previous := position()
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return p, nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, damagedTar(err)
		}
		u.disk.Passed(position() - previous)
		if h.Typeflag != tar.TypeReg && h.Typeflag != tar.TypeCont && h.Typeflag != tar.TypeGNUSparse {
			continue
		}
		if err := checkPathLength(len(h.Name)); err != nil {
			return nil, err
		}
		m := newMember(h.Name, position(), h.Size)
		if isSparse(h) {
			// Only reading it to its end shows how much of it is in the package.
			if err := u.countUnpacked(uint64(h.Size)); err != nil {
				return nil, errors.New("has a sparse file that is too large to read") // which has taken no work so far
			}
			if _, err := io.Copy(io.Discard, &pacedReader{u, r}); err != nil {
				return nil, damagedTar(err)
			}
			m.PackedSize, m.unreadable = position()-m.offset, ErrSparse
		}
		p.Members = append(p.Members, m)
		if len(p.Members) > MaxMembers {
			return nil, errTooManyMembers
		}
	}
}

func isSparse(h *tar.Header) bool {
	for key := range h.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return h.Typeflag == tar.TypeGNUSparse
}
