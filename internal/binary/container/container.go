// Package container opens a binary of any supported format, and presents it in
// the shared model of package objfile. It works on bytes and opens no files.
package container

import (
	"bytes"
	"errors"

	"github.com/binsize/binsize/internal/binary/ar"
	"github.com/binsize/binsize/internal/binary/elf"
	"github.com/binsize/binsize/internal/binary/macho"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/pe"
	"github.com/binsize/binsize/internal/binary/wasm"
)

// Each function in these lists returns objfile.ErrUnknownFormat for the formats
// of the others. PE comes last, because a COFF object file has no magic number.
var (
	fileOpeners   = []func(data []byte) ([]*objfile.Binary, error){elf.Open, openMachO, wasm.Open, openLibrary, pe.Open}
	memberOpeners = []ar.MemberOpener{elf.OpenObject, macho.OpenObject, wasm.OpenObject, pe.OpenObject}
)

// Open reads the headers of a binary, or of a debug file that has the format of
// one. It returns one module, or one for each slice of a universal binary and
// each core module of a WebAssembly component. Strings in the result may point
// into data.
func Open(data []byte) ([]*objfile.Binary, error) {
	if isBitcode(data) {
		return nil, objfile.ErrBitcode
	}
	for _, open := range fileOpeners {
		binaries, err := open(data)
		if errors.Is(err, objfile.ErrUnknownFormat) {
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, b := range binaries {
			if err := b.CheckLimits(); err != nil {
				return nil, err
			}
		}
		return binaries, nil
	}
	return nil, objfile.ErrUnknownFormat
}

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
func Thin(data []byte, arch string) []byte { return macho.Thin(data, arch) }

// Members lists the members of a static library.
func Members(data []byte) ([]objfile.Member, error) { return ar.Members(data) }

func openMachO(data []byte) ([]*objfile.Binary, error) { return macho.Open(data, openLibrarySlice) }

func openLibrary(data []byte) ([]*objfile.Binary, error) {
	b, err := ar.Open(data, objfile.WholeFile(data), openMember)
	if err != nil {
		return nil, err
	}
	return []*objfile.Binary{b}, nil
}

// openLibrarySlice reads a slice of a universal file that is not Mach-O.
func openLibrarySlice(data []byte, slice objfile.Extent) (*objfile.Binary, error) {
	if isBitcode(slice.Data) {
		return nil, objfile.ErrBitcode
	}
	return ar.Open(data, slice, openMember)
}

// openMember reads an object file of any format in a static library.
func openMember(data []byte, firstAddress uint64) (*objfile.Binary, error) {
	if isBitcode(data) {
		return nil, objfile.ErrBitcode
	}
	for _, open := range memberOpeners {
		b, err := open(data, firstAddress)
		if !errors.Is(err, objfile.ErrUnknownFormat) {
			return b, err
		}
	}
	return nil, objfile.ErrUnknownFormat
}

// isBitcode recognises LLVM bitcode, bare or in the wrapper that Apple's targets
// use. See "LLVM Bitcode File Format".
func isBitcode(data []byte) bool {
	return bytes.HasPrefix(data, []byte("BC\xc0\xde")) || bytes.HasPrefix(data, []byte("\xde\xc0\x17\x0b"))
}
