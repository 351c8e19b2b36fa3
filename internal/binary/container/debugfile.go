package container

import (
	"bytes"
	"compress/gzip"
	"io"

	"github.com/binsize/binsize/internal/binary/objfile"
)

// debugFileMagics are the first bytes of the debug files that have a format of their own.
var debugFileMagics = []struct {
	magic string
	kind  objfile.DebugFileKind
}{
	{"Microsoft C/C++ MSF 7.00", objfile.PDBFile},
	{"Microsoft C/C++ program database", objfile.PDBFile},
	{"Microsoft MSFZ Container", objfile.PDBFile},
	{"BSJB", objfile.PDBFile}, // .NET's portable PDB
	{"MODULE ", objfile.BreakpadFile},
	{"\xef\xbb\xbfMODULE ", objfile.BreakpadFile}, // after a byte order mark
}

// debugFileKind recognises a debug file that does not have the format of a
// binary. Symbol servers often keep such files gzipped.
func debugFileKind(data []byte) (objfile.DebugFileKind, bool) {
	if r, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		const longestMagic = 64
		data, _ = io.ReadAll(io.LimitReader(r, longestMagic)) // a damaged stream matches nothing
	}
	for _, m := range debugFileMagics {
		if bytes.HasPrefix(data, []byte(m.magic)) {
			return m.kind, true
		}
	}
	return "", false
}
