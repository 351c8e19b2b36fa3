package objfile

import "github.com/binsize/binsize/format"

// Metadata is what the tables of a binary say about its other bytes.
type Metadata struct {
	Entries []Entry
	// Pointers are the addresses that relocations put into data.
	Pointers []Pointer
	// Imports are the names of symbols that other modules define.
	Imports []string
	// Graph is filled in only if the caller sets it, since collecting it takes time and memory.
	Graph *Graph
	// Build is filled in along with Graph.
	Build BuildFacts

	// Fixed says that no relocation marks the pointers, as the binary runs only at its own addresses.
	Fixed bool
	// Unlinked says that code does not yet hold the addresses that it uses, and Pointers has them.
	Unlinked bool
	// Anchor is an address that code keeps in a register and reaches data from, or 0.
	Anchor uint64
}

// Entry is a part of a table, with the symbol that it serves: the function that an
// unwind entry describes, for example. Bytes in several entries with different
// owners count as shared. That happens where a linker tail-merges two names.
type Entry struct {
	FileOffset int64
	Size       int64
	// Owner is the address of any byte of what the entry serves. If Import is set,
	// it is an index in Imports. It is unused unless Kind is content.
	Owner  uint64
	Import bool
	// OfData says that Owner is the address of data. It matters only if the binary has SeparateCode.
	OfData bool
	Kind   format.RangeKind
}

// Pointer says that the data at From holds the address To.
type Pointer struct{ From, To uint64 }

// These are the owners to pass to [Metadata.Add] for bytes that serve no single symbol.
var (
	HeaderEntry  = Entry{Kind: format.RangeHeaders}
	SharedEntry  = Entry{Kind: format.RangeShared}
	PaddingEntry = Entry{Kind: format.RangePadding}
)

// ImportEntry returns the owner to pass to [Metadata.Add] for bytes that serve an import.
func ImportEntry(index int) Entry { return Entry{Owner: uint64(index), Import: true} }

// Add records an entry for some file bytes. It ignores the owner's offset and size.
func (m *Metadata) Add(offset, size int64, owner Entry) {
	owner.FileOffset, owner.Size = offset, size
	m.Entries = append(m.Entries, owner)
}

// AddWithin is [Metadata.Add] for the bytes between two offsets in a table.
// It leaves out any that lie past the end of the table.
func (m *Metadata) AddWithin(table Extent, from, to int, owner Entry) {
	to = min(to, len(table.Data))
	if from < to {
		m.Add(table.Offset+int64(from), int64(to-from), owner)
	}
}

// Serves records that some file bytes exist for the sake of what is at an address.
func (m *Metadata) Serves(offset, size int64, address uint64) {
	m.Add(offset, size, Entry{Owner: address})
}

// AddImport adds a name to Imports, and returns its index.
func (m *Metadata) AddImport(name string) int {
	m.Imports = append(m.Imports, name)
	return len(m.Imports) - 1
}

// ServesImport records that some file bytes exist for the sake of an import.
func (m *Metadata) ServesImport(offset, size int64, index int) {
	m.Add(offset, size, ImportEntry(index))
}

// Mark records that some file bytes are headers, padding or shared.
func (m *Metadata) Mark(offset, size int64, kind format.RangeKind) {
	m.Add(offset, size, Entry{Kind: kind})
}
