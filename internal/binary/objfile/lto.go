package objfile

import (
	"bytes"
	"strings"

	"github.com/binsize/binsize/format"
)

// The intermediate forms that compilers put into object files.
var (
	errBitcode = &LTOError{Form: "LLVM bitcode", Flag: "-flto (Rust: -C linker-plugin-lto)"}
	errGIMPLE  = &LTOError{Form: "GCC's intermediate code", Flag: "-flto"}
	errMSVCLTO = &LTOError{Form: "MSVC's intermediate code", Flag: "/GL"}
)

// isBitcode recognises LLVM bitcode, bare or in the wrapper that Apple's targets use.
// See "LLVM Bitcode File Format".
func isBitcode(data []byte) bool {
	return bytes.HasPrefix(data, []byte("BC\xc0\xde")) || bytes.HasPrefix(data, []byte("\xde\xc0\x17\x0b"))
}

func openBitcode(data []byte) ([]*Binary, error) {
	if isBitcode(data) {
		return nil, errBitcode
	}
	return nil, ErrUnknownFormat
}

// isSlimLTO reports whether an object file holds only GCC's intermediate code.
// GCC puts it in sections named .gnu.lto_*, and an object from -ffat-lto-objects
// has code or data beside them.
func (b *Binary) isSlimLTO() bool {
	found := false
	for i := range b.Sections {
		s := &b.Sections[i]
		switch {
		case strings.HasPrefix(s.Name, ".gnu.lto_"):
			found = true
		case strings.HasPrefix(s.Name, ".gnu.debuglto_"), s.Name == ".rdata$zzz": // MinGW's name for .comment
		case s.Loaded && s.Size+s.Zerofill > 0 && (s.Kind == format.SectionCode || s.Kind == format.SectionData):
			return false
		}
	}
	return found
}
