package attribute

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/memory"
)

// fewTexts is the number up to which comparing texts is the fastest way to sort them.
const fewTexts = 8

// sortStrings returns the used strings in order, and where each went.
func sortStrings(texts []string, used []bool) ([]string, renumbering) {
	order := memory.Make[interval.Span](0, len(texts))
	for i := range texts {
		if used[i] {
			order = append(order, interval.Span{ID: int32(i)})
		}
	}
	sortFrom(texts, order, 0)
	sorted, ids := make([]string, len(order)), make(renumbering, len(texts))
	for id, s := range order {
		sorted[id], ids[s.ID] = texts[s.ID], int32(id)
	}
	return sorted, ids
}

// sortFrom orders texts that agree up to an offset, by eight bytes at a time.
// Names share long prefixes, which a comparison would read again and again.
func sortFrom(texts []string, order []interval.Span, offset int) {
	longest := 0
	for i := 0; i < len(order) && len(order) > fewTexts; i++ {
		text := texts[order[i].ID]
		order[i].Lo, longest = wordAt(text, offset), max(longest, len(text))
	}
	if longest <= offset {
		slices.SortFunc(order, func(a, b interval.Span) int { return strings.Compare(texts[a.ID], texts[b.ID]) })
		return
	}
	for interval.Sort(order); len(order) > 0; {
		n := 1
		for n < len(order) && order[n].Lo == order[0].Lo {
			n++
		}
		if n > 1 {
			sortFrom(texts, order[:n], offset+8)
		}
		order = order[n:]
	}
}

// wordAt returns the eight bytes at an offset as a number that sorts like them. Those past the end are zero.
func wordAt(text string, offset int) uint64 {
	if offset+8 <= len(text) {
		return binary.BigEndian.Uint64([]byte(text[offset : offset+8]))
	}
	var word [8]byte
	copy(word[:], text[min(offset, len(text)):])
	return binary.BigEndian.Uint64(word[:])
}
