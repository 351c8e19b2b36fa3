package convert

import (
	"bufio"
	"math"
	"regexp"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// firefox holds the tables of the Firefox Profiler's processed format, version
// 70, which src/types/profile.ts in its repository defines. Each frame has a
// stack of its own, so one number stands for both. None is null or -1 there.
type firefox struct {
	*view
	strings    index[string]
	files      index[firefoxSource]
	symbols    index[int32]
	categories []firefoxCategory

	funcs struct {
		byKey sparse[firefoxFunc]
		index[firefoxFuncRow]
	}
	frames struct {
		shared                                                  sparse[firefoxFrame]
		ofNode                                                  []int32 // plus one
		parent, fn, line, category, lib, address, depth, symbol []int32
	}
	samples struct {
		stack         []int32
		time, weights []int64
	}
	end int64 // of the timeline
}

type firefoxFunc struct {
	function
	lib int32
}

type firefoxFuncRow struct{ name, lib, source int32 }

type firefoxSource struct {
	path    string // as the profile has it
	windows bool
}

// firefoxFrame is all that tells frames without an address apart.
type firefoxFrame struct{ parent, fn, line, category int32 }

func writeFirefox(w *bufio.Writer, v *view) error {
	f := &firefox{view: v, categories: firefoxCategories(v)}
	f.frames.ofNode = memory.Zeros[int32](v.tree.Len())
	f.addSamples()
	return f.encode(w)
}

// addSamples makes a sample of each row. To show a file, the front end sends
// samply the address of the first frame in that file, so rows with lines get
// their frames before the rest.
func (f *firefox) addSamples() {
	starts := make([]int64, len(f.profile.Sections))
	for i := range starts {
		s := &f.profile.Sections[i]
		starts[i] = f.end
		f.end += f.opts.Domain.Count(s, s.Size, s.Zerofill)
	}
	type postponed struct {
		row
		sample int
	}
	var later []postponed
	var calls []call
	var changed int64
	for r := range f.rows() {
		time, stack := changed, int32(format.None)
		if f.opts.Base == nil {
			_, start := f.section(r)
			time = starts[f.profile.Ranges.SectionID[r.first]] + start
		} else { // two files have no common offsets
			changed += max(r.size, -r.size)
			f.end = changed
		}
		if r.line != 0 && f.sizes.body[r.node] != 0 || f.plan.detail == byNode {
			stack, calls = f.stack(r, calls)
		} else {
			later = append(roomy(later), postponed{r, len(f.samples.stack)})
		}
		f.samples.stack = append(roomy(f.samples.stack), stack)
		f.samples.time = append(roomy(f.samples.time), time)
		f.samples.weights = append(roomy(f.samples.weights), r.size)
	}
	for _, p := range later {
		f.samples.stack[p.sample], calls = f.stack(p.row, calls)
	}
}

// stack returns the stack of a row, and the buffer for reuse.
func (f *firefox) stack(r row, buf []call) (int32, []call) {
	holder, calls := f.calls(buf, r)
	category := f.categoryOf(r)
	if len(calls) == 0 {
		parent := f.holder(f.tree.Parent[holder])
		return f.sharedFrame(holder, firefoxFrame{parent, f.groupFunc(holder), 0, category}), calls
	}
	section, _ := f.section(r)
	lib, inCode := int32(format.None), section.Kind == format.SectionCode
	if f.opts.Base == nil {
		lib = section.ModuleID
	}
	address, symbol := f.codeAddress(r)
	stack := f.holder(holder)
	for depth, c := range calls {
		frame := firefoxFrame{stack, f.callFunc(c, lib), c.line, category}
		next := int32(len(f.frames.fn))
		if symbol == format.None {
			stack = f.sharedFrame(c.node, frame)
		} else { // callers too need this address, or the assembly view's totals go astray
			stack = f.addFrame(frame)
		}
		if stack == next && inCode {
			f.frames.depth[stack], f.frames.symbol[stack] = int32(depth), symbol
			if address != format.None {
				f.frames.address[stack], f.frames.lib[stack] = address, lib
			}
		}
	}
	return stack, calls
}

// codeAddress returns a row's address within its library, and its native symbol.
// A row that only has lines gets no symbol, so that there is no misleading
// assembly view, but it does get an address with which to ask for its source.
func (f *firefox) codeAddress(r row) (address, symbol int32) {
	section, start := f.section(r)
	at := section.Address + uint64(start)
	if r.detail == byNode || section.Kind != format.SectionCode || !section.Loaded || at > math.MaxInt32 {
		return format.None, format.None
	}
	p := f.profile
	id := p.Ranges.SymbolID[r.first]
	if r.detail == byLine || id == format.None || p.Symbols.SectionID[id] != p.Ranges.SectionID[r.first] ||
		start < p.Symbols.Start[id] || start >= p.Symbols.Start[id]+p.Symbols.Size[id] {
		return int32(at), format.None
	}
	return int32(at), f.symbols.id(id)
}

// holder returns the stack of a node that is no function.
func (f *firefox) holder(n int32) int32 {
	if n == tree.Root || f.frames.ofNode[n] != 0 {
		return f.frames.ofNode[n] - 1
	}
	parent, category := f.holder(f.tree.Parent[n]), int32(categoryOther)
	switch {
	case f.tree.Kind[n] == tree.KindSection && f.opts.Categories == "":
		category = sectionCategories[f.tree.ProfileOf(n).Sections[f.tree.Ref[n]].Kind]
	case parent != format.None:
		category = f.frames.category[parent]
	}
	f.frames.ofNode[n] = f.sharedFrame(n, firefoxFrame{parent, f.groupFunc(n), 0, category}) + 1
	return f.frames.ofNode[n] - 1
}

func (f *firefox) sharedFrame(node int32, frame firefoxFrame) int32 {
	id, ok := f.frames.shared.get(node, frame)
	if !ok {
		id = f.addFrame(frame)
		f.frames.shared.put(node, frame, id)
	}
	return id
}

func (f *firefox) addFrame(frame firefoxFrame) int32 {
	t := &f.frames
	t.parent, t.fn = append(roomy(t.parent), frame.parent), append(roomy(t.fn), frame.fn)
	t.line, t.category = append(roomy(t.line), frame.line), append(roomy(t.category), frame.category)
	t.lib, t.address = append(roomy(t.lib), format.None), append(roomy(t.address), format.None)
	t.depth, t.symbol = append(roomy(t.depth), 0), append(roomy(t.symbol), format.None)
	return int32(len(t.fn) - 1)
}

func (f *firefox) groupFunc(n int32) int32 {
	return f.funcs.id(firefoxFuncRow{f.strings.id(f.label(n)), format.None, format.None})
}

func (f *firefox) callFunc(c call, lib int32) int32 {
	key := firefoxFunc{f.function(c), lib}
	id, ok := f.funcs.byKey.get(key.ref, key)
	if !ok {
		source := int32(format.None)
		if path := key.profile.Text(c.path); path != "" {
			source = f.files.id(firefoxSource{path, lib != format.None && isPDB(f.profile.Modules[lib].DebugName)})
		}
		id = f.funcs.id(firefoxFuncRow{f.strings.id(f.label(c.node)), lib, source})
		f.funcs.byKey.put(key.ref, key, id)
	}
	return id
}

func isPDB(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".pdb") }

var (
	rustcPath = regexp.MustCompile(`^/rustc/([0-9a-f]+)/(.+)$`)
	cargoPath = regexp.MustCompile(`/\.cargo/registry/src/([^/]+)/([^/]+-\d+\.\d+\.\d+[^/]*)/(.+)$`)
)

// samplyName spells a path as samply reports it, since it serves no other spelling.
func (s firefoxSource) samplyName() string {
	if m := rustcPath.FindStringSubmatch(s.path); m != nil {
		return "git:github.com/rust-lang/rust:" + m[2] + ":" + m[1]
	}
	if m := cargoPath.FindStringSubmatch(s.path); m != nil {
		return "cargo:" + m[1] + ":" + m[2] + ":" + m[3]
	}
	if s.windows && srcpath.IsAbs(s.path) && s.path[0] != '/' {
		return strings.ReplaceAll(s.path, "/", `\`)
	}
	return s.path
}

type firefoxCategory struct {
	Name          string   `json:"name"`
	Color         string   `json:"color"`
	Subcategories []string `json:"subcategories"`
}

// The categories, unless a file gives them. The first is the default, and must be grey.
const (
	categoryOther = iota
	categoryCode
	categoryData
	categoryMetadata
	categoryDebug
	categoryPadding
)

var sectionCategories = map[format.SectionKind]int32{
	format.SectionCode:        categoryCode,
	format.SectionData:        categoryData,
	format.SectionUnwind:      categoryMetadata,
	format.SectionRelocations: categoryMetadata,
	format.SectionSymbols:     categoryMetadata,
	format.SectionMetadata:    categoryMetadata,
	format.SectionHeaders:     categoryMetadata,
	format.SectionDebug:       categoryDebug,
	format.SectionPadding:     categoryPadding,
}

func firefoxCategories(v *view) []firefoxCategory {
	var all []firefoxCategory
	add := func(name, color string) { all = append(all, firefoxCategory{name, color, []string{"Other"}}) }
	if v.opts.Categories != "" {
		add(group.Other, "grey")
		for i, name := range v.sides[0].categories.Names {
			add(name, v.colors[i])
		}
		return all
	}
	add("Other", "grey")
	add("Code", "blue")
	add("Data", "green")
	add("Metadata", "orange")
	add("Debug info", "purple")
	add("Padding", "darkgrey")
	return all
}

func (f *firefox) categoryOf(r row) int32 {
	section, _ := f.section(r)
	switch kind := f.sides[r.side].Profile.Ranges.Kind[r.first]; {
	case f.opts.Categories != "":
		return r.category + 1
	case r.folded && f.tree.Kind[r.node] == tree.KindModule:
		return categoryOther
	case !r.folded && kind == format.RangePadding:
		return categoryPadding
	}
	return sectionCategories[section.Kind]
}
