package report

import (
	"iter"
	"strings"

	"github.com/binsize/binsize/format"
)

// nameTable has the names in order. Those of C++ and Rust repeat long types so often that a
// browser would spend most of its time unpacking them. So each long argument of a template or
// function is stored once, as a part, and the texts that have it have [partMark] in its place.
type nameTable struct {
	Parts texts   `json:"parts"` // each comes after the parts that it has
	Names texts   `json:"names"`
	File  []int32 `json:"file"` // of each name, as [name.file]
}

type texts struct {
	Text   []string `json:"text"`
	Counts []int32  `json:"counts"` // how many parts each text has
	Parts  []int32  `json:"parts"`  // those of each text in turn
}

const (
	partMark = "\x7f"
	// minPart is the length of the shortest argument that becomes a part.
	minPart = 40
	// maxPartDepth bounds the work on a name that is nested very deeply.
	maxPartDepth = 32
)

// encodeNames makes the table of the names that some columns use, and changes those columns to
// refer to it. order has the names by their texts. Without share, there are no parts.
func encodeNames(names []name, order []int32, share bool, columns ...[]int32) nameTable {
	isUsed := make([]bool, len(names))
	for _, column := range columns {
		for _, id := range column {
			for ; id != format.None && !isUsed[id]; id = names[id].file {
				isUsed[id] = true
			}
		}
	}

	s := nameSplitter{partIDs: map[string]int32{}}
	depth := 0
	if share {
		depth = maxPartDepth
	}
	newIDs := make([]int32, len(names))
	for _, id := range order {
		if isUsed[id] {
			newIDs[id] = s.add(&s.table.Names, names[id].text, depth)
			s.table.File = append(s.table.File, names[id].file)
		}
	}
	renumber(s.table.File, newIDs)
	for _, column := range columns {
		renumber(column, newIDs)
	}
	return s.table
}

// renumber replaces each id of a column but None.
func renumber(column, newIDs []int32) {
	for i, id := range column {
		if id != format.None {
			column[i] = newIDs[id]
		}
	}
}

type nameSplitter struct {
	table   nameTable
	partIDs map[string]int32
}

// add adds a text to a list, and returns its index. Its parts are nested at most depth levels.
func (s *nameSplitter) add(to *texts, text string, depth int) int32 {
	var rest strings.Builder
	var parts []int32
	done := 0
	if depth > 0 && !strings.Contains(text, partMark) {
		for start, end := range longArguments(text) {
			id, ok := s.partIDs[text[start:end]]
			if !ok {
				id = s.add(&s.table.Parts, text[start:end], depth-1)
				s.partIDs[text[start:end]] = id
			}
			rest.WriteString(text[done:start] + partMark)
			parts, done = append(parts, id), end
		}
	}
	rest.WriteString(text[done:])
	to.Text, to.Counts, to.Parts = append(to.Text, rest.String()), append(to.Counts, int32(len(parts))), append(to.Parts, parts...)
	return int32(len(to.Text) - 1)
}

// longArguments yields where each outermost argument of at least [minPart] bytes starts and ends.
// Brackets that do not match only make it find fewer. The page's search relies on
// each argument having one of the characters "<>(), " before it and after it.
func longArguments(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		depth, start := 0, 0
		for i := range len(text) {
			c := text[i]
			endsArgument := depth == 1 && (c == ',' || c == '>' || c == ')')
			if endsArgument && i-start >= minPart && !yield(start, i) {
				return
			}
			switch {
			case c == '<' || c == '(':
				depth++
				if depth == 1 {
					start = i + 1
				}
			case c == '>' || c == ')':
				depth = max(0, depth-1)
			case depth == 1 && (c == ',' || c == ' ' && i == start):
				start = i + 1
			}
		}
	}
}
