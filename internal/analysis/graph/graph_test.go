package graph

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// symbolSize is the size of every symbol of a made-up profile, which has two ranges of half that size.
const symbolSize = 8

// newProfile returns a profile in which symbol i refers to targets[i], from its first byte.
func newProfile(targets [][]int32, roots map[int32]format.RootKind) *format.Profile {
	p := &format.Profile{Modules: []format.Module{{Graph: format.GraphScanned}}, Sections: []format.Section{{}}}
	symbols, ranges, references := &p.Symbols, &p.Ranges, &p.References
	for symbol := range int32(len(targets)) {
		start := int64(symbol) * symbolSize
		symbols.SectionID, symbols.Start, symbols.Size = append(symbols.SectionID, 0), append(symbols.Start, start), append(symbols.Size, symbolSize)
		ranges.SectionID, ranges.SymbolID = append(ranges.SectionID, 0, 0), append(ranges.SymbolID, symbol, symbol)
		ranges.Start, ranges.Size = append(ranges.Start, start, start+symbolSize/2), append(ranges.Size, symbolSize/2, symbolSize/2)
		for _, target := range targets[symbol] {
			references.FromID, references.ToID = append(references.FromID, symbol), append(references.ToID, target)
			references.Kind = append(references.Kind, format.ReferenceCall)
			references.Offset, references.LastOffset = append(references.Offset, 0), append(references.LastOffset, format.None)
		}
		if kind, ok := roots[symbol]; ok {
			p.Roots.SymbolID, p.Roots.Kind = append(p.Roots.SymbolID, symbol), append(p.Roots.Kind, kind)
		}
	}
	return p
}

func randomProfile(random *rand.Rand) *format.Profile {
	n := 1 + random.Int32N(40)
	targets := make([][]int32, n)
	degree := 0.8 + 2*random.Float64()
	for source := range n {
		for target := range n {
			if source != target && random.Float64()*float64(n) < degree {
				targets[source] = append(targets[source], target)
			}
		}
	}
	roots := map[int32]format.RootKind{}
	for range random.IntN(4) {
		roots[random.Int32N(n)] = []format.RootKind{format.RootEntry, format.RootExport, format.RootInitializer}[random.IntN(3)]
	}
	return newProfile(targets, roots)
}

// distances returns the number of symbols on the shortest path to each symbol that avoids a set, or 0.
func distances(p *format.Profile, roots, avoided []int32) []int32 {
	distance := make([]int32, p.Symbols.Len())
	for _, root := range roots {
		if !slices.Contains(avoided, root) {
			distance[root] = 1
		}
	}
	for changed := true; changed; {
		changed = false
		for i, target := range p.References.ToID {
			before := distance[p.References.FromID[i]]
			if before > 0 && !slices.Contains(avoided, target) && (distance[target] == 0 || distance[target] > before+1) {
				distance[target], changed = before+1, true
			}
		}
	}
	return distance
}

func zeros(values []int32) (indexes []int32) {
	for i, value := range values {
		if value == 0 {
			indexes = append(indexes, int32(i))
		}
	}
	return indexes
}

// lostWithout is the definition of what a set retains.
func lostWithout(p *format.Profile, set ...int32) []int32 {
	unreached := zeros(distances(p, p.Roots.SymbolID, nil))
	return zeros(distances(p, slices.Concat(p.Roots.SymbolID, unreached), set))
}

func rangesOf(p *format.Profile, set ...int32) []bool {
	marks := make([]bool, p.Ranges.Len())
	for i, symbol := range p.Ranges.SymbolID {
		marks[i] = slices.Contains(set, symbol)
	}
	return marks
}

func forRandomProfiles(t *testing.T, check func(name string, p *format.Profile, random *rand.Rand)) {
	for seed := uint64(0); seed < 300 && !t.Failed(); seed++ {
		random := rand.New(rand.NewPCG(seed, 1))
		check(fmt.Sprint("seed ", seed), randomProfile(random), random)
	}
}

func TestDominatorsMatchTheDefinition(t *testing.T) {
	forRandomProfiles(t, func(name string, p *format.Profile, _ *rand.Rand) {
		tree := New(p).Dominators()
		retained := tree.Sum(SymbolBytes(p, p.Ranges.Size))
		dominated := make([][]int32, p.Symbols.Len())
		for symbol := range int32(len(dominated)) {
			for above := symbol; above != format.None; above = tree.Parent[above] {
				dominated[above] = append(dominated[above], symbol)
			}
		}
		for symbol := range int32(len(dominated)) {
			want := lostWithout(p, symbol)
			if !slices.Equal(dominated[symbol], want) || retained[symbol] != int64(len(want))*symbolSize {
				t.Errorf("%s: symbol %d dominates %v with %d bytes, want %v", name, symbol, dominated[symbol], retained[symbol], want)
			}
		}
	})
}

func TestSetsMatchTheDefinition(t *testing.T) {
	forRandomProfiles(t, func(name string, p *format.Profile, random *rand.Rand) {
		sets := make([][]int32, 1+random.IntN(12))
		groupOf := make([]int32, p.Symbols.Len())
		for symbol := range groupOf {
			group := random.Int32N(int32(len(sets))+1) - 1
			groupOf[symbol] = group
			if group != format.None {
				sets[group] = append(sets[group], int32(symbol))
			}
		}
		g := New(p)
		byGroup := g.RetainedByGroup(groupOf, len(sets), SymbolBytes(p, p.Ranges.Size))
		for group, set := range sets {
			want := int64(len(lostWithout(p, set...))) * symbolSize
			alone := g.Without(rangesOf(p, set...)).Retained(p.Ranges.Size)
			if byGroup[group] != want || alone != want {
				t.Errorf("%s: %v retains %d among groups and %d alone, want %d", name, set, byGroup[group], alone, want)
			}
		}
	})
}

func TestFirstPathIsShortestFromTheBestOrigin(t *testing.T) {
	forRandomProfiles(t, func(name string, p *format.Profile, random *rand.Rand) {
		g, symbol := New(p), random.Int32N(int32(p.Symbols.Len()))
		removal := g.Without(rangesOf(p, symbol))
		use := removal.Uses()[0]
		at, references := removal.Path(use)
		for _, reference := range references {
			testenv.Equal(t, name+": source", reference.From, at)
			at = reference.To
		}
		testenv.Equal(t, name+": end", at, symbol)
		for _, kind := range []format.RootKind{format.RootEntry, format.RootInitializer, format.RootExport} {
			roots := g.rootsWhere(func(k format.RootKind) bool { return k == kind })
			if length := distances(p, roots, nil)[symbol]; length > 0 {
				testenv.Equal(t, name+": origin and length", []int{int(use.Origin), len(references) + 1}, []int{int(originOf(kind)), int(length)})
				return
			}
		}
		testenv.Equal(t, name+": origin", use.Origin, FromUnreached)
	})
}

func TestAnotherInitializerExplainsMoreThanTheSelectionsOwn(t *testing.T) {
	p := newProfile([][]int32{{2}, {2}, {}}, map[int32]format.RootKind{0: format.RootInitializer, 1: format.RootInitializer})
	removal := New(p).Without(rangesOf(p, 0, 2))
	start, _ := removal.Path(removal.Uses()[0])
	testenv.Equal(t, "the start of the first path", start, int32(1))
}

func TestLongChain(t *testing.T) {
	const n = 100_000
	targets := make([][]int32, n)
	for i := range int32(n - 1) {
		targets[i] = []int32{i + 1}
	}
	targets[n-1] = []int32{1}
	p := newProfile(targets, map[int32]format.RootKind{0: format.RootEntry})
	keptBy, retained := New(p).RetentionColumns()
	testenv.Equal(t, "the last symbol's dominator", keptBy[n-1], int32(n-2))
	testenv.Equal(t, "the second symbol's retained size", retained[1], int64(n-1)*symbolSize)
}

func TestReach(t *testing.T) {
	p := newProfile([][]int32{{1}, {}, {1, 3}, {}, {3, 5}, {}}, map[int32]format.RootKind{0: format.RootEntry, 2: format.RootExport})
	New(p).FillReach()
	testenv.Equal(t, "reach", p.Symbols.Reach, []format.Reach{
		format.ReachReached, format.ReachReached, format.ReachExportsOnly, format.ReachExportsOnly, format.ReachUnreached, format.ReachUnreached,
	})
}

func TestPartOfASymbolRetainsWhatOnlyItRefersTo(t *testing.T) {
	// The first half of symbol 0 refers to 1 once, to 2 twice, and to 3, which the second half also refers to.
	p := newProfile([][]int32{{1, 2, 3}, {}, {}, {}}, map[int32]format.RootKind{0: format.RootEntry})
	p.References.LastOffset = []int32{format.None, 2, 6}
	firstHalf := make([]bool, p.Ranges.Len())
	firstHalf[0] = true
	removal := New(p).Without(firstHalf)
	testenv.Equal(t, "retained", removal.Retained(p.Ranges.Size), int64(symbolSize/2+2*symbolSize))
	if uses := removal.Uses(); !slices.Equal(uses, []Use{{edge: format.None, Origin: FromEntry, Length: 1}}) {
		t.Errorf("got the uses %v, want only the host", uses)
	}

	p.References.LastOffset = nil
	testenv.Equal(t, "retained without last offsets", New(p).Without(firstHalf).Retained(p.Ranges.Size), int64(symbolSize/2))
}

func TestUnreachedSymbolsGoWithTheirInputSection(t *testing.T) {
	// The entry point calls 1, which calls 3. The unused 2 is in the section of 1, and calls 3 and 4.
	// The unused 5 is in the section of 4. Nothing explains 6, which keeps 7 alive.
	const none = format.None
	p := newProfile([][]int32{{1}, {3, 7}, {3, 4}, {}, {}, {}, {7}, {}}, map[int32]format.RootKind{0: format.RootEntry})
	p.Symbols.LinkedWith = []int32{none, none, 1, none, none, 4, none, none}
	g := New(p)
	testenv.Equal(t, "dominators", g.Dominators().Parent, []int32{none, 0, 1, 1, 2, 4, none, none})
	testenv.Equal(t, "retained", g.Without(rangesOf(p, 1)).Retained(p.Ranges.Size), int64(5*symbolSize))
	testenv.Equal(t, "reach", g.Reach()[2], format.ReachUnreached)

	removal := g.Without(rangesOf(p, 2))
	_, edges := removal.Path(removal.Uses()[0])
	testenv.Equal(t, "path", edges, []Edge{{0, 1, format.ReferenceCall, 0}, {1, 2, format.ReferenceSection, none}})
}

// With input sections there is no simpler definition, but the algorithms must agree.
func TestAlgorithmsAgreeOnInputSections(t *testing.T) {
	forRandomProfiles(t, func(name string, p *format.Profile, random *rand.Rand) {
		n := int32(p.Symbols.Len())
		groupOf := make([]int32, n)
		first := int32(0)
		for symbol := range n {
			groupOf[symbol] = random.Int32N(n)
			if symbol == 0 || random.IntN(2) == 0 {
				first, p.Symbols.LinkedWith = symbol, append(p.Symbols.LinkedWith, format.None)
			} else {
				p.Symbols.LinkedWith = append(p.Symbols.LinkedWith, first)
			}
		}
		g, members := New(p), indexesByKey(int(n), groupOf)
		for group, got := range g.RetainedByGroup(groupOf, int(n), SymbolBytes(p, p.Ranges.Size)) {
			if want := g.Without(rangesOf(p, members.of(int32(group))...)).Retained(p.Ranges.Size); got != want {
				t.Errorf("%s: group %d retains %d among groups, but %d alone", name, group, got, want)
			}
		}
	})
}

func TestCauses(t *testing.T) {
	// Both builds have 0 to 3, of which 1 and 2 are one function. It alone leads to 4 and 5, and shares 6 with 3.
	const none = format.None
	p := newProfile([][]int32{{1, 3}, {2, 4}, {4, 6}, {6}, {5}, {3}, {7}, {}}, map[int32]format.RootKind{0: format.RootEntry})
	causes := New(p).Causes([]int32{0, 1, 1, 3, none, none, none, none})
	testenv.Equal(t, "parents", causes.Parent, []int32{none, none, none, none, 1, 4, none, 6})
}

func TestModuleWithoutAGraph(t *testing.T) {
	p := newProfile([][]int32{{}, {}}, nil)
	p.Modules = append(p.Modules, format.Module{Name: "boot", Arch: "mips", Graph: format.GraphUnsupported})
	p.Sections = append(p.Sections, format.Section{ModuleID: 1})
	p.Symbols.SectionID, p.Ranges.SectionID = []int32{0, 1}, []int32{0, 0, 1, 1}

	unsupported, _ := errors.AsType[*UnsupportedError](Check(p))
	testenv.Equal(t, "error", unsupported, &UnsupportedError{Module: "boot", Arch: "mips"})
	testenv.Must(t, CheckRanges(p, func(i int) bool { return i == 0 }))
	_, retained := New(p).RetentionColumns()
	testenv.Equal(t, "retained", retained, []int64{symbolSize, format.None})

	p.Modules[0].Graph = ""
	if err := Check(p); !errors.Is(err, ErrMissing) {
		t.Errorf("got %v, want ErrMissing", err)
	}
}
