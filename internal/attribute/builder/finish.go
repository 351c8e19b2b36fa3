package builder

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dependency"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/names"
)

// Finish returns the profile, and reports to warn any detail that was lost to a
// limit. The builder must not be used afterwards.
func (b *Builder) Finish(ctx context.Context, warn func(error)) (*format.Profile, error) {
	p := b.profile
	used := b.findUsage()
	texts := b.collectTexts(used)
	if b.texts.overLimit() {
		return nil, fmt.Errorf("the names come to more than the limit of %d MiB for inputs of this size", b.opts.MaxNameBytes>>20)
	}
	if count := b.texts.stayedMangled.Load(); count > 0 {
		warn(fmt.Errorf("some names (%d) stay mangled: they are %w", count, names.ErrLimit))
	}
	functions, distinctIDs := b.mergeFunctions(used.functions, texts)
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	// The stacks only need to know which functions are equal, so they can be
	// numbered while the strings and functions are being sorted.
	var functionIDs idMap // from the distinct functions to the profile's
	var stringIDs idMap   // from the texts to the profile's strings
	sorting := parallel.Go(func() {
		addScopes(functions, b.texts, b.languages.Values)
		placeTraitImpls(functions, b.texts)
		p.Strings, stringIDs = b.texts.finish(usedTexts(b.texts, functions, texts))
		p.Functions, functionIDs = functionTable(functions, stringIDs)
	})
	defer sorting.Wait()
	symbolOrder, symbolIDs := orderSymbols(b.Symbols, used.symbols)
	linking := parallel.Go(func() {
		p.References, p.Roots = referenceTable(b.references, symbolIDs, len(symbolOrder)), rootTable(b.roots, symbolIDs)
	})
	defer linking.Wait()
	var unitIDs idMap
	p.Units, unitIDs = unitTable(b.units.Values, used.units)
	stacks := newStackTable(b.Frames, distinctIDs)
	ranges := b.ranges.rows()
	stacks.replaceFrames(ranges, p.Sections)
	if stacks.tooDeep {
		warn(fmt.Errorf("calls that are inlined deeper than the limit of %d count as their callers", format.MaxDepth))
	}
	symbolIDs.apply(ranges.SymbolID)
	unitIDs.apply(ranges.UnitID)
	b.ranges.mergeNeighbours()
	p.Ranges, p.Stacks = *ranges, stacks.Stacks
	p.Symbols = b.symbolTable(symbolOrder, symbolIDs, distinctIDs, texts.linkageNames)
	p.Symbols.LinkedWith = linkedWith(&p.Symbols, b.inputSections)
	p.Symbols.Sketch = sketchColumn(b.sketches, symbolIDs, len(symbolOrder))
	sorting.Wait()
	linking.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	functionIDs.apply(p.Stacks.FunctionID, p.Symbols.FunctionID)
	stringIDs.apply(texts.paths, texts.aliases, p.Symbols.LinkageNameID)
	texts.paths.apply(p.Stacks.CallPathID, p.Ranges.PathID)
	p.Aliases = aliasTable(b.aliases, symbolIDs, texts.aliases)
	p.Generics, p.Functions.GenericID = b.genericTable(p, symbolOrder)
	inheritPackages(p)
	addTotals(p)
	return p, nil
}

// addTotals fills in the columns and tables that follow from the others.
func addTotals(p *format.Profile) {
	p.FillStrippedSizes()
	dropIncompleteCosts(p)
	var self, total []int64
	functionBytes := parallel.Go(func() { self, total = p.FunctionBytes() })
	references := graph.New(p)
	references.FillReach()
	var keptBy []int32
	var retained []int64
	retention := parallel.Go(func() { keptBy, retained = references.RetentionColumns() })
	dependency.Fill(p)
	summary := group.Summarize(p)
	functionBytes.Wait()
	retention.Wait()
	p.Symbols.KeptBy, p.Symbols.RetainedBytes = keptBy, retained
	p.Summary, p.Functions.SelfBytes, p.Functions.TotalBytes = summary, self, total
}

// unitTable returns the used units, and the new id of each.
func unitTable(units []format.Unit, used []bool) (table []format.Unit, ids idMap) {
	ids = make(idMap, len(units))
	for id, u := range units {
		if used[id] {
			cloneStrings(&u.Source, &u.Object, &u.Archive, &u.Language)
			ids[id] = int32(len(table))
			table = append(table, u)
		}
	}
	return table, ids
}

// orderSymbols returns the ids of the used symbols, ordered by section and
// start. It also returns the new id of each symbol, which is none if it is unused.
func orderSymbols(symbols []Symbol, used []bool) (order []int32, ids idMap) {
	order = make([]int32, 0, len(symbols))
	ids = make(idMap, len(symbols))
	for id := range symbols {
		ids[id] = none
		if used[id] {
			order = append(order, int32(id))
		}
	}
	slices.SortFunc(order, func(i, j int32) int {
		a, b := &symbols[i], &symbols[j]
		return cmp.Or(cmp.Compare(a.Section, b.Section), cmp.Compare(a.Start, b.Start), cmp.Compare(i, j))
	})
	for row, id := range order {
		ids[id] = int32(row)
	}
	return order, ids
}

// symbolTable returns the symbols in the given order. The three maps give the
// ids that it stores for symbols, functions and linkage names.
func (b *Builder) symbolTable(order []int32, symbolIDs, functionIDs, linkageNames idMap) format.Symbols {
	n := len(order)
	t := format.Symbols{
		SectionID:     make([]int32, n),
		Start:         make([]int64, n),
		Size:          make([]int64, n),
		FunctionID:    make([]int32, n),
		LinkageNameID: make([]int32, n),
		DuplicateOf:   make([]int32, n),
	}
	for row, id := range order {
		s := &b.Symbols[id]
		t.SectionID[row] = s.Section
		t.Start[row] = int64(s.Start)
		t.Size[row] = int64(s.Size)
		t.FunctionID[row] = functionIDs[b.Frames[s.Frame].Function]
		t.LinkageNameID[row] = linkageNames[id]
		t.DuplicateOf[row] = none
		if original, ok := b.duplicates[id]; ok {
			t.DuplicateOf[row] = symbolIDs[original]
		}
	}
	return t
}

// aliasTable returns the aliases that have a name id, in order and without repeats.
func aliasTable(aliases []alias, symbolIDs, nameIDs idMap) format.Aliases {
	type row struct{ symbol, name int32 }
	var rows []row
	for i, a := range aliases {
		if nameIDs[i] != none {
			rows = append(rows, row{symbolIDs[a.symbol], nameIDs[i]})
		}
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.symbol, b.symbol), cmp.Compare(a.name, b.name)) })
	var t format.Aliases
	for _, r := range slices.Compact(rows) {
		t.SymbolID = append(t.SymbolID, r.symbol)
		t.NameID = append(t.NameID, r.name)
	}
	return t
}
