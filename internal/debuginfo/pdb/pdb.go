// Package pdb reads the program databases that MSVC's linker and lld-link write.
//
// It follows LLVM's "The PDB File Format", and for the records of CodeView,
// Microsoft's cvinfo.h. It works on the mapped file, and copies only what lies
// across pages that are not adjacent. Of a compressed PDB it inflates the chunks
// that it reads.
package pdb

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/binsize/binsize/internal/base/cursor"
)

// ErrNotPDB means that the bytes are not a PDB at all, as opposed to a damaged one.
var ErrNotPDB = errors.New("not a PDB file")

// The streams that have fixed numbers.
const (
	infoStream = 1
	typeStream = 2
	dbiStream  = 3
	idStream   = 4
)

// File is an open PDB.
type File struct {
	streams  []stream
	chunks   []*chunk // of a compressed PDB
	size     int64    // once inflated
	id       string
	strings  stream // "/names", which holds the paths of source files
	fastLink bool   // most of the debug info was left in the object files
	dbi      dbiHeader
}

// Open reads the headers of a PDB. Strings in what it returns later may point into data.
func Open(data []byte) (*File, error) {
	switch {
	case bytes.HasPrefix(data, []byte("Microsoft C/C++ program database 2.00")):
		return nil, errors.New("the PDB format of Visual C++ 6 is not supported")
	case bytes.HasPrefix(data, []byte("BSJB")):
		return nil, errors.New("a portable PDB describes .NET code, which is not supported")
	}
	f := &File{}
	var err error
	switch {
	case bytes.HasPrefix(data, []byte(msfMagic)):
		f.streams, err = readStreams(data)
	case bytes.HasPrefix(data, []byte(msfzMagic)):
		f.streams, f.chunks, err = readMSFZ(data)
	default:
		err = ErrNotPDB
	}
	if err != nil {
		return nil, err
	}
	f.size = int64(len(data)) + totalSize(f.chunks)
	if err := f.readHeaders(); err != nil {
		return nil, cmp.Or(f.chunkErr(), err)
	}
	return f, f.chunkErr()
}

func (f *File) readHeaders() error {
	dbi, err := readDBIHeader(f.stream(dbiStream))
	if err != nil {
		return err
	}
	f.dbi = dbi
	if err := f.readInfo(); err != nil {
		return fmt.Errorf("damaged PDB info stream: %w", err)
	}
	return nil
}

// DebugID returns the Breakpad ID, which equals that of the binary that the PDB describes.
func (f *File) DebugID() string { return f.id }

// stream returns a stream by its number; one that does not exist is empty.
func (f *File) stream(index uint32) *stream {
	if index == noStream || uint64(index) >= uint64(len(f.streams)) {
		return &stream{}
	}
	return &f.streams[index]
}

// readInfo reads "The PDB Info Stream".
func (f *File) readInfo() error {
	s := f.stream(infoStream)
	c := s.cursor(0, s.size)
	c.Skip(8)
	age := c.U32()
	if f.dbi.age != 0 { // tools that edit a PDB raise the info stream's age, but not the DBI stream's
		age = f.dbi.age
	}
	f.id = fmt.Sprintf("%08X%04X%04X%X%x", c.U32(), c.U16(), c.U16(), c.Bytes(8), age)

	names := c.Bytes(uint64(c.U32()))
	count := c.U32()
	c.Skip(4)
	c.Skip(4 * uint64(c.U32())) // which buckets of the hash table are in use
	c.Skip(4 * uint64(c.U32())) // which buckets were deleted
	for range c.Count(uint64(count), 8) {
		name, index := cursor.StringAt(names, uint64(c.U32())), c.U32()
		if name == "/names" {
			f.strings = *f.stream(index)
		}
	}
	const minimalDebugInfo = 0x494e494d
	for c.Len() >= 4 {
		if feature := c.U32(); feature == minimalDebugInfo {
			f.fastLink = true
		}
	}
	return c.Err()
}

// stringTable returns the NUL-terminated strings that other streams refer to by offset.
func (f *File) stringTable() []byte {
	header := f.strings.cursor(8, 4)
	return f.strings.bytes(12, int64(header.U32()))
}
