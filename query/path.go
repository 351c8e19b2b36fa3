package query

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/store/column"
)

// ErrNoGraph is wrapped by the error for a question about references or retained
// sizes, if the profile was stored without its reference graph.
var ErrNoGraph = graph.ErrMissing

// UnsupportedGraphError is wrapped by the error for such a question about a module that cannot have a graph.
type UnsupportedGraphError = graph.UnsupportedError

// Path is a chain of functions and objects, each of which refers to the next.
type Path []Step

// Step is one function, object or string on a [Path].
type Step struct {
	Name string
	// Kind says how the step before refers to this one: it is a [format.ReferenceKind] or
	// [KindInlined]. For the start of a path from a root, it is a [format.RootKind] or [KindUnreached].
	Kind string
	// File and Line say where this step refers to the next. They are empty if that is unknown.
	File string
	Line int
}

// The values of [Step.Kind] that are not stored in a profile.
const (
	KindInlined   = "inlined"   // the step is inlined into the one before
	KindUnreached = "unreached" // no root leads to the step
)

// pathColumns is what the functions of this file read.
var pathColumns = slices.Concat(graph.RemovalColumns, []column.Name{
	column.Strings, column.SymbolFunction, column.FunctionName, column.FunctionKind,
	column.RangeStack, column.RangePath, column.RangeLine,
	column.StackParent, column.StackFunction, column.StackCallPath, column.StackCallLine,
})

func symbolName(p *format.Profile, symbol int32) string {
	return p.Text(p.Functions.NameID[p.Symbols.FunctionID[symbol]])
}

// follow adds an edge to a path that ends at its source: first any inlined
// calls in which the reference is, and then its target.
func (path Path) follow(p *format.Profile, edge graph.Edge) Path {
	if i, ok := graph.RangeAt(p, edge.From, edge.Offset); ok {
		path = path.enter(p, i, nil)
	}
	return append(path, Step{Name: symbolName(p, edge.To), Kind: edge.Kind.String()})
}

// enter adds the frames of range i to a path that ends at the range's symbol. If
// wanted is not nil, it stops at the first inlined function that is marked there.
func (path Path) enter(p *format.Profile, i int, wanted []bool) Path {
	stacks := &p.Stacks
	var inner []int32
	for stack := p.Ranges.StackID[i]; stacks.ParentID[stack] != format.None; stack = stacks.ParentID[stack] {
		inner = append(inner, stack)
	}
	for _, stack := range slices.Backward(inner) {
		path.locate(p.Text(stacks.CallPathID[stack]), stacks.CallLine[stack])
		function := stacks.FunctionID[stack]
		step := Step{Name: p.Text(p.Functions.NameID[function]), Kind: KindInlined}
		if p.Functions.Kind[function] == format.FunctionString {
			step.Kind = format.ReferenceAddress.String()
			return append(path, step)
		}
		path = append(path, step)
		if wanted != nil && wanted[function] {
			return path
		}
	}
	path.locate(p.Text(p.Ranges.PathID[i]), p.Ranges.Line[i])
	return path
}

// locate sets the file and line of a path's last step.
func (path Path) locate(file string, line int32) {
	last := &path[len(path)-1]
	last.File, last.Line = file, int(line)
}
