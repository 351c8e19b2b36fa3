package e2e

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// questions are asked of the profile of a damaged input, whose contents are odd but must be valid.
var questions = []string{
	"binsize-convert -o -", "binsize-convert -o - --format pprof --domain vm", "binsize-convert -o - --format html",
	"binsize-convert -o - --format csv --per-instruction", "binsize-query explain", "binsize-query tree --domain vm",
	"binsize-query top --by function",
}

// FuzzCommands reaches what has no target of its own: the search for debug
// files, split and shared DWARF, debug maps, archives, and all later stages.
func FuzzCommands(f *testing.F) {
	all := slices.Concat(victims...)
	for i, victim := range all {
		f.Add(uint8(i), uint8(i), intact(f, victim))
	}
	f.Fuzz(func(t *testing.T, victim, question uint8, data []byte) {
		dir := t.TempDir()
		out := filepath.Join(dir, "out.binsize")
		call := func(line ...string) error { return commands[line[0]](line[1:], nil, io.Discard, io.Discard) }
		args := layOut(t, dir, all[int(victim)%len(all)], data)
		if err := call(append([]string{"binsize-extract", "--offline", "-o", out}, args...)...); err != nil {
			if strings.Contains(err.Error(), out) {
				t.Fatalf("the error blames the output: %v", err)
			}
			return
		}
		testenv.Must(t, call("binsize-query", "verify", out))
		_ = call(append(strings.Fields(questions[int(question)%len(questions)]), out)...)
	})
}
