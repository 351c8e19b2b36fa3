package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/annotate"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/escape"
)

// AnnotateOptions adjusts [Profile.Annotate].
type AnnotateOptions struct {
	Selection Selection
	Base      *Profile      // an older build to compare with, or nil
	PathMap   []PathMapping // the first that covers a path applies
}

// PathMapping says that a folder or file of the build machine is at another path on this one.
type PathMapping struct{ From, To string }

// AnnotateResult is the source lines of a file or a function, with their bytes.
type AnnotateResult struct {
	Total int64 // the sum of the lines' own bytes
	Old   int64 // the same in the base
	// Defined is set if a whole file was asked for. It is the size of all that the file
	// defines, as [Profile.Top] gives it by file with [Selection.Inlined]. Unlisted is
	// the part of it that is at none of the file's lines, such as unwind entries and debug info.
	Defined  format.Optional[int64]
	Unlisted int64

	Files   []AnnotatedFile // largest first
	Matches []Match
	Read    []string // the local files that were read, for either build
}

// AnnotatedFile is the lines of one source file that have bytes.
type AnnotatedFile struct {
	Path      string // on the build machine; empty for bytes that have no file
	LocalPath string // where its text was looked for
	State     SourceState
	Text      []string        // all its lines, unless it is changed or missing
	Lines     []AnnotatedLine // in order
}

// AnnotatedLine is the bytes of one source line, summed over all copies of its code.
type AnnotatedLine struct {
	Number  int   // 0 for bytes that have no line, and for lines that only the base has
	Own     int64 // compiled from the line itself
	Inlined int64 // in the calls that are inlined at the line, and the literals that it uses

	OldOwn, OldInlined int64 // the same in the base
}

// SourceState says whether a local file is the one that was compiled.
type SourceState string

// The states of a source file.
const (
	SourceCurrent   SourceState = "current"   // it matches the profile's checksum
	SourceUnchecked SourceState = "unchecked" // the profile has no checksum for it
	SourceChanged   SourceState = "changed"   // it differs from the file that was compiled
	SourceMissing   SourceState = "missing"   // there is no such text file on this machine
)

// UnknownNameError reports that [Profile.Annotate] found no file or function with a name.
type UnknownNameError struct {
	Name       string
	IsSelector bool     // whether the name matches as a selector, as that of a folder or a scope does
	Nearest    []string // similar names
}

func (e *UnknownNameError) Error() string {
	message := "no file or function is called " + escape.Shell(e.Name)
	if len(e.Nearest) > 0 {
		message += "; the nearest names are " + strings.Join(e.Nearest, ", ")
	}
	return message
}

// Annotate returns the bytes of each source line of a file or a function, with the
// text of the local files.
//
// The name is a path or the end of one, which may be followed by ":LINE", or else the name
// of a function, generic or data object. That may lack its scopes, template arguments
// and parameters. With the prefix "fn:", it is never taken for a file.
func (p *Profile) Annotate(ctx context.Context, name string, opts AnnotateOptions) (*AnnotateResult, error) {
	if err := p.checkDetail(format.DetailLines); err != nil {
		return nil, err
	}
	current, err := p.selectBytes(ctx, opts.Selection, annotate.Columns...)
	if err != nil {
		return nil, err
	}
	sources := newSourceReader(opts.PathMap)
	target, err := annotate.FindTarget(current, name, sources.mappings)
	if err != nil {
		return nil, err
	}
	lines := annotate.Measure(current, target)
	var oldLines []annotate.Line
	if opts.Base != nil {
		if err := opts.Base.checkDetail(format.DetailLines); err != nil {
			return nil, err
		}
		base, err := opts.Base.selectBytes(ctx, opts.Selection, annotate.Columns...)
		if _, isNew := errors.AsType[*NoMatchError](err); err != nil && !isNew {
			return nil, err
		}
		oldLines = annotate.BaseLines(base, current.Profile, target, lines, sources.read)
	}

	result := &AnnotateResult{Matches: publicMatches(current.Matches)}
	rows := annotate.Rows(lines, oldLines)
	if target.Line.Valid {
		rows = slices.DeleteFunc(rows, func(row annotate.Row) bool { return row.Number != target.Line.Value })
	} else if target.Path != "" {
		result.Defined.Valid = true
		result.Defined.Value, result.Unlisted = annotate.Defined(current, target.Path)
	}
	if len(rows) == 0 && result.Defined.Value == 0 {
		return nil, nothingToAnnotate(current, name, target)
	}
	sum := annotate.Sum(rows)
	result.Total, result.Old = sum.New.Own, sum.Old.Own
	for _, file := range annotate.ByFile(rows) {
		result.Files = append(result.Files, annotatedFile(file, sources.read(current.Profile, file[0].Path)))
	}
	result.Read = sources.paths
	return result, nil
}

// sourceReader reads local source files, and remembers their paths.
type sourceReader struct {
	mappings []checkout.Mapping
	paths    []string
}

func newSourceReader(pathMap []PathMapping) *sourceReader {
	r := new(sourceReader)
	for _, m := range pathMap {
		r.mappings = append(r.mappings, checkout.Mapping(m))
	}
	return r
}

func (r *sourceReader) read(p *format.Profile, path string) checkout.File {
	file := checkout.Read(p, r.mappings, path)
	if file.State != checkout.Missing && !slices.Contains(r.paths, file.Path) {
		r.paths = append(r.paths, file.Path)
	}
	return file
}

func annotatedFile(rows []annotate.Row, source checkout.File) AnnotatedFile {
	file := AnnotatedFile{Path: rows[0].Path, LocalPath: source.Path, State: SourceState(source.State)}
	for line := range strings.Lines(source.Text) {
		file.Text = append(file.Text, strings.TrimRight(line, "\r\n"))
	}
	for _, row := range rows {
		file.Lines = append(file.Lines, AnnotatedLine{
			Number: int(row.Number), Own: row.New.Own, Inlined: row.New.Inlined, OldOwn: row.Old.Own, OldInlined: row.Old.Inlined,
		})
	}
	return file
}

// nothingToAnnotate says why a name gave no lines.
func nothingToAnnotate(s *selection.Selection, name string, target annotate.Target) error {
	if target.Exists(s.Profile) {
		return fmt.Errorf("no line of %s has any of the selected bytes in the %s domain", name, s.Domain)
	}
	unknown := &UnknownNameError{Name: name}
	if selector, err := selection.Parse(target.Function); err == nil {
		inlined := selection.NewIndex(s.Profile, true)
		if _, found := inlined.Select(selector); found {
			unknown.IsSelector = true
		} else if noMatch, ok := errors.AsType[*selection.NoMatchError](inlined.NoMatch(selector)); ok {
			unknown.Nearest = noMatch.Nearest
		}
	}
	return unknown
}
