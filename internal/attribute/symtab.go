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
	hasNames bool

	once sync.Once
	all  []objfile.Symbol // by address, and then the best name first
	// named has those of them that have a name, and addresses has their addresses.
	named     []debuginfo.Symbol
	addresses []uint64
}

func newSymbolTable(bin *objfile.Binary, fromDebugFile []objfile.Symbol, warn func(error)) *symbolTable {
	symbols := append(bin.Symbols(warn), fromDebugFile...)
	symbols = append(symbols, regions.Reserved(bin, symbols)...)
	symbols = slices.DeleteFunc(symbols, func(s objfile.Symbol) bool { return s.Section < 0 || int(s.Section) >= len(bin.Sections) })
	return &symbolTable{all: symbols, hasNames: slices.ContainsFunc(symbols, func(s objfile.Symbol) bool { return s.Name != "" })}
}

// prepare sorts the table, unless that has been done.
func (t *symbolTable) prepare() { t.once.Do(t.sort) }

func (t *symbolTable) sort() {
	t.all = radix.Sorted(t.all, func(s *objfile.Symbol) uint64 { return s.Address }, compareAtOneAddress)
	t.all = slices.CompactFunc(t.all, func(a, b objfile.Symbol) bool {
		return a.Address == b.Address && a.Section == b.Section && a.Name == b.Name
	})
	t.named = make([]debuginfo.Symbol, 0, len(t.all))
	t.addresses = make([]uint64, 0, len(t.all))
	for _, s := range t.all {
		if s.Name != "" {
			t.named = append(t.named, debuginfo.Symbol{Name: s.Name, Size: s.Size, Strong: s.Strong})
			t.addresses = append(t.addresses, s.Address)
		}
	}
}

// compareAtOneAddress puts the better name first: a symbol with a size before one
// without, a global before a local, and "malloc" before "__libc_malloc".
func compareAtOneAddress(a, b *objfile.Symbol) int {
	return cmp.Or(
		cmp.Compare(a.Section, b.Section),
		falseFirst(a.Name == "", b.Name == ""),
		falseFirst(a.Size == 0, b.Size == 0),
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
