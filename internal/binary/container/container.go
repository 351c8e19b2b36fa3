// Package container opens a binary of any supported format, and presents it in
// the shared model of package objfile. It works on bytes and opens no files.
package container

import "github.com/binsize/binsize/internal/binary/objfile"

// Open reads the headers of a binary, or of a debug file that has the format of
// one. It returns one module, or one for each slice of a universal binary and
// each core module of a WebAssembly component. Strings in the result may point
// into data.
func Open(data []byte) ([]*objfile.Binary, error) { return objfile.Open(data) }

// OpenBinary is [Open] for a file that is to be profiled. It returns a
// [*objfile.DebugFileError] for a file that holds only debug info.
func OpenBinary(data []byte) ([]*objfile.Binary, error) {
	if kind, ok := debugFileKind(data); ok {
		return nil, &objfile.DebugFileError{Kind: kind}
	}
	binaries, err := Open(data)
	if err != nil {
		return nil, err
	}
	for _, b := range binaries {
		if b.DebugOnly != "" {
			return nil, &objfile.DebugFileError{Kind: b.DebugOnly}
		}
	}
	return binaries, nil
}

// Thin returns the slice for an architecture if data is a universal binary that
// has one. Otherwise it returns data.
func Thin(data []byte, arch string) []byte { return objfile.Thin(data, arch) }

// Members lists the members of a static library.
func Members(data []byte) ([]objfile.Member, error) { return objfile.Members(data) }
