package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A function without a name is known by its address, as in sub_1a2b0, or by its
// index, as in func[123]. Any change before it gives it another number. So such
// functions are paired by their sizes and their order, much as lines are in Paul
// Heckel's "A Technique for Isolating Differences Between Files".

// nameless is the row of a function without a name.
type nameless struct {
	row    int
	number uint64
	bytes  int64
	// partner is its index in the other build's list, or unpaired.
	partner int
}

const unpaired = -1

// pairNameless gives each nameless function the key of its partner in the next build, or else a key of its own.
func pairNameless(builds []Build, keys []buildKeys) {
	var after []nameless
	for b := len(builds) - 1; b >= 0; b-- {
		before := namelessRows(&builds[b])
		if b < len(builds)-1 {
			pairLists(before, after)
			for _, f := range before {
				if f.partner == unpaired {
					keys[b].rows[f.row] += "\x00" + strconv.Itoa(b)
				} else {
					keys[b].rows[f.row] = keys[b+1].rows[after[f.partner].row]
				}
			}
		}
		after = before
	}
}

// namelessRows returns a build's nameless functions, in the order that they have in the binary.
func namelessRows(b *Build) []nameless {
	var list []nameless
	for i := range b.Rows {
		if number, ok := functionNumber(b.Rows[i].Name); ok {
			list = append(list, nameless{row: i, number: number, bytes: b.Rows[i].Bytes})
		}
	}
	slices.SortStableFunc(list, func(a, b nameless) int { return cmp.Compare(a.number, b.number) })
	return list
}

// functionNumber returns the address or the index that a nameless function is called after.
func functionNumber(name string) (uint64, bool) {
	if address, ok := strings.CutPrefix(name, "sub_"); ok {
		number, err := strconv.ParseUint(address, 16, 64)
		return number, err == nil && !isWord(address)
	}
	if index, ok := strings.CutPrefix(name, "func["); ok {
		number, err := strconv.ParseUint(strings.TrimSuffix(index, "]"), 10, 64)
		return number, err == nil
	}
	return 0, false
}

// isWord reports whether some hex digits are more likely the end of a real name, such as sub_32 or sub_add.
func isWord(digits string) bool {
	const maxShort = 3
	return len(digits) < maxShort || len(digits) == maxShort && !strings.ContainsAny(digits, "0123456789")
}

// lists are the nameless functions of two builds.
type lists struct{ before, after []nameless }

// pairLists sets the partners. It uses the strongest evidence first.
func pairLists(before, after []nameless) {
	l := lists{before, after}
	for _, list := range [][]nameless{before, after} {
		for i := range list {
			list[i].partner = unpaired
		}
	}
	l.pairUniqueSizes()
	l.pairEqualNeighbours()
	l.pairChangedRuns()
	l.pairBySize(func(a, b int64) bool { return a == b })
	l.pairNearby()
	l.pairBySize(areSimilar)
	l.pairEqualNumbers()
}

// areSimilar reports whether one size is at least three quarters of the other.
func areSimilar(a, b int64) bool { return 4*min(a, b) >= 3*max(a, b) }

func (l lists) pair(i, j int) { l.before[i].partner, l.after[j].partner = j, i }

// areFree reports whether both indexes are those of functions that have no partner.
func (l lists) areFree(i, j int) bool {
	return 0 <= i && i < len(l.before) && 0 <= j && j < len(l.after) && l.before[i].partner == unpaired && l.after[j].partner == unpaired
}

// pairUniqueSizes pairs the functions whose size occurs once in each build.
func (l lists) pairUniqueSizes() {
	const several = -1
	indexBySize := func(list []nameless) map[int64]int {
		index := make(map[int64]int, len(list))
		for i, f := range list {
			if _, seen := index[f.bytes]; seen {
				i = several
			}
			index[f.bytes] = i
		}
		return index
	}
	after := indexBySize(l.after)
	for size, i := range indexBySize(l.before) {
		if j, ok := after[size]; ok && i != several && j != several {
			l.pair(i, j)
		}
	}
}

// pairEqualNeighbours pairs the functions of equal size that follow or precede a pair, or an end of the lists.
func (l lists) pairEqualNeighbours() {
	extend := func(i, j, direction int) {
		for ; l.areFree(i, j) && l.before[i].bytes == l.after[j].bytes; i, j = i+direction, j+direction {
			l.pair(i, j)
		}
	}
	for _, direction := range []int{+1, -1} {
		for i, f := range l.before {
			if f.partner != unpaired {
				extend(i+direction, f.partner+direction, direction)
			}
		}
	}
	extend(0, 0, +1)
	extend(len(l.before)-1, len(l.after)-1, -1)
}

// pairChangedRuns pairs, in order, the functions that lie between the same two pairs if both builds have as many there.
func (l lists) pairChangedRuns() {
	for i := range l.before {
		j := 0
		if i > 0 {
			if l.before[i-1].partner == unpaired {
				continue
			}
			j = l.before[i-1].partner + 1
		}
		n := 0
		for l.areFree(i+n, j+n) {
			n++
		}
		atEnd := i+n == len(l.before) && j+n == len(l.after)
		if atEnd || i+n < len(l.before) && l.before[i+n].partner == j+n {
			for k := range n {
				l.pair(i+k, j+k)
			}
		}
	}
}

// pairNearby pairs each remaining function with the most similar one that lies at about the same distance from the last pair.
func (l lists) pairNearby() {
	const window = 8
	shift := 0
	for i, f := range l.before {
		if f.partner != unpaired {
			shift = f.partner - i
			continue
		}
		best := unpaired
		for j := i + shift - window; j <= i+shift+window; j++ {
			if !l.areFree(i, j) || !areSimilar(f.bytes, l.after[j].bytes) {
				continue
			}
			if best == unpaired || distance(f.bytes, l.after[j].bytes) < distance(f.bytes, l.after[best].bytes) {
				best = j
			}
		}
		if best != unpaired {
			l.pair(i, best)
		}
	}
}

// pairEqualNumbers pairs the remaining functions that have the same name, so that no name is both added and removed.
func (l lists) pairEqualNumbers() {
	for i, f := range l.before {
		j, found := slices.BinarySearchFunc(l.after, f.number, func(g nameless, number uint64) int { return cmp.Compare(g.number, number) })
		if found && l.areFree(i, j) {
			l.pair(i, j)
		}
	}
}

// pairBySize pairs the remaining functions whose sizes are alike, from the largest down.
func (l lists) pairBySize(alike func(a, b int64) bool) {
	before, after := largestUnpaired(l.before), largestUnpaired(l.after)
	for len(before) > 0 && len(after) > 0 {
		a, b := l.before[before[0]].bytes, l.after[after[0]].bytes
		switch {
		case a > b && (!alike(a, b) || len(before) > 1 && distance(l.before[before[1]].bytes, b) < a-b):
			before = before[1:]
		case a < b && (!alike(a, b) || len(after) > 1 && distance(l.after[after[1]].bytes, a) < b-a):
			after = after[1:]
		default:
			l.pair(before[0], after[0])
			before, after = before[1:], after[1:]
		}
	}
}

func distance(a, b int64) int64 { return max(a, b) - min(a, b) }

// largestUnpaired returns the indexes of the functions that have no partner, largest first.
func largestUnpaired(list []nameless) []int {
	var indexes []int
	for i, f := range list {
		if f.partner == unpaired {
			indexes = append(indexes, i)
		}
	}
	slices.SortStableFunc(indexes, func(i, j int) int { return cmp.Compare(list[j].bytes, list[i].bytes) })
	return indexes
}
