package payload

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// PyInstaller's archive has the files, then their table, and then a cookie. One of the
// files is a PYZ archive of the Python modules. Both have big-endian numbers, and compress
// each file alone. See PyInstaller/archive/writers.py in its sources.
const (
	cookieMagic = "MEI\x0c\x0b\x0a\x0b\x0e"
	cookieSize  = 88
	// maxAfterCookie allows for the padding before a signature.
	maxAfterCookie = 64

	pyzMagic = "PYZ\x00"
)

// findPyInstaller returns the archive with which a part of a binary ends, if there is one.
func findPyInstaller(part objfile.Extent) (objfile.Extent, bool) {
	tail := max(0, len(part.Data)-cookieSize-maxAfterCookie)
	at := bytes.LastIndex(part.Data[tail:], []byte(cookieMagic))
	end := tail + at + cookieSize
	if at < 0 || end > len(part.Data) {
		return objfile.Extent{}, false
	}
	size := uint64(binary.BigEndian.Uint32(part.Data[tail+at+len(cookieMagic):]))
	if size < cookieSize || size > uint64(end) {
		return objfile.Extent{}, false
	}
	return part.Part(uint64(end)-size, size)
}

// pyInstallerFiles lists the files of an archive as far as its table is sound, with the modules in place of a PYZ archive.
func pyInstallerFiles(archive []byte) []File {
	const entryHeaderSize = 18
	c := cursor.New(archive, binary.BigEndian)
	c.Seek(uint64(len(archive) - cookieSize + len(cookieMagic) + 4))
	tableOffset, tableSize := c.U32(), c.U32()
	c.Seek(uint64(tableOffset))
	table := c.Sub(uint64(tableSize))

	var files []File
	var previousEnd int64
	for len(table.Rest()) > 0 {
		entrySize, offset, size := table.U32(), table.U32(), table.U32()
		table.Skip(4 + 1 + 1) // the unpacked size, whether it is compressed, and its type
		name, _, _ := strings.Cut(string(table.Bytes(uint64(entrySize-entryHeaderSize))), "\x00")
		contents, ok := objfile.WholeFile(archive).Part(uint64(offset), uint64(size))
		if table.Err() != nil || !ok {
			break
		}
		if size == 0 || contents.Offset < previousEnd {
			continue // it is an option, or would be listed twice
		}
		previousEnd = contents.Offset + contents.Size()
		if modules := pyzModules(contents); modules != nil {
			files = append(files, modules...)
		} else {
			files = append(files, File{strings.ReplaceAll(name, `\`, "/"), contents.Offset, contents.Size()})
		}
	}
	return files
}

// pyzModules lists the modules in a PYZ archive, each under the path that its compiled file would
// have. It returns nil for any other file. The table is a list of (name, (type, offset, size)).
func pyzModules(pyz objfile.Extent) []File {
	const typePackage = 1
	c := cursor.New(pyz.Data, binary.BigEndian)
	if string(c.Bytes(uint64(len(pyzMagic)))) != pyzMagic {
		return nil
	}
	c.Skip(4) // the version of the bytecode
	table := marshalReader{Cursor: cursor.Little(pyz.Data)}
	table.Seek(uint64(c.U32()))

	var files []File
	for range table.next().number {
		pair, name, triple := table.next(), table.next(), table.next()
		kind, offset, size := table.next(), table.next(), table.next()
		contents, ok := pyz.Part(uint64(offset.number), uint64(size.number))
		if table.Err() != nil || pair.number != 2 || triple.number != 3 || !ok {
			return nil
		}
		path := strings.ReplaceAll(name.text, ".", "/")
		if kind.number == typePackage {
			path += "/__init__"
		}
		files = append(files, File{path + ".pyc", contents.Offset, contents.Size()})
	}
	return files
}

// marshalReader reads the few types of Python's marshal format that the table of a PYZ archive has. See Python/marshal.c.
type marshalReader struct {
	cursor.Cursor
	shared []marshalValue // the values that later ones may refer to
}

// marshalValue is a string, an integer, or the length of a list or tuple whose elements follow it.
type marshalValue struct {
	text   string
	number uint32
}

// maxNameSize bounds the work for a table that refers to one long name many times.
const maxNameSize = 1024

func (r *marshalReader) next() marshalValue {
	const sharedFlag = 0x80
	var v marshalValue
	code := r.U8()
	switch code &^ sharedFlag {
	case '[', '(', 'i':
		v.number = r.U32()
	case ')':
		v.number = uint32(r.U8())
	case 'T':
		v.number = 1
	case 'F':
	case 'z', 'Z':
		v.text = string(r.Bytes(uint64(r.U8())))
	case 'a', 'A', 'u', 't':
		v.text = string(r.Bytes(uint64(r.U32())))
	case 'r':
		if i := r.U32(); uint64(i) < uint64(len(r.shared)) {
			return r.shared[i]
		}
		r.Failf("a reference leads nowhere")
	default:
		r.Failf("unknown type %#x", code)
	}
	if len(v.text) > maxNameSize {
		r.Failf("a name is too long")
	}
	if code&sharedFlag != 0 {
		r.shared = append(r.shared, v)
	}
	return v
}
