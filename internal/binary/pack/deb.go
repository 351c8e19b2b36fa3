package pack

import (
	"bytes"
	"errors"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/ar"
)

// isDeb tells a Debian package from a static library by the name of its first member. See deb(5).
func isDeb(data []byte) bool { return bytes.HasPrefix(data, []byte("!<arch>\ndebian-binary")) }

// openDeb lists the parts of a Debian package. The files of its two tar files get
// the paths that dpkg-deb --raw-extract gives them, which do not depend on the compression.
func openDeb(data []byte) (*Package, error) {
	parts, err := ar.Members(data)
	if err != nil {
		return nil, errors.New("is a damaged or truncated Debian package")
	}
	p := &Package{Format: format.FormatDeb, data: data}
	for _, part := range parts {
		m := newMember(part.Name, part.Offset, int64(len(part.Data)))
		switch {
		case strings.HasPrefix(m.Name, "control.tar"):
			m.Folder = "DEBIAN/"
		case strings.HasPrefix(m.Name, "data.tar"):
			m.Folder = ""
		}
		p.Members = append(p.Members, m)
	}
	return p, nil
}
