package view

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/tree"
)

// A Call is one function in the stack of a row, and the source line that it is at.
type Call struct {
	Node int32
	Path int32 // the file of Line or, without a line, the file that defines the function
	Line int32 // 0 if unknown
}

// Calls returns the stack of a row: its outermost function, followed by the
// calls inlined into that. The container is the node above them, such as a file.
// For a row that is folded or has no function, it is the row's own node. In a
// dominator tree, the container may be a function too. Calls overwrites buf.
func (v *View) Calls(buf []Call, r Row) (container int32, calls []Call) {
	t, stacks := v.Tree, &v.Profile.Stacks
	calls = buf[:0]
	if r.Folded || !t.Kind[r.Node].IsFunction() {
		return r.Node, calls
	}
	c, stack := Call{r.Node, r.path, r.Line}, r.stack
	for {
		if c.Path == format.None {
			c = v.Definition(c.Node)
		}
		calls = append(calls, c)
		if t.Kind[c.Node] == tree.KindFunction {
			slices.Reverse(calls)
			return t.Parent[c.Node], calls
		}
		c = Call{Node: t.Parent[c.Node], Path: format.None}
		if stack != format.None {
			c.Path, c.Line = stacks.CallPathID[stack], stacks.CallLine[stack]
			stack = stacks.ParentID[stack]
		}
	}
}

// Definition returns a Call that has no line, and the file that defines the function of node n.
func (c *Content) Definition(n int32) Call {
	return Call{Node: n, Path: c.Tree.ProfileOf(n).Functions.PathID[c.Tree.Ref[n]]}
}

// File returns the local path of a call's source file, or "".
func (c *Content) File(call Call) string {
	return c.LocalPath(c.Tree.ProfileOf(call.Node).Text(call.Path))
}

// A FunctionKey identifies a function and one of its source files. Formats that
// store a single file for each function need an entry for each key.
type FunctionKey struct {
	Profile        *format.Profile
	Function, Path int32
}

// FunctionKey returns the key of a call.
func (c *Content) FunctionKey(call Call) FunctionKey {
	return FunctionKey{c.Tree.ProfileOf(call.Node), c.Tree.Ref[call.Node], call.Path}
}
