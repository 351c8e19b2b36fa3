package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/budget"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/humanize"
	"github.com/binsize/binsize/internal/store/column"
)

// Budget limits the size or the growth of the bytes that a selection takes.
type Budget struct {
	Name      string // if it is empty, the verdict is named after the selection
	Where     string // the file and line that define it, for messages
	Selection Selection
	// ExplicitDomain makes [format.DomainFile] mean just that. Otherwise it stands for
	// the default: a growth limit then holds both for the file and for the stripped
	// file, and a budget for a memory region counts what the region holds.
	ExplicitDomain bool
	Category       string // narrows the selection to one of [CheckOptions.Categories]
	Region         string // narrows the selection to a memory region
	// Retained counts all that would go if the selection or category were removed.
	// A region then narrows what is counted. It needs the reference graph, in the base too.
	Retained bool

	// MaxSize is a size such as "16 KiB", or a percentage of the size of the
	// memory regions, such as "90%". Either limit may be empty, but not both.
	MaxSize string
	// MaxGrowth is a size, or a percentage of the size in the base.
	MaxGrowth string

	// AllowEmpty lets the budget, and each selector and expression that it depends on, match nothing.
	AllowEmpty bool
}

// ReadBudgets reads a TOML file of [[budget]] entries, as the manual describes it. An entry
// that doesn't set its domain, inlined, retained or allow_empty gets the value that defaults has.
func ReadBudgets(path string, defaults Budget) ([]Budget, error) {
	entries, err := budget.Read(path, budget.Budget{
		Selection: defaults.Selection.options(), ExplicitDomain: defaults.ExplicitDomain,
		Retained: defaults.Retained, AllowEmpty: defaults.AllowEmpty,
	})
	var budgets []Budget
	for _, b := range entries {
		budgets = append(budgets, Budget{
			Name: b.Name, Where: b.Where, Selection: Selection(b.Selection), ExplicitDomain: b.ExplicitDomain,
			Category: b.Category, Region: b.Region, Retained: b.Retained,
			MaxSize: b.MaxSize.String(), MaxGrowth: b.MaxGrowth.String(), AllowEmpty: b.AllowEmpty,
		})
	}
	return budgets, err
}

// parse returns the budget with its limits parsed.
func (b Budget) parse() (*budget.Budget, error) {
	parsed := &budget.Budget{
		Name: b.Name, Where: b.Where, Selection: b.Selection.options(), ExplicitDomain: b.ExplicitDomain,
		Category: b.Category, Region: b.Region, Retained: b.Retained, AllowEmpty: b.AllowEmpty,
	}
	var sizeErr, growthErr error
	if b.MaxSize != "" {
		parsed.MaxSize, sizeErr = budget.ParseLimit(b.MaxSize)
	}
	if b.MaxGrowth != "" {
		parsed.MaxGrowth, growthErr = budget.ParseLimit(b.MaxGrowth)
	}
	return parsed, errors.Join(sizeErr, growthErr)
}

// CheckOptions adjusts [Profile.Check].
type CheckOptions struct {
	Base *Profile // the build that growth is measured from, or nil
	// NoBase states that there is no earlier build, so growth limits are not checked.
	// Without either this or a base, a growth limit is an error.
	NoBase     bool
	Categories *Categories // may be nil

	// By and Limit choose the rows of the causes, as in [TopOptions]. The default is by symbol.
	By    Dimension
	Limit int
}

// CheckResult has a verdict for each budget, in their order.
type CheckResult struct {
	Verdicts []Verdict
}

// OK reports whether all budgets hold.
func (r *CheckResult) OK() bool {
	return !slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return !v.OK() })
}

// Verdict is the result of checking one budget.
type Verdict struct {
	Name string
	BudgetSize
	Stripped *BudgetSize // set if the growth limit applies to the stripped file too

	// If the budget is exceeded, one of these lists the causes: what grew since the
	// base or, if the size did not grow, what is largest.
	Growth  *DiffResult
	Largest *TopResult
}

// BudgetSize is what a budget measures in one domain, and its limits in bytes.
type BudgetSize struct {
	Domain    format.Domain
	Bytes     int64
	Old       int64 // the size in the base, or 0 if there is no base
	MaxSize   format.Optional[int64]
	MaxGrowth format.Optional[int64] // null if there is no base
}

// OK reports whether the budget holds. A size right at its limit does.
func (v *Verdict) OK() bool { return len(v.Excesses()) == 0 }

// Excesses returns a sentence for each limit that is exceeded. The sentences give
// exact bytes, because rounded sizes can look equal.
func (v *Verdict) Excesses() []string {
	excesses := v.excesses(v.Name)
	if v.Stripped != nil {
		excesses = append(excesses, v.Stripped.excesses(v.Name+" (stripped)")...)
	}
	return excesses
}

func (s *BudgetSize) excesses(name string) []string {
	var excesses []string
	compare := func(verb string, bytes int64, limit format.Optional[int64]) {
		if limit.Valid && bytes > limit.Value {
			excesses = append(excesses, fmt.Sprintf("%s %s %s, %s more than allowed",
				name, verb, humanize.Counted(bytes, "byte", "bytes"), humanize.Count(bytes-limit.Value)))
		}
	}
	compare("is", s.Bytes, s.MaxSize)
	compare("grew by", s.Bytes-s.Old, s.MaxGrowth)
	return excesses
}

// Errors that [Profile.Check] wraps if its options lack what a budget needs.
var (
	ErrNoBase       = errors.New("a growth limit needs a base to compare with")
	ErrNoCategories = budget.ErrNoCategories
)

// EmptyBudgetError reports that a budget, or a selector or expression that it
// depends on, matches nothing. [Budget.AllowEmpty] permits that.
type EmptyBudgetError struct {
	Where string // as in the budget

	err error
}

func (e *EmptyBudgetError) Error() string { return e.err.Error() }
func (e *EmptyBudgetError) Unwrap() error { return e.err }

// Check measures each budget. A budget that is exceeded is no error, but one that
// cannot be measured as it is written is, so that it never passes by accident.
func (p *Profile) Check(ctx context.Context, budgets []Budget, opts CheckOptions) (*CheckResult, error) {
	pairs := budgetPairs{current: p, opts: opts, atDetail: map[format.Detail][2]*budget.Build{}}
	result := new(CheckResult)
	for _, b := range budgets {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		current, base, err := pairs.of(ctx, b)
		if err != nil {
			return nil, err
		}
		verdict, err := checkBudget(ctx, b, current, base, opts)
		if err != nil {
			return nil, b.wrap(err)
		}
		result.Verdicts = append(result.Verdicts, verdict)
	}
	return result, nil
}

// budgetPairs has the current build and its base, at each level of detail that a budget has needed.
type budgetPairs struct {
	current  *Profile
	opts     CheckOptions
	atDetail map[format.Detail][2]*budget.Build
}

// of returns the builds to measure a budget in. The base is nil if there is none.
func (p budgetPairs) of(ctx context.Context, b Budget) (current, base *budget.Build, err error) {
	profiles := [2]*Profile{p.current, p.opts.Base}
	level := format.DetailLines
	if p.opts.Base != nil {
		g := grouping{selection: b.Selection, by: group.Dimension(p.opts.By), categories: p.opts.Categories}
		if level, err = g.detailOf(ctx, profiles[:]); err != nil {
			return nil, nil, err
		}
	}
	builds, ok := p.atDetail[level]
	if !ok {
		for i, profile := range profiles {
			if profile == nil {
				continue
			}
			if profile, err = profile.Reduce(ctx, level); err != nil {
				return nil, nil, err
			}
			builds[i] = profile.build(p.opts.Categories)
		}
		p.atDetail[level] = builds
	}
	return builds[0], builds[1], nil
}

// build returns the profile as package budget takes it.
func (p *Profile) build(categories *Categories) *budget.Build {
	build := &budget.Build{Data: p.data}
	if categories != nil {
		build.Categories = categories.set
	}
	return build
}

func checkBudget(ctx context.Context, b Budget, current, base *budget.Build, opts CheckOptions) (Verdict, error) {
	if b.MaxGrowth != "" && base == nil && !opts.NoBase {
		return Verdict{}, ErrNoBase
	}
	parsed, err := b.parse()
	if err != nil {
		return Verdict{}, err
	}
	measured, err := budget.Check(parsed, current, base)
	if err != nil {
		return Verdict{}, err
	}
	v := Verdict{Name: parsed.String(), BudgetSize: BudgetSize(measured.Size), Stripped: (*BudgetSize)(measured.Stripped)}
	if v.OK() {
		return v, nil
	}

	exceeded := v.BudgetSize
	if len(exceeded.excesses(v.Name)) == 0 {
		exceeded = *v.Stripped
	}
	within := func(build *budget.Build) selectFunc {
		return func(columns ...column.Name) (*selection.Selection, error) {
			return build.Select(parsed, exceeded.Domain, columns...)
		}
	}
	s, by := b.Selection, cmp.Or(opts.By, BySymbol)
	s.Domain = exceeded.Domain
	if base != nil && exceeded.Bytes > exceeded.Old {
		v.Growth, err = growthOf(ctx, within(base), within(current),
			DiffOptions{Selection: s, By: by, Categories: opts.Categories, Limit: opts.Limit})
	} else {
		v.Largest, err = topOf(ctx, within(current),
			TopOptions{Selection: s, By: by, Categories: opts.Categories, Limit: opts.Limit})
	}
	return v, err
}

// wrap gives an error about the budget its public type, and says where the budget is defined.
func (b Budget) wrap(err error) error {
	_, isEmpty := errors.AsType[*budget.EmptyError](err)
	err = publicError(err)
	if b.Where != "" {
		err = fmt.Errorf("%s: %w", b.Where, err)
	}
	if isEmpty {
		return &EmptyBudgetError{Where: b.Where, err: err}
	}
	return err
}
