package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// WhyOptions adjusts [Profile.Why].
type WhyOptions struct {
	Domain format.Domain
	// Inlined also selects inlined copies. Code that exists only as those is found without it.
	Inlined bool
	Limit   int // the most paths, users and retained rows; 0 for all
}

// WhyResult is the answer of [Profile.Why].
type WhyResult struct {
	Domain        format.Domain
	Bytes         int64 // of the selection itself
	RetainedBytes int64 // Bytes, and all that the roots reach only through the selection
	// Paths lead from a root to the selection, one through each direct user, the shortest
	// first. All start at the best class of root that has a path: the entry point, else
	// another root that is no export, else an export, else an unreached symbol.
	Paths []Path
	// Users are all the reasons for the selection, by class of root and then by distance. The first is on the first path.
	Users       []User
	HiddenUsers int      // how many users the limit hides
	Retains     []TopRow // by symbol; they add up to RetainedBytes less Bytes
	Root        string   // the folder that holds the project's sources, or ""
	Matches     []Match
}

// User is a function or object that needs the selection directly, or a part of the selection that is a root.
type User struct {
	// Step has the user's name, how it refers to the selection, and where in its own source it does.
	Step
	Uses string // what it needs of the selection; empty if it is itself selected
	From string // the [Step.Kind] of the root that its shortest path starts at, or [KindUnreached]
}

// Why says why the bytes that a selector names are in a binary, and what removing them would save.
func (p *Profile) Why(ctx context.Context, selector string, opts WhyOptions) (*WhyResult, error) {
	if err := p.checkAnyGraph(ctx); err != nil {
		return nil, err
	}
	target, err := p.findTarget(ctx, selector, opts)
	if err != nil {
		return nil, err
	}
	tables := target.Profile
	if err := graph.CheckRanges(tables, func(i int) bool { return target.ranges[i] }); err != nil {
		return nil, p.blame(err)
	}
	if !target.hasSymbol() {
		return nil, fmt.Errorf("%s has no function or object, and only those have references", selector)
	}
	g := graph.New(tables)
	removal := g.Without(target.ranges)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result := &WhyResult{Domain: opts.Domain, Root: srcpath.CommonRoot(target.Paths()), Matches: publicMatches(target.Matches)}
	result.addSizes(target, removal, opts.Limit)
	result.addUses(target, g, removal, opts.Limit)
	return result, nil
}

// checkAnyGraph fails, before a large table is loaded, if no module has a reference graph.
func (p *Profile) checkAnyGraph(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	tables, err := p.data.Load()
	if err != nil {
		return err
	}
	return p.blame(graph.CheckAny(tables))
}

// whyTarget is what a question to [Profile.Why] is about.
type whyTarget struct {
	*selection.Selection
	selector  string
	ranges    []bool // those of the selection, and any that are inlined into the functions
	functions []bool // the inlined functions that the selector names; nil unless it looked for those
}

func (p *Profile) findTarget(ctx context.Context, selector string, opts WhyOptions) (*whyTarget, error) {
	columns := slices.Concat(pathColumns, group.Symbol.Reads(false))
	wanted := Selection{Subtrees: []string{selector}, Domain: opts.Domain, Inlined: opts.Inlined}
	selected, err := p.selectBytes(ctx, wanted, columns...)
	if noMatch, ok := errors.AsType[*NoMatchError](err); ok && noMatch.OnlyInlined {
		wanted.Inlined = true
		selected, err = p.selectBytes(ctx, wanted, columns...)
	}
	if selected == nil {
		return nil, err
	}
	target := &whyTarget{Selection: selected, selector: selector, ranges: selected.Marks()}
	if wanted.Inlined || err != nil { // a function that only calls others may be innermost nowhere
		target.addCopies(strings.TrimPrefix(selector, "fn:"))
	}
	if err != nil && !slices.Contains(target.ranges, true) {
		return nil, err
	}
	return target, nil
}

// addCopies adds every copy of the functions that have a name, with all that is inlined into it.
func (t *whyTarget) addCopies(name string) {
	t.functions = t.Functions(name)
	stacks := &t.Profile.Stacks
	within := make([]bool, stacks.Len())
	for stack, parent := range stacks.ParentID {
		within[stack] = t.functions[stacks.FunctionID[stack]] || parent != format.None && within[parent]
	}
	for i, stack := range t.Profile.Ranges.StackID {
		if stack != format.None && within[stack] {
			t.ranges[i] = true
		}
	}
}

func (t *whyTarget) hasSymbol() bool {
	for i, symbol := range t.Profile.Ranges.SymbolID {
		if t.ranges[i] && symbol != format.None {
			return true
		}
	}
	return false
}

// withoutFoldedUses leaves out the uses of symbols that are selected only by an alias,
// unless there are no others. Such a use says nothing about the selection: all of
// Go's empty variables, for example, are aliases of one in its runtime.
func (t *whyTarget) withoutFoldedUses(uses []graph.Use) []graph.Use {
	if _, hasAlias := slices.BinarySearch(t.Profile.Aliases.SymbolID, uses[0].Symbol); !hasAlias {
		return uses // the first one is sound, and a second pass over all names takes time
	}
	selector, err := selection.Parse(t.selector)
	if err != nil {
		return uses
	}
	p := *t.Profile
	p.Aliases = format.Aliases{}
	marks, _ := selection.NewIndex(&p, t.Inlined).Select(selector)
	byOwnName := make([]bool, p.Symbols.Len())
	for i, symbol := range p.Ranges.SymbolID {
		if marks.Test(uint(i)) && symbol != format.None {
			byOwnName[symbol] = true
		}
	}
	others := slices.DeleteFunc(slices.Clone(uses), func(use graph.Use) bool { return !byOwnName[use.Symbol] })
	if len(others) == 0 {
		return uses
	}
	return others
}

func (r *WhyResult) addSizes(target *whyTarget, removal *graph.Removal, limit int) {
	sizes := target.Profile.RangeBytes(r.Domain)
	others := make([]int64, len(sizes))
	for i, size := range sizes {
		if !removal.Retains(i) {
			continue
		}
		r.RetainedBytes += size
		if target.ranges[i] {
			r.Bytes += size
		} else {
			others[i] = size
		}
	}
	shown, folded := splitRows(group.By(target.Profile, group.Symbol, others, group.Options{Domain: r.Domain}), limit)
	r.Retains = topRows(shown, folded, r.Root)
}

func (r *WhyResult) addUses(target *whyTarget, g *graph.Graph, removal *graph.Removal, limit int) {
	uses := target.withoutFoldedUses(removal.Uses())
	if limit > 0 && len(uses) > limit {
		uses, r.HiddenUsers = uses[:limit], len(uses)-limit
	}
	p := target.Profile
	for _, use := range uses {
		start, edges := removal.Path(use)
		path := Path{{Name: symbolName(p, start), Kind: KindUnreached}}
		if kind, isRoot := g.RootKind(start); isRoot {
			path[0].Kind = kind.String()
		}
		userAt := 0 // the user's index in the path
		for _, edge := range edges {
			path = path.follow(p, edge)
			if edge.To == use.User {
				userAt = len(path) - 1
			}
		}
		if use.User == use.Symbol {
			path = path.enter(p, use.Range, target.functions)
		}
		if use.Origin == uses[0].Origin {
			r.Paths = append(r.Paths, path)
		}
		r.Users = append(r.Users, userOn(path, userAt, use.Origin))
	}
	// Inlined calls are steps too, so the order by symbols is not yet that by steps.
	r.sortPaths()
}

// userOn returns the user that is at an index in a path.
func userOn(path Path, index int, origin graph.Origin) User {
	user := User{Step: path[index], From: path[0].Kind}
	if origin == graph.FromUnreached {
		user.From = KindUnreached
	}
	if last := len(path) - 1; index < last {
		user.Kind, user.Uses = path[last].Kind, path[last].Name
	}
	return user
}

// sortPaths orders the paths by length, and keeps each user at the index of its path.
func (r *WhyResult) sortPaths() {
	type reason struct {
		path Path
		user User
	}
	reasons := make([]reason, len(r.Paths))
	for i := range reasons {
		reasons[i] = reason{r.Paths[i], r.Users[i]}
	}
	slices.SortStableFunc(reasons, func(a, b reason) int { return len(a.path) - len(b.path) })
	for i := range reasons {
		r.Paths[i], r.Users[i] = reasons[i].path, reasons[i].user
	}
}
