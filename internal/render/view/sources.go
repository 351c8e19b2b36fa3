package view

import "github.com/binsize/binsize/internal/analysis/checkout"

// A Source is a local source file that a writer asked for.
type Source struct {
	Path  string
	Found bool
}

// SourceText returns the contents of a local file, or "" if there is none.
func (v *View) SourceText(path string) string {
	text, ok := v.sources[path]
	if !ok {
		text, _ = checkout.Source(path)
		v.sources[path] = text
	}
	v.Sources = append(v.Sources, Source{path, text != ""})
	return text
}
