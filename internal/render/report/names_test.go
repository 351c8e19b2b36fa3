package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
)

// expand puts a text together as the page does.
func (t *nameTable) expand(from *texts, i int32) string {
	first := 0
	for _, count := range from.Counts[:i] {
		first += int(count)
	}
	rest, text := from.Text[i], ""
	for _, part := range from.Parts[first:][:from.Counts[i]] {
		before, after, _ := strings.Cut(rest, partMark)
		text, rest = text+before+t.expand(&t.Parts, part), after
	}
	return text + rest
}

const longType = "std::basic_string<char, std::char_traits<char>, std::allocator<char> >"

func encodeTexts(all ...string) nameTable {
	var names []name
	var ids []int32
	for i, text := range all {
		names, ids = append(names, name{text, format.None}), append(ids, int32(i))
	}
	return encodeNames(names, ids, true, slices.Clone(ids))
}

func TestNamesShareLongArguments(t *testing.T) {
	table := encodeTexts("f<int, "+longType+">("+longType+")", "g("+longType+")")
	if want := []string{"f<int, " + partMark + ">(" + partMark + ")", "g(" + partMark + ")"}; !slices.Equal(table.Names.Text, want) {
		t.Errorf("the names are %q, want %q", table.Names.Text, want)
	}
	if !slices.Equal(table.Parts.Text, []string{longType}) {
		t.Errorf("the parts are %q", table.Parts.Text)
	}
}

func FuzzNamesComeBack(f *testing.F) {
	for _, text := range []string{"operator>>(" + longType + ")", "operator<(" + longType, "f(" + longType + partMark + ")", strings.Repeat("a<", 99) + longType + strings.Repeat(">", 99)} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table := encodeTexts(text)
		if got := table.expand(&table.Names, 0); got != text {
			t.Errorf("%q became %q", text, got)
		}
	})
}
