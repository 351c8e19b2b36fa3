// Package objfile is the model that every container format is read into: a
// [Binary] with its sections, symbols, debug sections and table entries. It also
// has the helpers that the readers of those formats share. Package container
// opens a file of any format.
package objfile

import (
	"encoding/binary"

	"github.com/binsize/binsize/format"
)

// Binary is one module. Addresses are virtual addresses, as objdump shows them,
// and file offsets count from the start of Data.
type Binary struct {
	// The readers leave Module's Name, Path and DebugPath empty, and set DebugName
	// only if it differs from the binary's name. No address is below BaseAddress.
	// The modules of one file cover it with no gap or overlap.
	format.Module
	Data        []byte
	ByteOrder   binary.ByteOrder
	PointerSize int

	// Sections are in any order and lie within the module's part of the file.
	// They need not cover all of it.
	Sections []Section
	// Segments give addresses to the bytes that are in no section.
	Segments []Segment
	// ThreadLocal is the address of the initial contents of thread-local storage.
	// Debug info gives a thread-local variable as an offset from there.
	ThreadLocal uint64
	// ThreadDescriptor is not 0 if debug info gives the address of a thread-local
	// variable's descriptor instead, as in Mach-O. It is the size of a descriptor.
	ThreadDescriptor uint64

	// The fields below are the ways in which containers differ. Code outside the
	// container packages tests these, and never Format.

	// SeparateCode says that code has an address space of its own, in which no data lies.
	SeparateCode bool
	// NumberedFunctions says that the code and the platform's tools know a function by its index.
	NumberedFunctions bool
	// ListsFunctions says that every function has a symbol, even if that has no name.
	ListsFunctions bool
	// Library says that this is a static library. Its sections name their members.
	Library bool
	// Unlinked says that this is an object file or a library of them. Their
	// sections have no addresses yet, so they are laid out one after another.
	Unlinked bool
	// MergedSections says that the file records only coarse segments, as a PE image
	// or an ELF file without section headers does. Each table that the reader finds
	// in a segment is a section of its own, and the rest is named for the segment.
	MergedSections bool
	// RelativeAddresses says that the platform's tools, such as its linker maps,
	// may count addresses from BaseAddress.
	RelativeAddresses bool
	// Standalone says that this is an executable that needs no dynamic loader, as firmware is.
	Standalone bool
	// Markers, if it is not nil, returns the value of each symbol that marks an
	// address or a number, such as those that a linker script defines.
	Markers func() map[string]uint64
	// FunctionTable is set if a pointer to a function is an index in a table, as in WebAssembly.
	FunctionTable *FunctionTable
	// DebugOnly is set if the file has the format of a binary but holds only debug info.
	DebugOnly DebugFileKind

	Links Links
	Tables
}

// FunctionTable is consecutive slots of the table through which indirect calls go.
type FunctionTable struct {
	First uint64 // the index of the first slot
	// Functions returns the address and size of the function in each slot. An import has no size.
	Functions func() []Symbol
}

// Tables reads the parts of a binary that are slow to read, on demand. Its methods
// report damaged parts to warn, and still return the rest.
type Tables interface {
	// Symbols returns the functions and data objects that the binary defines.
	Symbols(warn func(error)) []Symbol
	// DWARF returns the debug sections: one set, one for each member of a static library, or none.
	DWARF() []DebugSections
	// Metadata reports the entries of unwind, relocation, symbol and other tables.
	Metadata(to *Metadata, warn func(error))
}

// Section is a section, or a pseudo-section whose name is in brackets. Its
// Address is absolute, and its ModuleID is unset.
type Section struct {
	format.Section
	// Member is the library member that it belongs to, if any.
	Member string
	// Alignment is what its address must be a multiple of, or 0 if that is unknown.
	Alignment uint64
	// Overlaps marks thread-local zero-fill, whose addresses are also those of the next section.
	Overlaps bool
	// Strings marks a section that is known to hold only NUL-terminated strings.
	Strings bool
	// Debug is the name of a DWARF section without prefix, as in "info".
	Debug string
	// InflatedSize is the size of its contents if it is compressed, and otherwise 0.
	InflatedSize int64
}

// Segment is a part of the file that is mapped as a whole.
type Segment struct {
	Name        string
	Permissions string
	FileOffset  int64
	FileSize    int64
	Address     uint64
	MemorySize  uint64
}

// Symbol is a function or a data object. Several may share an address.
type Symbol struct {
	// Name is mangled, but lacks any prefix that the container adds, such as Mach-O's
	// underscore. It is empty for a function of which only the bounds are known.
	Name    string
	Address uint64
	Size    uint64 // 0 if it is unknown
	Section int32  // an index in Sections
	Data    bool   // it is not a function
	Local   bool
	Strong  bool // it is global and not weak, so the linker did not choose among copies
	Thumb   bool
	Role    Role
	Index   uint32 // the number by which the code calls a function, if the binary has NumberedFunctions
	File    string // the source or object file that the symbol table gives for it, if any
}

// Contents returns the bytes that a section has in the file.
func (b *Binary) Contents(s *Section) []byte { return b.Data[s.FileOffset : s.FileOffset+s.Size] }

// Section returns the first section of a name, or nil.
func (b *Binary) Section(name string) *Section {
	for i := range b.Sections {
		if b.Sections[i].Name == name {
			return &b.Sections[i]
		}
	}
	return nil
}

// Pseudo describes bytes that are in none of the binary's own sections, such as a header.
func Pseudo(name string, kind format.SectionKind, offset, size int64) Section {
	return Section{Section: format.Section{Name: "[" + name + "]", Kind: kind, Pseudo: true, FileOffset: offset, Size: size}}
}

// Permissions spells out the access to memory, as in "r-x".
func Permissions(read, write, execute bool) string {
	p := []byte("---")
	if read {
		p[0] = 'r'
	}
	if write {
		p[1] = 'w'
	}
	if execute {
		p[2] = 'x'
	}
	return string(p)
}

// RelocationsOf describes the relocations of a section, where the format gives
// them no section of their own. Those of debug info are debug info too.
func RelocationsOf(s *Section, offset, size int64) Section {
	if s.Kind == format.SectionDebug {
		return Pseudo("debug relocations", format.SectionDebug, offset, size)
	}
	return Pseudo("relocations", format.SectionRelocations, offset, size)
}

// Member is a file in a static library.
type Member struct {
	Name   string // empty for the library's own tables
	Offset int64  // of Data in the library
	Data   []byte
	// Modified is in Unix seconds, or 0 in a reproducible build.
	Modified int64
}
