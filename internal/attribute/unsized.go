package attribute

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// A symbol without a size first claims the bytes up to the next symbol. Once the
// references are known, it gives up those that they show to be something else's.

// unsizedSymbols has, by the builder's id, each symbol whose end depends on the references.
type unsizedSymbols map[int32]references.Reach

// unsizedEnd returns the position that a symbol without a size cannot reach past:
// the next definition, the next marker, or the end of its section.
func unsizedEnd(m *module, symtab *symbolTable, d definition, later []definition) uint64 {
	s := &m.sections[m.sectionIndexAt(d.pos)]
	end := min(d.limit, s.end())
	if len(later) > 0 {
		end = min(end, later[0].pos)
	}
	address := s.Address + (d.pos - s.pos)
	if marker, ok := symtab.markerAfter(address); ok && marker-address < end-d.pos {
		return d.pos + (marker - address)
	}
	return end
}

// reachOf returns what is known of the end of a group without a size. endsAtLabel says that a label follows it.
func (a *symbolAdder) reachOf(group []definition, endsAtLabel bool) references.Reach {
	entry, section := group[0].entry, &a.m.sections[a.m.sectionIndexAt(group[0].pos)]
	switch {
	case slices.ContainsFunc(group, func(d definition) bool { return d.described }):
		return references.ReachExact
	case entry == nil, entry.Name == "" && !a.m.bin.ListsFunctions:
		return references.ReachSparse
	case !entry.Data && a.m.bin.ListsFunctions && !endsAtLabel:
		return references.ReachExact
	case entry.Data && a.builtByGo():
		return references.ReachExact // Go's linker names whole groups of constants.
	case !a.complete && entry.Role == objfile.Definition && !endsAtLabel:
		return references.ReachSparse
	case entry.Data && entry.Role == objfile.Definition && isWritable(section):
		return references.ReachExact // Only constants are anonymous.
	}
	return references.ReachListed
}

// isWritable reports whether a section holds variables, and not constants that only the loader writes.
func isWritable(s *section) bool {
	return strings.Contains(s.Permissions, "w") && !strings.Contains(s.Name, "const") && !strings.Contains(s.Name, ".rel.ro")
}

// isInnerLabel reports whether a group has only local labels in code.
func isInnerLabel(group []definition) bool {
	return len(group) > 0 && !slices.ContainsFunc(group, func(d definition) bool {
		return d.entry == nil || d.entry.Role != objfile.Label || !d.entry.Local || d.entry.Data
	})
}

// isMarked reports whether only a pair of markers gives a group its size.
func isMarked(group []definition) bool {
	return !slices.ContainsFunc(group, func(d definition) bool { return d.size > 0 && (d.entry == nil || d.entry.Role != objfile.Marker) })
}

// statedSize returns the size that a group's definitions give it, and whether
// that is only the room that a linker's public symbol has in its object file.
func statedSize(debug *debugInfo, group []definition) (size uint64, onlyRoom bool) {
	onlyRoom = true
	for _, d := range group {
		size = max(size, d.endFor(d.size)-d.pos)
		isPublic := d.body != none && !d.described && debug.bodies[d.body].unit.Evidence == format.EvidencePDB
		onlyRoom = onlyRoom && (d.size == 0 || isPublic)
	}
	return size, onlyRoom
}

// publicReach returns the reach of a group whose size is only the room that it has in its object file.
// Data there is mostly the symbol's own, since compilers give most variables a section each.
func publicReach(debug *debugInfo, group []definition) references.Reach {
	if slices.ContainsFunc(group, func(d definition) bool { return d.body != none && debug.bodies[d.body].Data }) {
		return references.ReachListed
	}
	return references.ReachSparse
}

// resizeSymbols gives each symbol without a size the size that it has in the graph.
func resizeSymbols(b *builder.Builder, m *module, claims *claimSet, graph *references.Graph, ids []int32) {
	resized := map[int32]bool{}
	for i, node := range graph.Nodes[:graph.FirstImport] {
		if symbol := &b.Symbols[ids[i]]; node.Reach != references.ReachExact && node.Size != symbol.Size {
			symbol.Size, resized[ids[i]] = node.Size, true
		}
	}
	if len(resized) == 0 {
		return
	}
	claims.spans = slices.DeleteFunc(claims.spans, func(span interval.Span) bool { return resized[claims.byID[span.ID].symbol] })
	for id, c := range claims.byID {
		if !resized[c.symbol] {
			continue
		}
		if symbol := &b.Symbols[c.symbol]; symbol.Size > 0 {
			claims.addSpan(m.positionOf(symbol), m.positionOf(symbol)+symbol.Size, rankUnsized, int32(id))
		}
	}
}
