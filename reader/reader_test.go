package reader_test

import (
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/reader"
	"github.com/binsize/binsize/writer"
)

// large has several row groups of ranges, stacks and strings.
var large = sync.OnceValue(func() *format.Profile { return profiletest.Random(1, 340_000) })

func open(t testing.TB, dir string) *reader.Reader {
	t.Helper()
	r, err := reader.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func wantProfile(t *testing.T, dir string, want *format.Profile) {
	t.Helper()
	got, err := reader.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%.2000s", cmp.Diff(want, got))
	}
}

func TestRoundTrip(t *testing.T) {
	profiles := []*format.Profile{profiletest.Small(), {}, large()}
	for seed := range 20 {
		profiles = append(profiles, profiletest.Random(uint64(seed), seed*seed*7))
	}
	for _, p := range profiles {
		dir := filepath.Join(t.TempDir(), "p.binsize")
		if err := writer.Write(dir, p); err != nil {
			t.Fatal(err)
		}
		wantProfile(t, dir, p)
	}
}

func TestLoadOnlyWhatIsAsked(t *testing.T) {
	whole := profiletest.Small()
	r := open(t, profiletest.Write(t, whole))
	got, err := r.Load("ranges.size", "sections.name")
	want := &format.Profile{Ranges: format.Ranges{SectionID: whole.Ranges.SectionID, Size: whole.Ranges.Size}, Sections: whole.Sections}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	got, err = r.Load("stacks.depth")
	want.Stacks = format.Stacks{ParentID: whole.Stacks.ParentID, Depth: whole.Stacks.Depth}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	for _, name := range []string{"range", "ranges.bytes"} {
		if _, err := r.Load(name); err == nil {
			t.Errorf("loaded %q", name)
		}
	}
}

// describe returns all that a profile says of the byte at a place.
func describe(p *format.Profile, at reader.Place) (facts []any) {
	r := &p.Ranges
	for i := range r.Len() {
		if r.SectionID[i] != at.SectionID || at.Offset < r.Start[i] || at.Offset >= r.Start[i]+r.Size[i]+r.Zerofill[i] {
			continue
		}
		facts = append(facts, r.Start[i], p.Text(r.PathID[i]), r.Line[i], r.UnitID[i], r.Kind[i])
		if symbol := r.SymbolID[i]; symbol != format.None {
			facts = append(facts, p.Symbols.Start[symbol])
		}
		for s := r.StackID[i]; s != format.None; s = p.Stacks.ParentID[s] {
			facts = append(facts, p.Text(p.Functions.NameID[p.Stacks.FunctionID[s]]), p.Text(p.Stacks.CallPathID[s]), p.Stacks.CallLine[s])
		}
	}
	return facts
}

func TestLoadAt(t *testing.T) {
	whole := large()
	random := rand.New(rand.NewPCG(1, 2))
	var places []reader.Place
	for id, s := range whole.Sections {
		end := s.Size + s.Zerofill
		for _, offset := range []int64{-1, 0, random.Int64N(end), random.Int64N(end), end - 1, end} {
			places = append(places, reader.Place{SectionID: int32(id), Offset: offset})
		}
	}
	for _, row := range []int{1 << 17, 2 << 17} { // both sides of a row group's edge
		section, start := whole.Ranges.SectionID[row], whole.Ranges.Start[row]
		places = append(places, reader.Place{SectionID: section, Offset: start}, reader.Place{SectionID: section, Offset: start - 1})
	}
	got, err := open(t, profiletest.Write(t, whole)).LoadAt(places...)
	if err != nil {
		t.Fatal(err)
	}
	if got.Ranges.Len() > len(places) || !slices.IsSorted(got.Strings) {
		t.Errorf("%d ranges for %d places, strings %q", got.Ranges.Len(), len(places), got.Strings)
	}
	for _, at := range places {
		if diff := cmp.Diff(describe(whole, at), describe(got, at)); diff != "" {
			t.Errorf("%v: %s", at, diff)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	dir := profiletest.Write(b, large())
	for b.Loop() {
		if _, err := reader.Read(dir); err != nil {
			b.Fatal(err)
		}
	}
}
