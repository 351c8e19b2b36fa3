package ar

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/binsize/binsize/internal/binary/objfile"
)

const (
	magic     = "!<arch>\n"
	thinMagic = "!<thin>\n"
)

// header precedes each member. Its fields are text, padded with spaces.
type header struct {
	Name     [16]byte
	Modified [12]byte
	_        [20]byte // the owner, the group and the mode
	Size     [10]byte
	End      [2]byte
}

func trimmed(field []byte) string { return strings.TrimSpace(string(field)) }

// Members lists the members of a static library, and its own tables. It returns
// [objfile.ErrUnknownFormat] for any other file.
func Members(data []byte) ([]objfile.Member, error) {
	if bytes.HasPrefix(data, []byte(thinMagic)) {
		return nil, errors.New("a thin archive holds only the names of its members; profile those files")
	}
	if !bytes.HasPrefix(data, []byte(magic)) {
		return nil, objfile.ErrUnknownFormat
	}
	var members []objfile.Member
	var longNames []byte
	for pos := len(magic); pos < len(data); {
		var h header
		headerSize, err := binary.Decode(data[pos:], binary.LittleEndian, &h)
		if err != nil {
			return nil, fmt.Errorf("static library is truncated in the header at %#x", pos)
		}
		size, err := strconv.Atoi(trimmed(h.Size[:]))
		if err != nil || size < 0 || string(h.End[:]) != "`\n" {
			return nil, fmt.Errorf("static library has a damaged header at %#x", pos)
		}
		pos += headerSize
		if size > len(data)-pos {
			return nil, fmt.Errorf("static library is truncated: the member at %#x needs %d bytes", pos, size)
		}
		m := objfile.Member{Name: trimmed(h.Name[:]), Offset: int64(pos), Data: data[pos : pos+size]}
		m.Modified, _ = strconv.ParseInt(trimmed(h.Modified[:]), 10, 64) // a blank field means 0
		if m.Name == "//" {
			longNames = m.Data
		}
		resolveName(&m, longNames)
		members = append(members, m)
		pos += size + size%2 // headers start at even offsets
	}
	return members, nil
}

// resolveName replaces the name in a member's header with its real one, or with
// "" if the member is one of the library's own tables.
func resolveName(m *objfile.Member, longNames []byte) {
	switch {
	case strings.HasPrefix(m.Name, "#1/"):
		// In the BSD variant, "#1/20" means that the name is the first 20 bytes of the member.
		length, err := strconv.Atoi(strings.TrimPrefix(m.Name, "#1/"))
		if err == nil && length >= 0 && length <= len(m.Data) {
			m.Name, m.Data = strings.TrimRight(string(m.Data[:length]), "\x00"), m.Data[length:]
			m.Offset += int64(length)
		}
	case strings.HasPrefix(m.Name, "/"):
		// In the System V variant, "/20" means that the name is at offset 20 of the
		// table of long names. Any other name that starts with a slash is a table's.
		offset, err := strconv.Atoi(strings.TrimPrefix(m.Name, "/"))
		m.Name = ""
		if err == nil && offset >= 0 && offset < len(longNames) {
			rest := longNames[offset:]
			m.Name = string(rest[:max(0, bytes.IndexAny(rest, "\n\x00"))])
		}
	}
	m.Name = strings.TrimSuffix(m.Name, "/")
	if strings.HasPrefix(m.Name, "__.SYMDEF") { // the BSD variant's index of symbols
		m.Name = ""
	}
}
