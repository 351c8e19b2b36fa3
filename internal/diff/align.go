package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/binsize/binsize/internal/group"
	"github.com/binsize/binsize/internal/intern"
	"github.com/binsize/binsize/internal/parallel"
)

// Build is one profile, grouped by a dimension.
type Build struct {
	Rows  []group.Row // largest first
	Files []string    // by dir: the files in the folders
}

// Row is one name across builds. It is called what it is in the last build that has it.
type Row struct {
	Name  string
	Path  string
	Cells []Cell // one for each build
}

// Cell is what one build has of a row: the sums of [group.Row]'s columns.
type Cell struct {
	Names        int // how many of the build's names it stands for; 0 if it has none
	Bytes        int64
	InlinedBytes int64
	CallSites    int64
}

// Delta returns the growth from the first build to the last.
func (r *Row) Delta() int64 { return r.Cells[len(r.Cells)-1].Bytes - r.Cells[0].Bytes }

// Largest returns the most bytes that any build has.
func (r *Row) Largest() int64 {
	return slices.MaxFunc(r.Cells, func(a, b Cell) int { return cmp.Compare(a.Bytes, b.Bytes) }).Bytes
}

// Add adds another row's cells to r's.
func (r *Row) Add(other *Row) {
	for i, c := range other.Cells {
		r.Cells[i].add(c)
	}
}

func (c *Cell) add(other Cell) {
	c.Names += other.Names
	c.Bytes += other.Bytes
	c.InlinedBytes += other.InlinedBytes
	c.CallSites += other.CallSites
}

// member is a row of one build.
type member struct {
	*group.Row
	build int
}

// Align pairs the rows of builds, oldest first. Each build's cells sum to its
// rows. The order is that of their first appearance.
func Align(by group.Dimension, builds []Build) []Row {
	keys, fileKeys := make([][]string, len(builds)), make([]func(string) string, len(builds))
	parallel.For(len(builds), func(b int) {
		fileKeys[b] = fileKey(by, builds, b)
		key := rowKey(by, builds, b, fileKeys[b])
		keys[b] = make([]string, len(builds[b].Rows))
		for i := range builds[b].Rows {
			if row := &builds[b].Rows[i]; row.Remainder() {
				keys[b][i] = row.Name
			} else {
				keys[b][i] = key(row.Name)
			}
		}
	})
	all := make([]member, 0, len(builds)*len(builds[0].Rows))
	for b := range builds {
		for i := range builds[b].Rows {
			all = append(all, member{&builds[b].Rows[i], b})
		}
	}
	parts := partition(all, slices.Concat(keys...))
	rows := make([]Row, 0, len(parts))
	for _, namesakes := range parts {
		for _, members := range splitByFile(namesakes, fileKeys) {
			if !by.OfPaths() {
				rows, members = appendUnchanged(rows, members, len(builds))
			}
			if len(members) > 0 {
				rows = append(rows, merge(members, len(builds)))
			}
		}
	}
	return rows
}

// partition groups the members that have equal keys, keeping their order.
func partition(members []member, keys []string) [][]member {
	var distinct intern.Table[string]
	distinct.Reserve(len(keys))
	ids, sizes := make([]int32, len(keys)), make([]int32, len(keys))
	for i, key := range keys {
		ids[i] = distinct.ID(key)
		sizes[ids[i]]++
	}
	parts, room := make([][]member, len(distinct.Values)), make([]member, len(members))
	for id := range parts {
		parts[id], room = room[:0:sizes[id]], room[sizes[id]:]
	}
	for i, id := range ids {
		parts[id] = append(parts[id], members[i])
	}
	return parts
}

// splitByFile tells namesakes apart by their files, if one build has the name
// in several. Otherwise a function is the same wherever it moved.
func splitByFile(namesakes []member, fileKeys []func(string) string) [][]member {
	for i := 1; i < len(namesakes); i++ {
		if a, b := namesakes[i-1], namesakes[i]; a.build == b.build && a.Path != b.Path {
			keys := make([]string, len(namesakes))
			for j, m := range namesakes {
				keys[j] = fileKeys[m.build](m.Path)
			}
			return partition(namesakes, keys)
		}
	}
	return [][]member{namesakes}
}

// appendUnchanged gives a row of its own to each size that all builds have
// among the members, so that of a function's lambdas, whose numbers cannot be
// trusted, only those that changed are left.
func appendUnchanged(rows []Row, members []member, builds int) (_ []Row, left []member) {
	if len(members) <= builds {
		return rows, members
	}
	bySize := map[int64][][]member{}
	for _, m := range members {
		if bySize[m.Bytes] == nil {
			bySize[m.Bytes] = make([][]member, builds)
		}
		bySize[m.Bytes][m.build] = append(bySize[m.Bytes][m.build], m)
	}
	for _, size := range slices.Backward(slices.Sorted(maps.Keys(bySize))) {
		ofBuild := bySize[size]
		for !slices.ContainsFunc(ofBuild, func(ms []member) bool { return len(ms) == 0 }) {
			same := make([]member, builds)
			for b, ms := range ofBuild {
				same[b], ofBuild[b] = ms[0], ms[1:]
			}
			rows = append(rows, merge(same, builds))
		}
		left = append(left, slices.Concat(ofBuild...)...)
	}
	return rows, left
}

// merge sums members, largest first within each build, into one row.
func merge(members []member, builds int) Row {
	named := slices.MaxFunc(members, func(a, b member) int { return cmp.Compare(a.build, b.build) })
	row := Row{Name: named.Name, Path: named.Path, Cells: make([]Cell, builds)}
	for _, m := range members {
		row.Cells[m.build].add(Cell{1, m.Bytes, m.InlinedBytes, m.CallSites})
	}
	return row
}

// rowKey returns the function that gives the keys of one build's names.
func rowKey(by group.Dimension, builds []Build, b int, fileKey func(string) string) func(string) string {
	switch {
	case by == group.Module:
		matches := MatchModules(builds[b].names(), builds[len(builds)-1].names())
		return func(name string) string { return cmp.Or(matches[name], name) }
	case by == group.Line:
		return func(name string) string {
			file := group.FileOfLine(name)
			return fileKey(file) + name[len(file):]
		}
	case by.OfPaths():
		return fileKey
	case by == group.Category:
		return func(name string) string { return name }
	}
	return NameKey
}

// fileKey returns the function that gives the keys of one build's paths, in terms of the last build.
func fileKey(by group.Dimension, builds []Build, b int) func(string) string {
	key := PathKey
	if last := len(builds) - 1; b != last {
		key = MatchPaths(builds[b].files(by), builds[last].files(by)).OldKey
	}
	known := map[string]string{}
	return func(path string) string {
		if _, ok := known[path]; !ok {
			known[path] = key(path)
		}
		return known[path]
	}
}

func (b *Build) names() []string {
	names := make([]string, len(b.Rows))
	for i := range b.Rows {
		names[i] = b.Rows[i].Name
	}
	return names
}

func (b *Build) files(by group.Dimension) []string {
	if by == group.Dir {
		return b.Files
	}
	return by.Paths(b.Rows)
}
