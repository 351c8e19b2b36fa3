package diff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/binsize/binsize/internal/analysis/dependency"
	"github.com/binsize/binsize/internal/analysis/group"
)

// MatchDependencies returns, for each row of the old build by dependency that the new one has, its name there.
// Where a build has several versions of one, those that are compatible by Cargo's rule are paired first.
func MatchDependencies(before, after []group.Row) map[string]string {
	m := newMatcher(itemsOf(before), itemsOf(after))
	m.pass(itemName, ifAlone)
	m.pass(func(it item) string { return dependency.Key(it.name) + " " + compatibleVersion(it.name) }, ifAloneOrBySize)
	m.pass(func(it item) string { return dependency.Key(it.name) }, func(before, after []item, pair func(old, current item)) {
		slices.SortFunc(before, newestFirst)
		slices.SortFunc(after, newestFirst)
		for i := range min(len(before), len(after)) {
			pair(before[i], after[i])
		}
	})
	return m.matches
}

// compatibleVersion returns a dependency's version up to its first number that is not zero.
func compatibleVersion(row string) string {
	_, version := dependency.Split(row)
	numbers := strings.Split(strings.TrimPrefix(version, "v"), ".")
	first := slices.IndexFunc(numbers, func(n string) bool { return n != "0" })
	return strings.Join(numbers[:first+1], ".")
}

// newestFirst orders the versions of one dependency.
func newestFirst(a, b item) int {
	numbers := func(row string) (all []int) {
		for _, digits := range versionNumber.FindAllString(row, -1) {
			n, _ := strconv.Atoi(digits) // one that is too large gives the largest int
			all = append(all, n)
		}
		return all
	}
	return slices.Compare(numbers(b.name), numbers(a.name))
}

// dependencyKeys returns the key of each dependency of which a build has one version.
// One that is dropped, and comes back in another version, then stays in its row.
func dependencyKeys(rows []group.Row) map[string]string {
	versions := map[string][]string{}
	for i := range rows {
		key := dependency.Key(rows[i].Name)
		versions[key] = append(versions[key], rows[i].Name)
	}
	keys := map[string]string{}
	for key, names := range versions {
		if len(names) == 1 && !group.IsRemainder(names[0]) {
			keys[names[0]] = key
		}
	}
	return keys
}
