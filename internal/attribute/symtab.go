package attribute

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/binsize/binsize/internal/attribute/regions"
	"github.com/binsize/binsize/internal/base/radix"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
)

// symbolTable has the symbols of a binary and of its debug file. It is safe for concurrent use.
//
// It is sorted on first use, so that one core can do that while another inflates the debug info.
type symbolTable struct {
	bin      *objfile.Binary
	hasNames bool

	once sync.Once
	all  []objfile.Symbol // by address, and then the best name first
	// named has those of them that have a name, and addresses has their addresses.
	named     []debuginfo.Symbol
	addresses []uint64
	// markers has the addresses that markers such as __bss_start name, in order. Those are not in all.
	markers []uint64
}

func newSymbolTable(bin *objfile.Binary, fromDebugFile []objfile.Symbol, warn func(error)) *symbolTable {
	symbols := append(bin.Symbols(warn), fromDebugFile...)
	symbols = append(symbols, regions.Reserved(bin, symbols)...)
	symbols = slices.DeleteFunc(symbols, func(s objfile.Symbol) bool { return s.Section < 0 || int(s.Section) >= len(bin.Sections) })
	return &symbolTable{bin: bin, all: symbols, hasNames: slices.ContainsFunc(symbols, func(s objfile.Symbol) bool { return s.Name != "" && s.Role != objfile.Marker })}
}

// prepare sorts the table, unless that has been done.
func (t *symbolTable) prepare() { t.once.Do(t.sort) }

func (t *symbolTable) sort() {
	t.all = radix.Sorted(t.all, func(s *objfile.Symbol) uint64 { return s.Address }, compareAtOneAddress)
	t.all = slices.CompactFunc(t.all, func(a, b objfile.Symbol) bool {
		return a.Address == b.Address && a.Section == b.Section && a.Name == b.Name
	})
	boundBlobs(t.bin, t.all)
	t.separateMarkers()
	t.named = make([]debuginfo.Symbol, 0, len(t.all))
	t.addresses = make([]uint64, 0, len(t.all))
	for _, s := range t.all {
		if s.Name != "" {
			t.named = append(t.named, debuginfo.Symbol{Name: s.Name, Size: s.Size, Strong: s.Strong})
			t.addresses = append(t.addresses, s.Address)
		}
	}
}

// separateMarkers removes the markers from the table, and keeps their addresses. It also removes a
// label in data where a variable starts, since that is a marker by another name.
func (t *symbolTable) separateMarkers() {
	kept := t.all[:0]
	for _, s := range t.all {
		if s.Role == objfile.Marker && s.Size == 0 {
			t.markers = append(t.markers, s.Address)
			continue
		}
		if last := len(kept) - 1; last < 0 || s.Role != objfile.Label || !s.Data || kept[last].Address != s.Address || kept[last].Role != objfile.Definition {
			kept = append(kept, s)
		}
	}
	t.all = kept
}

// markerAfter returns the lowest address of a marker above an address.
func (t *symbolTable) markerAfter(address uint64) (uint64, bool) {
	t.prepare()
	i, _ := slices.BinarySearch(t.markers, address+1)
	if i == len(t.markers) {
		return 0, false
	}
	return t.markers[i], true
}

// isComplete reports whether the table also has the static functions and variables, and not only exports.
func (t *symbolTable) isComplete() bool {
	return slices.ContainsFunc(t.symbols(), func(s objfile.Symbol) bool {
		return s.Local && s.Name != "" && (s.Size == 0 || !t.bin.MergedSections) // A resource of Windows has a size.
	})
}

// compareAtOneAddress puts the better name first: a symbol with a size before one
// without, a definition before a label, a global before a local, and "malloc" before "__libc_malloc".
func compareAtOneAddress(a, b *objfile.Symbol) int {
	return cmp.Or(
		cmp.Compare(a.Section, b.Section),
		falseFirst(a.Name == "", b.Name == ""),
		falseFirst(a.Size == 0, b.Size == 0),
		cmp.Compare(a.Role, b.Role),
		falseFirst(a.Local, b.Local),
		falseFirst(strings.HasPrefix(a.Name, "__"), strings.HasPrefix(b.Name, "__")),
		strings.Compare(a.Name, b.Name),
		cmp.Compare(b.Size, a.Size),
		strings.Compare(b.File, a.File),
	)
}

// falseFirst is a comparison function that orders false before true.
func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// symbols returns all the symbols, by address.
func (t *symbolTable) symbols() []objfile.Symbol {
	t.prepare()
	return t.all
}

// from returns the symbols from an address on.
func (t *symbolTable) from(address uint64) []objfile.Symbol {
	all := t.symbols()
	return all[sort.Search(len(all), func(i int) bool { return all[i].Address >= address }):]
}

// namedAt returns the named symbols that start at an address, with the best name first.
func (t *symbolTable) namedAt(address uint64) []debuginfo.Symbol {
	t.prepare()
	lo, _ := slices.BinarySearch(t.addresses, address)
	hi := lo
	for hi < len(t.addresses) && t.addresses[hi] == address {
		hi++
	}
	return t.named[lo:hi]
}
