package attribute

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
)

// symtab is the symbols of a binary and its debug file.
type symtab struct {
	hasNames bool
	// sort prepares the rest. It can run while debug info is being inflated.
	sort func()
	all  []objfile.Symbol // by address, best name first
	// named is those of them that have names, and addresses is theirs.
	named     []debuginfo.Symbol
	addresses []uint64
}

func newSymtab(bin *objfile.Binary, symbols []objfile.Symbol) *symtab {
	symbols = slices.DeleteFunc(symbols, func(s objfile.Symbol) bool { return s.Section < 0 || int(s.Section) >= len(bin.Sections) })
	t := &symtab{all: symbols, hasNames: slices.ContainsFunc(symbols, func(s objfile.Symbol) bool { return s.Name != "" })}
	t.sort = sync.OnceFunc(t.index)
	return t
}

func (t *symtab) index() {
	t.all = interval.SortedBy(t.all, func(s *objfile.Symbol) uint64 { return s.Address }, func(a, b *objfile.Symbol) int {
		return cmp.Or(cmp.Compare(a.Section, b.Section), cmp.Compare(demerit(a), demerit(b)),
			strings.Compare(a.Name, b.Name), cmp.Compare(b.Size, a.Size), strings.Compare(b.File, a.File))
	})
	t.all = slices.CompactFunc(t.all, func(a, b objfile.Symbol) bool {
		return a.Address == b.Address && a.Section == b.Section && a.Name == b.Name
	})
	t.named, t.addresses = make([]debuginfo.Symbol, 0, len(t.all)), make([]uint64, 0, len(t.all))
	for _, s := range t.all {
		if s.Name != "" {
			t.named, t.addresses = append(t.named, debuginfo.Symbol{Name: s.Name, Size: s.Size, Strong: s.Strong}), append(t.addresses, s.Address)
		}
	}
}

// demerit orders the names of one address: sized before unsized, global before local, malloc before __libc_malloc.
func demerit(s *objfile.Symbol) int {
	n := 0
	for _, bad := range []bool{s.Name == "", s.Size == 0, s.Local, strings.HasPrefix(s.Name, "__")} {
		if n <<= 1; bad {
			n++
		}
	}
	return n
}

// at returns the named symbols that start at an address.
func (t *symtab) at(address uint64) []debuginfo.Symbol {
	t.sort()
	lo, _ := slices.BinarySearch(t.addresses, address)
	hi := lo
	for hi < len(t.addresses) && t.addresses[hi] == address {
		hi++
	}
	return t.named[lo:hi]
}

// from returns the symbols from an address on.
func (t *symtab) from(address uint64) []objfile.Symbol {
	return t.all[sort.Search(len(t.all), func(i int) bool { return t.all[i].Address >= address }):]
}
