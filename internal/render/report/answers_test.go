//go:build unix

package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// typeSearch replaces the text in the search box as a user does, and waits until the page has followed.
func (b *browser) typeSearch(text string) {
	b.t.Helper()
	b.eval("document.getElementById('search').select()")
	b.call("Input.insertText", object{"text": text})
	b.want("new URLSearchParams(location.hash.slice(1)).get('search')", text)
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
			for text, want := range map[string]string{"cpu/x86": "130", "OBJECT.h": "30", "begin": "50", "run(": "130", "src/cpu": "180", ".text": "180"} {
				b.typeSearch(text)
				b.wantBytes(want)
			}
		}
	})
	t.Run("names that share their arguments", func(t *testing.T) {
		const list = "list<pair<unsigned long long, unsigned long long> >"
		var builder profiletest.Builder
		builder.Module(format.Module{Name: "app"})
		builder.Section(format.Section{Name: ".text", Kind: format.SectionCode})
		builder.Bytes(100, profiletest.Frame{Name: "sort<" + list + ">(int)"})
		builder.Bytes(20, profiletest.Frame{Name: "copy(char, " + list + ")"})
		for i := range 10_000 { // only a large report shares them
			builder.Bytes(1, profiletest.Frame{Name: fmt.Sprint("f", i)})
		}
		b.open(t, builder.Profile(), convert.Options{})
		for text, want := range map[string]string{"PAIR": "120", "sort<list<p": "100", "long> >)": "20", ", l": "20", "<>": "0"} {
			b.search(text)
			b.wantBytes(want)
		}
		b.search("copy")
		b.wantTexts(names, "copy(char, "+list+")")
	})
	t.Run("folded calls are not the caller's own bytes", func(t *testing.T) {
		b.open(t, app(250, "exit"), convert.Options{MinBytes: 201})
		b.point(find("tbody .name", "main.c"), true)
		b.point(find("tbody .name.code", "main"), true)
		b.wantTexts("tbody tr:nth-child(2) td:nth-child(-n+3)", "main", "500 B", "300 B")
		b.wantTexts("tbody tr:nth-child(3) td:nth-child(-n+2)", "[other]", "200 B")
		b.typeSearch("parse<int>(")
		b.wantBytes("at least 0")
		b.wantTexts("#notice code", `binsize-query top PROFILE --include '(?i)parse<int>\('`)
	})
	t.Run("within a zoom, and Back undoes it", func(t *testing.T) {
		b.open(t, app(250, "exit"), convert.Options{})
		b.click("#views button", "Sections")
		b.point(find(".cell", ".text"), true)
		b.typeSearch("t")
		b.typeSearch("exit")
		b.wantTexts(crumbs, module, ".text")
		b.wantBytes("100")
		b.typeSearch("table")
		b.wantTexts("#map p", "No name matches in .text.")
		b.eval("history.back()")
		b.wantBytes("1,000")
		b.wantTexts(crumbs, module, ".text")
		b.eval("history.back()")
		b.wantTexts(crumbs, module)
	})
	t.Run("a removed function shrinks every box around it", func(t *testing.T) {
		b.open(t, app(900, "quit"), convert.Options{Base: app(250, "exit")})
		b.click("#views button", "Sections")
		b.typeSearch("exit")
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
		b.wantTexts(current, module)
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
		b.typeSearch("lex()")
		b.wantTexts("tbody td:nth-child(n+2):nth-child(-n+4)", "900 B", "200 B", "−700 B")
		b.wantTexts("tbody .tag", "moved")
		b.click("tbody tr", "small::lex")
		b.wantTexts("#panel .file, #panel .moved", "lexer/lexer.cc", "Moved from large0.cc")

		// As on the command line, each build's bytes are found by the file that they have in it.
		b.search("lexer.cc")
		b.wantTexts("tbody td:nth-child(n+2):nth-child(-n+4)", "", "200 B", "+200 B")
		b.search("large0.cc")
		b.wantTexts("#status", "2 symbols · 9,000 bytes · −900 B")
		b.click("#overview button", "large0.cc")
		b.wantTexts("#left .line", "Old bytes that moved away900 B", "small::lex900 B")
		b.wantTexts("#unmoved .figure", "9.00 kB", "−900 B")
	})
}

func testPanel(t *testing.T, b *browser) {
	t.Run("the panel leads on, and a link brings it back", func(t *testing.T) {
		b.open(t, profiletest.Logger(false), convert.Options{})
		b.search("printf")
		b.point(find("tbody .name", "printf"), true)
		b.wantTexts("#route .name.code", "main", "log", "printf")
		b.wantTexts("#retains .line", "Retains, with itself516 B", "digits316 B")
		b.click("#measures button", "Memory")
		b.wantTexts("#retains .line", "Retains, with itself916 B", "buffer400 B", "digits316 B")

		b.point(find("#retains button", "digits"), true)
		b.wantTexts(crumbs, "app", "main", "log", "printf")
		link := b.eval("location.hash").(string)
		b.open(t, profiletest.Logger(false), convert.Options{})
		b.eval(fmt.Sprintf("location.hash = %q", link))
		b.wantTexts("#panel .full, #panel .exact, [aria-pressed=true]", "Kept alive", "Memory", "digits", "316 bytes in memory")
	})
	t.Run("a view that the profile lacks says why", func(t *testing.T) {
		b.open(t, app(250, "exit"), convert.Options{})
		b.click("#views button", "Kept alive")
		b.want("document.getElementById('notice').textContent.includes('no reference graph')", true)
	})
}

func TestReportHasNoFoldersOfTheBuildMachine(t *testing.T) {
	build := func(user string) *format.Profile {
		var b profiletest.Builder
		root := "/home/" + user + "/secret/app"
		b.Module(format.Module{Name: "app", Path: root + "/app"})
		b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
		b.Bytes(int64(100*len(user)), profiletest.Frame{Name: "call<(lambda at " + root + "/main.cc:4:9)>()", Path: root + "/main.cc"})
		b.Bytes(100, profiletest.Frame{Name: "only" + fmt.Sprint(len(user)), Path: fmt.Sprint(root, "/lib/only", len(user), ".cc")})
		b.Bytes(100, profiletest.Frame{Name: "parse", Path: "/home/" + user + "/.cargo/registry/src/index-0123456789abcdef/toml-1.0.0/src/lib.rs"})
		return b.Profile()
	}
	before, after := build("alice"), build("builder")
	releases := []convert.Release{{Name: "1", Path: profiletest.Write(t, before)}, {Name: "2", Path: profiletest.Write(t, after)}}
	for _, opts := range []convert.Options{{}, {Base: before}, {Releases: releases}} {
		html := string(testenv.ReadFile(t, writeReport(t, after, opts)))
		for _, private := range []string{"alice", "builder", "secret", releases[0].Path} {
			if at := strings.Index(html, private); at >= 0 {
				t.Errorf("the report has %q", html[at-60:at+60])
			}
		}
		if !strings.Contains(html, "(lambda at main.cc:4:9)") {
			t.Error("the report lacks the function")
		}
	}
}
