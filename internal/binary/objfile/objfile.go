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
	// Module lacks Name, Path and DebugPath, and lacks DebugName if that is the
	// binary's own. No address is below its BaseAddress. The slices of a
	// universal binary tile the file between them.
	format.Module
	Data        []byte
	ByteOrder   binary.ByteOrder
	PointerSize int

	// Sections are in any order and lie within the module's part of the file.
	// What they leave uncovered becomes pseudo-sections later.
	Sections []Section
	// Segments give those gaps their addresses.
	Segments []Segment
	// ThreadLocal is the address of the image of the thread-local block.
	ThreadLocal uint64
	// ThreadDescriptor is set if debug info gives the address of a thread-local
	// variable's descriptor in place of an offset in that block. It is the size of one.
	ThreadDescriptor uint64
	// SeparateCode says that code has an address space of its own, in which no data lies.
	SeparateCode bool
	// Library says that this is a static library. Its sections name their members.
	Library bool
	// Unlinked says that this is an object file or a library of them. Their
	// sections have no addresses yet, so they are laid out one after another.
	Unlinked bool
	// MergedSections says that the file does not record the linker's finer sections.
	// Those that could be recognised are parts of a Segment of the binary.
	MergedSections bool
	// RelativeAddresses says that the platform's tools, such as its linker maps,
	// may count addresses from BaseAddress.
	RelativeAddresses bool
	// Standalone says that this is an executable that needs no dynamic loader, as firmware is.
	Standalone bool
	// Markers, if it is not nil, returns the value of each symbol that marks an
	// address or a number, such as those that a linker script defines.
	Markers func() map[string]uint64
	// DebugOnly is set if the file has the format of a binary but holds only debug info.
	DebugOnly DebugFileKind
	Links     Links
	Tables
}

// Tables reads the parts of a binary that take time. What is unreadable goes to
// warn, and the rest is returned.
type Tables interface {
	// Symbols returns the functions and data objects that the binary defines.
	Symbols(warn func(error)) []Symbol
	// DWARF returns the debug sections: one set, one for each member of an archive, or none.
	DWARF() []DebugSections
	// Metadata reports the entries of unwind, relocation, symbol and other tables.
	Metadata(to *Metadata, warn func(error))
}

// Section is a section, or a pseudo-section whose name is in brackets. Its
// Address is absolute, and its ModuleID is unset.
type Section struct {
	format.Section
	// Member is the archive member that it belongs to, if any.
	Member string
	// Alignment is what its address must be a multiple of, or 0 if that is unknown.
	Alignment uint64
	// Overlaps marks thread-local zero-fill, whose addresses are also those of the next section.
	Overlaps bool
	// Strings marks a section that is known to hold only zero-ended strings.
	Strings bool
	// Debug is the name of a DWARF section without prefix, as in "info".
	Debug string
	// InflatedSize is set if the section is compressed.
	InflatedSize int64
}

// Segment is a stretch of the file that is mapped as a whole.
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
	Name    string // as the compiler mangled it, less any prefix of the container's; empty if only its bounds are known
	Address uint64
	Size    uint64 // 0: up to the next symbol or the section's end
	Section int32  // index in Sections
	Data    bool
	Local   bool
	Strong  bool // global and not weak, so it is not one of several copies
	Thumb   bool
	File    string // source or object file that the symbol table gives for it, if any
}

// Links is what a binary says of debug info that lies elsewhere.
type Links struct {
	Convention Convention
	Path       string // .gnu_debuglink, the PDB's path, or Wasm's external_debug_info
	CRC        uint32 // of the file that .gnu_debuglink names
	Shared     string // .gnu_debugaltlink or .debug_sup: the file that dwz moved common entries to
	// SharedID is that file's build ID, in lower-case hex.
	SharedID string
	// Soname is the name that a shared library gives itself. Breakpad knows the library by it.
	Soname string
	// MiniDebugInfo is an xz-compressed binary that holds further symbols (.gnu_debugdata).
	MiniDebugInfo []byte
	// DebugMap, if not nil, lists the object files in which a Mach-O linker left the debug info.
	DebugMap func() []LinkedObject
}

// LinkedObject is an object file that went into a binary.
type LinkedObject struct {
	Path     string // as in "lib.a(member.o)" for a member of an archive
	Source   string
	Modified int64                   // in Unix seconds, or 0 if the linker did not say
	Symbols  map[string]LinkedSymbol // by name; what the linker dropped is not there
}

// LinkedSymbol is where a symbol of an object file ended up.
type LinkedSymbol struct {
	Address uint64
	Size    uint64 // 0 for data
}

// DebugSections maps the name of a DWARF section, without prefix, to its contents.
type DebugSections struct {
	Member string // the archive member that they come from, if any
	ByName map[string]DebugSection
	// Split has the sections of split DWARF: those named *.dwo, and a package's
	// "cu_index" and "tu_index". A file may have both sets.
	Split map[string]DebugSection
	// Globals has the value of each WebAssembly global that DWARF adds to the
	// address of a variable, such as the thread-local base. Any other is 0.
	Globals map[uint32]uint64
}

// DebugSection is a section that may need inflating or relocating before use.
type DebugSection struct {
	Size int64 // once inflated
	// Load returns the contents. If ready is not nil, Load may call it with ever
	// longer prefixes of them on the way, so that work can start early.
	Load func(ready func(prefix []byte)) ([]byte, error)
}

// Stored returns a debug section that is usable as it is in the file.
func Stored(data []byte) DebugSection {
	return DebugSection{Size: int64(len(data)), Load: func(func([]byte)) ([]byte, error) { return data, nil }}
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

// Pseudo describes bytes that are in no section of the binary's own.
func Pseudo(name string, kind format.SectionKind, offset, size int64) Section {
	return Section{Section: format.Section{Name: "[" + name + "]", Kind: kind, Pseudo: true, FileOffset: offset, Size: size}}
}

func Permissions(read, write, execute bool) string {
	p := []byte("---")
	for i, set := range []bool{read, write, execute} {
		if set {
			p[i] = "rwx"[i]
		}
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

// Member is a file in a static archive.
type Member struct {
	Name   string // empty for the archive's own tables
	Offset int64  // of Data in the archive
	Data   []byte
	// Modified is in Unix seconds, or 0 in a reproducible archive.
	Modified int64
}
