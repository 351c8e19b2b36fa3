//go:build unix

package report_test

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

const (
	tableRows = "tbody tr:not(.more)"
	pageRows  = 50 // how many rows the table lists at first
)

// A comparison checks an open report against the answers of package query.
type comparison struct {
	*page
	profile, base *query.Profile
	inlined       bool
	isFolded      bool
}

// testAgreement is the main test, which runs in every browser.
func testAgreement(t *testing.T, open func(testing.TB, string) *page) {
	extract := func(name string) *format.Profile {
		return extracttest.Profile(t, testenv.Fixture(t, name), attribute.Options{})
	}
	start := func(t *testing.T, p *format.Profile, opts convert.Options) comparison {
		c := comparison{page: open(t, writeReport(t, p, opts)), profile: query.New(p), inlined: opts.Inlined, isFolded: opts.MaxOutput > 0}
		if opts.Base != nil {
			c.base = query.New(opts.Base)
		}
		c.want("document.getElementById('note').textContent.includes('[other]')", c.isFolded)
		return c
	}
	t.Run("a real program", func(t *testing.T) {
		c := start(t, extract("elf/wordcount"), convert.Options{})
		c.checkMeasures(map[string]format.Domain{
			"File": format.DomainFile, "Stripped": format.DomainStripped, "Memory": format.DomainVM, "Download": format.DomainCompressed,
		}, "stl_tree.h")
		c.checkMeasures(map[string]format.Domain{"File": format.DomainFile}, "basic_string")
		c.checkTree("Sections", query.TreeByPath)
		c.checkTree("Kept alive", query.TreeByDominator)
		c.checkDependencies()
		c.checkPanel("main")
		c.checkFindings()
	})

	large := profiletest.LinkedAtRandom(profiletest.Random(1, 16_000), 1)
	searches := []string{"f3(", "TYPE1::", "pkg2/Type7.cpp"}
	folded := heavilyFolded(t, large, convert.Options{})
	for name, opts := range map[string]convert.Options{"whole": {}, "by innermost function": {Inlined: true}, "heavily folded": folded} {
		t.Run("a large profile, "+name, func(t *testing.T) {
			c := start(t, large, opts)
			c.want("document.getElementById('data').type", "application/gzip")
			c.checkMeasures(map[string]format.Domain{"File": format.DomainFile}, searches...)
			c.checkTree("Sections", query.TreeByPath)
			c.checkDependencies()
		})
	}

	t.Run("a diff of real programs", func(t *testing.T) {
		c := start(t, extract("elf/shapes-clang-dwarf5"), convert.Options{Base: extract("elf/shapes-gcc-dwarf5")})
		c.checkChanges()
		c.checkDiffSearches("area", "geometry.h", "report.c")
	})
	t.Run("a heavily folded diff", func(t *testing.T) {
		c := start(t, large, heavilyFolded(t, large, convert.Options{Base: profiletest.Random(2, 16_000)}))
		c.checkChanges()
		c.checkDiffSearches(searches...)
	})
	t.Run("releases", func(t *testing.T) {
		var opts convert.Options
		var releases []query.Release
		var last *format.Profile
		for _, name := range []string{"shapes-gcc-dwarf5", "wordcount", "mixed"} {
			last = extract("elf/" + name)
			path := profiletest.Write(t, last)
			opts.Releases = append(opts.Releases, convert.Release{Name: name, Path: path})
			releases = append(releases, query.Release{Name: name, Path: path})
		}
		start(t, last, opts).checkChart(releases)
	})
}

// heavilyFolded returns options that leave room for only a little more than the smallest report.
func heavilyFolded(t *testing.T, p *format.Profile, opts convert.Options) convert.Options {
	opts.Format, opts.MaxOutput = convert.HTML, 1
	_, err := convert.Write(io.Discard, p, opts)
	limit, ok := errors.AsType[*convert.LimitError](err)
	if !ok {
		t.Fatalf("got %v, want a LimitError", err)
	}
	opts.MaxOutput = limit.Needed + 20_000
	return opts
}

func (c comparison) top(opts query.TopOptions) *query.TopResult {
	c.t.Helper()
	opts.Selection.Inlined = c.inlined
	result, err := c.profile.Top(c.t.Context(), opts)
	testenv.Must(c.t, err)
	return result
}

func including(text string, domain format.Domain) query.Selection {
	return query.Selection{Include: []string{"(?i)" + regexp.QuoteMeta(text)}, Domain: domain}
}

// checkMeasures compares the total and some searches in each measure.
func (c comparison) checkMeasures(domains map[string]format.Domain, searches ...string) {
	for label, domain := range domains {
		c.click("#measures button", label)
		total := humanize.Count(c.top(query.TopOptions{Selection: query.Selection{Domain: domain}, By: query.BySection}).Total)
		c.wantBytes(total)
		c.want("document.querySelector('#figures dd').title", total+" bytes")
		for _, text := range searches {
			c.checkSearch(text, c.top(query.TopOptions{Selection: including(text, domain)}))
		}
		c.search("")
	}
	c.click("#measures button", "File")
}

func (c comparison) checkSearch(text string, want *query.TopResult) {
	c.search(text)
	if c.isFolded {
		c.wantLowerBound(text, "top PROFILE", want.Total)
		return
	}
	c.wantBytes(humanize.Count(want.Total))
	if c.inlined {
		return // the rows are then functions, and those of top are still symbols
	}
	// The page has a row for each module that has a function, and lists only the largest.
	got := map[string]int64{}
	c.eval("(() => { for (let more; (more = document.querySelector('tr.more')); ) more.click(); })()")
	for _, row := range c.lines(tableRows + ":has(.code)") {
		got[row.Name] += row.Bytes[0]
	}
	wanted := map[string]int64{}
	for _, row := range want.Rows {
		if !strings.HasPrefix(row.Name, "[") || got[row.Name] != 0 {
			wanted[row.Name] += row.Bytes
		}
	}
	testenv.Equal(c.t, "the rows for "+text, got, wanted)
}

// wantLowerBound checks that a search says that it found only a part, and how to get the rest.
func (c comparison) wantLowerBound(text, command string, exact int64) {
	c.t.Helper()
	var found int64
	c.read("Number(document.getElementById('status').textContent.match(/at least ([\\d,]+) bytes/)[1].replaceAll(',', ''))", &found)
	if found > exact {
		c.t.Errorf("the page finds at least %d bytes for %s, but there are %d", found, text, exact)
	}
	c.wantTexts("#notice code", fmt.Sprintf("binsize-query %s --include '(?i)%s'", command, regexp.QuoteMeta(text)))
}

// checkTree compares Size and Self in a view, all the way down through the largest boxes.
func (c comparison) checkTree(view string, by query.TreeGrouping) {
	tree, err := c.profile.Tree(c.t.Context(), query.TreeOptions{Selection: query.Selection{Inlined: c.inlined}, GroupBy: by})
	testenv.Must(c.t, err)
	top := &query.Node{Name: view, Bytes: tree.Total, Children: tree.Modules}
	if len(tree.Modules) == 1 {
		top = tree.Modules[0]
	}
	c.click("#views button", view)
	c.checkNode(top, 2)
}

// checkNode compares the children of the node that is zoomed to, and then zooms into some of them.
func (c comparison) checkNode(node *query.Node, width int) {
	joinSections(node)
	rows := c.lines(tableRows)
	sum := node.SelfBytes
	for i, row := range rows {
		sum += row.Bytes[0]
		if row.Name == query.Other && c.isFolded {
			continue
		}
		at := slices.IndexFunc(node.Children, func(n *query.Node) bool {
			return n.Name == row.Name && n.Bytes == row.Bytes[0] && n.SelfBytes == row.Bytes[1]
		})
		if at < 0 {
			c.t.Errorf("in %s, the page has %v, but the tree has no such node", node.Name, row)
		} else if i < width && len(node.Children[at].Children) > 0 {
			c.eval(fmt.Sprintf("document.querySelectorAll('tbody tr')[%d].dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', bubbles: true}))", i))
			c.checkNode(node.Children[at], max(1, width-1))
			c.eval("document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'Backspace', bubbles: true}))")
		}
	}
	if len(rows) < pageRows && sum != node.Bytes {
		c.t.Errorf("the parts of %s add up to %d, want %d", node.Name, sum, node.Bytes)
	}
}

// joinSections makes one child of the sections that have one name, as the page and top do.
func joinSections(node *query.Node) {
	first := map[string]*query.Node{}
	node.Children = slices.DeleteFunc(node.Children, func(n *query.Node) bool {
		known, ok := first[n.Name]
		if !ok || n.Kind != "section" {
			first[n.Name] = n
			return false
		}
		known.Bytes += n.Bytes
		known.SelfBytes += n.SelfBytes
		return true
	})
}

func (c comparison) checkDependencies() {
	want := map[string]int64{}
	for _, row := range c.top(query.TopOptions{By: query.ByDependency}).Rows {
		want[row.Name] = row.Bytes
	}
	c.click("#views button", "Dependencies")
	rows := c.lines(tableRows)
	for _, row := range rows {
		if row.Name != query.Other {
			testenv.Equal(c.t, "the dependency "+row.Name, row.Bytes[0], want[row.Name])
		}
	}
	if !c.isFolded {
		testenv.Equal(c.t, "the number of dependencies", len(rows), len(want))
	}
}

// checkPanel compares what the panel says about a function, and about the one that is inlined the most.
func (c comparison) checkPanel(name string) {
	c.click("#views button", "Folders")
	c.search(name)
	c.click("tbody tr", name)
	c.wantTexts("#panel .full", name)
	var sections []line
	for _, row := range c.top(query.TopOptions{Selection: query.Selection{Subtrees: []string{"symbol:" + name}}, By: query.BySection}).Rows {
		sections = append(sections, line{row.Name, []int64{row.Bytes}})
	}
	testenv.Equal(c.t, "the sections", c.lines("#by-section div.line"), sections)

	why, err := c.profile.Why(c.t.Context(), "symbol:"+name, query.WhyOptions{})
	testenv.Must(c.t, err)
	testenv.Equal(c.t, "the retained size", c.lines("#retains h3")[0].Bytes, []int64{why.RetainedBytes})
	var route []line
	for _, step := range why.Paths[0] {
		route = append(route, line{step.Name, []int64{}})
	}
	testenv.Equal(c.t, "the path", c.lines("#route button.line"), route)

	inlined := c.top(query.TopOptions{By: query.ByFunction}).MostInlined
	c.search(inlined.Name)
	for !slices.ContainsFunc(c.lines(tableRows), func(l line) bool { return l.Name == inlined.Name }) {
		c.click("tr[aria-expanded=false]", "")
	}
	c.click("tbody tr", inlined.Name)
	testenv.Equal(c.t, "the inlined bytes", c.lines("#inliners h3")[0].Bytes, []int64{inlined.InlinedBytes})
	c.click("#panel .close", "")
	c.search("")
}

// checkFindings compares the overview with explain, and follows each of its links.
func (c comparison) checkFindings() {
	result, err := c.profile.Explain(c.t.Context(), query.ExplainOptions{Limit: 3})
	testenv.Must(c.t, err)
	var want, got []int64
	for _, s := range result.Savings {
		want = append(want, s.Bytes)
	}
	for _, f := range result.Findings {
		want = append(want, f.Bytes)
		for _, row := range f.Rows {
			if row.Name != query.Other {
				want = append(want, row.Bytes)
			}
		}
	}
	for i, l := range c.lines("#overview button.line") {
		got = append(got, l.Bytes...)
		c.eval(fmt.Sprintf("document.querySelectorAll('#overview button.line')[%d].click()", i))
		if c.eval("document.querySelector('#map .cell') !== null") != true {
			c.t.Errorf("the link %q leads to an empty map", l.Name)
		}
	}
	testenv.Equal(c.t, "the findings", got, want)
}

func (c comparison) diff(opts query.DiffOptions) *query.DiffResult {
	c.t.Helper()
	result, err := query.Diff(c.t.Context(), c.base, c.profile, opts)
	testenv.Must(c.t, err)
	return result
}

// checkChanges compares the header, the lists of the overview and the rows by section.
func (c comparison) checkChanges() {
	sections := c.diff(query.DiffOptions{By: query.BySection})
	total := sections.Total
	c.want("[...document.querySelectorAll('#figures dd')].map(e => e.title.replace(/[^-\\d]/g, '')).join(' ')", fmt.Sprint(total.Old, total.New, total.Delta()))
	c.wantChanges("#overview", c.diff(query.DiffOptions{By: query.BySymbol}).Rows, "Functions")
	c.wantChanges("#overview", c.diff(query.DiffOptions{By: query.ByFile}).Rows, "Files")
	c.wantChanges("#overview", c.diff(query.DiffOptions{By: query.ByDependency}).Rows, "Dependencies")

	by := query.BySection
	if modules, _ := c.profile.Modules(c.t.Context()); len(modules) > 1 {
		by = query.ByModule
	}
	c.click("#views button", "Sections")
	rows := c.lines(tableRows)
	for _, want := range c.diff(query.DiffOptions{By: by}).Rows {
		wanted := line{want.Name, []int64{want.Old, want.New, want.Delta()}}
		if want.Name != query.Other && !slices.ContainsFunc(rows, func(l line) bool { return l.Name == wanted.Name && slices.Equal(l.Bytes, wanted.Bytes) }) {
			c.t.Errorf("the table lacks %v: %v", wanted, rows)
		}
	}
}

// wantChanges checks that a list has the four largest growths of a diff, and then its four largest shrinkages.
func (c comparison) wantChanges(within string, rows []query.DiffRow, title string) {
	c.t.Helper()
	var grew, shrank, got []int64
	for _, row := range rows {
		switch delta := row.Delta(); {
		case row.Name == query.Other:
		case delta > 0 && len(grew) < 4:
			grew = append(grew, delta)
		case delta < 0 && len(shrank) < 4:
			shrank = append(shrank, delta)
		}
	}
	c.eval("(" + find(within+" section", title) + ").id = 'wanted'")
	for _, l := range c.lines("#wanted > .line") {
		got = append(got, l.Bytes[1]-l.Bytes[0])
	}
	c.eval("document.getElementById('wanted').id = ''")
	testenv.Equal(c.t, "the changes in "+title, got, slices.Concat(grew, shrank))
}

func (c comparison) checkDiffSearches(searches ...string) {
	for _, text := range searches {
		want := c.diff(query.DiffOptions{Selection: including(text, format.DomainFile), Unchanged: true})
		c.search(text)
		if c.isFolded {
			c.wantLowerBound(text, "diff OLD NEW", want.Total.New)
			continue
		}
		c.wantBytes(humanize.Count(want.Total.New))
		got, wanted := map[string]query.Change{}, map[string]query.Change{}
		for _, row := range c.lines(tableRows + ":has(.code)") {
			got[row.Name] = query.Change{Old: row.Bytes[0], New: row.Bytes[1]}
		}
		for _, row := range want.Rows {
			if !strings.HasPrefix(row.Name, "[") {
				wanted[row.Name] = row.Change
			}
		}
		testenv.Equal(c.t, "the rows for "+text, got, wanted)
	}
}

// checkChart compares each release's sizes in each of the chart's stacks, and what changed in it.
func (c comparison) checkChart(releases []query.Release) {
	const key = "document.getElementById('chart').dispatchEvent(new KeyboardEvent('keydown', {key: %q}))"
	for _, by := range []query.Dimension{query.BySection, query.ByPackage, query.ByDependency} {
		history, err := query.History(c.t.Context(), releases, query.HistoryOptions{By: by})
		testenv.Must(c.t, err)
		timeline := history.Timelines[0]
		c.click("#stacks button", "By "+string(by))
		c.eval(fmt.Sprintf(key, "Home"))
		for i, release := range timeline.Releases {
			want := map[string]int64{"Total": release.Bytes, query.Other: release.Bytes}
			for _, series := range timeline.Rows {
				want[series.Name] = series.Bytes[i]
			}
			shown := c.lines("#tooltip .pair")
			for _, l := range shown[1:] {
				if l.Name != query.Other {
					want[query.Other] -= l.Bytes[0]
				}
			}
			for _, l := range shown {
				testenv.Equal(c.t, l.Name+" in "+release.Name, l.Bytes[0], want[l.Name])
			}
			c.eval(fmt.Sprintf(key, "ArrowRight"))
		}
	}

	c.eval(fmt.Sprintf(key, "ArrowLeft"))
	c.wantTexts("#release h2", releases[0].Name+" → "+releases[1].Name)
	var err error
	for i, profile := range []**query.Profile{&c.base, &c.profile} {
		*profile, err = query.Open(releases[i].Path)
		testenv.Must(c.t, err)
		defer (*profile).Close()
	}
	c.wantChanges("#release", c.diff(query.DiffOptions{By: query.BySymbol}).Rows, "Functions")
	c.wantChanges("#release", c.diff(query.DiffOptions{By: query.ByDependency}).Rows, "Dependencies")
}
