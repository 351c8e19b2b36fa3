package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// shortenColumn is [shorten] for all the cells of a column. Where different
// cells would look the same, each keeps the part in which it differs from the others.
func shortenColumn(cells []string, limit int, kind Kind) []string {
	short := make([]string, len(cells))
	lookalikes := map[string][]string{}
	for i, cell := range cells {
		short[i] = shorten(cell, limit, kind)
		if short[i] != cell {
			lookalikes[short[i]] = append(lookalikes[short[i]], cell)
		}
	}
	distinct := map[string]string{}
	for _, texts := range lookalikes {
		slices.Sort(texts)
		if texts = slices.Compact(texts); len(texts) == 1 {
			continue
		}
		for i, text := range tellApart(texts, limit, kind) {
			distinct[texts[i]] = text
		}
	}
	for i, cell := range cells {
		if text, ok := distinct[cell]; ok {
			short[i] = text
		}
	}
	return short
}

// tellApart shortens sorted and distinct texts. It keeps the words of a name
// in which they differ or, failing that, the text around the first difference.
func tellApart(texts []string, limit int, kind Kind) []string {
	short := make([]string, len(texts))
	if kind == Name {
		for i, words := range differingWords(texts) {
			short[i] = shortenKeeping(texts[i], words, limit)
		}
	}
	count := map[string]int{}
	for _, text := range short {
		count[text]++
	}
	for i, text := range texts {
		if short[i] != "" && count[short[i]] == 1 {
			continue
		}
		at := 0 // where it parts from the text that is most like it
		for _, other := range texts[max(0, i-1):min(len(texts), i+2)] {
			if other != text {
				at = max(at, commonPrefix(text, other))
			}
		}
		short[i] = around(text, at, limit, kind)
	}
	return short
}

// word matches an identifier or a number, with what makes a type a pointer or a reference.
var word = regexp.MustCompile(`[\pL\pN_$]+[*&]*`)

// A span is the offsets at which a word starts and ends.
type span = []int

// differingWords returns, for each name, the words that tell it from all the others.
func differingWords(names []string) [][]span {
	words, differing := make([][]span, len(names)), make([][]span, len(names))
	all := make([]int, len(names))
	for i, name := range names {
		words[i], all[i] = word.FindAllStringIndex(name, -1), i
	}
	// The names of a set have the same words so far.
	sets := [][]int{all}
	for n := 0; len(sets) > 0; n++ {
		var next [][]int
		for _, set := range sets {
			byWord := map[string][]int{}
			for _, i := range set {
				if n < len(words[i]) {
					text := names[i][words[i][n][0]:words[i][n][1]]
					byWord[text] = append(byWord[text], i)
				}
			}
			for _, alike := range byWord {
				for _, i := range alike {
					if len(alike) < len(set) {
						differing[i] = append(differing[i], words[i][n])
					}
				}
				if len(alike) > 1 {
					next = append(next, alike)
				}
			}
		}
		sets = next
	}
	return differing
}

// keepMark encloses a word that [elide] must keep. No cell has it, because control characters are escaped.
const keepMark = "\x00"

// shortenKeeping is [shortenName] for a name of which some words must stay. It returns "" if they do not fit.
func shortenKeeping(name string, words []span, limit int) string {
	marked := name
	for _, w := range slices.Backward(words) {
		marked = marked[:w[0]] + keepMark + marked[w[0]:w[1]] + keepMark + marked[w[1]:]
	}
	short := shortenName(marked, limit)
	for _, w := range words {
		if !strings.Contains(short, keepMark+name[w[0]:w[1]]+keepMark) {
			return ""
		}
	}
	return strings.ReplaceAll(short, keepMark, "")
}

// abridge returns what stands for an elided text: an ellipsis, with the marked words within it.
func abridge(text string) string {
	var b strings.Builder
	for i, part := range strings.Split(text, keepMark) {
		if i%2 == 1 {
			b.WriteString(keepMark + part + keepMark)
		} else if part != "" {
			b.WriteString(ellipsis)
		}
	}
	return b.String()
}

// commonPrefix returns the length in bytes of the characters that two texts start with.
func commonPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return n
}

// around shortens s to the text around an offset, and to the end of a path or the start of any other text.
func around(s string, at, limit int, kind Kind) string {
	context := tail(s[:at], limit/6)
	before, rest := s[:at-len(context)], s[at-len(context):]
	switch {
	case kind == Path && before != "":
		before = ellipsis
	case kind != Path:
		before = shorten(before, limit/3, Source)
	}
	room := limit - width(before)
	if kind != Path || width(rest) <= room {
		return before + shorten(rest, room, Source)
	}
	start := head(rest, room/2)
	return before + start + ellipsis + tail(rest, room-1-width(start))
}
