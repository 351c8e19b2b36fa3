package objfile

import (
	"bytes"
	"fmt"

	"github.com/binsize/binsize/internal/base/cursor"
)

// baseNameBytes leaves room for a small file in which many local symbols share a long name.
const baseNameBytes = 64 << 20

// ErrLongNames means that a table has used up its [NameBudget].
var ErrLongNames = fmt.Errorf("its names come to more than the limit of %d MiB plus %d times the file's size", baseNameBytes>>20, MaxOverlap)

// NameBudget is how many more bytes of names a table may have. Its entries can all
// point into one long string, so nothing else keeps the work in proportion to the file.
type NameBudget int64

// NameBudget returns the budget for one of the binary's tables.
func (b *Binary) NameBudget() NameBudget {
	return NameBudget(baseNameBytes + MaxOverlap*int64(len(b.Data)))
}

// Spend charges for a name of some length. It fails with [ErrLongNames].
func (n *NameBudget) Spend(length int) error {
	*n -= NameBudget(length)
	if *n < 0 {
		return ErrLongNames
	}
	return nil
}

// StringAt is [cursor.StringAt], and charges for the bytes that it searched.
func (n *NameBudget) StringAt(table []byte, offset uint64) (string, error) {
	rest := table[min(offset, uint64(len(table))):]
	end := bytes.IndexByte(rest, 0)
	if end < 0 {
		return "", n.Spend(len(rest))
	}
	return cursor.String(rest[:end]), n.Spend(end)
}
