package view

import "github.com/binsize/binsize/internal/analysis/checkout"

// SourceFiles lists the local paths of the source files that an output refers to.
type SourceFiles struct {
	Embedded  []string // the output has their text
	Missing   []string // they were to be embedded, but are not on this machine
	Changed   []string // they differ from what was compiled, and so are not shown
	Unchecked []string // they are shown, but the profile has no checksum for them
	Moved     []string // they are not embedded, and a viewer cannot find them where they are mapped to
}

// Source reads and checks a source file that has lines in the output, and lists
// it in v.Sources. This is the only way for a writer to get source text, and the
// result has none unless EmbedSources is set.
func (v *View) Source(path string) checkout.File {
	local := v.LocalPath(path)
	if !v.EmbedSources && local != path {
		v.Sources.Moved = append(v.Sources.Moved, local)
		return checkout.File{Path: local, State: checkout.Missing}
	}
	file, ok := v.sources[path]
	if !ok {
		file = checkout.Read(v.Profile, v.PathMap, path)
		if !v.EmbedSources {
			file.Text = ""
		}
		v.sources[path] = file
	}

	if file.Text != "" {
		v.Sources.Embedded = append(v.Sources.Embedded, local)
	}
	switch {
	case file.State == checkout.Changed:
		v.Sources.Changed = append(v.Sources.Changed, local)
	case file.State == checkout.Unchecked:
		v.Sources.Unchecked = append(v.Sources.Unchecked, local)
	case file.State == checkout.Missing && v.EmbedSources:
		v.Sources.Missing = append(v.Sources.Missing, local)
	}
	return file
}
