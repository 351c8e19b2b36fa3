//go:build unix

package report_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// search replaces the text in the search box, and waits until the page has followed.
func (b *browser) search(text string) {
	b.t.Helper()
	b.eval("document.getElementById('search').select()")
	b.call("Input.insertText", object{"text": text})
	b.want("new URLSearchParams(location.hash.slice(1)).get('search')", text)
}

// wantBytes waits until the status line has a number of bytes, with any words that qualify it.
func (b *browser) wantBytes(want string) {
	b.t.Helper()
	b.want("document.getElementById('status').textContent.match(/(at least )?[\\d,]+ bytes/)[0]", want+" bytes")
}

// included returns the bytes that the command line's --include takes for a search.
func included(t *testing.T, p *format.Profile, text string, inlined bool) int64 {
	s, err := selection.Apply(p, selection.Options{Include: []string{"(?i)" + regexp.QuoteMeta(text)}, Inlined: inlined})
	testenv.Must(t, err)
	return s.Total
}

// withHiddenNames has an alias, a line in a macro's file, and a call from such a file. The tree has none of those names.
func withHiddenNames() *format.Profile {
	var b profiletest.Builder
	run := profiletest.Frame{Name: "run()", Path: "/src/cpu/x86/run.c", Line: 1}
	b.Module(format.Module{Name: "app"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	b.Bytes(100, run)
	b.Bytes(20, run, profiletest.Frame{Name: "incref()", Path: "/src/object.h", Line: 2})
	b.Bytes(7, run)
	b.Bytes(3, run, profiletest.Frame{Name: "log()", Path: "/src/log.h", Line: 2})
	b.Bytes(50, profiletest.Frame{Name: "start()", Path: "/src/cpu/arm/start.c", Line: 1})
	b.Alias("begin()")
	p := b.Profile()
	header := p.Ranges.PathID[1]
	p.Ranges.PathID[2] = header
	p.Stacks.CallPathID[p.Ranges.StackID[3]] = header
	return p
}

func testSearch(t *testing.T, b *browser) {
	t.Run("names that are not in the tree", func(t *testing.T) {
		for _, inlined := range []bool{false, true} {
			b.open(t, withHiddenNames(), convert.Options{Inlined: inlined})
			for text, want := range map[string]string{"cpu/x86": "130", "OBJECT.h": "30", "begin": "50", "run(": "130", "/src/cpu": "180", ".text": "180"} {
				b.search(text)
				b.wantBytes(want)
			}
		}
	})
	t.Run("a symbol comes with what it keeps alive", func(t *testing.T) {
		b.open(t, profiletest.Logger(false), convert.Options{ByDominator: true})
		b.wantBytes("1,000")
		for text, want := range map[string]string{"printf": "516", "[exports": "130", "clamp": "20"} {
			b.search(text)
			b.wantBytes(want)
		}
	})
	t.Run("a compressed report agrees with the command line", func(t *testing.T) {
		p := profiletest.Random(1, 20_000)
		for _, inlined := range []bool{true, false} {
			b.open(t, p, convert.Options{Inlined: inlined})
			for _, id := range []int32{p.Functions.NameID[3], p.Functions.NameID[40], slices.Max(p.Ranges.PathID)} {
				text := strings.TrimSpace(p.Text(id))
				b.search(text)
				b.wantBytes(humanize.Count(included(t, p, text, inlined)))
			}
		}
		b.want("document.getElementById('data').type", "application/gzip")
	})
	t.Run("folded calls are not the caller's own bytes", func(t *testing.T) {
		b.open(t, app(250, "exit"), convert.Options{MinBytes: 201})
		b.search("main.c")
		b.point(find("tbody .name", "main.c"), true)
		b.point(find("tbody .name.code", "main"), true)
		b.wantTexts("tbody tr:nth-child(2) td:nth-child(-n+3)", "main", "500 B", "300 B")
		b.wantTexts("tbody tr:nth-child(3) td:nth-child(-n+2)", "[other]", "200 B")
		b.search("parse<int>(")
		b.wantBytes("at least 0")
		b.wantTexts("#notice code", `binsize-query top --include '(?i)parse<int>\('`)
	})
	t.Run("within a zoom, and Back undoes it", func(t *testing.T) {
		b.open(t, app(250, "exit"), convert.Options{})
		b.point(find(".cell", ".text"), true)
		b.search("t")
		b.search("exit")
		b.wantTexts(crumbs, module, ".text")
		b.wantBytes("100")
		b.search("table")
		b.wantTexts("#map p", "No name matches in .text.")
		b.eval("history.back()")
		b.wantBytes("1,000")
		b.wantTexts(crumbs, module, ".text")
		b.eval("history.back()")
		b.wantTexts(crumbs, module)
	})
	t.Run("a removed function shrinks every box around it", func(t *testing.T) {
		b.open(t, app(900, "quit"), convert.Options{Base: app(250, "exit")})
		b.search("exit")
		b.wantTexts(".cell", ".text−100 B", "main.c−100 B", "exit−100 B")
		b.want("[...document.querySelectorAll('.cell')].map(e => e.style.getPropertyValue('--h')).join()", "250.0,250.0,250.0")
		b.point(find(".cell", ".text"), false)
		b.wantTexts("#tooltip .shrank", "−100 B (gone), from 100 B")
	})
}

// deep has one function with a very long name, many folders down, and another that grows.
func deep(growth int64) *format.Profile {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	b.Bytes(growth, profiletest.Frame{Name: "first", Path: "/src/first.c"})
	long := profiletest.Frame{Name: "wrap<" + strings.Repeat("Argument, ", 300) + "int>()", Path: "/src/" + strings.Repeat("subfolder/", 9) + "last.c"}
	b.Bytes(500, long)
	b.Bytes(400, long, profiletest.Frame{Name: "inner", Path: long.Path})
	return b.Profile()
}

func testLinksAndLayout(t *testing.T, b *browser) {
	const current = "#crumbs [aria-current]"
	t.Run("a link survives a new build", func(t *testing.T) {
		b.open(t, deep(10), convert.Options{})
		b.point(find(".cell", "inner"), true)
		b.wantTexts(current, "wrap")
		link := b.eval("location.hash").(string)

		b.open(t, deep(5000), convert.Options{})
		b.eval(fmt.Sprintf("location.hash = %q", link))
		b.wantTexts(current, "wrap")
		b.want("document.getElementById('notice').hidden", true)

		b.open(t, app(250, "exit"), convert.Options{})
		b.eval(fmt.Sprintf("location.hash = %q", link))
		b.wantTexts(current, ".text")
		b.want("document.getElementById('notice').textContent.includes('“subfolder”, which is not in this report')", true)
	})
	t.Run("a narrow window", func(t *testing.T) {
		b.call("Emulation.setDeviceMetricsOverride", object{"width": 400, "height": 600, "deviceScaleFactor": 1, "mobile": false})
		defer b.call("Emulation.clearDeviceMetricsOverride", nil)
		b.open(t, deep(10), convert.Options{})
		b.point(find(".cell", "wrap"), false)
		b.wantTexts("#tooltip strong", "900 B")
		const onScreen = "(r => r.top >= 0 && r.left >= 0 && r.bottom <= innerHeight && r.right <= innerWidth)"
		b.want(onScreen+"(document.getElementById('tooltip').getBoundingClientRect())", true)

		b.point(find(".cell", "inner"), true)
		b.wantTexts(current, "wrap")
		b.want(onScreen+"(document.querySelector('"+current+"').getBoundingClientRect())", true)
		b.want("[...document.querySelectorAll('#crumbs button')].every(e => e.scrollWidth <= e.clientWidth)", true)
	})
}

// withPackages has ten large packages, and a small one with a function in the given file.
func withPackages(small int64, file string) *format.Profile {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	for i := range 10 {
		name := fmt.Sprint("large", i)
		b.Bytes(int64(9000-i), profiletest.Frame{Name: name + "::run()", Package: name, Path: "/src/" + name + ".cc"})
	}
	b.Bytes(small, profiletest.Frame{Name: "small::lex()", Package: "small", Path: file})
	return b.Profile()
}

func testChanges(t *testing.T, b *browser) {
	before, after := withPackages(900, "/src/large0.cc"), withPackages(200, "/src/lexer/lexer.cc")
	t.Run("the chart names what changed", func(t *testing.T) {
		b.open(t, after, convert.Options{Releases: []convert.Release{
			{Name: "1", Path: profiletest.Write(t, before)}, {Name: "2", Path: profiletest.Write(t, after)},
		}})
		b.point(find("#stacks button", "By package"), true)
		b.wantTexts("#series li", "large0", "large1", "large2", "large3", "large4", "large5", "small", "[other]")
	})
	t.Run("a function that moved is one row", func(t *testing.T) {
		b.open(t, after, convert.Options{Base: before})
		b.search("lex()")
		b.wantTexts("tbody td:nth-child(n+2):nth-child(-n+4)", "900 B", "200 B", "−700 B")
	})
}
