package diff

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/parallel"
)

// Build is one profile, grouped by a dimension.
type Build struct {
	Rows  []group.Row
	Files []string // by dir: the files in the folders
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

// Compare orders rows by [Row.Largest], largest first, and then by name and path.
func Compare(a, b Row) int {
	return cmp.Or(cmp.Compare(b.Largest(), a.Largest()), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path))
}

// Most returns the row with the greatest measure above zero, or nil. Of equals it takes the first by [Compare].
func Most(rows []Row, measure func(*Row) int64) (most *Row) {
	var best int64
	for i := range rows {
		if n := measure(&rows[i]); n > best || n == best && most != nil && Compare(rows[i], *most) < 0 {
			most, best = &rows[i], n
		}
	}
	return most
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

// member is a row of one build, and the key that it is matched by.
type member struct {
	*group.Row
	key   string
	build int
}

// shards is how many sets of members are aligned side by side. A key's length picks its set.
const shards = 16

// Align pairs the rows of builds, oldest first. Each build's cells sum to its
// rows. Their order has no meaning, but depends only on the builds.
func Align(by group.Dimension, builds []Build) []Row {
	keys, fileKeys := make([][]string, len(builds)), make([]func(string) string, len(builds))
	parallel.For(len(builds), func(b int) {
		fileKeys[b] = fileKey(by, builds, b)
		key := rowKey(by, builds, b, fileKeys[b])
		keys[b] = memory.Zeros[string](len(builds[b].Rows))
		for i := range builds[b].Rows {
			if row := &builds[b].Rows[i]; row.Remainder() {
				keys[b][i] = row.Name
			} else {
				keys[b][i] = key(row.Name)
			}
		}
	})
	rows := make([][]Row, shards)
	parallel.Workers(shards, func() func(int) {
		var members []member
		return func(shard int) {
			members = members[:0]
			for b := range builds {
				for i, key := range keys[b] {
					if len(key)%shards == shard {
						members = append(members, member{&builds[b].Rows[i], key, b})
					}
				}
			}
			rows[shard] = pair(by, members, fileKeys)
		}
	})
	return slices.Concat(rows...)
}

// pair makes rows of the members.
func pair(by group.Dimension, all []member, fileKeys []func(string) string) []Row {
	builds := len(fileKeys)
	rows := make([]Row, 0, len(all)/builds)
	var cells []Cell // for the rows to come
	merge := func(members []member) {
		if len(cells) == 0 {
			cells = make([]Cell, builds*min(len(all)/builds+1, 1024))
		}
		rows, cells = append(rows, sum(members, cells[:builds:builds])), cells[builds:]
	}
	add := func(members []member) {
		if !by.OfPaths() {
			members = takeUnchanged(members, builds, merge)
		}
		if len(members) > 0 {
			merge(members)
		}
	}
	for namesakes := range partition(all) {
		if slices.SortFunc(namesakes, compareMembers); !inSeveralFiles(namesakes) {
			add(namesakes) // a function is the same wherever it moved
			continue
		}
		for i, m := range namesakes {
			namesakes[i].key = fileKeys[m.build](m.Path)
		}
		for members := range partition(namesakes) {
			add(members)
		}
	}
	return rows
}

// partition yields the members that have equal keys, in their order.
func partition(members []member) iter.Seq[[]member] {
	var distinct intern.Table[string]
	distinct.Reserve(len(members))
	first, next := make([]int32, len(members)), make([]int32, len(members)) // indexes plus one; first is by key
	for i, m := range slices.Backward(members) {
		id := distinct.ID(m.key)
		first[id], next[i] = int32(i+1), first[id]
	}
	return func(yield func([]member) bool) {
		var part []member
		for _, at := range slices.Backward(first[:len(distinct.Values)]) {
			for part = part[:0]; at != 0; at = next[at-1] {
				part = append(part, members[at-1])
			}
			if !yield(part) {
				return
			}
		}
	}
}

// compareMembers orders them by build, and then largest first.
func compareMembers(a, b member) int {
	if a.build != b.build {
		return a.build - b.build
	}
	return group.Compare(*a.Row, *b.Row)
}

// inSeveralFiles reports whether one build has the name in several files.
func inSeveralFiles(namesakes []member) bool {
	for i := 1; i < len(namesakes); i++ {
		if a, b := namesakes[i-1], namesakes[i]; a.build == b.build && a.Path != b.Path {
			return true
		}
	}
	return false
}

// takeUnchanged gives a row of its own to each size that all builds have
// among the members, so that of a function's lambdas, whose numbers cannot be
// trusted, only those that changed are left.
func takeUnchanged(members []member, builds int, merge func([]member)) (left []member) {
	if len(members) <= builds {
		return members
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
			merge(same)
		}
		left = append(left, slices.Concat(ofBuild...)...)
	}
	return left
}

// sum adds members, largest first within each build, into the cells of one row.
func sum(members []member, cells []Cell) Row {
	named := slices.MaxFunc(members, func(a, b member) int { return cmp.Compare(a.build, b.build) })
	row := Row{Name: named.Name, Path: named.Path, Cells: cells}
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
	var known sync.Map
	return func(path string) string {
		found, ok := known.Load(path)
		if !ok {
			found, _ = known.LoadOrStore(path, key(path))
		}
		return found.(string)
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
