package report

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/binsize/binsize/format"
)

// encodeNames makes the table of the names that some columns use, and changes those columns to
// refer to it. order has the names by their texts. With share, names share their starts.
func encodeNames(names []name, order []int32, share bool, columns ...[]int32) nameTable {
	isUsed := make([]bool, len(names))
	for _, column := range columns {
		for _, id := range column {
			for ; id != format.None && !isUsed[id]; id = names[id].file {
				isUsed[id] = true
			}
		}
	}

	var table nameTable
	newIDs := make([]int32, len(names))
	previous := ""
	for _, id := range order {
		if !isUsed[id] {
			continue
		}
		newIDs[id] = int32(len(table.Tail))
		text := strings.ToValidUTF8(names[id].text, "\uFFFD")
		start := commonStart(previous, text)
		table.Shared = append(table.Shared, utf16Length(start))
		table.Tail = append(table.Tail, text[len(start):])
		table.File = append(table.File, names[id].file)
		if share {
			previous = text
		}
	}
	renumber(table.File, newIDs)
	for _, column := range columns {
		renumber(column, newIDs)
	}
	return table
}

// renumber replaces each id of a column but None.
func renumber(column, newIDs []int32) {
	for i, id := range column {
		if id != format.None {
			column[i] = newIDs[id]
		}
	}
}

// commonStart returns the whole characters that two texts start with.
func commonStart(a, b string) string {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(b) && !utf8.RuneStart(b[n]) {
		n--
	}
	return b[:n]
}

// utf16Length returns the length that a text has in JavaScript.
func utf16Length(text string) int32 {
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return int32(length)
}
