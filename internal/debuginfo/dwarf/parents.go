package dwarf

import (
	"slices"
	"sync"
)

// parentIndex finds the parent of an entry, which DWARF does not record. It
// lists the children of only those entries that a search passes through.
type parentIndex struct {
	mu sync.Mutex
	// branches maps the offset of an entry to those of its children that have children of their own.
	branches map[int][]branch
}

type branch struct{ offset, end int }

// parent returns the entry that holds r, or the zero ref if that is the unit's root.
func parent(r ref) ref {
	u := r.unit
	u.parents.mu.Lock()
	defer u.parents.mu.Unlock()
	var holder ref
	for at, depth := u.root.offset, 0; depth < maxNesting; depth++ {
		branches := u.parents.branchesOf(ref{u, at})
		i, _ := slices.BinarySearchFunc(branches, r.offset, func(b branch, offset int) int { return b.offset - offset })
		if i == 0 || branches[i-1].end <= r.offset {
			break
		}
		at = branches[i-1].offset
		holder = ref{u, at}
	}
	return holder
}

func (p *parentIndex) branchesOf(r ref) []branch {
	branches, ok := p.branches[r.offset]
	if ok {
		return branches
	}
	var e entry
	if e.load(r) && e.children {
		for c := r.unit.cursorAt(e.end); c.Len() > 0 && e.begin(r.unit, &c); {
			e.decode(&c, &e.scan)
			if e.children {
				e.skipChildren(&c)
				branches = append(branches, branch{e.offset, c.Pos()})
			}
		}
	}
	if p.branches == nil {
		p.branches = map[int][]branch{}
	}
	p.branches[r.offset] = branches
	return branches
}

// release frees the index. A later search builds it again.
func (p *parentIndex) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.branches = nil
}
