package objfile

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// BreakpadID formats an identifier, truncated or padded to 16 bytes, as a GUID whose
// first three fields are stored in the given order, followed by an age.
func BreakpadID(id []byte, order binary.ByteOrder, age uint32) string {
	var guid [16]byte
	copy(guid[:], id)
	if order == binary.LittleEndian {
		slices.Reverse(guid[0:4])
		slices.Reverse(guid[4:6])
		slices.Reverse(guid[6:8])
	}
	return fmt.Sprintf("%X%x", guid, age)
}

// TextID returns the identifier that Breakpad and samply give a binary that has no
// build ID: the XOR of the 16-byte blocks in the first page of its code.
func TextID(text []byte) []byte {
	id := make([]byte, 16)
	for i, b := range text[:min(len(text), 4096)] {
		id[i%16] ^= b
	}
	return id
}
