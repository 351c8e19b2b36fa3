// Package diff compares builds. It pairs their names, paths and modules so
// that a hash, a version number or another build folder is not reported as a change.
package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/names"
)

// NameKey returns what the name of a function, object, scope or package is
// matched by. Several names of one build may share a key, as its lambdas do.
func NameKey(name string) string {
	if strings.HasPrefix(name, `"`) && strings.Contains(name, "/") { // Rust's panics name their file
		return PathKey(name)
	}
	return names.Stable(name)
}

// An item is a module, a section or a dependency, which may have another name in the next build.
type item struct {
	name string
	size int64
	// class tells what else two items must share to be the same: a module's checksum or a section's kind.
	class string
}

// A matcher pairs the items of two builds in passes, each of which sees what those before it left over.
type matcher struct {
	before, after []item
	matches       map[string]string // from old names to new ones
}

func newMatcher(before, after []item) *matcher {
	return &matcher{before: slices.Clone(before), after: slices.Clone(after), matches: map[string]string{}}
}

// A chooser pairs some items that have the same key. Neither list is empty, and each is ordered by name.
type chooser func(before, after []item, pair func(old, current item))

// pass sorts the items by a key, and lets choose pair those that share one. It skips the items whose key is empty.
func (m *matcher) pass(key func(item) string, choose chooser) {
	if len(m.before) == 0 || len(m.after) == 0 {
		return
	}
	byKey := func(items []item) map[string][]item {
		sets := make(map[string][]item, len(items))
		for _, it := range items {
			k := key(it)
			sets[k] = append(sets[k], it)
		}
		delete(sets, "")
		return sets
	}
	byName := func(a, b item) int { return strings.Compare(a.name, b.name) }
	taken := map[string]bool{}
	after := byKey(m.after)
	for k, before := range byKey(m.before) {
		if len(after[k]) == 0 {
			continue
		}
		slices.SortFunc(before, byName)
		slices.SortFunc(after[k], byName)
		choose(before, after[k], func(old, current item) {
			m.matches[old.name], taken[current.name] = current.name, true
		})
	}
	m.before = slices.DeleteFunc(m.before, func(it item) bool { return m.matches[it.name] != "" })
	m.after = slices.DeleteFunc(m.after, func(it item) bool { return taken[it.name] })
}

func itemName(it item) string { return it.name }

// ifAlone pairs two items if they are the only ones with their key.
func ifAlone(before, after []item, pair func(old, current item)) {
	if len(before) == 1 && len(after) == 1 {
		pair(before[0], after[0])
	}
}

// ifAloneOrBySize is [ifAlone], and [bySize] where there are more.
func ifAloneOrBySize(before, after []item, pair func(old, current item)) {
	if len(before) == 1 && len(after) == 1 {
		pair(before[0], after[0])
	} else {
		bySize(before, after, pair)
	}
}

// bySize pairs each item with the one that is closest in size, if their sizes are similar.
func bySize(before, after []item, pair func(old, current item)) {
	largestFirst := func(a, b item) int { return cmp.Compare(b.size, a.size) }
	slices.SortStableFunc(before, largestFirst)
	slices.SortStableFunc(after, largestFirst)
	for len(before) > 0 && len(after) > 0 {
		a, b := before[0].size, after[0].size
		switch {
		case a > b && (!areSimilar(a, b) || len(before) > 1 && distance(before[1].size, b) < a-b):
			before = before[1:]
		case a < b && (!areSimilar(a, b) || len(after) > 1 && distance(after[1].size, a) < b-a):
			after = after[1:]
		default:
			pair(before[0], after[0])
			before, after = before[1:], after[1:]
		}
	}
}

// areSimilar reports whether one size is at least three quarters of the other.
func areSimilar(a, b int64) bool { return 4*min(a, b) >= 3*max(a, b) }

func distance(a, b int64) int64 { return max(a, b) - min(a, b) }
