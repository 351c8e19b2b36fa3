package firefox

import (
	"regexp"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// A source is an entry in the table of source files.
type source struct {
	path    string // as the size profile has it
	fromPDB bool
}

func hasPDB(m *format.Module) bool { return strings.HasSuffix(strings.ToLower(m.DebugName), ".pdb") }

var (
	rustcPath = regexp.MustCompile(`^/rustc/([0-9a-f]+)/(.+)$`)
	cargoPath = regexp.MustCompile(`/\.cargo/registry/src/([^/]+)/([^/]+-\d+\.\d+\.\d+[^/]*)/(.+)$`)
)

// samplyName spells the path as samply reports it, since samply serves a file under no other name.
func (s source) samplyName() string {
	if m := rustcPath.FindStringSubmatch(s.path); m != nil {
		commit, file := m[1], m[2]
		return "git:github.com/rust-lang/rust:" + file + ":" + commit
	}
	if m := cargoPath.FindStringSubmatch(s.path); m != nil {
		registry, crate, file := m[1], m[2], m[3]
		return "cargo:" + registry + ":" + crate + ":" + file
	}
	if s.fromPDB && srcpath.IsAbs(s.path) && s.path[0] != '/' {
		return strings.ReplaceAll(s.path, "/", `\`)
	}
	return s.path
}

// lastLines returns, for each source, the highest line that a frame refers to, or 0.
func (p *profile) lastLines() []int32 {
	last := make([]int32, len(p.sources.Values()))
	for i, line := range p.frames.line {
		if file := p.funcs.Values()[p.frames.function[i]].source; file != format.None {
			last[file] = max(last[file], line)
		}
	}
	return last
}

// describe returns the name of a source, and the text to embed for it or "".
// Without embedded text, the profiler asks samply for the file.
func (p *profile) describe(s source, lastLine int32) (name, text string) {
	if lastLine > 0 {
		file := p.Source(s.path)
		text = file.Text
		if file.State == checkout.Changed {
			text = changedNotice(lastLine)
		}
	}
	name = p.LocalPath(s.path)
	if name == s.path && text == "" {
		return s.samplyName(), ""
	}
	return name, text
}

// changedNotice returns the text to embed in place of a file that has changed
// since the build, so that samply does not serve that file. It has empty lines
// up to lastLine, beside which the profiler shows their bytes.
func changedNotice(lastLine int32) string {
	const maxLines = 300_000 // a line number comes from the binary, and may be absurd
	return "This file has changed since the build, so only its line numbers are shown." +
		strings.Repeat("\n", int(min(lastLine, maxLines)))
}
