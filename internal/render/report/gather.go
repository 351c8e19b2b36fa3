package report

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/render/view"
)

// A build is the selection from one profile, while its facts are gathered.
type build struct {
	*view.Build
	paths *pathShortener
	runs  []run
	// ownNames has the name of each function of the profile, or None until that is needed.
	ownNames []int32
	// pairedNames has, in the base of a diff, the name of each function's counterpart in the new build, or None.
	pairedNames []int32
}

// A run is a sequence of selected ranges that belong to one piece.
type run struct {
	start, end int
	owner      int32 // the function that the bytes are charged to, or None
	piece      piece
}

// newBuilds returns the builds of a selection, with the base last.
func newBuilds(s *view.Selected) []*build {
	var builds []*build
	for i := range s.Builds {
		b := &build{Build: &s.Builds[i], paths: newPathShortener(s.Builds[i].Index)}
		b.ownNames = slices.Repeat([]int32{format.None}, b.Profile.Functions.Len())
		b.pairedNames = slices.Clone(b.ownNames)
		if i > 0 {
			b.paths.prefix = builds[0].paths.prefix // so that a file has one name in both
		}
		builds = append(builds, b)
	}
	return builds
}

// gather collects the facts about the selected bytes. focuses has the bits
// of [piece.focuses] for each range of the new build, or is nil.
func gather(builds []*build, domains []format.Domain, focuses []uint32) *facts {
	f := newFacts(view.InputNames(builds[0].Profile))
	builds[0].findRuns(focuses)
	for _, base := range builds[1:] {
		base.findRuns(nil)
	}
	f.place(builds)

	rowOfRange := make([][]int32, len(builds))
	for i, b := range builds {
		rowOfRange[i] = f.addRows(b)
	}
	for _, domain := range domains {
		var sizes [][]int64
		for i, b := range builds {
			sizes = append(sizes, sumInto(len(f.rows.keys), rowOfRange[i], b.Profile.RangeBytes(domain)))
		}
		f.rows.sizes = append(f.rows.sizes, sizes)
	}
	return f
}

// sumInto returns count sums. Each value is added to the sum that into has for it, unless that is None.
func sumInto(count int, into []int32, values []int64) []int64 {
	sums := make([]int64, count)
	for i, sum := range into {
		if sum != format.None {
			sums[sum] += values[i]
		}
	}
	return sums
}

// findRuns divides the selected ranges into runs. It includes those that have no bytes in
// the selection's domain, because they have some in another measure. focuses may be nil.
func (b *build) findRuns(focuses []uint32) {
	type runKey struct {
		section, symbol, unit, owner, tone int32
		kind                               format.RangeKind
		focuses                            uint32
	}
	r, owners := &b.Profile.Ranges, b.Owners()
	var last runKey
	for i, selected := range b.Marks() {
		if !selected {
			continue
		}
		key := runKey{section: r.SectionID[i], symbol: r.SymbolID[i], unit: r.UnitID[i], owner: format.None, tone: b.Category(i), kind: r.Kind[i]}
		if stack := r.StackID[i]; stack != format.None {
			key.owner = owners[stack]
		}
		if focuses != nil {
			key.focuses = focuses[i]
		}
		if n := len(b.runs); n > 0 && key == last && b.runs[n-1].end == i {
			b.runs[n-1].end++
			continue
		}
		b.runs = append(b.runs, run{start: i, end: i + 1, owner: key.owner, piece: piece{call: format.None, tone: key.tone, focuses: key.focuses}})
		last = key
	}
}

// runSelection returns a selection that has all the bytes of each run in its first
// range. A tree of it places every run, but has hardly any nodes for inlined calls.
func (b *build) runSelection() *selection.Selection {
	r, s := &b.Profile.Ranges, *b.Selection
	s.Bytes, s.Total = make([]int64, r.Len()), 0
	for _, run := range b.runs {
		for i := run.start; i < run.end; i++ {
			s.Bytes[run.start] += r.Size[i] + r.Zerofill[i]
		}
		s.Total += s.Bytes[run.start]
	}
	return &s
}

// functionName returns the name under which the page shows one of a build's functions.
func (f *facts) functionName(b *build, function int32) int32 {
	if paired := b.pairedNames[function]; paired != format.None {
		return paired
	}
	return f.ownName(b, function)
}

// ownName returns the name that a function has in its own build.
func (f *facts) ownName(b *build, function int32) int32 {
	if b.ownNames[function] == format.None {
		functions := &b.Profile.Functions
		n := name{text: b.Profile.Text(functions.NameID[function]), file: format.None}
		if functions.Kind[function] != format.FunctionString {
			n.text = b.paths.shortenWithin(n.text)
		}
		if path := functions.PathID[function]; path != format.None {
			n.file = f.nameOfPath(b.paths, b.Profile.Text(path))
		}
		b.ownNames[function] = f.names.ID(n)
	}
	return b.ownNames[function]
}

// addRows adds the pieces, calls and rows of a build. It returns the row of each range, or None.
func (f *facts) addRows(b *build) []int32 {
	p := b.Profile
	// A stack's call is valid only below the root that it was found for.
	type placedStack struct{ root, call int32 }
	placed := slices.Repeat([]placedStack{{root: format.None}}, p.Stacks.Len())
	var callOf func(root, stack int32) int32
	callOf = func(root, stack int32) int32 {
		parent := p.Stacks.ParentID[stack]
		if parent == format.None {
			return root
		}
		if placed[stack].root != root {
			placed[stack] = placedStack{root, f.calls.child(callOf(root, parent), f.functionName(b, p.Stacks.FunctionID[stack]))}
		}
		return placed[stack].call
	}

	terms := newTermFinder(f, b)
	rowOfRange := slices.Repeat([]int32{format.None}, p.Ranges.Len())
	for _, run := range b.runs {
		pieceID := f.pieces.ID(run.piece)
		for i := run.start; i < run.end; i++ {
			key := row{piece: pieceID, call: run.piece.call, terms: terms.ofRange(i)}
			if key.call != format.None && !b.Inlined {
				key.call = callOf(key.call, p.Ranges.StackID[i])
			}
			rowOfRange[i] = f.rows.id(key)
		}
	}
	return rowOfRange
}
