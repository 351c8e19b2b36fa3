// Package format holds a size profile in memory and checks its invariants.
//
// A profile is a set of tables, which SPEC.md defines. Large tables are
// structs of equally long column slices, and small ones are slices of rows. A
// row's id is its index.
package format

// Version is the format version that this module writes, and the newest that it reads.
const Version = 1

// None stands for null in a column of ids.
const None = -1

// Profile says where each byte of one or more binaries comes from.
type Profile struct {
	Ranges    Ranges
	Stacks    Stacks
	Strings   []string // distinct, in byte order, valid UTF-8
	Functions Functions
	Symbols   Symbols
	Aliases   Aliases
	Units     []Unit
	Sections  []Section
	Modules   []Module
	Labels    []Label
	Summary   []SummaryRow
	Regions   []Region // empty unless a linker map listed them
	Sources   []Source // ordered by path, without repeats
}

// Ranges has one row per run of bytes with one attribution, ordered by section
// and start. In each row exactly one of Size and Zerofill is above zero.
type Ranges struct {
	SectionID []int32
	Start     []int64 // within the section
	Size      []int64 // bytes in the file
	Zerofill  []int64 // bytes that exist only in memory
	StackID   []int32 // innermost frame, or None; set exactly where SymbolID is
	PathID    []int32 // innermost source file, or None
	Line      []int32 // innermost source line, or 0
	SymbolID  []int32 // or None
	UnitID    []int32 // or None
	Kind      []RangeKind
	Evidence  []Evidence
}

// Stacks has one row per node of the inline tree. Parents come before their children.
type Stacks struct {
	ParentID   []int32 // None for an outermost function
	FunctionID []int32
	CallPathID []int32 // file in which the parent makes the call, or None
	CallLine   []int32 // or 0
	Depth      []int32 // 0 for an outermost function
}

// Functions has one row per distinct name and file of a function, data object or string literal.
type Functions struct {
	NameID     []int32
	ScopeID    []int32 // enclosing namespaces and types, or None
	PackageID  []int32 // crate, Go package or top namespace, or None
	PathID     []int32 // file that defines it, or None
	Kind       []FunctionKind
	SelfBytes  []int64 // file bytes of the ranges in which it is innermost
	TotalBytes []int64 // file bytes of the ranges that have it anywhere in their stack
}

// Symbols has one row per function body or data object, ordered by section and start.
type Symbols struct {
	SectionID     []int32
	Start         []int64
	Size          []int64 // of the body alone, in the file and in memory
	FunctionID    []int32
	LinkageNameID []int32 // mangled name, or None
	DuplicateOf   []int32 // first data object with the same contents, or None
}

// Aliases has one row per further name of a symbol, ordered by symbol and name.
type Aliases struct {
	SymbolID []int32
	NameID   []int32
}

// Unit is a compile unit or a linker input. Unknown fields are empty.
type Unit struct {
	ModuleID int32
	Source   string
	Object   string
	Archive  string
	Language string
}

// Section is a section of a binary, or a pseudo-section for the bytes outside any.
type Section struct {
	ModuleID    int32
	Segment     string // empty if it is in none
	Name        string
	Kind        SectionKind
	Pseudo      bool
	Permissions string // as in "r-x"; empty if it is not loaded
	Size        int64  // bytes in the file
	Zerofill    int64  // bytes after those that exist only in memory
	FileOffset  int64
	Loaded      bool   // whether it has an address
	Address     uint64 // from the module's base
	Copied      bool   // whether it loads at another address than it runs at
	LoadAddress uint64 // absolute; meaningful if Copied

	// StrippedSize is the part of Size that strip leaves. See [Profile.FillStrippedSizes].
	StrippedSize Optional[int64]
	// InFlash and InRAM say whether the section, with its zerofill, takes space
	// there. Where they are null, [Domain.Count] goes by its permissions.
	InFlash, InRAM Optional[bool]
	Region         string // the memory region that it runs in, if known
	LoadRegion     string // the memory region that it is copied from, if known
}

// Module is a binary, or a slice of a universal binary. Unknown fields are empty.
type Module struct {
	Name        string
	Format      string // "elf", "pe", "macho", "wasm" or "archive"
	Arch        string // such as "x86_64", "x86", "arm64", "arm" or "riscv32"
	BuildID     string // lower-case hex
	BaseAddress uint64
	Path        string
	FileOffset  int64 // where its sections start in the file
	FileSize    int64 // how many bytes they cover

	// Symbol servers and the Firefox Profiler know a module by these.
	CodeID    string
	DebugID   string // the Breakpad ID
	DebugName string
	DebugPath string // file that held the debug info

	// Checksum tells whether the file at Path is still this build. See [ModuleChecksum].
	Checksum string
}

// Region is a memory region of a linker script.
type Region struct {
	ModuleID int32
	Name     string
	Origin   uint64 // its first address, absolute
	Size     int64
	Used     int64 // as the linker counts it: from Origin to the end of its last section
}

// Source is the checksum that a source file had when it was compiled.
type Source struct {
	Path      string
	Algorithm string // "md5", "sha1" or "sha256"
	Checksum  string // lower-case hex
}

// Label is a key and value that the user attached to a profile.
type Label struct {
	Key   string
	Value string
}

// SummaryRow is the total of one name in one dimension of one module.
type SummaryRow struct {
	Module    string
	Dimension string
	Name      string
	FileBytes int64
	VMBytes   int64
	// StrippedBytes is null in all rows of a dimension, or in none.
	StrippedBytes Optional[int64]
}

// Len returns the number of rows.
func (t *Ranges) Len() int { return len(t.SectionID) }

// Len returns the number of rows.
func (t *Stacks) Len() int { return len(t.ParentID) }

// Len returns the number of rows.
func (t *Functions) Len() int { return len(t.NameID) }

// Len returns the number of rows.
func (t *Symbols) Len() int { return len(t.SectionID) }

// Len returns the number of rows.
func (t *Aliases) Len() int { return len(t.SymbolID) }

// Text returns the string with the given id, or "" for None.
func (p *Profile) Text(id int32) string {
	if id == None {
		return ""
	}
	return p.Strings[id]
}
