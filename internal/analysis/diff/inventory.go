package diff

import (
	"strconv"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/store/column"
)

// Inventory is what a whole profile says about those of its rows that may have other names in
// another build. It does not depend on a selection, and so neither does the pairing of such rows.
// With the zero value, modules are paired by their rows alone, and all else by name.
type Inventory struct {
	items    []item // the modules or the sections
	nameless *nameless
}

// mayBeNameless reports whether rows of a dimension can be named after nameless symbols.
func mayBeNameless(by group.Dimension) bool { return by.OfFunctions() || by == group.Generic }

// InventoryColumns returns what [InventoryOf] reads besides the modules and sections.
func InventoryColumns(by group.Dimension) []column.Name {
	if mayBeNameless(by) {
		return namelessColumns
	}
	return nil
}

// InventoryOf returns a profile's inventory for a dimension. It keeps none of the large tables alive.
func InventoryOf(p *format.Profile, by group.Dimension) Inventory {
	switch {
	case mayBeNameless(by):
		return Inventory{nameless: namelessOf(p)}
	case by == group.Section:
		return Inventory{items: sectionsOf(p)}
	case by == group.Module:
		return Inventory{items: modulesOf(p)}
	}
	return Inventory{}
}

// items returns the inventory's items, or else one for each row.
func (b *Build) items() []item {
	if b.Inventory.items != nil {
		return b.Inventory.items
	}
	return itemsOf(b.Rows)
}

func itemsOf(rows []group.Row) []item {
	items := make([]item, len(rows))
	for i := range rows {
		items[i] = item{name: rows[i].Name, size: rows[i].Bytes}
	}
	return items
}

// match returns the names that rows of one build have in the next.
func match(by group.Dimension, before, after *Build) map[string]string {
	switch {
	case before.Inventory.nameless != nil && after.Inventory.nameless != nil:
		return matchNameless(before.Inventory.nameless, after.Inventory.nameless)
	case by == group.Section:
		return matchSections(before.items(), after.items())
	case by == group.Module:
		return matchModules(before.items(), after.items())
	case by == group.Dependency:
		return MatchDependencies(before.Rows, after.Rows)
	}
	return nil
}

// assignedKeys returns, for each build, the keys of the names that are not paired by their own text.
// A name that has a match in the next build gets the key of that one, so a row can be followed through many.
func assignedKeys(by group.Dimension, builds []Build) []map[string]string {
	keys := make([]map[string]string, len(builds))
	newest := len(builds) - 1
	for b := newest; b >= 0; b-- {
		keys[b] = ownKeys(by, &builds[b], b)
		if b == newest {
			continue
		}
		for old, current := range match(by, &builds[b], &builds[b+1]) {
			key, ok := keys[b+1][current]
			if !ok {
				key = textKey(by.Traits().Rows, current)
			}
			keys[b][old] = key
		}
	}
	return keys
}

// ownKeys returns the keys that names of build b have if the next build has no match for them.
func ownKeys(by group.Dimension, build *Build, b int) map[string]string {
	if by == group.Dependency {
		return dependencyKeys(build.Rows)
	}
	keys := map[string]string{}
	if n := build.Inventory.nameless; n != nil {
		// Another build may have the same name for something else.
		suffix := "\x00" + strconv.Itoa(b)
		keys = make(map[string]string, len(n.symbols))
		for i := range n.symbols {
			keys[n.symbols[i].name] = n.symbols[i].name + suffix
		}
	}
	return keys
}

// assignBareKeys gives the instances of a Rust function the key of its name without type arguments, if
// a build has that name. Legacy symbols get those arguments from DWARF, and had none in older releases.
func assignBareKeys(builds []Build, keys []map[string]string) {
	type instance struct {
		build int
		name  string
	}
	instances := map[string][]instance{}
	for b := range builds {
		for i := range builds[b].Rows {
			name := builds[b].Rows[i].Name
			if bare := names.WithoutTypeArguments(name); len(bare) < len(name) {
				instances[bare] = append(instances[bare], instance{b, name})
			}
		}
	}
	for b := range builds {
		for i := 0; i < len(builds[b].Rows) && len(instances) > 0; i++ {
			bare := builds[b].Rows[i].Name
			for _, in := range instances[bare] {
				keys[in.build][in.name] = NameKey(bare)
			}
			delete(instances, bare)
		}
	}
}

// textKey returns the key of a name that is not a path.
func textKey(kind group.RowKind, name string) string {
	switch kind {
	case group.ExactRows, group.ModuleRows, group.DependencyRows:
		return name
	}
	return NameKey(name)
}
