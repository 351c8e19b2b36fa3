//go:build unix

package report_test

import (
	"testing"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/profiletest"
)

const (
	markup = `</script><img src=x onerror=alert(1)>`
	module = "<b>app</title>"

	// These are selectors for the steps of the path, and the names in the table.
	crumbs = "#crumbs button"
	names  = "tbody .name"
)

// app returns a profile with 1000 bytes of code, whose last function has the given name, and a table of the given size.
func app(table int64, last string) *format.Profile {
	var b profiletest.Builder
	main := profiletest.Frame{Name: "main", Path: "/src/main.c"}
	b.Module(format.Module{Name: module, Format: "elf"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	b.Bytes(300, main)
	b.Bytes(200, main, profiletest.Frame{Name: "util::parse<int>(char const*)", Path: "/src/util.h"})
	b.Bytes(400, profiletest.Frame{Name: markup, Path: "/src/<!--.c"})
	b.Bytes(100, profiletest.Frame{Name: last, Path: main.Path})
	b.Section(format.Section{Name: ".rodata", Kind: format.SectionData})
	b.Bytes(table, profiletest.Frame{Name: "table", Kind: format.FunctionObject})
	return b.Profile()
}

func TestInFirefox(t *testing.T) { testAgreement(t, startFirefox(t).openFile) }

func TestInChromium(t *testing.T) {
	b := startChromium(t)
	t.Run("agreement", func(t *testing.T) { testAgreement(t, b.openFile) })
	t.Run("agreement in a sandboxed frame", func(t *testing.T) { testAgreement(t, b.openInFrame) })
	testPanel(t, b)
	testSearch(t, b)
	testLinksAndLayout(t, b)
	testChanges(t, b)

	t.Run("zoom", func(t *testing.T) {
		b.open(t, app(250, "exit"), convert.Options{})
		b.point(find("#views button", "Sections"), true)
		b.wantTexts("#figures dd", "1.25 kB")
		b.want("(([a, b]) => (a.offsetWidth * a.offsetHeight / b.offsetWidth / b.offsetHeight).toFixed(1))(document.querySelectorAll('[role=option]'))", "4.0")
		b.point(find(".cell", "util::parse"), true)
		b.wantTexts(crumbs, module, ".text", "main.c", "main")
		b.wantTexts(".cell", "util::parse200 B", "[self]300 B")
		b.point(find(crumbs, ".text"), true)
		b.wantTexts(names, "main.c", "<!--.c")
		b.eval("history.back()")
		b.wantTexts("#status", "500 bytes · 40.0% of all")
	})
	t.Run("keyboard", func(t *testing.T) {
		b.open(t, app(250, "exit"), convert.Options{})
		b.click("#views button", "Sections")
		b.eval("document.getElementById('map').focus()")
		b.press("ArrowRight", " ")
		b.wantTexts("#panel .full", ".rodata")
		b.press("Escape")
		b.wantTexts("#panel .full")
		b.press("Enter")
		b.wantTexts(crumbs, module, ".rodata")
		b.press("Backspace")
		b.eval("document.querySelector('tbody tr').focus()")
		b.press("ArrowRight", "ArrowDown", "ArrowRight")
		b.wantTexts(names, ".text", "main.c", "main", "exit", "<!--.c", ".rodata")
		b.point(find("th button", "Name"), true)
		b.wantTexts(names, ".rodata", ".text", "<!--.c", "main.c", "exit", "main")
	})
	t.Run("search, and names stay text", func(t *testing.T) {
		b.open(t, app(250, "exit"), convert.Options{})
		b.press("/")
		b.call("Input.insertText", object{"text": "ONERROR"})
		b.wantTexts(names, markup)
		b.wantTexts("#status", "1 symbol · 400 bytes · 32.0% of all")
		b.point("document.querySelector('#map .cell:last-child')", false)
		b.wantTexts("#tooltip b", markup)
		b.want("document.images.length + ' ' + document.title", "0 "+module+" · binsize")
		b.press("Escape")
		b.wantTexts(names, "main.c", "<!--.c", "table")
	})
	t.Run("diff", func(t *testing.T) {
		b.open(t, app(900, "quit"), convert.Options{Base: app(250, "exit"), BaseName: "release 1.9"})
		b.wantTexts("#figures dt", "before, release 1.9", "after, in the file", "change")
		b.wantTexts("#figures dd", "1.25 kB", "1.90 kB", "+650 B (+52.0%)")
		b.click("#views button", "Sections")
		b.wantTexts("tbody tr:first-child td", ".rodata", "250 B", "900 B", "+650 B", "+260.0%", "76.5%")
		b.wantTexts(".cell:not(.group) b", "table", "quit", "exit")
		b.want("['quit', 'exit'].map(n => [...document.querySelectorAll('.cell')].find(e => e.textContent.startsWith(n)).style.getPropertyValue('--h')).join()", "32.0,250.0")
		b.point(find("#areas button", "Everything"), true)
		b.wantTexts(names, ".text", ".rodata")
	})
	t.Run("releases and themes", func(t *testing.T) {
		b.open(t, app(900, "exit"), convert.Options{Releases: []convert.Release{
			{Name: markup, Path: profiletest.Write(t, app(250, "exit"))}, {Name: "1.10", Path: profiletest.Write(t, app(900, "exit"))},
		}})
		b.wantTexts("#series li", ".text", ".rodata")
		b.eval("document.getElementById('chart').focus()")
		b.press("End")
		b.wantTexts("#tooltip > *", "1.10 (+52.0%)", "Total1.90 kB+650 B", ".rodata900 B+650 B", ".text1.00 kB")
		b.press("ArrowLeft")
		b.wantTexts("#tooltip b", markup)
		const background = "getComputedStyle(document.body).backgroundColor"
		b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": "dark"}}})
		b.want(background, "rgb(15, 17, 21)")
		b.point("document.getElementById('theme')", true)
		b.want(background, "rgb(244, 245, 247)")
		b.open(t, app(250, "exit"), convert.Options{})
		b.want(background, "rgb(244, 245, 247)")
	})
}
