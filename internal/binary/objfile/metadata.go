package objfile

import "github.com/binsize/binsize/format"

// Metadata is what the tables of a binary say about its other bytes.
type Metadata struct {
	Entries []Entry
	// Pointers are the addresses that relocations put into data.
	Pointers []Pointer
	// Imports are the names of symbols that other modules define.
	Imports []string

	// Fixed says that no relocation marks the pointers, as the binary runs only at its own addresses.
	Fixed bool
	// Unlinked says that code does not yet hold the addresses that it uses, and Pointers has them.
	Unlinked bool
	// Anchor is an address that code keeps in a register and reaches data from, or 0.
	Anchor uint64
}

// Entry is a stretch of a table, and whom it serves. Entries that overlap and
// serve different owners, such as a name that ends another, are shared.
type Entry struct {
	FileOffset int64
	Size       int64
	// Owner is the address of any byte of what the entry serves, or with Import,
	// an index in Imports. It is unused unless Kind is content.
	Owner  uint64
	Import bool
	Kind   format.RangeKind
}

// Pointer says that the data at From holds the address To.
type Pointer struct{ From, To uint64 }

// The owners of entries that serve no one symbol.
var (
	headerEntry  = Entry{Kind: format.RangeHeaders}
	sharedEntry  = Entry{Kind: format.RangeShared}
	paddingEntry = Entry{Kind: format.RangePadding}
)

// importEntry is the owner of the entries that serve an import.
func importEntry(index int) Entry { return Entry{Owner: uint64(index), Import: true} }

// add records that some file bytes have the owner of another entry.
func (m *Metadata) add(offset, size int64, owner Entry) {
	owner.FileOffset, owner.Size = offset, size
	m.Entries = append(m.Entries, owner)
}

// give is add for what a table has between two offsets.
func (m *Metadata) give(table extent, from, to int, owner Entry) {
	if to = min(to, len(table.data)); from < to {
		m.add(table.offset+int64(from), int64(to-from), owner)
	}
}

// serves records that some file bytes exist for the sake of what is at an address.
func (m *Metadata) serves(offset, size int64, address uint64) {
	m.add(offset, size, Entry{Owner: address})
}

// addImport returns the index by which servesImport refers to a name.
func (m *Metadata) addImport(name string) int {
	m.Imports = append(m.Imports, name)
	return len(m.Imports) - 1
}

// servesImport records that some file bytes exist for the sake of an import.
func (m *Metadata) servesImport(offset, size int64, index int) {
	m.add(offset, size, importEntry(index))
}

// mark records that some file bytes are headers, padding or shared.
func (m *Metadata) mark(offset, size int64, kind format.RangeKind) {
	m.add(offset, size, Entry{Kind: kind})
}
