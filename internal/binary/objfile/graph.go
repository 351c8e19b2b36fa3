package objfile

import "github.com/binsize/binsize/format"

// Graph is the part of the reference graph that only the container knows.
type Graph struct {
	Roots      []Root
	References []Reference
	// Relocations are those that an ELF linker reads: the relocations of an object file,
	// or those that --emit-relocs kept. Only those that patch loaded sections are
	// listed, without R_*_NONE and markers such as R_RISCV_RELAX, R_RISCV_ALIGN and R_ARM_V4BX.
	Relocations []Relocation
	// Functions has the function of each index, for WebAssembly's call and ref.func.
	// Like Globals, it is empty for a static library, whose members each have their own indexes.
	Functions []Place
	// Globals has the initial value of each of WebAssembly's immutable globals, and 0 for the others.
	Globals []uint64
}

// Place names a byte of the module, or an import.
type Place struct {
	Address uint64 // for InImports, an index in Metadata.Imports
	Space   Space
}

// Space says what the address of a Place counts.
type Space uint8

// The spaces.
const (
	InMemory Space = iota
	InCode         // only if the binary has SeparateCode
	InImports
)

// Root is something that the loader, the processor or the runtime uses although nothing refers to it. By kind:
//
//   - entry: e_entry, AddressOfEntryPoint, LC_MAIN, or WebAssembly's start function
//   - export: a defined dynamic symbol, or an entry of an export table or trie
//   - initializer: DT_INIT, .preinit_array, .init_array, .ctors, __mod_init_func, __init_offsets, .CRT$XC*, and IRELATIVE resolvers
//   - finalizer: DT_FINI, .fini_array, .dtors and __mod_term_func
//   - thread callback: PE's TLS callbacks
//   - vector: a vector table, such as .isr_vector, with its Size
//   - table: a function in an element segment of WebAssembly
//   - runtime: SHF_GNU_RETAIN, S_ATTR_NO_DEAD_STRIP, the lists of Objective-C and Swift, and PE's load configuration and TLS directory
type Root struct {
	Place
	// Size, if it is not 0, makes a root of all that lies in so many bytes and of all that they point to.
	Size uint64
	Kind format.RootKind
}

// Reference is a use that neither the instructions nor Metadata.Pointers show. By kind:
//
//   - pointer: a word of data, not of a GOT, that the loader binds to an import
//   - offset: a distance or an RVA in data whose layout the reader knows, as in Go's types or MSVC's RTTI
//   - exception: from a function to what its unwind entry and exception table name. That is the personality
//     routine, the type info of its catch clauses or the word that points to it, landing pads in
//     another function, funclets, and PE's chained fragments.
//   - method: from a Go type to a method in its method table
type Reference struct {
	From, To Place // From is any byte of the user; for a pointer, it is the word itself
	Kind     format.ReferenceKind
}

// Relocation is a reference that the linker resolves.
type Relocation struct {
	From   uint64 // the address of the bytes that it patches
	Symbol Place  // where its symbol starts, without the Thumb bit; an undefined symbol is an import
	Addend int64  // 0 if InPlace
	// Section says that the symbol is a section's or a local label, so that only the addend tells what is meant.
	Section bool
	// InPlace says that the addend is in the patched bytes (SHT_REL).
	InPlace bool
}

// At returns the place of an address in memory.
func At(address uint64) Place { return Place{Address: address} }

// Place returns the owner of an entry as a place. It reports false if the entry serves no single symbol.
func (e Entry) Place() (Place, bool) {
	if e.Import {
		return Place{Address: e.Owner, Space: InImports}, true
	}
	return At(e.Owner), e.Kind == format.RangeContent
}

// AddRoot records a root. It does nothing if g is nil.
func (g *Graph) AddRoot(kind format.RootKind, place Place, size uint64) {
	if g != nil {
		g.Roots = append(g.Roots, Root{Place: place, Size: size, Kind: kind})
	}
}

// AddReference records a reference. It does nothing if g is nil.
func (g *Graph) AddReference(kind format.ReferenceKind, from, to Place) {
	if g != nil {
		g.References = append(g.References, Reference{From: from, To: to, Kind: kind})
	}
}
