package annotate

import (
	"maps"
	"slices"

	"github.com/binsize/binsize/internal/diff"
)

// Follow moves the lines of an old build to where they are in the current one.
// newPath gives the current path of an old file.
//
// A profile has no source text, so this goes by the bytes: a function's first
// lines may have moved by one amount, and the lines after an edit by another.
func Follow(old, current []Line, newPath func(string) string) []Line {
	type body struct{ path, function string }
	costs := func(lines []Line, path func(string) string) map[body]map[int32]Bytes {
		bodies := map[body]map[int32]Bytes{}
		for _, line := range lines {
			key := body{path(line.Path), diff.NameKey(line.Function)}
			if bodies[key] == nil {
				bodies[key] = map[int32]Bytes{}
			}
			line.add(bodies[key][line.Number])
			bodies[key][line.Number] = line.Bytes
		}
		return bodies
	}
	now := costs(current, func(path string) string { return path })
	var moved []Line
	for key, before := range costs(old, newPath) {
		move := align(before, now[key])
		for number, bytes := range before {
			moved = append(moved, Line{Function: key.function, Path: key.path, Number: move(number), Bytes: bytes})
		}
	}
	return moved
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
