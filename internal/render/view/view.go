package view

import (
	"iter"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/render/downsample"
	"github.com/binsize/binsize/internal/render/index"
)

// A View is a [Content] at the detail of one plan.
type View struct {
	*Content
	Plan downsample.Plan
	// Survivor has, for each node, the node that takes its bytes: the node
	// itself if it is kept, and otherwise its nearest ancestor that is kept.
	Survivor []int32
	// Sources lists the source files that the writer has asked for.
	Sources SourceFiles

	sums []Row // the rows without an address, in the order of their first bytes
}

// A Row is some bytes that an output shows as one.
type Row struct {
	Place
	Detail downsample.Detail
	Size   int64 // negative for bytes of the base
	// Range is the range that holds the row's first byte, in the profile that [View.ProfileOf] returns.
	Range  int32
	Offset int64 // of the first byte, within that range

	build uint8 // an index into Builds
}

// A Place is what all bytes of a row have in common.
type Place struct {
	Node     int32
	Line     int32 // in the node's function, or 0
	Category int32 // an index into the names of the categories, or None
	// Folded says that the bytes came from folded nodes below Node, and are not
	// Node's own code. Folded inlined calls are their function's own code.
	Folded bool

	path  int32 // the file of Line
	stack int32 // the stack whose innermost frame is Node, or None if the row has no call sites
	// section keeps the sections apart in a dominator tree, which has no nodes for them. Otherwise it is 0.
	section int32
}

// Fold applies a plan.
func (c *Content) Fold(plan downsample.Plan) *View {
	v := &View{Content: c, Plan: plan}
	v.Survivor = c.Tree.Survivors(func(n int32) bool { return c.Ranking.Keeps(plan, n) })
	if !plan.Detail.HasAddresses() {
		v.sums = memory.Make[Row](0, v.keptNodes()) // most have one row, and growing would copy them all
	}
	var sumOf index.Map[Place]
	for build := range c.Builds {
		for i, leaf := range c.Builds[build].Leaves {
			if leaf == format.None || v.detail(leaf).HasAddresses() {
				continue
			}
			r := v.row(build, i)
			if sum, ok := sumOf.Get(r.Node, r.Place); ok {
				v.sums[sum].Size += r.Size
			} else {
				sumOf.Put(r.Node, r.Place, int32(len(v.sums)))
				v.sums = index.Append(v.sums, r)
			}
		}
	}
	// In a diff, the bytes of what did not change cancel out.
	v.sums = slices.DeleteFunc(v.sums, func(r Row) bool { return r.Size == 0 })
	return v
}

func (v *View) keptNodes() (count int) {
	for n, survivor := range v.Survivor {
		if survivor == int32(n) {
			count++
		}
	}
	return count
}

// detail returns the level of detail for the bytes of a leaf of the unfolded tree.
func (v *View) detail(leaf int32) downsample.Detail {
	if v.isFolded(leaf) {
		return downsample.ByNode
	}
	return v.Ranking.Detail(v.Plan, v.Survivor[leaf])
}

// isFolded returns [Place.Folded] for the bytes of a leaf of the unfolded tree.
func (v *View) isFolded(leaf int32) bool {
	node := v.Survivor[leaf]
	return node != leaf && (v.GroupBy == tree.ByDominator || !v.Tree.Kind[node].IsFunction())
}

// row returns range i of a build as a row.
func (v *View) row(build, i int) Row {
	b := &v.Builds[build]
	leaf, p := b.Leaves[i], b.Profile
	r := Row{
		Place:  Place{Node: v.Survivor[leaf], Category: format.None, Folded: v.isFolded(leaf), path: format.None, stack: format.None},
		Detail: v.detail(leaf),
		Size:   b.sign * b.Bytes[i],
		Range:  int32(i),
		build:  uint8(build),
	}
	if b.categories != nil {
		r.Category = b.categories[i]
	}
	if v.GroupBy == tree.ByDominator {
		r.section = b.sections[p.Ranges.SectionID[i]]
	}
	if !v.Tree.Kind[r.Node].IsFunction() || r.Detail == downsample.ByNode {
		return r
	}
	if v.GroupBy == tree.ByDominator {
		r.path, r.Line = ownLine(p, i)
		return r
	}
	r.stack, r.path, r.Line = p.Ranges.StackID[i], p.Ranges.PathID[i], p.Ranges.Line[i]
	// A folded inlined call is charged to the line that makes the call.
	for n := leaf; n != r.Node; n = v.Tree.Parent[n] {
		r.path, r.Line = p.Stacks.CallPathID[r.stack], p.Stacks.CallLine[r.stack]
		r.stack = p.Stacks.ParentID[r.stack]
	}
	if v.Selection.Inlined {
		r.stack = format.None
	}
	return r
}

// ownLine returns the line of its outermost function that range i is charged to.
// It returns no line if that is in another file than the function, because
// viewers would make a second node of it, and neither would have the retained size.
func ownLine(p *format.Profile, i int) (path, line int32) {
	stack := p.Ranges.StackID[i]
	path, line = p.Ranges.PathID[i], p.Ranges.Line[i]
	for ; p.Stacks.ParentID[stack] != format.None; stack = p.Stacks.ParentID[stack] {
		path, line = p.Stacks.CallPathID[stack], p.Stacks.CallLine[stack]
	}
	if path != p.Functions.PathID[p.Stacks.FunctionID[stack]] {
		return format.None, 0
	}
	return path, line
}

// Rows yields every row, in the order of their first bytes.
func (v *View) Rows() iter.Seq[Row] {
	if !v.Plan.Detail.HasAddresses() {
		return slices.Values(v.sums)
	}
	// Rows with addresses are too many to store. They are made here, and merged with the sums.
	return func(yield func(Row) bool) {
		sums, leaves := v.sums, v.Builds[0].Leaves
		for i := 0; i < len(leaves); i++ {
			var r Row
			switch {
			case len(sums) > 0 && int(sums[0].Range) == i:
				r, sums = sums[0], sums[1:]
			case leaves[i] != format.None && v.detail(leaves[i]).HasAddresses():
				r = v.row(0, i)
				for r.Detail == downsample.ByAddress && v.extends(r, i+1) {
					i++
					r.Size += v.Builds[0].Bytes[i]
				}
			default:
				continue
			}
			if !v.yieldInstructions(r, yield) {
				return
			}
		}
	}
}

// extends reports whether range i can be added to r, which ends just before it,
// because folding has removed all that told them apart.
func (v *View) extends(r Row, i int) bool {
	leaves, ranges := v.Builds[0].Leaves, &v.Profile.Ranges
	if i == len(leaves) || leaves[i] == format.None || v.Survivor[leaves[i]] != r.Node {
		return false
	}
	// A dominator tree always folds inlined calls.
	if leaves[i] == r.Node && leaves[i-1] == r.Node && v.GroupBy != tree.ByDominator {
		return false // neither range was folded
	}
	return ranges.SymbolID[i] == ranges.SymbolID[i-1] &&
		ranges.UnitID[i] == ranges.UnitID[i-1] &&
		ranges.Kind[i] == ranges.Kind[i-1] &&
		v.row(0, i).Place == r.Place
}

// yieldInstructions yields a row for each instruction of r, or r itself if it is not to be split.
func (v *View) yieldInstructions(r Row, yield func(Row) bool) bool {
	var lengths []uint8
	if r.Detail == downsample.ByInstruction && v.IsCode(r) {
		lengths = v.Instructions.Lengths(r.Range)
	}
	if int64(len(lengths)) != r.Size { // the range cannot be decoded, or the domain has only a part of it
		return yield(r)
	}
	for r.Offset < int64(len(lengths)) {
		r.Size = int64(lengths[r.Offset])
		if !yield(r) {
			return false
		}
		r.Offset += r.Size
	}
	return true
}

// IsCode reports whether a row is machine code of a function or of an inlined call.
func (v *View) IsCode(r Row) bool {
	section, _ := v.Section(r)
	return v.Ranking.IsCode(r.Node) && section.Kind == format.SectionCode
}

// ProfileOf returns the profile that holds a row's first byte.
func (v *View) ProfileOf(r Row) *format.Profile { return v.Builds[r.build].Profile }

// Section returns the section that holds a row's first byte, and the offset of that byte in it.
func (v *View) Section(r Row) (*format.Section, int64) {
	p := v.ProfileOf(r)
	return &p.Sections[p.Ranges.SectionID[r.Range]], p.Ranges.Start[r.Range] + r.Offset
}

// Address returns a row's address as objdump shows it, and reports whether the row has one.
func (v *View) Address(r Row) (uint64, bool) {
	section, start := v.Section(r)
	if !r.Detail.HasAddresses() || !section.Loaded {
		return 0, false
	}
	return v.Profile.Modules[section.ModuleID].BaseAddress + section.Address + uint64(start), true
}
