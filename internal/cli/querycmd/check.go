package querycmd

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/analysis/budget"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/queryflags"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/internal/store/archive"
	"github.com/binsize/binsize/query"
)

var checkCommand = cli.Command{
	Args: "[PROFILE] [--max-size SIZE] [--base OLD --max-growth SIZE|PERCENT] [--budget FILE]", MaxArgs: 1,
	About: `Check sizes against limits. If one is exceeded, list what grew since --base, or
else what is largest, and exit with code 3.

--max-size and --max-growth limit the bytes that the selection flags take. A budget
file has any number of limits, each with its own selection. Without --domain, a
growth limit must hold both for the file and for the stripped file.`,
	Examples: []cli.Example{
		{What: "Firmware must fit", Line: "binsize-query check firmware.elf --domain flash --max-size 64KiB"},
		{What: "Stop a regression", Line: "binsize-query check new.binsize --base old.binsize --max-growth 1.5%"},
		{What: "Limit a function and all that it brings in", Line: "binsize-query check --subtree fn:log_temp --retained --max-size 4kB"},
		{What: "A report for a pull request", Line: "binsize-query check --base main.binsize --budget budget.toml -o size.md"},
	},
}

// check is the flags of the subcommand.
type check struct {
	*groupFlags
	byFlags  query.Budget
	file     string
	basePath string
	product  string
	noBase   bool
}

func setupCheck(flags *pflag.FlagSet) func(*call) error {
	k := new(check)
	flags.Func("max-size", "allow at most this `SIZE`, or percentage of a memory region", setLimit(&k.byFlags.MaxSize))
	flags.Func("max-growth", "allow growth since --base of at most this `SIZE|PERCENT`", setLimit(&k.byFlags.MaxGrowth))
	queryflags.Retained(flags, &k.byFlags.Retained)
	flags.StringVar(&k.file, "budget", "", "read limits from the TOML `FILE`")
	flags.StringVar(&k.basePath, "base", "", "compare with the profile `OLD`, or with the latest release of that archive")
	flags.StringVar(&k.product, "product", "", "the `NAME` of the product, if --base is an archive of several")
	flags.BoolVar(&k.noBase, "no-base", false, "this is the first build: check sizes, but not growth")
	flags.BoolVar(&k.byFlags.AllowEmpty, "allow-empty", false, "let a selector or expression match nothing")
	k.groupFlags = addGroupFlags(flags, groupDefaults{by: query.BySymbol, rows: 10})
	return k.run
}

// setLimit returns a flag's function that stores a limit, if it is valid.
func setLimit(limit *string) func(string) error {
	return func(text string) error {
		*limit = text
		_, err := budget.ParseLimit(text)
		return err
	}
}

func (k *check) run(c *call) error {
	if err := k.prepare(c); err != nil {
		return err
	}
	if c.flagSet.Changed("budget") && k.file == "" { // as from a variable that a script forgot to set
		return cli.Usagef("--budget is empty")
	}
	c.addInput(k.file)
	k.byFlags.Selection = k.selection
	k.byFlags.ExplicitDomain = c.flagSet.Changed("domain")
	budgets, err := k.budgets()
	if err != nil {
		return err
	}
	p, err := c.openProfile(c.firstArg())
	if err != nil {
		return err
	}
	opts := query.CheckOptions{NoBase: k.noBase, Categories: k.categories, By: k.by, Limit: k.limit()}
	if opts.Base, err = k.openBase(c, p); err != nil {
		return err
	}
	result, err := p.Check(c.ctx, budgets, opts)
	if err != nil {
		return adviseOnBudget(err)
	}
	k.warn(c)
	verdicts := verdictTable(result.Verdicts, opts.Base != nil)
	if opts.Base != nil && c.format == table.Markdown { // a comment on a pull request starts as that of diff does
		whole, err := query.Diff(c.ctx, opts.Base, p, query.DiffOptions{By: query.BySection})
		if err != nil {
			return err
		}
		verdicts.Warnings, verdicts.Title = whole.Warnings, diffHeadline(whole)
	}
	return k.report(c, verdicts, result)
}

// budgets returns the budget that the flags make, if any, and those of the file.
func (k *check) budgets() ([]query.Budget, error) {
	var budgets []query.Budget
	selection := k.byFlags.Selection
	switch {
	case k.noBase && k.basePath != "":
		return nil, cli.Usagef("give either --base or --no-base")
	case k.byFlags.MaxSize != "" || k.byFlags.MaxGrowth != "":
		budgets = append(budgets, k.byFlags)
	case k.file == "":
		return nil, cli.Usagef("there is nothing to check; give --max-size, --max-growth or --budget")
	case len(selection.Subtrees)+len(selection.Include)+len(selection.Exclude) > 0:
		return nil, cli.Usagef("--subtree, --include and --exclude do not apply to a budget file; put them in its entries")
	}
	if k.file != "" {
		fromFile, err := query.ReadBudgets(k.file, k.byFlags)
		if err != nil {
			return nil, err
		}
		budgets = append(budgets, fromFile...)
	}
	for _, b := range budgets {
		if b.MaxGrowth == "" || k.basePath != "" || k.noBase {
			continue
		}
		limit := "--max-growth"
		if b.Where != "" {
			limit = b.Where + ": max_growth"
		}
		return nil, cli.Usagef("%s needs --base OLD, or --no-base if this is the first build", limit)
	}
	return budgets, nil
}

// openBase opens the profile of --base, or the latest release if that is an archive. Without the flag it returns nil.
func (k *check) openBase(c *call, current *query.Profile) (*query.Profile, error) {
	isArchive := k.basePath != "" && archive.Is(k.basePath)
	switch {
	case k.product != "" && !isArchive && !k.noBase:
		return nil, cli.Usagef("--product needs an archive as --base")
	case k.basePath == "":
		return nil, nil
	case c.firstArg() == "" && isSameFolder(k.basePath, current.Name):
		return nil, cli.Usagef("the only profile in this folder is the base, %s; name the new profile or binary", current.Name)
	case !isArchive:
		return c.openProfile(k.basePath)
	}
	c.addInput(k.basePath)
	releases, err := archive.List(k.basePath, k.product)
	if err != nil {
		return nil, err
	}
	first, latest := releases[0], releases[len(releases)-1]
	if first.Product != latest.Product {
		return nil, cli.Usagef("%s has several products; choose one with --product, such as %s", k.basePath, escape.Shell(first.Product))
	}
	if isSameFolder(latest.Dir, current.Name) {
		return nil, cli.Usagef("%s is itself the latest release of %s; give --base the folder of an earlier one", current.Name, k.basePath)
	}
	cli.Notef(c.stderr, "the base is release %s of %s", latest.Name, latest.Product)
	return c.openProfile(latest.Dir)
}

func isSameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// adviseOnBudget adds the flag or key that helps to an error from checking a budget.
func adviseOnBudget(err error) error {
	empty, isEmpty := errors.AsType[*query.EmptyBudgetError](err)
	switch {
	case errors.Is(err, query.ErrNoCategories):
		return fmt.Errorf("%w; give --categories FILE", err)
	case isEmpty && empty.Where == "":
		return fmt.Errorf("%w (to allow that, give --allow-empty)", err)
	case isEmpty:
		return fmt.Errorf("%w (to allow that, set allow_empty = true)", err)
	}
	return err
}

// report writes the table of all budgets, and then the causes for each that is
// exceeded. It returns an error if any is.
func (k *check) report(c *call, t *table.Table, result *query.CheckResult) error {
	tables, rows := []*table.Table{t}, t.Objects()
	var excesses []string
	for i, v := range result.Verdicts {
		causes := []table.Object{}
		switch {
		case v.Growth != nil:
			causes = diffLayout(v.Growth).objects(v.Growth.Rows)
			tables = append(tables, titled("What grew in "+v.Name, diffResultTable(v.Growth, c.format)))
		case v.Largest != nil:
			causes = topLayout(v.Largest).objects(v.Largest.Rows)
			tables = append(tables, titled("The largest in "+v.Name, topResultTable(v.Largest, c.format)))
		}
		rows[i] = rows[i].With("causes", causes)
		excesses = append(excesses, v.Excesses()...)
	}
	value := table.Object{}.With("ok", result.OK())
	if k.noBase {
		const note = "Growth was not checked, because there is no base."
		value = value.With("growth_checked", false)
		t.Notes = append(t.Notes, note)
		if !c.forPeople() {
			cli.Notef(c.stderr, note)
		}
	}
	t.Value = value.With("rows", rows)
	if err := c.write(tables...); err != nil || result.OK() {
		return err
	}
	return fmt.Errorf("%w: %s", cli.ErrOverBudget, strings.Join(excesses, "; "))
}

func verdictTable(verdicts []query.Verdict, hasBase bool) *table.Table {
	t := &table.Table{Columns: []table.Column{
		{Title: "Status", Kind: table.Word}, {Key: "name", Title: "Budget", Kind: table.Name}, {Key: "domain"}, {Key: "ok"},
		{Key: "bytes", Title: "Size", Kind: table.Bytes}, {Key: "max_size", Title: "Limit", Kind: table.Bytes},
		{Title: "Used", Kind: table.Percent},
	}}
	if hasBase {
		t.Columns = append(t.Columns,
			table.Column{Key: "old"},
			table.Column{Key: "delta", Title: "Change", Kind: table.Change},
			table.Column{Key: "max_growth", Title: "Allowed", Kind: table.Change},
			table.Column{Key: "stripped_bytes"},
			table.Column{Key: "stripped_old"},
			table.Column{Key: "stripped_delta", Title: "Stripped change", Kind: table.Change},
			table.Column{Key: "stripped_max_growth", Title: "Stripped allowed", Kind: table.Change})
	}
	for _, v := range verdicts {
		cells := []any{verdictStatus(&v), v.Name, v.Domain.String(), v.OK(), v.Bytes, optionalCell(v.MaxSize), table.Share(v.Bytes, v.MaxSize.Value)}
		if hasBase {
			cells = append(cells, v.Old, v.Bytes-v.Old, optionalCell(v.MaxGrowth))
			if s := v.Stripped; s != nil {
				cells = append(cells, s.Bytes, s.Old, s.Bytes-s.Old, s.MaxGrowth.Value)
			} else {
				cells = append(cells, nil, nil, nil, nil)
			}
		}
		t.Add(cells...)
	}
	// Don't show people a column that is empty.
	for i := range t.Columns {
		if !slices.ContainsFunc(t.Rows, func(row []any) bool { return row[i] != nil }) {
			t.Columns[i].Title = ""
		}
	}
	return t
}

func verdictStatus(v *query.Verdict) string {
	switch {
	case !v.OK():
		return "OVER"
	case !v.MaxSize.Valid && !v.MaxGrowth.Valid:
		return "not checked"
	}
	return "ok"
}

func titled(title string, t *table.Table) *table.Table {
	t.Title = title
	return t
}
