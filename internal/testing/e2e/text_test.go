package e2e

import (
	"bytes"
	"debug/elf"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/google/pprof/profile"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// In these, "EVIL" stands where it would start a line, a cell or an element if the text before it took effect.
var awkwardNames = []string{
	"=EVIL(\"a\",'b')|EVIL;EVIL 1\nEVIL\r\x1b[2J\xff\xc0`\\|EVIL\u202e\u009b\x7f",
	"../../a</script><EVIL>\n\nfn=(999) EVIL\n[EVIL](a)\t\u2028\\",
}

// call runs a command in this process and returns its standard output.
func call(t *testing.T, line ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	testenv.Must(t, commands[line[0]](line[1:], nil, &stdout, &stderr))
	wantPlainText(t, stderr.String())
	return stdout.Bytes()
}

func TestTextStaysText(t *testing.T) {
	for _, name := range awkwardNames {
		t.Chdir(t.TempDir())
		row := strings.Repeat("x", 64)
		plain := testenv.ReadFixture(t, "text/names")
		testenv.Must(t, os.WriteFile("old", plain, 0o666))
		testenv.Must(t, os.WriteFile("new", bytes.ReplaceAll(plain, []byte(row), []byte((name + row)[:len(row)])), 0o666))
		wantPlainText(t, string(call(t, "binsize-extract", "new", "-o", "p", "--linkage-names", "--label", "k"+name+"="+name,
			"--archive", "a", "--product", "app", "--release", "1")))

		for _, line := range linesForText(t, plain) {
			t.Run(line, func(t *testing.T) {
				words := strings.Fields(line)
				text := checkers[words[len(words)-1]](t, call(t, words...))
				// Such names do not split into scopes, and the CSV of info has no labels.
				if !strings.Contains(text, "EVIL") && !regexp.MustCompile(`--by (scope|package)|info.*csv`).MatchString(line) {
					t.Errorf("no name came through: %s", text)
				}
			})
		}
		if got := listing(t, "."); got != "a new old p" {
			t.Errorf("the folder holds %s", got)
		}
		tables, _ := filepath.Glob("p/*.parquet")
		for _, table := range tables {
			checkParquet(t, testenv.ReadFile(t, table))
		}
	}
}

// linesForText returns command lines that end with their format.
func linesForText(t *testing.T, binary []byte) (lines []string) {
	file, err := elf.NewFile(bytes.NewReader(binary))
	testenv.Must(t, err)
	for _, format := range strings.Fields("firefox pprof csv folded callgrind arrow parquet html") {
		for _, flags := range []string{"", "--group-by scope", "--base old", "--subtree new --embed-sources"} {
			lines = append(lines, fmt.Sprintf("binsize-convert p -o - %s --format %s", flags, format))
		}
	}
	queries := []string{
		"tree p -n 0", "tree p --group-by scope", "explain p", fmt.Sprintf("lookup p %#x", file.Entry+2), "annotate p h.h",
		"diff old p", "diff old p --by file", "compare old p --by function", "history a --by symbol", "info p",
	}
	for by := range strings.FieldsSeq("section unit dir file line scope package symbol function generic") {
		queries = append(queries, "top p -n 0 --by "+by)
	}
	for _, query := range queries {
		for _, format := range []string{"table", "json", "csv", "markdown"} {
			lines = append(lines, fmt.Sprintf("binsize-query %s --format %s", query, format))
		}
	}
	return lines
}

// checkers parse an output, and return the text that it holds.
var checkers = map[string]func(*testing.T, []byte) string{
	"json": checkJSON, "firefox": checkJSON, "csv": checkCSV, "markdown": checkMarkdown, "html": checkHTML,
	"pprof": checkPprof, "arrow": checkArrow, "parquet": checkParquet,
	"table":  checkLines(`.*`),
	"folded": checkLines(`([^;]+;)*[^;]+ -?\d+`),
	// The grammar is in section 3.2 of the Valgrind manual's "Callgrind Format Specification".
	"callgrind": checkLines(`|#.*|[a-z]+: .*|c?(ob|fl|fi|fe|fn)=\(\d+\)( .+)?|(calls=)?[-+*x\da-f ]+`),
}

func wantPlainText(t *testing.T, text string) {
	t.Helper()
	acts := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl) }
	if !utf8.ValidString(text) || strings.ContainsFunc(text, acts) || strings.Contains("\n"+text, "\nEVIL") || strings.Contains(text, "\nfn=(999)") {
		t.Errorf("this is not plain text: %q", text)
	}
}

func checkLines(pattern string) func(*testing.T, []byte) string {
	valid := regexp.MustCompile(`^(` + pattern + `)\n$`)
	return func(t *testing.T, data []byte) string {
		wantPlainText(t, string(data))
		for line := range strings.Lines(string(data)) {
			if !valid.MatchString(line) || strings.Contains(pattern, ";") && strings.Contains(line, ";EVIL") {
				t.Errorf("bad line %q", line)
			}
		}
		return string(data)
	}
}

func checkJSON(t *testing.T, data []byte) string {
	wantPlainText(t, string(data))
	var value any
	testenv.Must(t, json.Unmarshal(data, &value))
	return fmt.Sprint(value)
}

var formula = regexp.MustCompile(`^\s*([=+@]|-\D)`)

func checkCSV(t *testing.T, data []byte) string {
	wantPlainText(t, string(data))
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll() // it wants rows of one length
	testenv.Must(t, err)
	for _, row := range rows {
		for _, cell := range row {
			if formula.MatchString(cell) {
				t.Errorf("a spreadsheet would run %q", cell)
			}
		}
	}
	return fmt.Sprint(rows)
}

// checkMarkdown has a parser of CommonMark with GitHub's tables render the text.
func checkMarkdown(t *testing.T, data []byte) string {
	wantPlainText(t, string(data))
	var page strings.Builder
	testenv.Must(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert(data, &page))
	for _, tag := range regexp.MustCompile(`<(!|\w+)`).FindAllStringSubmatch(page.String(), -1) {
		if !slices.Contains(strings.Fields("p strong code pre table thead tbody tr th td"), tag[1]) {
			t.Errorf("%s became an element, from %s", tag[0], data)
		}
	}
	if regexp.MustCompile(`<t[dh][^>]*>(<\w+>)?EVIL`).MatchString(page.String()) {
		t.Errorf("a name has split a cell in %s", data)
	}
	return page.String()
}

// checkHTML finds the data as a browser does: a script ends at the first "</script".
func checkHTML(t *testing.T, data []byte) string {
	if bytes.Contains(data, []byte("<EVIL")) {
		t.Error("a name became an element")
	}
	script := regexp.MustCompile(`(?is)<script[^>]*application/json[^>]*>(.*?)</script`).FindSubmatch(data)
	if script == nil {
		t.Fatal("the page has no data")
	}
	return checkJSON(t, script[1])
}

func wantUTF8(t *testing.T, text string) string {
	t.Helper()
	// Arrow prints text quoted.
	if !utf8.ValidString(text) || strings.Contains(text, `\xff`) {
		t.Errorf("this is not UTF-8: %q", text)
	}
	return text
}

func checkPprof(t *testing.T, data []byte) string {
	p, err := profile.ParseData(data)
	testenv.Must(t, err)
	return wantUTF8(t, p.String())
}

func checkArrow(t *testing.T, data []byte) (text string) {
	r, err := ipc.NewFileReader(bytes.NewReader(data))
	testenv.Must(t, err)
	for batch, err := r.Read(); !errors.Is(err, io.EOF); batch, err = r.Read() {
		testenv.Must(t, err)
		text += fmt.Sprint(batch)
	}
	return wantUTF8(t, text)
}

func checkParquet(t *testing.T, data []byte) (text string) {
	table, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(data), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	testenv.Must(t, err)
	for i := range int(table.NumCols()) {
		text += fmt.Sprint(table.Column(i).Data().Chunks())
	}
	return wantUTF8(t, text)
}
