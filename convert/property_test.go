package convert

import (
	"bytes"
	"errors"
	"flag"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/query"
)

func randomProfile(seed uint64, ranges int) *format.Profile {
	p := profiletest.LinkedAtRandom(profiletest.Random(seed, ranges), seed)
	for i := range p.Sections {
		p.Sections[i].CompressedSize = format.Some(p.Sections[i].Size * 2 / 5)
	}
	return p
}

// selectFrom makes the selection that the options ask for. It is valid even if it matches nothing.
func selectFrom(p *format.Profile, o Options) (*selection.Selection, error) {
	s, err := selection.Apply(p, selection.Options(o.selection()))
	if s != nil && o.Retained {
		err = errors.Join(err, s.Retain())
	}
	return s, err
}

func drawOptions(t *rapid.T, p *format.Profile) Options {
	some := func(label string, values ...string) []string {
		return rapid.SliceOfN(rapid.SampledFrom(values), 0, 1).Draw(t, label)
	}
	name := p.Text(rapid.SampledFrom(p.Functions.NameID).Draw(t, "function"))
	o := Options{
		Subtrees:  some("subtree", p.Modules[0].Name, "section:"+p.Sections[1].Name, "fn:"+name),
		Include:   some("include", "[0-4]", "."),
		Exclude:   some("exclude", "7", regexp.QuoteMeta(name)),
		Domain:    rapid.SampledFrom([]format.Domain{0, 0, 1, 2, 3, format.DomainStripped, format.DomainCompressed}).Draw(t, "domain"),
		Inlined:   rapid.Bool().Draw(t, "inlined"),
		ByScope:   rapid.Bool().Draw(t, "by scope"),
		MaxDepth:  rapid.SampledFrom([]int{0, 0, 0, 1, 2, 4, 6, 7}).Draw(t, "max depth"),
		MinBytes:  rapid.SampledFrom([]int64{0, 0, 0, 10, 100, 1000}).Draw(t, "min bytes"),
		MaxOutput: rapid.SampledFrom([]int64{0, 500, 3000, 5000, 10_000, 20_000}).Draw(t, "max output"),
	}
	o.ByDominator = !o.ByScope && rapid.Bool().Draw(t, "by dominator")
	o.Retained = rapid.IntRange(0, 3).Draw(t, "retained") == 3
	if rapid.IntRange(0, 4).Draw(t, "difference") == 4 {
		o.Base, o.Subtrees = randomProfile(rapid.Uint64().Draw(t, "base"), 100), nil
	}
	return o
}

// key joins a stack into a string that is the same before and after any format's escaping.
func key(stack []string) string {
	var parts []string
	for _, name := range stack {
		parts = append(parts, strings.ReplaceAll(escape.Terminal(name), ";", ":"))
	}
	return strings.Join(parts, ";")
}

// expected returns the total of the selection, and that of each node of its unfolded
// tree by its key. The total is nil where several nodes have the same key.
func expected(p *format.Profile, o Options) (int64, map[string]*int64, error) {
	by := o.groupBy()
	s, err := selectFrom(p, o)
	if s == nil {
		return 0, nil, err
	}
	whole := tree.Build(s, by)
	if o.Base != nil {
		base, baseErr := selectFrom(o.Base, o)
		whole = tree.Diff(base, s, by)
		if baseErr == nil {
			err = nil
		}
	}
	totals := map[string]*int64{}
	for n := int32(1); int(n) < whole.Len(); n++ {
		var stack []string
		for _, above := range whole.Path(nil, n) {
			stack = append(stack, whole.Name(above))
		}
		total := whole.Total[n]
		if o.Base != nil {
			total -= whole.Base.Total[n]
		}
		if _, twice := totals[key(stack)]; twice {
			totals[key(stack)] = nil
		} else {
			totals[key(stack)] = &total
		}
	}
	if o.Base != nil {
		return s.Total - whole.Base.Total[tree.Root], totals, err
	}
	return s.Total, totals, err
}

func TestEveryOutputKeepsTotalsAndBudget(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		check(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		p := randomProfile(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(50, 300).Draw(t, "ranges"))
		o := drawOptions(t, p)
		total, nodes, selectErr := expected(p, o)
		for f := range Format(len(parsers)) {
			o.Format = f
			var out bytes.Buffer
			result, err := Write(&out, p, o)
			if err != nil {
				_, miss := errors.AsType[*query.NoMatchError](err)
				_, tooSmall := errors.AsType[*LimitError](err)
				justified := miss && selectErr != nil || tooSmall && o.MaxOutput <= 5000
				if out.Len() > 0 || !justified {
					t.Fatalf("%s: %v, after %d bytes", f, err, out.Len())
				}
				continue
			}
			if o.MaxOutput > 0 && int64(out.Len()) > o.MaxOutput {
				t.Fatalf("%s: wrote %d bytes", f, out.Len())
			}
			sum, got := int64(0), map[string]int64{}
			for _, s := range parsers[f](t, out.Bytes()) {
				sum += s.size
				if o.MaxDepth > 0 && len(s.stack) > o.MaxDepth {
					t.Fatalf("%s: %q is too deep", f, s.stack)
				}
				for depth := range s.stack {
					got[key(s.stack[:depth+1])] += s.size
				}
			}
			if sum != total || result.Total != total {
				t.Fatalf("%s: sums to %d and reports %d, want %d", f, sum, result.Total, total)
			}
			for node, size := range got {
				if want, ok := nodes[node]; !ok || want != nil && *want != size {
					t.Fatalf("%s: %s has %d bytes, and is in the tree: %t", f, node, size, ok)
				}
				if size < o.MinBytes && o.Base == nil && strings.Contains(node, ";") {
					t.Fatalf("%s: %s has only %d bytes", f, node, size)
				}
			}
		}
	})
}

func TestBudgetIsUsedAndOutputRepeats(t *testing.T) {
	p := profiletest.Random(7, 3000)
	for f := range Format(len(parsers)) {
		var whole bytes.Buffer
		_, err := Write(&whole, p, Options{Format: f})
		check(t, err)
		for _, percent := range []int{100, 70, 30, 15} {
			o := Options{Format: f, MaxOutput: int64(whole.Len() * percent / 100)}
			var first, second bytes.Buffer
			result, err := Write(&first, p, o)
			check(t, err)
			if size := int64(first.Len()); size > o.MaxOutput || size < o.MaxOutput/2 {
				t.Errorf("%s: wrote %d bytes of %d", f, size, o.MaxOutput)
			}
			if said := strings.Contains(strings.Join(result.Notes, "\n"), "gave up"); said != (percent < 100) {
				t.Errorf("%s at %d%%: the notes are %q", f, percent, result.Notes)
			}
			if percent == 30 {
				_, err = Write(&second, p, o)
				check(t, err)
				if !bytes.Equal(first.Bytes(), second.Bytes()) {
					t.Errorf("%s: two runs differ", f)
				}
			}
		}
	}
}
