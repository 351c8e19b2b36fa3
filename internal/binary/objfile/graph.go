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

// Root is something that the loader, the processor or the runtime uses although nothing refers to it.
type Root struct {
	Place
	// Size, if it is not 0, makes a root of all that lies in so many bytes and of all that they point to.
	Size uint64
	Kind RootKind
}

// RootKind says why something is a root.
type RootKind uint8

// The kinds of root.
const (
	RootEntry          RootKind = iota // e_entry, AddressOfEntryPoint, LC_MAIN, Wasm's start function
	RootExport                         // a defined dynamic symbol, or an entry of an export table or trie
	RootInitializer                    // DT_INIT, .preinit_array, .init_array, .ctors, __mod_init_func, __init_offsets, .CRT$XC*, IRELATIVE resolvers
	RootFinalizer                      // DT_FINI, .fini_array, .dtors, __mod_term_func
	RootThreadCallback                 // PE's TLS callbacks
	RootVector                         // a vector table (.isr_vector, .vectors, .vector_table, …), with its Size
	RootTable                          // a function in an element segment of WebAssembly
	RootRuntime                        // kept for the loader or runtime: SHF_GNU_RETAIN, S_ATTR_NO_DEAD_STRIP, ObjC and Swift lists, PE's load configuration and TLS directory
)

// Reference is a use that neither the instructions nor Metadata.Pointers show.
type Reference struct {
	From, To Place // From is any byte of the user; for a pointer, it is the word itself
	Kind     ReferenceKind
}

// ReferenceKind says how one thing uses another.
type ReferenceKind uint8

// The kinds of reference.
const (
	// ReferencePointer is a word of data (not of a GOT) that the loader binds to an import.
	ReferencePointer ReferenceKind = iota
	// ReferenceOffset is a distance or an RVA in data whose layout the reader knows: Go's
	// typelinks and nameOff/typeOff, MSVC's RTTI, Swift's and Objective-C's relative pointers.
	ReferenceOffset
	// ReferenceException leads from a function to what its unwind entry and exception table name: the
	// personality routine or handler, the type info of its catch clauses (for an indirect encoding, give the
	// address of the word), landing pads in another function, funclets, and PE's chained fragments.
	ReferenceException
	// ReferenceMethod leads from a Go type to a method in its method table.
	ReferenceMethod
)

// Relocation is a reference that the linker resolves.
type Relocation struct {
	From   uint64 // the address of the bytes that it patches
	Symbol Place  // where its symbol starts, without the Thumb bit; an undefined symbol is an import
	Addend int64  // 0 if InPlace
	Type   uint32 // as in the file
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
func (g *Graph) AddRoot(kind RootKind, place Place, size uint64) {
	if g != nil {
		g.Roots = append(g.Roots, Root{Place: place, Size: size, Kind: kind})
	}
}

// AddReference records a reference. It does nothing if g is nil.
func (g *Graph) AddReference(kind ReferenceKind, from, to Place) {
	if g != nil {
		g.References = append(g.References, Reference{From: from, To: to, Kind: kind})
	}
}
