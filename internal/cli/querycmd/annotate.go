package querycmd

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/analysis/annotate"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
)

var annotateCommand = cli.Command{
	Args: "[PROFILE] FILE|FUNCTION [flags]",
	About: `Show source lines with the bytes that each compiles to (Own), and the bytes of the
calls that are inlined at it (Inlined), summed over all copies of the code.

FILE is a path or the end of one. FUNCTION needs no scope, template arguments or
parameters. Without the source text, only the line numbers are listed.`,
	Examples: []cli.Example{
		{What: "A file", Line: "binsize-query annotate app.binsize src/parser.c"},
		{What: "A function, built on another machine", Line: "binsize-query annotate Parser::next --path-map /builds/app=."},
		{What: "What changed in each line", Line: "binsize-query annotate new.binsize parser.c --base old.binsize"},
	},
}

func runAnnotate(c *call) error {
	flags := c.flags(annotateCommand)
	var (
		options selection.Options
		l       listing
	)
	basePath := flags.String("base", "", "show the change since the profile `OLD`")
	checkout.Flag(flags, &l.mappings)
	flags.UintVarP(&l.context, "context", "C", 3, "show `N` lines around those that have bytes")
	options.AddFlags(flags)
	if err := c.parse(1, 2); err != nil {
		return err
	}
	if err := options.Check(); err != nil {
		return err
	}
	if len(c.args) == 1 && filepath.Ext(filepath.Clean(c.args[0])) == ".binsize" {
		return cli.Usagef("name a source file or a function after %s", c.args[0])
	} else if len(c.args) == 1 {
		c.args = []string{"", c.args[0]}
	}
	current, err := c.annotatable(c.args[0], options)
	if err != nil {
		return err
	}
	c.noteMatches(current.Matches)
	name, files := c.args[1], diff.Files(current.Profile)
	target, err := annotationTarget(name, files, l.mappings)
	if err != nil {
		return err
	}
	lines := annotate.Measure(current, target)

	var oldLines []annotate.Line
	if l.compare = *basePath != ""; l.compare {
		base, err := c.annotatable(*basePath, options)
		if base == nil { // what matches only in the new build is growth
			return err
		}
		oldLines = baseLines(base, target, files, lines, l.mappings)
	}
	if len(lines)+len(oldLines) == 0 {
		return nothingToAnnotate(current, name, target)
	}
	l.domain = options.Domain
	tables := l.tables(annotate.Rows(lines, oldLines), c.forPeople())
	if len(l.missing) > 0 && c.forPeople() {
		cli.Warnf(c.stderr, "%s is not here, so only line numbers are listed; try --path-map FROM=TO", l.missing[0])
	}
	return c.write(tables...)
}

func (c *call) annotatable(path string, options selection.Options) (*selection.Selection, error) {
	source, err := c.open(path)
	if err != nil {
		return nil, err
	}
	return source.Select(options, slices.Concat(load.IndexColumns, annotate.Columns)...)
}

// annotationTarget takes name for a file, by its path in the build or here, if it can.
func annotationTarget(name string, files []string, mappings []checkout.Mapping) (annotate.Target, error) {
	if function, ok := strings.CutPrefix(name, "fn:"); ok {
		return annotate.Target{Function: function}, nil
	}
	if name == "" {
		return annotate.Target{}, cli.Usagef("the name of a file or a function is empty")
	}
	found := annotate.Files(files, name)
	if len(found) == 0 {
		for _, file := range files {
			if len(annotate.Files([]string{checkout.Path(mappings, file)}, name)) > 0 && !slices.Contains(found, file) {
				found = append(found, file)
			}
		}
	}
	switch len(found) {
	case 0:
		return annotate.Target{Function: name}, nil
	case 1:
		return annotate.Target{Path: found[0]}, nil
	}
	return annotate.Target{}, fmt.Errorf("%s could be any of %d files; give more of its path, as in %s",
		name, len(found), strings.Join(found[:min(len(found), 5)], ", "))
}

// baseLines returns the target's lines in an older build, at their places in the current one.
func baseLines(base *selection.Selection, target annotate.Target, files []string, current []annotate.Line, mappings []checkout.Mapping) []annotate.Line {
	oldFiles := diff.Files(base.Profile)
	moves := diff.MatchPaths(oldFiles, files)
	byKey := map[string]string{}
	for _, file := range files {
		byKey[diff.PathKey(file)] = file
	}
	for _, line := range current { // of files that differ only by a version, those on show win
		byKey[diff.PathKey(line.Path)] = line.Path
	}
	newPath := func(path string) string {
		if file, ok := byKey[moves.OldKey(path)]; ok {
			return file
		}
		return path
	}
	if target.Path != "" && !slices.Contains(oldFiles, target.Path) {
		i := slices.IndexFunc(oldFiles, func(path string) bool { return newPath(path) == target.Path })
		if i < 0 {
			return nil
		}
		target.Path = oldFiles[i]
	}
	source := func(path string) (string, bool) { return checkout.Source(checkout.Path(mappings, path)) }
	return annotate.Follow(annotate.Measure(base, target), current, newPath, source)
}

func nothingToAnnotate(s *selection.Selection, name string, target annotate.Target) error {
	if target.Path != "" || slices.Contains(s.Functions(target.Function), true) {
		return fmt.Errorf("no line of %s has any of the selected bytes in the %s domain", name, s.Domain)
	}
	hint := "try binsize-query top --by file"
	if selector, err := selection.Parse(target.Function); err == nil {
		inlined := selection.NewIndex(s.Profile, true)
		if _, found := inlined.Select(selector); found {
			hint = "for a folder, a scope or a file without its extension, try binsize-query top --by file --subtree " + escape.Shell(name)
		} else if miss, ok := errors.AsType[*selection.NoMatchError](inlined.NoMatch(selector)); ok {
			hint = miss.Hint
		}
	}
	return fmt.Errorf("no file or function is called %s; %s", escape.Shell(name), hint)
}
