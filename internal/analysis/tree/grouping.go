package tree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/store/column"
)

// GroupBy chooses the levels between a module and its functions.
type GroupBy uint8

// The groupings.
const (
	ByPath       GroupBy = iota // section, folders and file
	ByScope                     // section, namespaces and types
	ByDominator                 // the symbols that keep a symbol alive; there are no sections or inlined calls
	ByDependency                // section, dependency, namespaces and types
)

// A grouping adds the nodes between a section and the owners of its bytes.
type grouping struct {
	name string
	// parent returns the node that an owner's function goes under.
	parent func(b *builder, section int32, o owner) int32
	// ownerless returns the node for range i, which has no function.
	ownerless func(b *builder, section int32, o owner, i int) int32
}

var groupings = [...]grouping{
	ByPath:       {"path", (*builder).fileOfFunction, (*builder).fileOfUnit},
	ByScope:      {"scope", (*builder).scopeOfFunction, (*builder).unscoped},
	ByDominator:  {name: "dominator"}, // see [builder.placeByDominator]
	ByDependency: {"dependency", (*builder).dependencyOfFunction, (*builder).dependencyOfUnit},
}

// Groupings returns the names of all groupings.
func Groupings() []string {
	all := make([]string, len(groupings))
	for i, g := range groupings {
		all[i] = g.name
	}
	return all
}

// ParseGroupBy returns the grouping that has a name.
func ParseGroupBy(name string) (GroupBy, error) {
	for i, g := range groupings {
		if g.name == name {
			return GroupBy(i), nil
		}
	}
	return 0, fmt.Errorf("cannot group by %q; try one of %s", name, strings.Join(Groupings(), ", "))
}

// String returns the grouping's name.
func (g GroupBy) String() string { return groupings[g].name }

// Columns returns what [Build] reads besides the modules and sections.
func (g GroupBy) Columns() []column.Name {
	if g == ByDominator {
		return slices.Concat(selection.Columns, graph.Columns)
	}
	return selection.Columns
}

// Check returns an error if the profile lacks what the grouping needs for a selection.
func (g GroupBy) Check(s *selection.Selection) error {
	if g == ByDominator {
		return s.CheckGraph()
	}
	return nil
}

func (b *builder) fileOfFunction(section int32, o owner) int32 {
	p := b.Profile
	return b.branch(section, cmp.Or(p.Text(p.Functions.PathID[o.function]), b.source(o.unit)), b.addPath)
}

func (b *builder) fileOfUnit(section int32, o owner, i int) int32 {
	if o.kind == format.RangeContent && o.unit != format.None {
		if path := cmp.Or(b.source(o.unit), group.ObjectName(&b.Profile.Units[o.unit])); path != "" {
			return b.branch(section, path, b.addPath)
		}
	}
	return b.child(section, KindUnnamed, b.texts.ID(group.Unplaced(b.Profile, i)))
}

func (b *builder) scopeOfFunction(section int32, o owner) int32 {
	p := b.Profile
	return b.branch(section, p.Text(p.Functions.ScopeID[o.function]), b.addScopes)
}

func (b *builder) unscoped(section int32, _ owner, i int) int32 {
	return b.child(section, KindUnnamed, b.texts.ID(group.Ownerless(b.Profile, i)))
}

func (b *builder) dependencyOfFunction(section int32, o owner) int32 {
	return b.scopeOfFunction(b.child(section, KindGroup, b.texts.ID(o.dependency)), o)
}

func (b *builder) dependencyOfUnit(section int32, o owner, i int) int32 {
	if !group.IsRemainder(o.dependency) {
		section = b.child(section, KindGroup, b.texts.ID(o.dependency))
	}
	return b.unscoped(section, o, i)
}

// source returns the source file of a unit, or "" if it is unknown.
func (b *builder) source(unit int32) string {
	if unit == format.None {
		return ""
	}
	u := &b.Profile.Units[unit]
	return srcpath.OfUnit(u.Source, u.Language)
}

// branch returns the node of a path or scope below a section's node. It calls add the first time.
func (b *builder) branch(section int32, text string, add func(parent int32, text string) int32) int32 {
	if text == "" {
		return section
	}
	key := branch{section, text}
	node, ok := b.branches[key]
	if !ok {
		node = add(section, text)
		b.branches[key] = node
	}
	return node
}

func (b *builder) addScopes(node int32, scope string) int32 {
	for _, name := range names.Scopes(scope) {
		node = b.child(node, KindScope, b.texts.ID(name))
	}
	return node
}

func (b *builder) addPath(node int32, path string) int32 {
	parts := b.pathParts(path)
	for i, part := range parts {
		kind := KindFolder
		if i == len(parts)-1 {
			kind = KindFile
		}
		node = b.child(node, kind, b.texts.ID(part))
	}
	return node
}

// pathParts returns the folders and file of a path. A library member is one file, even if its own name has folders.
func (b *builder) pathParts(path string) []string {
	library, member := srcpath.SplitMember(path)
	parts := b.folders(library)
	if len(parts) == 0 {
		return b.folders(path)
	}
	parts[len(parts)-1] += "(" + member + ")"
	return parts
}
