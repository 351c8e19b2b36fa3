package annotate

import (
	"maps"
	"slices"

	"github.com/binsize/binsize/internal/analysis/diff"
)

// Follow moves the lines of an old build to where they are in the current one.
// newPath gives the current path of an old file, and source a file's text.
//
// If both versions of a file are at hand, their text decides. Otherwise the
// bytes do: a function's first lines may have moved by one amount, and the
// lines after an edit by another.
func Follow(old, current []Line, newPath func(string) string, source func(string) (string, bool)) []Line {
	now := bodies(current, func(path string) string { return path })
	byText := map[string]func(int32) int32{}
	for _, line := range old {
		path := newPath(line.Path)
		if _, tried := byText[path]; !tried {
			before, haveBefore := source(line.Path)
			after, haveAfter := source(path)
			// The same text may well be the same file, which has only the later version.
			if byText[path] = nil; haveBefore && haveAfter && before != after {
				byText[path] = alignText(before, after)
			}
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

// body is a function in a file, by a name that is the same in each build.
type body struct{ path, function string }

func bodies(lines []Line, path func(string) string) map[body]map[int32]Bytes {
	all := map[body]map[int32]Bytes{}
	for _, line := range lines {
		key := body{path(line.Path), diff.NameKey(line.Function)}
		if all[key] == nil {
			all[key] = map[int32]Bytes{}
		}
		line.add(all[key][line.Number])
		all[key][line.Number] = line.Bytes
	}
	return all
}

// editCost keeps a line or two that fit by chance from passing for an edit.
const editCost = 2

// align returns the new number of each old line of a function. The lines of a
// function that is gone get 0, so that they do not land in another.
func align(before, after map[int32]Bytes) func(int32) int32 {
	from, to := numbers(before), numbers(after)
	if len(from) == 0 || len(to) == 0 {
		return func(int32) int32 { return 0 }
	}
	fit := func(line, shift int32) int {
		switch bytes, ok := after[line+shift]; {
		case !ok || line+shift < 1:
			return 0
		case bytes != before[line]:
			return 1
		}
		return 3
	}
	// The first of equally good answers wins, so lines stay put unless moving them explains more.
	shifts := []int32{0, to[0] - from[0], to[len(to)-1] - from[len(from)-1]}
	best, bestHead, bestTail, edit := -1, int32(0), int32(0), int32(0)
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
