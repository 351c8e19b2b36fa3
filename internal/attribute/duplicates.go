package attribute

import (
	"cmp"
	"slices"

	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/constants"
	"github.com/binsize/binsize/internal/attribute/identical"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// comparison is the search for a module's duplicates, which runs beside other stages.
type comparison struct {
	*parallel.Task
	classes [][]identical.Copy // valid once the task has ended
}

// startComparing starts to look for duplicates. Nothing may change its arguments until it has ended.
func startComparing(m *module, metadata *objfile.Metadata, graph *references.Graph, anonymous []constants.Constant) *comparison {
	c := new(comparison)
	c.Task = parallel.Go(func() { c.classes = identical.Find(m.bin, metadata, graph, anonymous) })
	return c
}

// addDuplicates waits for the comparison, and adds what it found to b.
func addDuplicates(b *builder.Builder, m *module, graph *references.Graph, nodes nodeList, c *comparison) {
	c.Wait()
	b.SetCompared(m.id)
	for _, class := range c.classes {
		var copies []builder.Copy
		var variables []int32
		for _, found := range class {
			node := &graph.Nodes[found.Node]
			at := m.placeAddress(node.Section, graph.Address(found.Place))
			if !at.valid() || at.endFor(uint64(found.Size)) != at.pos+uint64(found.Size) {
				continue
			}
			body := m.symbolAt(at.pos, uint64(found.Size))
			copies = append(copies, builder.Copy{Section: body.Section, Start: body.Start, Size: body.Size, Fold: found.Fold, SafeFold: found.SafeFold})
			if !node.Code && !graph.IsGap(found.Node) {
				variables = append(variables, nodes.ids[found.Node])
			}
		}
		if len(copies) > 1 {
			b.AddDuplicates(copies)
			markVariables(b, m, variables)
		}
	}
}

// markVariables marks all but the first of some identical variables as its duplicates.
func markVariables(b *builder.Builder, m *module, symbols []int32) {
	slices.SortFunc(symbols, func(x, y int32) int { return cmp.Compare(m.positionOf(&b.Symbols[x]), m.positionOf(&b.Symbols[y])) })
	for i := 1; i < len(symbols); i++ {
		b.MarkDuplicate(symbols[i], symbols[0])
	}
}
