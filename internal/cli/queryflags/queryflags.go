// Package queryflags defines the flags that choose and group bytes, which
// binsize-query and binsize-convert share, and adds advice about those flags
// to the errors of the libraries.
package queryflags

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/query"
)

// Selection registers the flags that set s.
func Selection(flags *pflag.FlagSet, s *query.Selection) {
	flags.StringArrayVar(&s.Subtrees, "subtree", nil, "only what `SELECTOR` names, as in libxul::dom (repeatable)")
	flags.StringArrayVar(&s.Include, "include", nil, "only bytes with a function or file in their stack that matches `REGEXP` (repeatable)")
	flags.StringArrayVar(&s.Exclude, "exclude", nil, "leave out bytes with a function or file in their stack that matches `REGEXP` (repeatable)")
	Domain(flags, &s.Domain)
	flags.BoolVar(&s.Inlined, "inlined", false, "charge inlined code to the function that was inlined, not to the one that holds it")
}

// Domain registers --domain.
func Domain(flags *pflag.FlagSet, d *format.Domain) {
	flags.Var((*domainValue)(d), "domain", "count the bytes in `DOMAIN`: file, stripped, compressed, vm, flash or ram")
	cli.Complete(flags, "domain", "file", "stripped", "compressed", "vm", "flash", "ram")
}

// PathMap registers --path-map, which calls add for each mapping.
func PathMap(flags *pflag.FlagSet, add func(checkout.Mapping)) {
	flags.Func("path-map", "look for the build's files under another folder, as `FROM=TO` (repeatable)", func(text string) error {
		mapping, err := checkout.ParseMapping(text)
		if err == nil {
			add(mapping)
		}
		return err
	})
}

// Retained registers --retained.
func Retained(flags *pflag.FlagSet, retained *bool) {
	flags.BoolVar(retained, "retained", false, "add to the selection all that only it keeps alive")
}

// NoteOnDominators says so if a selection makes the nodes of a dominator tree smaller than their retained sizes.
func NoteOnDominators(stderr io.Writer, by query.TreeGrouping, s query.Selection, retained bool) {
	if by == query.TreeByDominator && !retained && len(s.Subtrees)+len(s.Include) > 0 {
		cli.Notef(stderr, "only the selected bytes count; add --retained to see what they keep alive")
	}
}

// GroupBy registers --group-by, which sets g. It leaves g empty if the flag is not given.
func GroupBy(flags *pflag.FlagSet, g *query.TreeGrouping) {
	flags.Func("group-by", "arrange functions by `GROUPING`: their source path (the default), their scope, their dependency, or the dominator that keeps them alive", func(text string) error {
		*g = query.TreeGrouping(text)
		_, err := tree.ParseGroupBy(text)
		return err
	})
	cli.Complete(flags, "group-by", tree.Groupings()...)
}

type domainValue format.Domain

func (d *domainValue) String() string { return format.Domain(*d).String() }
func (*domainValue) Type() string     { return "domain" }

func (d *domainValue) Set(text string) error {
	domain, err := format.ParseDomain(text)
	*d = domainValue(domain)
	return err
}

var flagOfTerm = map[selection.TermKind]string{
	selection.Subtree: "--subtree",
	selection.Include: "--include",
	selection.Exclude: "--exclude",
}

// Advise adds to an error about a selection the flag that caused it, or the
// flag to try. It returns any other error, and nil, as it is.
func Advise(err error) error {
	if syntax, ok := errors.AsType[*selection.SyntaxError](err); ok {
		return cli.Usagef("%s: %w", flagOfTerm[syntax.Kind], err)
	}
	if errors.Is(err, group.ErrNoRegions) {
		return fmt.Errorf("%w; extract the binary with --map FILE, which takes GNU ld's map or the linker script", err)
	}
	noMatch, ok := errors.AsType[*selection.NoMatchError](err)
	switch {
	case !ok:
		return err
	case noMatch.OnlyInlined:
		return fmt.Errorf("%w; try --inlined", err)
	case noMatch.Selector != "" && noMatch.Hint == "":
		return fmt.Errorf("%w; try `binsize-query tree` to see what there is", err)
	}
	return err
}
