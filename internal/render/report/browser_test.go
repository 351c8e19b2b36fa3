//go:build unix

package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
)

type object = map[string]any

// A page is a report that is open in some browser.
type page struct {
	t    testing.TB
	eval func(expression string) any
}

// patience is how long to wait for a browser.
const patience = 2 * time.Minute

const isDrawn = "document.querySelector('#crumbs button') !== null"

// writeReport returns the path of a new report.
func writeReport(t testing.TB, p *format.Profile, opts convert.Options) string {
	t.Helper()
	opts.Format = convert.HTML
	var html bytes.Buffer
	_, err := convert.Write(&html, p, opts)
	testenv.Must(t, err)
	path := filepath.Join(t.TempDir(), "report.html")
	testenv.Must(t, os.WriteFile(path, html.Bytes(), 0o666))
	return path
}

// want waits until an expression has a value.
func (p *page) want(expression string, want any) {
	p.t.Helper()
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		got := p.eval(expression)
		if fmt.Sprint(got) == fmt.Sprint(want) {
			return
		}
		if time.Since(start) > 20*time.Second {
			p.t.Fatalf("%s\n got %v\nwant %v", expression, got, want)
		}
	}
}

// wantTexts waits until the elements that a selector finds have these texts.
func (p *page) wantTexts(selector string, texts ...string) {
	p.t.Helper()
	p.want(fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent).join('|')", selector), strings.Join(texts, "|"))
}

// find returns an expression for the first element of a selector whose text starts in some way.
func find(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.textContent.startsWith(%q))", selector, text)
}

// click activates the first element of a selector whose text starts in some way.
func (p *page) click(selector, text string) {
	p.t.Helper()
	if p.eval("(e => (e?.click(), e !== undefined))("+find(selector, text)+")") != true {
		p.t.Fatalf("no %s starts with %q", selector, text)
	}
}

// search replaces the text in the search box, and presses Enter.
func (p *page) search(text string) {
	p.t.Helper()
	p.eval(fmt.Sprintf(`(box => {
		box.value = %q;
		box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
	})(document.getElementById("search"))`, text))
}

// read decodes the value of an expression.
func (p *page) read(expression string, into any) {
	p.t.Helper()
	text, ok := p.eval("JSON.stringify(" + expression + ")").(string)
	if !ok {
		p.t.Fatalf("%s failed", expression)
	}
	testenv.Must(p.t, json.Unmarshal([]byte(text), into))
}

// wantBytes waits until the status line has a number of bytes, with any words that qualify it.
func (p *page) wantBytes(want string) {
	p.t.Helper()
	p.want("document.getElementById('status').textContent.match(/(at least )?[\\d,]+ bytes/)[0]", want+" bytes")
}

// A line is a row of the table or of a list, with the exact numbers that its figures have as their titles.
type line struct {
	Name  string
	Bytes []int64
}

// lines returns the elements that a selector finds.
func (p *page) lines(selector string) []line {
	p.t.Helper()
	var lines []line
	p.read(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => ({
		Name: e.title || e.querySelector(".name").title.split("\n")[0] || e.querySelector(".name").textContent,
		Bytes: [...e.querySelectorAll("td[title], .figure[title]")].flatMap(c => c.title.replaceAll(",", "").match(/-?\d+/g).map(Number)),
	}))`, selector), &lines)
	return lines
}
