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

	"github.com/klauspost/compress/gzip"

	"github.com/binsize/binsize/internal/base/escape"
)

// page is the data that the script shows. page/data.js declares the same types.
type page struct {
	Title string   `json:"title"`
	Facts []string `json:"facts"` // such as the architecture and the labels
	Note  string   `json:"note"`  // what was folded, if anything
	Base  string   `json:"base"`  // in a diff, the name of the old build
	// HidesRoot says that paths lack the folders above the project's own.
	HidesRoot bool `json:"hidesRoot"`
	// Categories has the names from the category file, if there is one.
	Categories []string `json:"categories,omitempty"`

	Measures []measure `json:"measures"` // the first is the one that was asked for
	View     string    `json:"view"`     // the one that the page opens with
	HasFiles bool      `json:"hasFiles"` // whether folders are of use
	// Missing says, for each view that the page cannot offer, why not.
	Missing map[string]string `json:"missing"`

	Overview *overview `json:"overview,omitempty"`
	History  *history  `json:"history,omitempty"`
	Tables   tables    `json:"tables"`
}

//go:embed page
var files embed.FS

// modules are joined into one script, because an inline script cannot import.
// Each must come after those that it imports, and no two may share a top-level name.
var modules = []string{
	"text", "dom", "data", "names", "tables", "search", "tally", "views", "item", "scene", "find", "links", "details", "address", "theme", "crumbs",
	"colors", "squarify", "tooltip", "treemap", "table", "chart", "status", "panel", "overview", "header", "main",
}

var moduleSyntax = regexp.MustCompile(`(?m)^(import .*\n|export )`)

func embedded(name string) string {
	data, _ := files.ReadFile("page/" + name) // the browser test fails if one is missing
	return string(data)
}

// write writes the page. Its Content Security Policy allows only its own script
// and style, and lets it load nothing.
func (p *page) write(w io.Writer, compress bool) error {
	mediaType, encode := "application/json", p.plainJSON
	if compress {
		mediaType, encode = "application/gzip", p.gzippedJSON
	}
	data, err := encode()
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
		"{{type}}", mediaType,
		"{{data}}", data,
		"{{script}}", script.String(),
	).WriteString(w, embedded("index.html"))
	return err
}

func (p *page) plainJSON() (string, error) {
	data, err := json.Marshal(p) // this escapes "<", so no name can close the script element
	return string(escape.AppendJSON(nil, data)), err
}

// gzippedJSON returns the data gzipped and in base64.
func (p *page) gzippedJSON() (string, error) {
	var compressed bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&compressed, gzipLevel)
	if err != nil {
		return "", err
	}
	encoder := json.NewEncoder(zipped)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(p); err != nil {
		return "", err
	}
	err = zipped.Close()
	return base64.StdEncoding.EncodeToString(compressed.Bytes()), err
}

// gzipLevel is the lowest level at which this library uses lazy matching, which suits long, similar names.
const gzipLevel = 7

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
