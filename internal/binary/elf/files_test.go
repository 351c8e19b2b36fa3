package elf

import (
	"debug/elf"
	"strings"
	"testing"
)

// The orders are those that readelf shows for each linker.
func TestFilesOfLocalSymbols(t *testing.T) {
	entries := map[string]symbolEntry{
		"static": {kind: elf.STT_FUNC, local: true},
		"hidden": {kind: elf.STT_FUNC, local: true, hidden: true},
		"global": {kind: elf.STT_FUNC},
	}
	for _, c := range []struct {
		name, table, want string
		isProgram         bool
	}{
		{"plain", "static a.c static b.c static global", "- a.c b.c -", true},
		{"lld, with an object that names no file", "a.c static hidden static hidden b.c static", "a.c a.c - - b.c", true},
		{"lld, with a version script", "a.c static hidden static", "a.c a.c a.c", false},
		{"gold", "a.c static crtstuff.c static hidden hidden", "a.c crtstuff.c - -", false},
	} {
		files := fileTracker{isProgram: c.isProgram}
		var got []string
		for word := range strings.FieldsSeq(c.table) {
			entry, ok := entries[word]
			if !ok {
				files.next(symbolEntry{kind: elf.STT_FILE, local: true}, word)
			} else if file := files.next(entry, word); file != "" {
				got = append(got, file)
			} else {
				got = append(got, "-")
			}
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
