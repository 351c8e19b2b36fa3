// Package stacktest compares the stacks of a profile with those of llvm-symbolizer.
package stacktest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// Frame is a function and a place in it.
type Frame struct {
	Function, File string
	Line           int
	// Unjoined is a relative File as the debug info has it, without the unit's
	// folder. Only [Symbolize] sets it.
	Unjoined string
}

// Stack is the frames at an address, innermost first.
type Stack []Frame

func (s Stack) String() string {
	var b strings.Builder
	for _, f := range s {
		fmt.Fprintf(&b, "\t%s at %s:%d\n", f.Function, f.File, f.Line)
	}
	return b.String()
}

// At returns the stack at a code address of the profile's first module.
func At(p *format.Profile, address uint64) Stack {
	for id, s := range p.Sections {
		start := address - p.Modules[0].BaseAddress - s.Address
		if !isCode(&s) || start >= uint64(s.Size) {
			continue
		}
		r := &p.Ranges
		i := sort.Search(r.Len(), func(i int) bool {
			return int(r.SectionID[i]) > id || int(r.SectionID[i]) == id && r.Start[i] > int64(start)
		}) - 1
		var stack Stack
		path, line := r.PathID[i], r.Line[i]
		for node := r.StackID[i]; node != format.None; node = p.Stacks.ParentID[node] {
			stack = append(stack, Frame{Function: p.Text(p.Functions.NameID[p.Stacks.FunctionID[node]]), File: p.Text(path), Line: int(line)})
			path, line = p.Stacks.CallPathID[node], p.Stacks.CallLine[node]
		}
		return stack
	}
	return nil
}

func isCode(s *format.Section) bool {
	return s.ModuleID == 0 && s.Loaded && s.Kind == format.SectionCode
}

// Addresses returns n code addresses of the first module, the same on each call, or all if there are no more.
func Addresses(p *format.Profile, n int) []uint64 {
	var code []format.Section
	var total int64
	for _, s := range p.Sections {
		if isCode(&s) {
			code = append(code, s)
			total += s.Size
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	addresses := make([]uint64, min(int64(n), total))
	for i := range addresses {
		offset, rest := int64(i), code
		if total > int64(n) {
			offset = random.Int64N(total)
		}
		for ; offset >= rest[0].Size; rest = rest[1:] {
			offset -= rest[0].Size
		}
		addresses[i] = p.Modules[0].BaseAddress + rest[0].Address + uint64(offset)
	}
	slices.Sort(addresses)
	return addresses
}

// Difference is an address at which two stacks disagree.
type Difference struct {
	Address   uint64
	Got, Want Stack
}

func (d Difference) String() string {
	return fmt.Sprintf("%#x: got\n%swant\n%s", d.Address, d.Got, d.Want)
}

// Result is the outcome of a comparison.
type Result struct {
	Known int // addresses for which llvm-symbolizer has a function
	// Qualified counts the agreeing stacks in which the profile has a scope or
	// parameters for a function that llvm-symbolizer knows only by its short name.
	Qualified   int
	Differences []Difference
	// Root is the folder that the profile leaves out of llvm-symbolizer's absolute paths, if any.
	Root string
}

// Agreement returns the share of the known addresses that have equal stacks.
func (r Result) Agreement() float64 { return 1 - float64(len(r.Differences))/float64(r.Known) }

// Compare compares the profile's stack at each address with the wanted one, unless that is empty.
func Compare(p *format.Profile, addresses []uint64, want []Stack) Result {
	stacks := make([]Stack, len(addresses))
	for i, address := range addresses {
		stacks[i] = At(p, address)
	}
	root := unmappedRoot(stacks, want)
	// The file is ignored where there is no line, because llvm-symbolizer then takes one from the symbol table.
	samePlace := func(got, want Frame) bool {
		return got.Line == want.Line && (want.Line == 0 || sameFile(got.File, want, root))
	}
	r := Result{Root: root}
	for i, address := range addresses {
		if len(want[i]) == 0 {
			continue
		}
		r.Known++
		got := stacks[i]
		switch {
		case slices.EqualFunc(got, want[i], func(g, w Frame) bool { return samePlace(g, w) && isSymbol(g.Function, w.Function) }):
		case slices.EqualFunc(got, want[i], func(g, w Frame) bool { return samePlace(g, w) && qualifies(g.Function, w.Function) }):
			r.Qualified++
		default:
			r.Differences = append(r.Differences, Difference{address, got, want[i]})
		}
	}
	return r
}

// isSymbol reports whether a name is that of a mangled symbol. A profile adds type arguments to a legacy Rust name.
func isSymbol(name, symbol string) bool {
	demangled := names.Demangle(symbol)
	return name == demangled || names.WithoutTypeArguments(name) == demangled
}

// unmappedRoot returns the folder that most often precedes a profile's relative
// path in llvm-symbolizer's absolute one, or "" if there is none.
//
// A prefix map that is given to the compiler but not to the link leaves absolute
// paths in the lines of link-time optimisation. The profile maps those too, and
// must take the same folder off all of them.
func unmappedRoot(got, want []Stack) string {
	counts := map[string]int{}
	best := ""
	for i := range got {
		if len(got[i]) == 0 || len(want[i]) == 0 {
			continue
		}
		root, ok := strings.CutSuffix(srcpath.Clean(want[i][0].File), "/"+got[i][0].File)
		if !ok || !srcpath.IsAbs(root) {
			continue
		}
		counts[root]++
		if counts[root] > counts[best] {
			best = root
		}
	}
	return best
}

// sameFile compares a profile's path with llvm-symbolizer's. A Windows path may
// differ in case, and the root from [unmappedRoot] may be left out.
//
// If a build maps its root to ".", the debug info has "./src/a.h", meaning a path
// from that root. llvm-symbolizer joins it to the unit's folder all the same, and
// prints "./obj/net/./src/a.h". So a relative path also agrees if it is the one from
// before that join. With link-time optimisation, GCC has made such a join itself.
func sameFile(got string, want Frame, root string) bool {
	joined := srcpath.Clean(want.File)
	switch {
	case got == joined, got == srcpath.Rel(root, joined):
		return true
	case srcpath.IsAbs(joined):
		return srcpath.IsWindows(joined) && strings.EqualFold(got, joined)
	}
	_, beforeGCCsJoin, _ := strings.Cut(want.Unjoined, "/./")
	return got != "" && (got == srcpath.Clean(want.Unjoined) || got == srcpath.Clean(beforeGCCsJoin))
}

// qualifies reports whether name is the demangled symbol, or else a fuller form of a name that was never mangled.
func qualifies(name, symbol string) bool {
	if demangled := names.Demangle(symbol); demangled != symbol && !strings.HasPrefix(symbol, "?") {
		return name == demangled
	}
	scope, base := names.Split(name)
	wantScope, wantBase := names.Split(names.Demangle(symbol))
	bare := func(scope string) []string {
		scopes := names.Scopes(scope)
		for i, s := range scopes {
			scopes[i] = names.Bare(s)
		}
		return scopes
	}
	return strings.Contains(name, "::"+symbol+"(") || strings.HasPrefix(name, symbol+"(") ||
		names.Bare(base) == names.Bare(wantBase) && (wantScope == "" || slices.Equal(bare(scope), bare(wantScope)))
}

// Wanted is [Symbolize] for a test, which needs llvm-symbolizer to be installed.
func Wanted(t testing.TB, binary string, addresses []uint64, flags ...string) []Stack {
	t.Helper()
	stacks, err := Symbolize(t.Context(), testenv.Tool(t, "llvm-symbolizer"), binary, addresses, flags...)
	testenv.Must(t, err)
	return stacks
}

// Check fails a test unless the profile agrees with llvm-symbolizer at the given
// share of a binary's code addresses. The flags go to llvm-symbolizer.
func Check(t testing.TB, p *format.Profile, binary string, share float64, flags ...string) {
	t.Helper()
	addresses := Addresses(p, 10_000)
	want := Wanted(t, binary, addresses, flags...)
	// _init has no size, so llvm-symbolizer takes it to cover the PLT, which follows it.
	for i, stack := range want {
		if len(stack) == 1 && stack[0].Function == "_init" {
			want[i] = nil
		}
	}
	r := Compare(p, addresses, want)
	switch {
	case r.Known == 0:
		t.Errorf("llvm-symbolizer knows no address of %s", binary)
	case r.Root != "":
		t.Errorf("the profile's paths lack the folder %s", r.Root)
	case r.Agreement() < share:
		t.Errorf("%d of %d stacks differ from llvm-symbolizer's, first at %s", len(r.Differences), r.Known, r.Differences[0])
	}
}
