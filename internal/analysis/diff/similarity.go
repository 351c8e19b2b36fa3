package diff

import (
	"cmp"
	"math"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/sketch"
)

// Evidence is counted in points, which add up. A point roughly doubles the odds
// that two symbols are the same. The values were fitted to builds whose names were
// known and had been removed: TestNamelessAccuracy measures them on any two binaries.

// A stage pairs the symbols that have at least some points, and a lead over all their other candidates.
type stage struct{ points, lead float64 }

var stages = []stage{{24, 2}, {16, 2}, {12, 2}, {10, 2}, {12, 0}, {10, 1}}

// unsketchedStage follows for builds without sketches, which offer fewer points.
var unsketchedStage = stage{6, 1}

// pairSimilar runs each stage until it finds little more.
func (m *partners) pairSimilar() {
	const maxRounds, minYield = 8, 100 // a round must pair one in minYield of those that are left
	all := stages
	if !m.sketched {
		all = append(slices.Clip(all), unsketchedStage)
	}
	for _, s := range all {
		for range maxRounds {
			r := m.newRound()
			found := r.pairBest(s)
			m.pairEqualNeighbours()
			if found == 0 || found*minYield < len(r.freeBefore) {
				break
			}
		}
	}
}

// A round compares the symbols that have no partner yet.
type round struct {
	*partners
	freeBefore []int32
	bySize     []int32 // the free symbols of the new build that have a sketch, smallest first

	// holders has, for each link in terms of the new build, the free symbols there that have it.
	holders      [][]int32
	countsBefore []int32 // how many free symbols of the old build have each link
}

func (m *partners) newRound() *round {
	links := m.nodesAfter * int(relations)
	r := &round{partners: m, holders: make([][]int32, links), countsBefore: make([]int32, links)}
	for i := range m.before {
		if m.forward[i] != unpaired {
			continue
		}
		r.freeBefore = append(r.freeBefore, int32(i))
		for _, l := range m.before[i].links {
			if translated, ok := m.translate(l); ok {
				r.countsBefore[translated]++
			}
		}
	}
	for j := range m.after {
		if m.backward[j] != unpaired {
			continue
		}
		if m.sketched && m.after[j].sketch != format.None {
			r.bySize = append(r.bySize, int32(j))
		}
		for _, l := range m.after[j].links {
			if m.isKnown(l) && len(r.holders[l]) <= maxHolders {
				r.holders[l] = append(r.holders[l], int32(j))
			}
		}
	}
	slices.SortStableFunc(r.bySize, func(a, b int32) int { return cmp.Compare(m.after[a].size, m.after[b].size) })
	return r
}

// translate returns a link of the old build in terms of the new, if its node has been paired.
func (m *partners) translate(l link) (link, bool) {
	node := m.forward[l.node()]
	return newLink(node, l.relation()), node != unpaired
}

// isKnown reports whether a link of the new build leads to a symbol that has a name or a partner.
func (m *partners) isKnown(l link) bool {
	return int(l.node()) >= len(m.after) || m.backward[l.node()] != unpaired
}

// maxHolders is the number of symbols beyond which a link that they all have tells nothing.
const maxHolders = 16

// weight returns the points for sharing a link, which are the more the fewer symbols have it.
func (r *round) weight(l link) float64 {
	const ofUniqueLink = 5
	holders := max(len(r.holders[l]), int(r.countsBefore[l]))
	if holders > maxHolders {
		return 0
	}
	return ofUniqueLink / math.Sqrt(float64(holders))
}

// choice is a symbol's best candidate so far.
type choice struct {
	candidate        int32
	points, runnerUp float64
}

func (c *choice) offer(candidate int32, points float64) {
	if points > c.points {
		c.candidate, c.points, c.runnerUp = candidate, points, c.points
	} else {
		c.runnerUp = max(c.runnerUp, points)
	}
}

// pairBest pairs the symbols that are each other's best candidates, and returns how many pairs it made.
func (r *round) pairBest(s stage) int {
	totalsAfter := make([]float64, len(r.after))
	for j := range r.after {
		if r.backward[j] != unpaired {
			continue
		}
		for _, l := range r.after[j].links {
			if r.isKnown(l) {
				totalsAfter[j] += r.weight(l)
			}
		}
	}
	ofBefore, ofAfter := make([]choice, len(r.before)), make([]choice, len(r.after))
	found := candidates{shared: make([]float64, len(r.after)), isListed: make([]bool, len(r.after))}
	for _, i := range r.freeBefore {
		old := &r.before[i]
		total := r.addLinked(&found, old)
		r.addAlike(&found, old)
		for _, j := range found.list {
			if current := &r.after[j]; current.constant == old.constant {
				points := r.contentEvidence(old, current) + sizeEvidence(old.size, current.size) +
					linkEvidence(found.shared[j], total, totalsAfter[j])
				ofBefore[i].offer(j, points)
				ofAfter[j].offer(i, points)
			}
		}
		found.clear()
	}

	pairs := 0
	for _, i := range r.freeBefore {
		best := ofBefore[i]
		back := ofAfter[best.candidate]
		if best.points >= s.points && back.candidate == i && best.points-max(best.runnerUp, back.runnerUp) >= s.lead {
			r.pair(int(i), int(best.candidate))
			pairs++
		}
	}
	return pairs
}

// candidates is the symbols of the new build that one old symbol is compared with.
type candidates struct {
	list     []int32
	isListed []bool
	shared   []float64 // for each symbol of the new build, the weight of the links that both have
}

func (c *candidates) add(j int32, weight float64) {
	if !c.isListed[j] {
		c.isListed[j] = true
		c.list = append(c.list, j)
	}
	c.shared[j] += weight
}

func (c *candidates) clear() {
	for _, j := range c.list {
		c.isListed[j], c.shared[j] = false, 0
	}
	c.list = c.list[:0]
}

// addLinked adds the symbols that share a link with an old one, and returns the weight of all its links.
func (r *round) addLinked(found *candidates, old *namelessSymbol) (total float64) {
	for _, l := range old.links {
		translated, ok := r.translate(l)
		if !ok {
			continue
		}
		weight := r.weight(translated)
		if weight == 0 {
			continue
		}
		total += weight
		for _, j := range r.holders[translated] {
			found.add(j, weight)
		}
	}
	return total
}

// addAlike adds the symbols with similar sketches among those that are closest in size to an old one.
func (r *round) addAlike(found *candidates, old *namelessSymbol) {
	const window = 256 // on each side; it keeps the cost linear
	if old.sketch == format.None {
		return
	}
	at, _ := slices.BinarySearchFunc(r.bySize, old.size, func(j int32, size int64) int { return cmp.Compare(r.after[j].size, size) })
	for _, j := range r.bySize[max(0, at-window):min(len(r.bySize), at+window)] {
		if r.contentEvidence(old, &r.after[j]) > 0 {
			found.add(j, 0)
		}
	}
}

// contentEvidence returns the points for two symbols' sketches, or none if either has no sketch.
func (m *partners) contentEvidence(a, b *namelessSymbol) float64 {
	if a.sketch == format.None || b.sketch == format.None {
		return 0
	}
	const neutralDistance, least = 24, -6
	return max(least, neutralDistance-float64(sketch.Distance(a.sketch, b.sketch)))
}

func sizeEvidence(a, b int64) float64 {
	ratio := float64(min(a, b)) / float64(max(a, b, 1))
	switch {
	case a == b:
		return 5
	case ratio >= 0.95:
		return 4
	case ratio >= 0.85:
		return 3
	case ratio >= 0.7:
		return 1
	case ratio >= 0.5:
		return -1
	}
	return -10
}

// linkEvidence returns the points for the weight of two symbols' shared links, given that of all the links of each.
func linkEvidence(shared, totalBefore, totalAfter float64) float64 {
	const most, largestPenalty = 20, 4
	smaller := min(totalBefore, totalAfter)
	if smaller == 0 {
		return 0
	}
	overlap := shared / math.Sqrt(totalBefore*totalAfter)
	return min(shared, most)*math.Sqrt(overlap) - (1-overlap)*min(largestPenalty, smaller/5)
}
