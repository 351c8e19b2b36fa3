package convert

import (
	"cmp"
	"iter"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/tree"
)

// A view is a job folded to a plan. It is what the outputs write: rows of bytes,
// each at a node of the tree.
type view struct {
	*job
	plan plan
	into []int32 // the node that takes each node's bytes
	sums []row   // the rows that have no address, in the order of their first bytes
}

// A place is what the bytes of a row have in common.
type place struct {
	node       int32
	stack      int32 // as deep as the node; None unless lines are kept
	path, line int32 // within the node's function
	category   int32 // from the category file, or None
	folded     bool  // the bytes belong below the node, and that is no function
}

// A row is some bytes of one place.
type row struct {
	place
	detail detail
	side   uint8
	first  int32 // the range that holds its first byte
	skip   int64 // where in that range
	size   int64
}

func (j *job) view(p plan) *view {
	v := &view{job: j, plan: p}
	v.into = j.tree.Survivors(func(n int32) bool { return j.sizes.keeps(p, n) })
	var rowAt sparse[place]
	for side, s := range j.sides {
		for i, leaf := range s.leaf {
			if leaf == format.None || v.detail(leaf) <= byAddress {
				continue
			}
			r := v.row(side, i)
			if at, ok := rowAt.get(r.node, r.place); ok {
				v.sums[at].size += r.size
			} else {
				rowAt.put(r.node, r.place, int32(len(v.sums)))
				v.sums = append(roomy(v.sums), r)
			}
		}
	}
	v.sums = slices.DeleteFunc(v.sums, func(r row) bool { return r.size == 0 })
	return v
}

// detail returns how finely the bytes of a leaf of the whole tree are shown.
func (v *view) detail(leaf int32) detail {
	node := v.into[leaf]
	if node != leaf && !v.tree.Kind[node].IsFunction() {
		return byNode
	}
	return v.sizes.detail(v.plan, node)
}

// row returns range i of a side as a row.
func (v *view) row(side, i int) row {
	s := &v.sides[side]
	leaf, p := s.leaf[i], s.Profile
	r := row{
		place:  place{node: v.into[leaf], stack: format.None, path: format.None, category: format.None},
		detail: v.detail(leaf), side: uint8(side), first: int32(i), size: s.sign * s.Bytes[i],
	}
	if s.categories.OfRange != nil {
		r.category = s.categories.OfRange[i]
	}
	if !v.tree.Kind[r.node].IsFunction() {
		r.folded = r.node != leaf
	} else if r.detail != byNode {
		r.stack, r.path, r.line = p.Ranges.StackID[i], p.Ranges.PathID[i], p.Ranges.Line[i]
		for n := leaf; n != r.node; n = v.tree.Parent[n] { // a folded call is charged to the line that makes it
			r.stack, r.path, r.line = p.Stacks.ParentID[r.stack], p.Stacks.CallPathID[r.stack], p.Stacks.CallLine[r.stack]
		}
		if v.opts.Inlined {
			r.stack = format.None
		}
	}
	return r
}

// rows yields every row, in the order of their first bytes.
func (v *view) rows() iter.Seq[row] {
	if v.plan.detail > byAddress {
		return slices.Values(v.sums)
	}
	return func(yield func(row) bool) {
		sums, leaves := v.sums, v.sides[0].leaf
		for i := 0; i < len(leaves); i++ {
			var r row
			switch {
			case len(sums) > 0 && int(sums[0].first) == i:
				r, sums = sums[0], sums[1:]
			case leaves[i] != format.None && v.detail(leaves[i]) <= byAddress:
				r = v.row(0, i)
				for r.detail == byAddress && v.continues(r, i+1) {
					i++
					r.size += v.sides[0].Bytes[i]
				}
			default:
				continue
			}
			if !v.split(r, yield) {
				return
			}
		}
	}
}

// continues reports whether folding has made range i the same as the row that ends before it.
func (v *view) continues(r row, i int) bool {
	leaves, ranges := v.sides[0].leaf, &v.profile.Ranges
	return i < len(leaves) && leaves[i] != format.None && v.into[leaves[i]] == r.node &&
		(leaves[i] != r.node || leaves[i-1] != r.node) &&
		ranges.SymbolID[i] == ranges.SymbolID[i-1] && ranges.UnitID[i] == ranges.UnitID[i-1] && ranges.Kind[i] == ranges.Kind[i-1] &&
		v.row(0, i).place == r.place
}

// split yields a row whole, or an instruction at a time.
func (v *view) split(r row, yield func(row) bool) bool {
	var lengths []uint8
	if r.detail == byInstruction && v.sizes.body[r.node] != 0 {
		lengths = v.code.lengths(int(r.first))
	}
	if lengths == nil {
		return yield(r)
	}
	for ; r.skip < int64(len(lengths)); r.skip += r.size {
		if r.size = int64(lengths[r.skip]); !yield(r) {
			return false
		}
	}
	return true
}

// A call is a function in a row's stack, and the line of it that the row is in.
type call struct {
	node       int32
	path, line int32 // the function's own file and 0 if there is no line
}

// calls returns the node that holds a row's function, and the function and its
// inlined calls, outermost first. It reuses buf.
func (v *view) calls(buf []call, r row) (holder int32, calls []call) {
	t, stacks := v.tree, &v.profile.Stacks
	c, stack := call{r.node, r.path, r.line}, r.stack
	for calls = buf[:0]; t.Kind[c.node].IsFunction(); {
		if c.path == format.None {
			c.path, c.line = t.ProfileOf(c.node).Functions.PathID[t.Ref[c.node]], 0
		}
		calls = append(calls, c)
		c = call{t.Parent[c.node], format.None, 0}
		if stack != format.None {
			c.path, c.line, stack = stacks.CallPathID[stack], stacks.CallLine[stack], stacks.ParentID[stack]
		}
	}
	slices.Reverse(calls)
	return c.node, calls
}

// file returns the path of a call's source, or "".
func (v *view) file(c call) string { return v.mapPath(v.tree.ProfileOf(c.node).Text(c.path)) }

// section returns the section of a row's first byte, and where that byte is in it.
func (v *view) section(r row) (*format.Section, int64) {
	p := v.sides[r.side].Profile
	return &p.Sections[p.Ranges.SectionID[r.first]], p.Ranges.Start[r.first] + r.skip
}

// address returns a row's address as objdump shows it, if it has one.
func (v *view) address(r row) (uint64, bool) {
	section, start := v.section(r)
	if r.detail > byAddress || !section.Loaded {
		return 0, false
	}
	return v.profile.Modules[section.ModuleID].BaseAddress + section.Address + uint64(start), true
}

// categoryName returns a row's category, or "" without a category file.
func (v *view) categoryName(r row) string {
	switch {
	case v.opts.Categories == "":
		return ""
	case r.category == format.None:
		return group.Other
	}
	return v.sides[0].categories.Names[r.category]
}

// title names the conversion, as in "libxul.so: libxul::dom".
func (v *view) title() string {
	title := "binsize"
	for i, module := range v.profile.Modules {
		switch {
		case i == 0:
			title = module.Name
		case i < 3:
			title += ", " + module.Name
		case i == 3:
			title += ", …"
		}
	}
	separator := ": "
	for _, subtree := range v.opts.Subtrees {
		title, separator = title+separator+subtree, ", "
	}
	if v.opts.Base != nil {
		title += " (change)"
	}
	return title
}

// branch returns the folders and file, or the scopes, that lead from a section to a node.
func (v *view) branch(n int32) string {
	t := v.tree
	if t.Kind[n] < tree.KindFolder || t.Kind[n] > tree.KindScope {
		return ""
	}
	above := v.branch(t.Parent[n])
	switch {
	case t.Kind[n] == tree.KindFolder:
		return above + t.Name(n) + "/"
	case t.Kind[n] == tree.KindScope && above != "":
		above += "::"
	}
	return above + t.Name(n)
}

// A function is what outputs that keep a file with each function tell apart,
// as ids that are cheaper to look up than their text.
type function struct {
	profile   *format.Profile
	ref, path int32
}

func (v *view) function(c call) function {
	return function{v.tree.ProfileOf(c.node), v.tree.Ref[c.node], c.path}
}

// label returns a node's name, which is never empty.
func (v *view) label(n int32) string { return cmp.Or(v.tree.Name(n), "[unnamed]") }
