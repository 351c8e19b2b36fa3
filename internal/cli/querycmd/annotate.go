package querycmd

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/queryflags"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

var annotateCommand = cli.Command{
	Args: "[PROFILE] FILE|FUNCTION [flags]", MinArgs: 1, MaxArgs: 2,
	About: `Show source lines with the bytes that each compiles to (Own), and the bytes of the
calls that are inlined at it (Inlined), summed over all copies of the code.

FILE is a path or the end of one, and FILE:LINE is one line. FUNCTION needs no
scope, template arguments or parameters. If the source file is missing, or has
changed since the build, only the line numbers are listed.

With --asm it lists a function's instructions instead, which needs the binary.`,
	Examples: []cli.Example{
		{What: "A file", Line: "binsize-query annotate app.binsize src/parser.c"},
		{What: "A function, built on another machine", Line: "binsize-query annotate Parser::next --path-map /builds/app=."},
		{What: "What changed in each line", Line: "binsize-query annotate new.binsize parser.c --base old.binsize"},
		{What: "Which instructions changed", Line: "binsize-query annotate new/app parse --asm --base old/app"},
	},
}

func setupAnnotate(flags *pflag.FlagSet) func(*call) error {
	var opts query.AnnotateOptions
	basePath := flags.String("base", "", "show the change since the profile `OLD`")
	queryflags.PathMap(flags, func(m checkout.Mapping) { opts.PathMap = append(opts.PathMap, query.PathMapping(m)) })
	contextLines := flags.UintP("context", "C", 3, "show `N` lines around those that have bytes, or around changed instructions")
	asm := flags.Bool("asm", false, "list the instructions of FUNCTION; with --base, those that changed")
	queryflags.Selection(flags, &opts.Selection)

	return func(c *call) error {
		path, name, err := c.profileAndName("a source file or a function")
		if err != nil {
			return err
		}
		if err := opts.Selection.Validate(); err != nil {
			return err
		}
		p, err := c.openProfile(path)
		if err != nil {
			return err
		}
		if *basePath != "" {
			if opts.Base, err = c.openProfile(*basePath); err != nil {
				return err
			}
		}
		if *asm {
			return c.annotateAssembly(p, name, opts, *contextLines)
		}
		result, err := p.Annotate(c.ctx, name, opts)
		if err != nil {
			return adviseOnName(err)
		}
		c.reportMatches("", result.Matches)
		for _, path := range result.Read {
			c.addInput(path)
		}
		c.warnOfSources(result.Files)
		l := listing{result: result, domain: opts.Selection.Domain, context: *contextLines, hasBase: opts.Base != nil}
		if c.forPeople() {
			return c.write(l.tablesForPeople()...)
		}
		return c.write(l.tableForPrograms())
	}
}

// adviseOnName adds the command to try to the error for an unknown name.
func adviseOnName(err error) error {
	unknown, ok := errors.AsType[*query.UnknownNameError](err)
	switch {
	case !ok || len(unknown.Nearest) > 0:
		return err
	case unknown.IsSelector:
		return fmt.Errorf("%w; for a folder, a scope or a file without its extension, try binsize-query top --by file --subtree %s",
			err, escape.Shell(unknown.Name))
	}
	return fmt.Errorf("%w; try binsize-query top --by file", err)
}

// warnOfSources says which files are listed without their text, and why. People
// see in the listing that a file is unchecked, and JSON has each file's state.
func (c *call) warnOfSources(files []query.AnnotatedFile) {
	warnedOfMissing := false
	for _, file := range files {
		switch {
		case file.State == query.SourceChanged:
			cli.Warnf(c.stderr, "%s has changed since the build, so only line numbers are listed; rebuild, or point --path-map at the sources of this build", file.LocalPath)
		case file.State == query.SourceUnchecked && c.format == table.CSV:
			cli.Warnf(c.stderr, "%s: %s", file.LocalPath, uncheckedNote)
		case file.State == query.SourceMissing && file.Path != "" && c.forPeople() && !warnedOfMissing:
			cli.Warnf(c.stderr, "%s is not here, so only line numbers are listed; try --path-map FROM=TO", file.LocalPath)
			warnedOfMissing = true
		}
	}
}
