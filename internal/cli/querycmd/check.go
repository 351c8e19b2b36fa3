package querycmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/analysis/budget"
	"github.com/binsize/binsize/internal/analysis/diff"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
)

var checkCommand = cli.Command{
	Args: "[PROFILE] [--max-size SIZE] [--base OLD --max-growth SIZE|PERCENT] [--budget FILE]",
	About: `Check sizes against limits. Over budget, name what grew since --base, or else
what is largest, and exit with code 3.

--max-size and --max-growth limit what the selection flags take. A budget file
has any number of limits, each with a selection of its own.`,
	Examples: []cli.Example{
		{What: "Firmware must fit", Line: "binsize-query check firmware.elf --domain flash --max-size 64KiB"},
		{What: "Stop a regression", Line: "binsize-query check new.binsize --base old.binsize --max-growth 1.5%"},
		{What: "A report for a pull request", Line: "binsize-query check --base main.binsize --budget budget.toml -o size.md"},
	},
}

// check is one run of the subcommand.
type check struct {
	*grouping // how the causes are listed
	current   *budget.Build
	base      *budget.Build // nil without --base
}

func runCheck(c *call) error {
	flags := c.flags(checkCommand)
	var byFlags budget.Budget
	flags.Func("max-size", "allow at most this `SIZE`", byFlags.SetMaxSize)
	flags.Func("max-growth", "allow growth since --base of at most this `SIZE|PERCENT`", byFlags.SetMaxGrowth)
	basePath := flags.String("base", "", "compare with the profile `OLD`")
	file := flags.String("budget", "", "read limits from the TOML `FILE`")
	k := check{grouping: groupingFlags(flags, group.Symbol, 10)}
	if err := c.parse(0, 1); err != nil {
		return err
	}
	by := k.by // here, categories are for budgets, and do not imply --by category
	if err := k.prepare(); err != nil {
		return err
	}
	k.by, byFlags.Selection = by, k.selection
	budgets, err := readBudgets(byFlags, *file, *basePath != "")
	if err != nil {
		return err
	}
	source, err := c.open(c.firstArg())
	if err != nil {
		return err
	}
	k.current = &budget.Build{Source: source, Categories: k.categories}
	if *basePath != "" {
		if source, err = c.open(*basePath); err != nil {
			return err
		}
		k.base = &budget.Build{Source: source, Categories: k.categories, Old: true}
	}
	tables, excesses, err := k.run(budgets)
	if err != nil {
		return err
	}
	k.warn(c.stderr)
	if err := c.write(tables...); err != nil || len(excesses) == 0 {
		return err
	}
	return fmt.Errorf("%w: %s", cli.ErrOverBudget, strings.Join(excesses, "; "))
}

func readBudgets(byFlags budget.Budget, file string, haveBase bool) (budgets []budget.Budget, err error) {
	switch {
	case byFlags.MaxGrowth != nil && !haveBase:
		return nil, cli.Usagef("--max-growth needs --base OLD")
	case byFlags.Limited():
		budgets = append(budgets, byFlags)
	case file == "":
		return nil, cli.Usagef("there is nothing to check; give --max-size, --max-growth or --budget")
	case !byFlags.Selection.Whole():
		return nil, cli.Usagef("--subtree, --include and --exclude do not apply to a budget file; put them in its entries")
	}
	if file == "" {
		return budgets, nil
	}
	fromFile, err := budget.Read(file, byFlags.Selection)
	for _, b := range fromFile {
		if b.MaxGrowth != nil && !haveBase {
			return nil, cli.Usagef("%s: max_growth needs --base OLD", b.Where)
		}
	}
	return append(budgets, fromFile...), err
}

// run returns the table of all budgets, then one of causes for each that is
// exceeded, and a sentence for each limit that is.
func (k *check) run(budgets []budget.Budget) (tables []*table.Table, excesses []string, err error) {
	t := &table.Table{Columns: []table.Column{
		{Title: "Status", Kind: table.Word}, {Key: "name", Title: "Budget", Kind: table.Name}, {Key: "domain"}, {Key: "ok"},
		{Key: "bytes", Title: "Size", Kind: table.Bytes}, {Key: "max_size", Title: "Limit", Kind: table.Bytes},
		{Title: "Used", Kind: table.Percent},
	}}
	if k.base != nil {
		t.Columns = append(t.Columns, table.Column{Key: "old"}, table.Column{Key: "delta", Title: "Change", Kind: table.Change},
			table.Column{Key: "max_growth", Title: "Allowed", Kind: table.Change})
	}
	tables = []*table.Table{t}
	causes := make([][]table.Object, len(budgets))
	for i := range budgets {
		v, err := budgets[i].Check(k.current, k.base)
		if err != nil {
			return nil, nil, err
		}
		t.Add(verdictCells(v)[:len(t.Columns)]...)
		causes[i] = []table.Object{}
		if over := v.Excesses(); len(over) > 0 {
			why, err := k.causes(v)
			if err != nil {
				return nil, nil, err
			}
			tables, excesses, causes[i] = append(tables, why), append(excesses, over...), why.Objects()
		}
	}
	hideEmptyColumns(t)
	rows := t.Objects()
	for i := range rows {
		rows[i] = rows[i].With("causes", causes[i])
	}
	t.Value = table.Object{}.With("ok", len(excesses) == 0).With("rows", rows)
	return tables, excesses, nil
}

func hideEmptyColumns(t *table.Table) {
	for i := range t.Columns {
		if !slices.ContainsFunc(t.Rows, func(row []any) bool { return row[i] != nil }) {
			t.Columns[i].Title = ""
		}
	}
}

func verdictCells(v budget.Verdict) []any {
	status, ok := "ok", len(v.Excesses()) == 0
	if !ok {
		status = "OVER"
	}
	var limit, used, allowed any
	if v.MaxSize != nil {
		limit, used = *v.MaxSize, table.Share(v.Size, *v.MaxSize)
	}
	if v.MaxGrowth != nil {
		allowed = v.MaxGrowth.From(v.Old)
	}
	return []any{status, v.String(), v.Selection.Domain.String(), ok, v.Size, limit, used, v.Old, v.Size - v.Old, allowed}
}

// causes lists what grew within a budget or, if nothing did, what is largest.
func (k *check) causes(v budget.Verdict) (*table.Table, error) {
	within := func(build *budget.Build) func(*grouping) (*grouped, error) {
		return func(g *grouping) (*grouped, error) {
			s, err := build.Select(v.Budget, g.columns(v.Selection.Inlined)...)
			if err != nil {
				return nil, err
			}
			return g.groupSelection(s), nil
		}
	}
	current, after, err := k.build(within(k.current))
	if err != nil {
		return nil, err
	}
	if k.base == nil || v.Size <= v.Old {
		t := topTable(k.by, current, k.limit)
		t.Title = "The largest in " + v.String()
		return t, nil
	}
	old, before, err := k.build(within(k.base))
	if err != nil {
		return nil, err
	}
	a := &alignment{by: k.by, builds: []*grouped{old, current}, rows: diff.Align(k.by, []diff.Build{before, after})}
	rows, hidden := a.cut((*diff.Row).Delta, func(r *diff.Row) bool { return r.Delta() > 0 }, k.limit)
	t := diffTable(a, rows, hidden)
	t.Title = "What grew in " + v.String()
	return t, nil
}
