package diff

import (
	"slices"

	"github.com/binsize/binsize/format"
)

// The nameless symbols of two builds are paired from the strongest evidence to the weakest:
//
//  1. Symbols that are the only ones in each build with their size and sketch, and
//     their neighbours for as long as those are equal too. This is much like Paul
//     Heckel's "A Technique for Isolating Differences Between Files".
//  2. Symbols that resemble each other more than any other, by their sketches, their
//     sizes, and the paired symbols that they refer to, are used by or lie beside. Each
//     pair is evidence for further ones, so this is repeated. See similarity.go.
//  3. Symbols that fill the same gap between two pairs.
//  4. Symbols of equal size and sketch, in their order. They are no change however they are paired.
//
// Small functions have no sketch, and neither has any in a profile from an older release.

const unpaired = -1

// partners pairs the nameless symbols of two builds.
type partners struct {
	before, after []namelessSymbol
	// forward has the node of the new build for each node of the old one, and backward has
	// the old symbol for each new one. Both are unpaired where there is none.
	forward, backward []int32
	nodesAfter        int
	sketched          bool // whether both builds have sketches
}

// matchNameless returns, for each nameless symbol of the old build that the new one has, its name there.
func matchNameless(before, after *nameless) map[string]string {
	if len(before.symbols) == 0 || len(after.symbols) == 0 {
		return nil
	}
	m := newPartners(before, after)
	m.pairUnique()
	m.pairEqualNeighbours()
	m.pairSimilar()
	m.pairChangedRuns()
	m.pairEqual()

	matches := make(map[string]string, len(m.before))
	for i := range m.before {
		if j := m.forward[i]; j != unpaired {
			matches[m.before[i].name] = m.after[j].name
		}
	}
	return matches
}

func newPartners(before, after *nameless) *partners {
	hasSketch := func(s namelessSymbol) bool { return s.sketch != format.None }
	m := &partners{
		before: before.symbols, after: after.symbols,
		forward:    slices.Repeat([]int32{unpaired}, len(before.symbols)+len(before.named)),
		backward:   slices.Repeat([]int32{unpaired}, len(after.symbols)),
		nodesAfter: len(after.symbols) + len(after.named),
		sketched:   slices.ContainsFunc(before.symbols, hasSketch) && slices.ContainsFunc(after.symbols, hasSketch),
	}
	nodeOfKey := make(map[string]int32, len(after.named))
	for i, key := range after.named {
		nodeOfKey[key] = int32(len(after.symbols) + i)
	}
	for i, key := range before.named {
		if node, ok := nodeOfKey[key]; ok {
			m.forward[len(before.symbols)+i] = node
		}
	}
	return m
}

func (m *partners) pair(i, j int) { m.forward[i], m.backward[j] = int32(j), int32(i) }

// areFree reports whether both indexes are those of symbols that have no partner.
func (m *partners) areFree(i, j int) bool {
	return 0 <= i && i < len(m.before) && 0 <= j && j < len(m.after) && m.forward[i] == unpaired && m.backward[j] == unpaired
}

// A fingerprint is all that is known of a symbol's contents.
type fingerprint struct {
	size, sketch int64
	checksum     string
}

func (m *partners) fingerprint(s *namelessSymbol) fingerprint {
	switch {
	case s.constant:
		return fingerprint{checksum: s.name}
	case m.sketched:
		return fingerprint{size: s.size, sketch: s.sketch}
	}
	return fingerprint{size: s.size}
}

// pairUnique pairs the symbols whose fingerprint occurs once in each build.
func (m *partners) pairUnique() {
	const several = -1
	indexOf := func(symbols []namelessSymbol) map[fingerprint]int {
		index := make(map[fingerprint]int, len(symbols)/2)
		for i := range symbols {
			key := m.fingerprint(&symbols[i])
			if _, seen := index[key]; seen {
				index[key] = several
			} else {
				index[key] = i
			}
		}
		return index
	}
	after := indexOf(m.after)
	for key, i := range indexOf(m.before) {
		if j, ok := after[key]; ok && i != several && j != several {
			m.pair(i, j)
		}
	}
}

// pairEqualNeighbours pairs the equal symbols that follow or precede a pair, or an end of the lists.
func (m *partners) pairEqualNeighbours() {
	extend := func(i, j, direction int) {
		for ; m.areFree(i, j) && m.fingerprint(&m.before[i]) == m.fingerprint(&m.after[j]); i, j = i+direction, j+direction {
			m.pair(i, j)
		}
	}
	for _, direction := range []int{+1, -1} {
		for i := range m.before {
			if j := int(m.forward[i]); j != unpaired {
				extend(i+direction, j+direction, direction)
			}
		}
	}
	extend(0, 0, +1)
	extend(len(m.before)-1, len(m.after)-1, -1)
}

// pairChangedRuns pairs, in order, the functions that lie between the same two pairs if both builds have as many there.
func (m *partners) pairChangedRuns() {
	for i := range m.before {
		j := 0
		if i > 0 {
			if m.forward[i-1] == unpaired {
				continue
			}
			j = int(m.forward[i-1]) + 1
		}
		n := 0
		for m.areFree(i+n, j+n) && !m.before[i+n].constant && !m.after[j+n].constant {
			n++
		}
		endsBefore := i+n == len(m.before) || m.before[i+n].constant
		endsAfter := j+n == len(m.after) || m.after[j+n].constant
		if endsBefore && endsAfter || i+n < len(m.before) && int(m.forward[i+n]) == j+n {
			for k := range n {
				if m.contentEvidence(&m.before[i+k], &m.after[j+k]) >= 0 {
					m.pair(i+k, j+k)
				}
			}
		}
	}
}

// pairEqual pairs the remaining symbols that have equal fingerprints.
func (m *partners) pairEqual() {
	free := map[fingerprint][]int{}
	for j := range m.after {
		if m.backward[j] == unpaired {
			key := m.fingerprint(&m.after[j])
			free[key] = append(free[key], j)
		}
	}
	for i := range m.before {
		if key := m.fingerprint(&m.before[i]); m.forward[i] == unpaired && len(free[key]) > 0 {
			m.pair(i, free[key][0])
			free[key] = free[key][1:]
		}
	}
}
