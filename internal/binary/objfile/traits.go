package objfile

import (
	"bytes"
	"strings"

	"github.com/binsize/binsize/format"
)

// MainCode returns the main section of code, or nil.
func (b *Binary) MainCode() *Section {
	if text := b.Section(".text"); text != nil {
		return text
	}
	for i := range b.Sections {
		if b.Sections[i].Kind == format.SectionCode {
			return &b.Sections[i]
		}
	}
	return nil
}

// LinkedSize returns the size that the linker gave to the section of which s is
// all or part, and by how much a linker map may fall short of that size.
func (b *Binary) LinkedSize(s *Section) (size, slack uint64) {
	if !b.MergedSections {
		return uint64(s.Size + s.Zerofill), 0
	}
	for i := range b.Sections {
		if part := &b.Sections[i]; part.Segment == s.Segment && part.Loaded && !part.Pseudo {
			size += uint64(part.Size + part.Zerofill)
		}
	}
	const fileAlignment = 512 // to which a PE section may be padded
	return size, fileAlignment
}

// GoTable returns the section that holds Go's function table, or nil if no section is named for it.
func (b *Binary) GoTable() *Section {
	for i := range b.Sections {
		if s := &b.Sections[i]; strings.HasSuffix(s.Name, "gopclntab") && s.Size > 0 {
			return s
		}
	}
	return nil
}

// BuiltByGo reports whether the binary has the build information that the Go linker writes or,
// as a WebAssembly module has none, Go's numbering of functions and the names of its runtime.
func (b *Binary) BuiltByGo() bool {
	if b.Section(".go.buildinfo") != nil || b.Section("__go_buildinfo") != nil {
		return true
	}
	if b.FunctionTable != nil {
		const firstFunction = 0x1000 // funcValueOffset in cmd/link/internal/wasm
		return b.FunctionTable.First == firstFunction && bytes.Contains(b.Data[b.FileOffset:][:b.FileSize], []byte("\x00runtime.goexit\x00"))
	}
	if !b.MergedSections {
		return false
	}
	for i := range b.Sections {
		s := &b.Sections[i]
		if strings.Contains(s.Permissions, "w") && bytes.Contains(b.Contents(s), []byte("\xff Go buildinf:")) {
			return true
		}
	}
	return false
}

// Undecorated removes what Windows adds to a name to mark its calling convention:
// _cdecl, _stdcall@8 and @fastcall@8 on x86, and #name and ?name@@$$hYAXXZ on ARM64EC.
func (b *Binary) Undecorated(name string) string {
	if b.Arch == "arm64ec" || b.Arch == "arm64x" {
		return strings.Replace(strings.TrimPrefix(name, "#"), "@$$h", "@", 1)
	}
	if b.Arch != "x86" || len(name) < 2 || name[0] != '_' && name[0] != '@' {
		return name
	}
	if bare := strings.TrimRight(name, "0123456789"); len(bare) > 2 && bare != name && strings.HasSuffix(bare, "@") {
		return bare[1 : len(bare)-1]
	}
	return strings.TrimPrefix(name, "_")
}
