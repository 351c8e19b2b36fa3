package annotate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/selection"
)

// BaseLines returns the target's lines in an older build, moved to where they are
// in the current build. read returns the local copy of a profile's source file.
func BaseLines(base *selection.Selection, current *format.Profile, target Target, lines []Line, read func(*format.Profile, string) checkout.File) []Line {
	oldFiles, newFiles := files(base.Profile), files(current)
	moves := diff.MatchPaths(oldFiles, newFiles)
	byKey := map[string]string{}
	for _, file := range newFiles {
		byKey[diff.PathKey(file)] = file
	}
	// Files whose paths differ only in a version have one key. Prefer those being annotated.
	for _, line := range lines {
		byKey[diff.PathKey(line.Path)] = line.Path
	}
	newPath := func(path string) string { return cmp.Or(byKey[moves.OldKey(path)], path) }

	if target.Path != "" && !slices.Contains(oldFiles, target.Path) {
		i := slices.IndexFunc(oldFiles, func(path string) bool { return newPath(path) == target.Path })
		if i < 0 {
			return nil
		}
		target.Path = oldFiles[i]
	}
	versions := func(oldPath string) (before, after checkout.File) {
		return read(base.Profile, oldPath), read(current, newPath(oldPath))
	}
	return follow(Measure(base, target), lines, newPath, versions)
}

// haveBothVersions reports whether the texts are those of the two builds. If they are
// equal and one is unchecked, both may have been read from the newer checkout.
func haveBothVersions(before, after checkout.File) bool {
	if before.Text == "" || after.Text == "" {
		return false
	}
	return before.Text != after.Text || before.State == checkout.Current && after.State == checkout.Current
}

// follow moves the lines of an old build to where they are in the current one.
//
// If both versions of a file are available, it compares their text. Otherwise it
// compares the bytes of each function's lines, and allows for one edit: the lines
// before it may have moved by one amount, and those after it by another.
func follow(old, current []Line, newPath func(string) string, versions func(oldPath string) (before, after checkout.File)) []Line {
	now := bodies(current, func(path string) string { return path })
	byText := map[string]func(int32) int32{}
	tried := map[string]bool{}
	for _, line := range old {
		path := newPath(line.Path)
		if tried[path] {
			continue
		}
		tried[path] = true
		if before, after := versions(line.Path); haveBothVersions(before, after) {
			byText[path] = alignText(before.Text, after.Text)
		}
	}
	var moved []Line
	for key, before := range bodies(old, newPath) {
		move := byText[key.path]
		if move == nil {
			move = align(before, now[key])
		}
		for number, bytes := range before {
			moved = append(moved, Line{Function: key.function, Path: key.path, Number: move(number), Bytes: bytes})
		}
	}
	return moved
}

// body identifies a function in a file, in a way that is stable between builds.
type body struct{ path, function string }

// bodies groups lines by function and number, after mapping their paths.
func bodies(lines []Line, path func(string) string) map[body]map[int32]Bytes {
	all := map[body]map[int32]Bytes{}
	for _, line := range lines {
		key := body{path(line.Path), diff.NameKey(line.Function)}
		if all[key] == nil {
			all[key] = map[int32]Bytes{}
		}
		sum := all[key][line.Number]
		sum.add(line.Bytes)
		all[key][line.Number] = sum
	}
	return all
}

// editCost is the penalty for assuming an edit, so that one or two lines that fit
// by chance are not enough.
const editCost = 2

// align returns the new number of each old line of a function. The lines of a
// function that was removed get 0, so that they do not land in another function.
func align(before, after map[int32]Bytes) func(int32) int32 {
	from, to := numbers(before), numbers(after)
	if len(from) == 0 || len(to) == 0 {
		return func(int32) int32 { return 0 }
	}
	// fit scores a shift of one line: a line with bytes is there, or even one with the same bytes.
	fit := func(line, shift int32) int {
		switch bytes, ok := after[line+shift]; {
		case !ok || line+shift < 1:
			return 0
		case bytes != before[line]:
			return 1
		}
		return 3
	}
	// Try each pair of shifts with the edit at each line. Of equal scores the first
	// wins, so lines stay where they are unless moving them fits better.
	shifts := []int32{0, to[0] - from[0], to[len(to)-1] - from[len(from)-1]}
	best := -1
	var bestHead, bestTail int32 // the shifts before the edit, and from it on
	var edit int32
	for _, head := range shifts {
		for _, tail := range shifts {
			score := 0
			for _, line := range from {
				score += fit(line, tail)
			}
			for i, line := range from {
				if score > best {
					best, bestHead, bestTail, edit = score, head, tail, line
				}
				score += fit(line, head) - fit(line, tail)
				if i == 0 {
					score -= editCost
				}
			}
		}
	}
	return func(line int32) int32 {
		switch {
		case line == 0:
			return 0
		case line < edit:
			return max(0, line+bestHead)
		}
		return max(0, line+bestTail)
	}
}

// numbers returns the lines that have a number, in order.
func numbers(lines map[int32]Bytes) []int32 {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(lines)), func(n int32) bool { return n == 0 })
}
