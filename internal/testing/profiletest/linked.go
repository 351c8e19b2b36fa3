package profiletest

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/graph"
)

// Linked returns [Small] with a reference graph. main is the entry point, and nothing reaches counter.
//
//	main               calls geo::area at line 10, and net::Socket::send from its inlined copy of geo::square
//	geo::area          takes the address of geo::table
//	net::Socket::send  takes the address of net::buffer
func Linked() *format.Profile {
	const main, area, send, table, buffer = 0, 1, 2, 3, 5
	p := Small()
	p.Modules[0].Graph = format.GraphScanned
	p.References = format.References{
		FromID:     []int32{main, main, area, send},
		ToID:       []int32{area, send, table, buffer},
		Kind:       []format.ReferenceKind{format.ReferenceCall, format.ReferenceCall, format.ReferenceAddress, format.ReferenceAddress},
		Offset:     []int32{4, 62, 8, 16},
		LastOffset: []int32{format.None, format.None, format.None, 100},
	}
	p.Roots = format.Roots{SymbolID: []int32{main}, Kind: []format.RootKind{format.RootEntry}}
	p.Symbols.LinkedWith = slices.Repeat([]int32{format.None}, p.Symbols.Len())
	g := graph.New(p)
	g.FillReach()
	p.Symbols.KeptBy, p.Symbols.RetainedBytes = g.RetentionColumns()
	return p
}
