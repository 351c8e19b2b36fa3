// Package report writes a profile as one HTML page that works offline. The
// page's own sources are in the folder page.
package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"regexp"
	"strings"

	"github.com/binsize/binsize/internal/base/escape"
)

// Page is what a report shows. page/model.js has the same types.
type Page struct {
	Title   string   `json:"title"`
	Facts   []string `json:"facts"`   // such as the architecture and the labels
	Measure string   `json:"measure"` // what the sizes are, as in "in the file"
	Note    string   `json:"note"`    // what was folded, if anything
	Base    string   `json:"base"`    // what Nodes.Old is of, if there is that column
	// Categories, if there are any, are what Nodes.Tone refers to.
	Categories []string `json:"categories,omitempty"`
	Names      []string `json:"names"`
	Nodes      Nodes    `json:"nodes"`
	History    *History `json:"history,omitempty"`
}

// Nodes has one row per node of the tree. The first is the root, and parents come before their children.
type Nodes struct {
	Parent []int32 `json:"parent"`
	Name   []int32 `json:"name"` // index into Page.Names
	File   []int32 `json:"file"` // the same
	Kind   []int32 `json:"kind"` // the same: "section", "function", "inlined" and so on
	Tone   []int32 `json:"tone"` // index into Page.Categories or -1; without those, into: other, code, data, metadata, debug, padding
	Size   []int64 `json:"size"`
	Old    []int64 `json:"old,omitempty"`
	Churn  []int64 `json:"churn,omitempty"` // bytes added or removed anywhere within
}

// History is the size of each release of a product.
type History struct {
	Releases []string `json:"releases"`
	Shown    int      `json:"shown"` // the release that the tree is of
	Stacks   []Stack  `json:"stacks"`
}

// Stack is one way to divide all the releases. Its series add up to their totals.
type Stack struct {
	By     string   `json:"by"`
	Series []Series `json:"series"`
}

// Series is the size of one part in each release.
type Series struct {
	Name  string  `json:"name"`
	Bytes []int64 `json:"bytes"`
}

//go:embed page
var files embed.FS

// modules are joined into one script, since an inline script cannot import.
// Each comes after those that it imports, and no two share a top-level name.
var modules = []string{"text", "dom", "model", "colors", "squarify", "tooltip", "treemap", "table", "chart", "main"}

var moduleSyntax = regexp.MustCompile(`(?m)^(import .*\n|export )`)

func source(name string) string {
	data, _ := files.ReadFile("page/" + name) // embedded, and a test runs the page
	return string(data)
}

// Write writes the page. Its policy lets only its own script and style run, and nothing load.
func Write(w io.Writer, p *Page) error {
	data, err := json.Marshal(p) // escapes "<", so no name can end the element
	if err != nil {
		return err
	}
	script, style := "", source("style.css")
	for _, name := range modules {
		script += moduleSyntax.ReplaceAllString(source(name+".js"), "")
	}
	_, err = strings.NewReplacer(
		"{{policy}}", "default-src 'none'; img-src data:; style-src "+hash(style)+"; script-src "+hash(script),
		"{{title}}", html.EscapeString(strings.ToValidUTF8(p.Title, "\uFFFD")),
		"{{style}}", style, "{{data}}", string(escape.AppendJSON(nil, data)), "{{script}}", script,
	).WriteString(w, source("index.html"))
	return err
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
