package report

import (
	"bytes"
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

// page is the data that the script shows. page/model.js declares the same types.
type page struct {
	Title   string   `json:"title"`
	Facts   []string `json:"facts"`   // such as the architecture and the labels
	Measure string   `json:"measure"` // what the sizes are, as in "in the file"
	Note    string   `json:"note"`    // what was folded, if anything
	Base    string   `json:"base"`    // in a diff, the name of the old build
	// Categories has the names from the category file, if there is one.
	Categories []string `json:"categories,omitempty"`
	Names      []string `json:"names"`
	Nodes      nodes    `json:"nodes"`
	History    *History `json:"history,omitempty"`
}

// nodes has one row per node of the tree. The first is the root, and parents come before their children.
type nodes struct {
	Parent []int32 `json:"parent"`
	// Name, File and Kind are indexes into page.Names. A kind is a word such as "section" or "inlined".
	Name []int32 `json:"name"`
	File []int32 `json:"file"`
	Kind []int32 `json:"kind"`
	// Tone is an index into page.Categories, or -1. Without a category file, it is a built-in category of package view.
	Tone []int32 `json:"tone"`
	Size []int64 `json:"size"`
	// Only a diff has Old and Churn. Churn is the bytes that were added or removed anywhere within the node.
	Old   []int64 `json:"old,omitempty"`
	Churn []int64 `json:"churn,omitempty"`
}

//go:embed page
var files embed.FS

// modules are joined into one script, because an inline script cannot import.
// Each must come after those that it imports, and no two may share a top-level name.
var modules = []string{"text", "dom", "model", "colors", "squarify", "tooltip", "treemap", "table", "chart", "main"}

var moduleSyntax = regexp.MustCompile(`(?m)^(import .*\n|export )`)

func embedded(name string) string {
	data, _ := files.ReadFile("page/" + name) // the browser test fails if one is missing
	return string(data)
}

// write writes the page. Its Content Security Policy allows only its own script
// and style, and lets it load nothing.
func (p *page) write(w io.Writer) error {
	data, err := json.Marshal(p) // this escapes "<", so no name can close the script element
	if err != nil {
		return err
	}
	var script strings.Builder
	for _, name := range modules {
		script.WriteString(moduleSyntax.ReplaceAllString(embedded(name+".js"), ""))
	}
	style := embedded("style.css")
	_, err = strings.NewReplacer(
		"{{policy}}", "default-src 'none'; img-src data:; style-src "+hashSource(style)+"; script-src "+hashSource(script.String()),
		"{{title}}", html.EscapeString(strings.ToValidUTF8(p.Title, "\uFFFD")),
		"{{style}}", style,
		"{{data}}", string(escape.AppendJSON(nil, data)),
		"{{script}}", script.String(),
	).WriteString(w, embedded("index.html"))
	return err
}

// hashSource returns the expression with which a Content Security Policy allows one inline script or style.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Recognize reports whether a file that starts with head was written by [Write].
func Recognize(head []byte) bool {
	start, _, _ := strings.Cut(embedded("index.html"), "{{")
	return bytes.HasPrefix(head, []byte(start)) && bytes.Contains(head, []byte(" · binsize</title>"))
}
