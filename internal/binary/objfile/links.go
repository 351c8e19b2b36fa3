package objfile

// Links says where a binary's separate debug info is.
type Links struct {
	Convention Convention
	Path       string // .gnu_debuglink, the PDB's path, or Wasm's external_debug_info
	CRC        uint32 // of the file that .gnu_debuglink names
	Shared     string // .gnu_debugaltlink or .debug_sup: the file that dwz moved common entries to
	// SharedID is that file's build ID, in lower-case hex.
	SharedID string
	// SourceMap is the URL in WebAssembly's sourceMappingURL section.
	SourceMap string
	// Soname is the name that a shared library gives itself. Breakpad knows the library by it.
	Soname string
	// MiniDebugInfo is an xz-compressed binary that holds further symbols (.gnu_debugdata).
	MiniDebugInfo []byte
	// DebugMap, if not nil, lists the object files in which a Mach-O linker left the debug info.
	DebugMap func() []LinkedObject
}

// LinkedObject is an object file that went into a binary.
type LinkedObject struct {
	Path     string // as in "lib.a(member.o)" for a member of a static library
	Source   string
	Modified int64                   // in Unix seconds, or 0 if the linker did not say
	Symbols  map[string]LinkedSymbol // by name; without those that the linker dropped
}

// LinkedSymbol is where a symbol of an object file ended up.
type LinkedSymbol struct {
	Address uint64
	Size    uint64 // 0 for data
}

// Convention is a platform's way of naming and storing the debug files of a binary.
type Convention uint8

// The conventions. A static library has none.
const (
	NoConvention        Convention = iota
	GNUConvention                  // .gnu_debuglink, .build-id folders and debuginfod; a debug file keeps the build ID and the section headers
	MicrosoftConvention            // a PDB, known by its path and its debug ID
	AppleConvention                // a .dSYM bundle, known by its UUID
	WebConvention                  // a URL, relative to the binary
)
