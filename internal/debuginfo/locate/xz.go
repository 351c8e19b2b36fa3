package locate

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

const (
	// maxDictionary is four times what xz -9 asks for.
	maxDictionary = 256 << 20
	// dictionaryPerByte allows for Android, whose blocks of 64 KiB each ask for 8 MiB.
	dictionaryPerByte = 1 << 13
)

// unxz inflates a table of symbols.
func unxz(packed []byte) ([]byte, error) {
	if err := checkDictionaries(packed); err != nil {
		return nil, err
	}
	r, err := xz.ReaderConfig{DictCap: lzma.MinDictCap}.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	// Symbol tables shrink about tenfold; page-aligned padding shrinks to nothing.
	limit := 16<<20 + 200*int64(len(packed))
	data, err := io.ReadAll(io.LimitReader(r, limit))
	if int64(len(data)) == limit {
		return nil, fmt.Errorf("inflates beyond the limit of %d bytes for a section of its size", limit)
	}
	return data, err
}

// checkDictionaries limits the memory that the blocks ask for, since the decoder
// allocates any amount. It recognises a block header by its checksum ("The .xz File Format", 3.1).
func checkDictionaries(packed []byte) error {
	const lzma2 = "\x21\x01" // the filter's id, and the size of its properties
	allowance := maxDictionary + dictionaryPerByte*int64(len(packed))
	for rest := packed; len(rest) > 0; rest = rest[min(4, len(rest)):] {
		size := 4 * int(rest[0])
		if size+4 > len(rest) {
			continue
		}
		header := rest[:size]
		at := bytes.LastIndex(header, []byte(lzma2))
		if at < 0 || crc32.ChecksumIEEE(header) != binary.LittleEndian.Uint32(rest[size:]) {
			continue
		}
		dictionary, _ := lzma.DecodeDictCap(rest[at+len(lzma2)]) // the decoder refuses a bad one
		allowance -= dictionary
		if dictionary > maxDictionary || allowance < 0 {
			return fmt.Errorf("its xz dictionaries are beyond the limit of %d MiB each, or %d times its size in all", maxDictionary>>20, dictionaryPerByte)
		}
	}
	return nil
}
