package objfile

import (
	"strings"

	"github.com/binsize/binsize/format"
)

// The intermediate forms that compilers put into object files.
var (
	ErrBitcode = &LTOError{Form: "LLVM bitcode", Flag: "-flto (Rust: -C linker-plugin-lto)"}
	ErrGCCLTO  = &LTOError{Form: "GCC's intermediate code", Flag: "-flto"}
	ErrMSVCLTO = &LTOError{Form: "MSVC's intermediate code", Flag: "/GL"}
)

// IsSlimLTO reports whether an object file holds only GCC's intermediate code.
// GCC puts it in sections named .gnu.lto_*, and an object from -ffat-lto-objects
// has code or data beside them.
func (b *Binary) IsSlimLTO() bool {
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
