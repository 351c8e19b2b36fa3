// Package format holds a size profile in memory and checks its invariants.
//
// A profile is a set of tables, which SPEC.md defines. Large tables are
// structs of equally long column slices, and small ones are slices of rows. A
// row's id is its index. Each field's tag declares how it is stored.
package format

// Version is the format version that this module writes, and the newest that it reads.
const Version = 1

// None stands for null in a column of ids.
const None = -1

// Profile says where each byte of one or more binaries comes from.
type Profile struct {
	Ranges    Ranges       `table:"ranges"`
	Stacks    Stacks       `table:"stacks,id"`
	Strings   []string     `table:"strings,id"` // distinct, in byte order, valid UTF-8
	Functions Functions    `table:"functions,id"`
	Symbols   Symbols      `table:"symbols,id"`
	Aliases   Aliases      `table:"aliases"`
	Units     []Unit       `table:"units,id"`
	Sections  []Section    `table:"sections,id"`
	Modules   []Module     `table:"modules,id"`
	Labels    []Label      `table:"labels"`
	Summary   []SummaryRow `table:"summary"`
	Regions   []Region     `table:"regions,optional"` // empty unless a linker map listed them
	Sources   []Source     `table:"sources,optional"` // ordered by path, without repeats
	Payloads  []Payload    `table:"payloads,optional"`

	// These follow from the other tables, and from what the binaries declare.
	Dependencies []Dependency `table:"dependencies,id,optional"`
	Generics     []string     `table:"generics,id,optional"` // distinct names of templates and generic functions

	// The reference graph. [Module.Graph] says which modules it covers.
	References References `table:"references,optional"`
	Roots      Roots      `table:"roots,optional"`

	Costs Costs `table:"costs,optional"` // divides [Section.CompressedSize]

	// Duplicates covers the modules that are [Module.Compared].
	Duplicates Duplicates `table:"duplicates,optional"`
}

// Ranges has one row per run of bytes with one attribution, ordered by section
// and start. In each row exactly one of Size and Zerofill is above zero.
type Ranges struct {
	SectionID []int32     `column:"section_id,refers=sections,dictionary"`
	Start     []int64     `column:"start,delta"`                            // within the section
	Size      []int64     `column:"size,dictionary"`                        // bytes in the file
	Zerofill  []int64     `column:"zerofill,dictionary"`                    // bytes that exist only in memory
	StackID   []int32     `column:"stack_id,null,refers=stacks,delta"`      // innermost frame, or None; set exactly where SymbolID is
	PathID    []int32     `column:"path_id,null,refers=strings,dictionary"` // innermost source file, or None
	Line      []int32     `column:"line,null"`                              // innermost source line, or 0
	SymbolID  []int32     `column:"symbol_id,null,refers=symbols,delta"`    // or None
	UnitID    []int32     `column:"unit_id,null,refers=units,dictionary"`   // or None
	Kind      []RangeKind `column:"kind"`
	Evidence  []Evidence  `column:"evidence"`
}

// Stacks has one row per node of the inline tree. Parents come before their children.
type Stacks struct {
	ParentID   []int32 `column:"parent_id,null,refers=stacks,delta"` // None for an outermost function
	FunctionID []int32 `column:"function_id,refers=functions"`
	CallPathID []int32 `column:"call_path_id,null,refers=strings,dictionary"` // file in which the parent makes the call, or None
	CallLine   []int32 `column:"call_line,null"`                              // or 0
	Depth      []int32 `column:"depth,dictionary"`                            // 0 for an outermost function
}

// Functions has one row per distinct name and file of a function, data object or string literal.
type Functions struct {
	NameID     []int32        `column:"name_id,refers=strings,delta"`
	ScopeID    []int32        `column:"scope_id,null,refers=strings,delta"` // enclosing namespaces and types, or None
	PackageID  []int32        `column:"package_id,null,refers=strings"`     // crate, Go package or top namespace, or None
	PathID     []int32        `column:"path_id,null,refers=strings"`        // file that defines it, or None
	Kind       []FunctionKind `column:"kind"`
	SelfBytes  []int64        `column:"self_bytes,delta"`  // file bytes of the ranges in which it is innermost
	TotalBytes []int64        `column:"total_bytes,delta"` // file bytes of the ranges that have it anywhere in their stack

	// GenericID is the generic of a function that has a symbol, or None if that has the function's own name. It may be nil.
	GenericID []int32 `column:"generic_id,null,optional,refers=generics,delta"`
}

// Symbols has one row per function body or data object, ordered by section and start.
type Symbols struct {
	SectionID     []int32 `column:"section_id,refers=sections,dictionary"`
	Start         []int64 `column:"start,delta"`
	Size          []int64 `column:"size,delta"` // of the body alone, in the file and in memory
	FunctionID    []int32 `column:"function_id,refers=functions,delta"`
	LinkageNameID []int32 `column:"linkage_name_id,null,refers=strings"` // mangled name, or None
	DuplicateOf   []int32 `column:"duplicate_of,null,refers=symbols"`    // first data object with the same contents, or None

	// LinkedWith is the first symbol of the same input section, if that is known and is another, or else None. It may be nil.
	LinkedWith []int32 `column:"linked_with,null,optional,refers=symbols,delta"`

	// Sketch sums up the instructions of a function that has no name, or is None. The fewer
	// bits two sketches differ in, the more alike their functions are. It may be nil.
	Sketch []int64 `column:"sketch,none,optional"`

	// DependencyID says whose the symbol is, or is None if that is unknown. It may be nil.
	DependencyID []int32 `column:"dependency_id,null,optional,refers=dependencies,dictionary"`

	// These follow from the reference graph. They are nil if the producer left them out.
	Reach         []Reach `column:"reach,optional"`
	KeptBy        []int32 `column:"kept_by,null,optional,refers=symbols,delta"` // immediate dominator, or None
	RetainedBytes []int64 `column:"retained_bytes,none,optional,delta"`         // file bytes; None in a module without a graph
}

// Aliases has one row per further name of a symbol, ordered by symbol and name.
type Aliases struct {
	SymbolID []int32 `column:"symbol_id,refers=symbols,delta"`
	NameID   []int32 `column:"name_id,refers=strings"`
}

// References has one row per pair of symbols of which the first keeps the second
// alive. It is ordered by FromID and ToID. No symbol refers to itself.
type References struct {
	FromID []int32         `column:"from_id,refers=symbols,delta"`
	ToID   []int32         `column:"to_id,refers=symbols,delta"`
	Kind   []ReferenceKind `column:"kind"`
	Offset []int32         `column:"offset,none"` // of the first such reference in FromID's body, or None

	// LastOffset is that of the last such reference, or None if there is only one. It may be nil.
	LastOffset []int32 `column:"last_offset,none,optional"`
}

// Roots has one row per reason to keep a symbol that nothing need refer to, ordered by symbol and kind.
type Roots struct {
	SymbolID []int32    `column:"symbol_id,refers=symbols,delta"`
	Kind     []RootKind `column:"kind"`
}

// Costs divides the compressed size of a section among its runs. A run is as many
// consecutive ranges in the file as have the same symbol, unit and kind. A section
// has a row for each of its runs, in their order, or has no rows and counts as one run.
type Costs struct {
	SectionID      []int32 `column:"section_id,refers=sections,dictionary"`
	CompressedSize []int64 `column:"compressed_size,dictionary"`
}

// Unit is a compile unit or a linker input. Unknown fields are empty.
type Unit struct {
	ModuleID int32  `column:"module_id,refers=modules"`
	Source   string `column:"source,null"`
	Object   string `column:"object,null"`
	Archive  string `column:"archive,null"`
	Language string `column:"language,null"`

	DependencyID Optional[int32] `column:"dependency_id,null,optional,refers=dependencies"`
}

// Section is a section of a binary, or a pseudo-section for the bytes outside any.
type Section struct {
	ModuleID    int32       `column:"module_id,refers=modules"`
	Segment     string      `column:"segment,null"` // empty if it is in none
	Name        string      `column:"name"`
	Kind        SectionKind `column:"kind"`
	Pseudo      bool        `column:"pseudo"`
	Permissions string      `column:"permissions,null"` // as in "r-x"; empty if it is not loaded
	Size        int64       `column:"size"`             // bytes in the file
	Zerofill    int64       `column:"zerofill"`         // bytes after those that exist only in memory
	FileOffset  int64       `column:"file_offset"`
	Loaded      bool        // whether it has an address
	Address     uint64      `column:"address,if=Loaded"` // from the module's base
	Copied      bool        // whether it loads at another address than it runs at
	LoadAddress uint64      `column:"load_address,if=Copied"` // absolute; meaningful if Copied

	// StrippedSize is the part of Size that strip leaves. See [Profile.FillStrippedSizes].
	StrippedSize Optional[int64] `column:"stripped_size,null,optional"`
	// CompressedSize is what the section adds to the download. It is null in all sections, or in none.
	CompressedSize Optional[int64] `column:"compressed_size,null,optional"`
	// InFlash and InRAM say whether the section, with its zerofill, takes space
	// there. Where they are null, [Domain.Count] goes by its permissions.
	InFlash    Optional[bool] `column:"in_flash,null,optional"`
	InRAM      Optional[bool] `column:"in_ram,null,optional"`
	Region     string         `column:"region,null,optional"`      // the memory region that it runs in, if known
	LoadRegion string         `column:"load_region,null,optional"` // the memory region that it is copied from, if known
}

// Module is a binary, a slice of a universal binary, a member of a package, or a
// package's structure. Unknown fields are empty.
type Module struct {
	Name        string `column:"name"`
	Format      string `column:"format"`        // "elf", "pe", "macho", "wasm", "archive", or one such as [FormatFile]
	Arch        string `column:"arch,null"`     // such as "x86_64", "x86", "arm64", "arm" or "riscv32"
	BuildID     string `column:"build_id,null"` // lower-case hex
	BaseAddress uint64 `column:"base_address"`
	Path        string `column:"path,null"`
	FileOffset  int64  `column:"file_offset"` // where its sections start in the file
	FileSize    int64  `column:"file_size"`   // how many bytes they cover

	// Symbol servers and the Firefox Profiler know a module by these.
	CodeID    string `column:"code_id,null"`
	DebugID   string `column:"debug_id,null"` // the Breakpad ID
	DebugName string `column:"debug_name,null"`
	DebugPath string `column:"debug_path,null"` // file that held the debug info

	// Checksum tells whether the file at Path is still this build. See [ModuleChecksum].
	Checksum string `column:"checksum,null,optional"`
	// Graph says how the module's references were found: [GraphScanned], [GraphRelocations],
	// [GraphUnsupported] or [GraphUnlinked]. It is empty if the producer did not look for them.
	Graph string `column:"graph,null,optional"`
	// Compression says where the compressed sizes are from: "package", "scaled" or "estimate". See SPEC.md.
	Compression string `column:"compression,null,optional"`
	// Detail is "inlines" or "symbols" if the module was stored with less detail than source lines.
	Detail string `column:"detail,null,optional"`
	// MemberOf names the input, a package or a folder, in which the module lies at
	// any depth. Its Name is then a path, with slashes.
	MemberOf string `column:"member_of,null,optional"`

	// The fields below say how a linked module was built, as far as the binary shows it.

	// Runtime is "go" or "rust" if the module holds that language's runtime.
	Runtime string `column:"runtime,null,optional"`
	// LTO says whether it was built with link-time optimisation.
	LTO Optional[bool] `column:"lto,null,optional"`
	// OptimizedForSize says whether most of its code was compiled with -Os or the like.
	OptimizedForSize Optional[bool] `column:"optimized_for_size,null,optional"`
	// HidesSymbols says whether the build chose which of its global symbols to export.
	HidesSymbols Optional[bool] `column:"hides_symbols,null,optional"`
	// RELRSaving is by how many bytes its relocations would shrink in ELF's RELR form.
	RELRSaving Optional[int64] `column:"relr_saving,null,optional"`
	// LandingPadBytes estimates how much of its code runs only while an exception or a panic unwinds.
	LandingPadBytes Optional[int64] `column:"landing_pad_bytes,null,optional"`
	// Compared says that the producer looked for the module's [Duplicates].
	Compared bool `column:"compared,null,optional"`
	// DuplicateOf is the first member of a package or folder that has the same bytes as this one, if that is another.
	DuplicateOf Optional[int32] `column:"duplicate_of,null,optional,refers=modules"`
}

// The values of [Module.Graph].
const (
	GraphScanned     = "scan"        // by decoding instructions and data
	GraphRelocations = "relocations" // from the relocations that the linker kept
	GraphUnsupported = "unsupported" // there are none, because its instruction set has no scanner
	GraphUnlinked    = "unlinked"    // there are none, because it is an object file or a static library
)

// Region is a memory region of a linker script.
type Region struct {
	ModuleID int32  `column:"module_id,refers=modules"`
	Name     string `column:"name"`
	Origin   uint64 `column:"origin"` // its first address, absolute
	Size     int64  `column:"size"`
	Used     int64  `column:"used"` // as the linker counts it: from Origin to the end of its last section
}

// Source is the checksum that a source file had when it was compiled.
type Source struct {
	Path      string `column:"path"`
	Algorithm string `column:"algorithm"` // "md5", "sha1" or "sha256"
	Checksum  string `column:"checksum"`  // lower-case hex
}

// Label is a key and value that the user attached to a profile.
type Label struct {
	Key   string `column:"key"`
	Value string `column:"value"`
}

// SummaryRow is the total of one name in one dimension of one module.
type SummaryRow struct {
	Module    string `column:"module"`
	Dimension string `column:"dimension"`
	Name      string `column:"name"`
	FileBytes int64  `column:"file_bytes"`
	VMBytes   int64  `column:"vm_bytes"`
	// StrippedBytes is null in all rows of a dimension, or in none.
	StrippedBytes Optional[int64] `column:"stripped_bytes,null,optional"`
	// CompressedBytes is null in all rows of a dimension, or in none.
	CompressedBytes Optional[int64] `column:"compressed_bytes,null,optional"`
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

// Len returns the number of rows.
func (t *References) Len() int { return len(t.FromID) }

// Len returns the number of rows.
func (t *Roots) Len() int { return len(t.SymbolID) }

// Len returns the number of rows.
func (t *Costs) Len() int { return len(t.SectionID) }

// Text returns the string with the given id, or "" for None.
func (p *Profile) Text(id int32) string {
	if id == None {
		return ""
	}
	return p.Strings[id]
}
