package builder

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/radix"
)

const (
	// maxCompared is the number of texts up to which comparing them is the fastest way to sort them.
	maxCompared = 8
	// keySize is how many bytes of a text fit in one key of the radix sort.
	keySize = 8
)

// sortStrings returns the used texts in order, and the new id of each.
func sortStrings(texts []string, used []bool) ([]string, idMap) {
	order := memory.Make[radix.Entry](0, len(texts))
	for id := range texts {
		if used[id] {
			order = append(order, radix.Entry{Index: int32(id)})
		}
	}
	sortFrom(texts, order, 0)
	sorted := make([]string, len(order))
	ids := make(idMap, len(texts))
	for row, e := range order {
		sorted[row] = texts[e.Index]
		ids[e.Index] = int32(row)
	}
	return sorted, ids
}

// sortFrom orders texts that are equal up to an offset. It sorts them by the next
// few bytes, and then recurses into each group that is still tied. Names share
// long prefixes, which a comparison sort would read again and again.
func sortFrom(texts []string, order []radix.Entry, offset int) {
	longest := 0
	if len(order) > maxCompared {
		for i := range order {
			text := texts[order[i].Index]
			order[i].Key = keyAt(text, offset)
			longest = max(longest, len(text))
		}
	}
	if len(order) <= maxCompared || longest <= offset {
		slices.SortFunc(order, func(a, b radix.Entry) int { return strings.Compare(texts[a.Index], texts[b.Index]) })
		return
	}
	radix.SortEntries(order)
	for len(order) > 0 {
		tied := radix.EqualKeys(order)
		order = order[len(tied):]
		if len(tied) > 1 {
			sortFrom(texts, tied, offset+keySize)
		}
	}
}

// keyAt returns the bytes at an offset as a number that sorts like them. Bytes past the end count as zero.
func keyAt(text string, offset int) uint64 {
	if offset+keySize <= len(text) {
		return binary.BigEndian.Uint64([]byte(text[offset : offset+keySize]))
	}
	var padded [keySize]byte
	copy(padded[:], text[min(offset, len(text)):])
	return binary.BigEndian.Uint64(padded[:])
}
