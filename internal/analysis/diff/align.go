package diff

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/parallel"
)

// Build is one profile, grouped by a dimension.
type Build struct {
	Rows []group.Row
	// Files lists the source files if the rows are folders, because only files show where a folder moved.
	Files     []string
	Inventory Inventory
}

// shards is how many sets of rows are paired in parallel. The length of a row's key picks its set.
const shards = 16

// Pair pairs the rows of builds, oldest first. Each build's cells add up to its rows: row i of build b
// is part of rows[into[b][i]]. The order of the result has no meaning, but depends only on the builds.
func Pair(by group.Dimension, builds []Build) (rows []Row, into [][]int32) {
	assigned := assignedKeys(by, builds)
	if by.OfFunctions() {
		assignBareKeys(builds, assigned)
	}
	keys := make([]buildKeys, len(builds))
	into = make([][]int32, len(builds))
	parallel.For(len(builds), func(b int) {
		keys[b] = keysOf(by, builds, b, assigned[b])
		into[b] = make([]int32, len(builds[b].Rows))
	})
	rowsOfShard := make([][]Row, shards)
	parallel.Workers(shards, func() func(int) {
		var members []member
		return func(shard int) {
			members = members[:0]
			for b := range builds {
				for i, key := range keys[b].rows {
					if len(key)%shards == shard {
						members = append(members, member{&builds[b].Rows[i], key, int32(b), int32(i)})
					}
				}
			}
			p := pairing{keys: keys, bySize: !by.OfPaths(), movable: by.OfFunctions(), into: into}
			rowsOfShard[shard] = p.run(members)
		}
	})

	var firstOfShard [shards]int32
	for shard := 1; shard < shards; shard++ {
		firstOfShard[shard] = firstOfShard[shard-1] + int32(len(rowsOfShard[shard-1]))
	}
	for b := range builds {
		for i, key := range keys[b].rows {
			into[b][i] += firstOfShard[len(key)%shards]
		}
	}
	return slices.Concat(rowsOfShard...), into
}

// member is a row of one build, and the key that it is paired by.
type member struct {
	*group.Row
	key          string
	build, index int32
}

// pairing makes the rows of one shard.
type pairing struct {
	keys    []buildKeys
	bySize  bool      // whether members that share a key are told apart by their sizes
	movable bool      // whether a member's path is the file that defines it
	into    [][]int32 // receives the index of each member's row within the shard
	rows    []Row
	spare   []Cell // allocated ahead for the rows to come
}

func (p *pairing) run(members []member) []Row {
	p.rows = make([]Row, 0, len(members)/len(p.keys))
	for namesakes := range partition(members) {
		slices.SortFunc(namesakes, compareMembers)
		if !inSeveralFiles(namesakes) || lacksFiles(namesakes) {
			p.add(namesakes) // a function is the same wherever it moved
			continue
		}
		for i, m := range namesakes {
			namesakes[i].key = p.keys[m.build].file(m.Path)
		}
		var strays []member // each is the only one in its file, in all the builds
		for inOneFile := range partition(namesakes) {
			if len(inOneFile) == 1 {
				strays = append(strays, inOneFile[0])
			} else {
				p.add(inOneFile)
			}
		}
		p.addStrays(strays)
	}
	return p.rows
}

// addStrays makes rows of namesakes that no other build has in the same file.
// If one left a file and one of a similar size came to another, it moved.
func (p *pairing) addStrays(strays []member) {
	if p.movable && len(strays) == 2 && strays[0].build != strays[1].build && areSimilar(strays[0].Bytes, strays[1].Bytes) {
		p.merge(strays)
		return
	}
	for i := range strays {
		p.merge(strays[i : i+1])
	}
}

// add makes rows of members that nothing but their sizes can tell apart.
func (p *pairing) add(members []member) {
	if p.bySize && len(members) > len(p.keys) {
		members = p.takeUnchanged(members)
	}
	if len(members) > 0 {
		p.merge(members)
	}
}

// takeUnchanged makes a row for each size that all builds have among the members,
// and returns the rest. The numbers of a function's lambdas cannot be trusted,
// and this leaves only the lambdas that changed.
func (p *pairing) takeUnchanged(members []member) (rest []member) {
	builds := len(p.keys)
	bySize := map[int64][][]member{}
	for _, m := range members {
		if bySize[m.Bytes] == nil {
			bySize[m.Bytes] = make([][]member, builds)
		}
		bySize[m.Bytes][m.build] = append(bySize[m.Bytes][m.build], m)
	}
	isEmpty := func(members []member) bool { return len(members) == 0 }
	for _, size := range slices.Backward(slices.Sorted(maps.Keys(bySize))) {
		ofBuild := bySize[size]
		for !slices.ContainsFunc(ofBuild, isEmpty) {
			same := make([]member, builds)
			for b := range ofBuild {
				same[b] = ofBuild[b][0]
				ofBuild[b] = ofBuild[b][1:]
			}
			p.merge(same)
		}
		rest = append(rest, slices.Concat(ofBuild...)...)
	}
	return rest
}

// merge makes one row of members, which are largest first within each build.
// The row is named after the largest member of the newest build.
func (p *pairing) merge(members []member) {
	builds := len(p.keys)
	if len(p.spare) == 0 {
		p.spare = make([]Cell, builds*min(cap(p.rows)+1, 1024))
	}
	byBuild := func(a, b member) int { return cmp.Compare(a.build, b.build) }
	oldest, newest := slices.MinFunc(members, byBuild), slices.MaxFunc(members, byBuild)
	row := Row{Name: newest.Name, Path: newest.Path, Line: newest.Line, Cells: p.spare[:builds:builds]}
	row.Moved = p.movable && p.areInOtherFiles(oldest, newest)
	p.spare = p.spare[builds:]
	for _, m := range members {
		row.Cells[m.build].add(Cell{Names: 1, Bytes: m.Bytes, InlinedBytes: m.InlinedBytes, CallSites: m.CallSites, RetainedBytes: m.RetainedBytes})
		p.into[m.build][m.index] = int32(len(p.rows))
	}
	p.rows = append(p.rows, row)
}

// areInOtherFiles reports whether the files of two members are known, and differ by more than a version or a moved folder.
func (p *pairing) areInOtherFiles(a, b member) bool {
	return a.Path != b.Path && a.Path != "" && b.Path != "" && p.keys[a.build].file(a.Path) != p.keys[b.build].file(b.Path)
}

// partition yields each set of members that have equal keys, in their order.
// The slice that it yields is reused.
func partition(members []member) iter.Seq[[]member] {
	// Each set is a linked list. Both slices hold an index into members plus one, or zero at the end.
	firstOfKey, next := make([]int32, len(members)), make([]int32, len(members))
	var distinct intern.Table[string]
	distinct.Reserve(len(members))
	for i, m := range slices.Backward(members) {
		id := distinct.ID(m.key)
		next[i] = firstOfKey[id]
		firstOfKey[id] = int32(i + 1)
	}
	return func(yield func([]member) bool) {
		var set []member
		for _, first := range slices.Backward(firstOfKey[:len(distinct.Values)]) {
			set = set[:0]
			for at := first; at != 0; at = next[at-1] {
				set = append(set, members[at-1])
			}
			if !yield(set) {
				return
			}
		}
	}
}

// compareMembers orders members by build, and then largest first.
func compareMembers(a, b member) int {
	if a.build != b.build {
		return cmp.Compare(a.build, b.build)
	}
	return group.Compare(*a.Row, *b.Row)
}

// inSeveralFiles reports whether any one build has the name in several files.
func inSeveralFiles(namesakes []member) bool {
	for i := 1; i < len(namesakes); i++ {
		a, b := namesakes[i-1], namesakes[i]
		if a.build == b.build && a.Path != b.Path {
			return true
		}
	}
	return false
}

// lacksFiles reports whether a build has the name without any file, as one without debug info does.
func lacksFiles(namesakes []member) bool {
	hasFile := map[int32]bool{}
	for _, m := range namesakes {
		hasFile[m.build] = hasFile[m.build] || m.Path != ""
	}
	return slices.ContainsFunc(namesakes, func(m member) bool { return !hasFile[m.build] })
}
