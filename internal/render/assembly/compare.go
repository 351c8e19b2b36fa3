package assembly

import (
	"cmp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// Status says in which builds an instruction is.
type Status string

// The statuses.
const (
	Same    Status = "same"
	Added   Status = "added"
	Removed Status = "removed"
)

// Change is the instructions of a function in two builds.
type Change struct {
	Name, Module  string
	OldSize, Size int64 // 0 in a build that lacks the function
	Rows          []Row
}

// Row is an instruction of the new build, or a removed one of the old build.
type Row struct {
	Instruction
	Status Status
}

// Compare pairs the functions of two listings, and then their instructions. Two instructions
// are the same if they differ only in addresses, and those lead to things with the same names.
func Compare(before, after []Function) []Change {
	var changes []Change
	for _, p := range pair(before, after) {
		changes = append(changes, Change{
			Name: cmp.Or(p.after.Name, p.before.Name), Module: cmp.Or(p.after.Module, p.before.Module),
			OldSize: p.before.Size, Size: p.after.Size, Rows: align(p.before.Instructions, p.after.Instructions),
		})
	}
	return changes
}

type versions struct{ before, after Function }

// pair matches functions by name. Of several with one name, it prefers those of the same module and file, and else goes by their order.
func pair(before, after []Function) []versions {
	pairs := make([]versions, len(after))
	for i, f := range after {
		pairs[i].after = f
	}
	before = slices.Clone(before)
	for _, keyOf := range []func(Function) [3]string{
		func(f Function) [3]string { return [3]string{diff.NameKey(f.Name), srcpath.Base(f.Path), f.Module} },
		func(f Function) [3]string { return [3]string{diff.NameKey(f.Name), srcpath.Base(f.Path)} },
		func(f Function) [3]string { return [3]string{diff.NameKey(f.Name)} },
	} {
		free := map[[3]string][]int{}
		for i := range pairs {
			if key := keyOf(pairs[i].after); pairs[i].before.Size == 0 {
				free[key] = append(free[key], i)
			}
		}
		before = slices.DeleteFunc(before, func(f Function) bool {
			key := keyOf(f)
			if len(free[key]) == 0 {
				return false
			}
			pairs[free[key][0]].before, free[key] = f, free[key][1:]
			return true
		})
	}
	if len(pairs) == 1 && len(before) == 1 && pairs[0].before.Size == 0 { // Its parameters have changed.
		return []versions{{before[0], after[0]}}
	}
	for _, f := range before {
		pairs = append(pairs, versions{before: f})
	}
	return pairs
}

// alignTimeout bounds the search for the shortest diff of a huge function. After it, the diff is longer but still right.
const alignTimeout = 10 * time.Second

func align(before, after []Instruction) []Row {
	// The library compares text, so each distinct instruction becomes a character.
	var keys intern.Table[string]
	characters := func(list []Instruction) []rune {
		const firstAfterSurrogates = 0xe000
		text := make([]rune, len(list))
		for i := range list {
			text[i] = firstAfterSurrogates + keys.ID(list[i].key)
		}
		return text
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = alignTimeout
	var rows []Row
	take := func(list []Instruction, n int, status Status) []Instruction {
		for _, in := range list[:n] {
			rows = append(rows, Row{in, status})
		}
		return list[n:]
	}
	for _, edit := range differ.DiffMainRunes(characters(before), characters(after), false) {
		switch n := utf8.RuneCountInString(edit.Text); edit.Type {
		case diffmatchpatch.DiffDelete:
			before = take(before, n, Removed)
		case diffmatchpatch.DiffInsert:
			after = take(after, n, Added)
		case diffmatchpatch.DiffEqual:
			before, after = before[n:], take(after, n, Same)
		}
	}
	return rows
}
