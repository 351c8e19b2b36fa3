package references

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// A sample binary has x86-64 code at codeStart, in slots of slotSize bytes, and data at dataStart.
const (
	codeStart = 0x401000
	dataStart = 0x512340
	slotSize  = 0x20
)

func slot(i int) uint64        { return codeStart + uint64(i)*slotSize }
func data(offset int) uint64   { return dataStart + uint64(offset) }
func word(value uint64) string { return string(binary.LittleEndian.AppendUint64(nil, value)) }

// op is an instruction. If to is set, a 32-bit distance to it ends the instruction.
type op struct {
	code string
	to   uint64
}

func call(to uint64) op { return op{"\xe8", to} }
func jump(to uint64) op { return op{"\xe9", to} }
func lea(to uint64) op  { return op{"\x48\x8d\x05", to} }
func load(to uint64) op { return op{"\x48\x8b\x05", to} }
func number(n uint64) op {
	return op{code: "\xb8" + word(n)[:4]}
}

var (
	ret       = op{code: "\xc3"}
	readTable = op{code: "\x48\x63\x0c\xb8\x48\x01\xc1"} // movslq (%rax,%rdi,4), %rcx; add %rax, %rcx
)

// function is the code in one slot. Without a name, it has no symbol.
type function struct {
	name string
	ops  []op
}

type sample struct {
	functions []function
	data      string
	variables []Symbol
	meta      objfile.Metadata
}

func (s sample) collect() *Graph {
	var code []byte
	var symbols []Symbol
	for i, f := range s.functions {
		for _, op := range f.ops {
			code = append(code, op.code...)
			if op.to != 0 {
				code = binary.LittleEndian.AppendUint32(code, uint32(op.to-uint64(codeStart+len(code)+4)))
			}
		}
		if f.name != "" {
			symbols = append(symbols, Symbol{Name: f.name, Address: slot(i), Size: uint64(len(code) - i*slotSize), Code: true})
		}
		code = append(code, strings.Repeat("\x90", (i+1)*slotSize-len(code))...)
	}
	for _, v := range s.variables {
		v.Section = 1
		symbols = append(symbols, v)
	}
	return Collect(sampleBinary("x86_64", code, []byte(s.data)), &s.meta, symbols)
}

func sampleBinary(arch string, code, data []byte) *objfile.Binary {
	section := func(kind format.SectionKind, address uint64, offset, size int) objfile.Section {
		return objfile.Section{Section: format.Section{Kind: kind, Loaded: true, Address: address, FileOffset: int64(offset), Size: int64(size)}}
	}
	return &objfile.Binary{
		Module: format.Module{Arch: arch}, Data: slices.Concat(code, data), ByteOrder: binary.LittleEndian, PointerSize: 8,
		Sections: []objfile.Section{section(format.SectionCode, codeStart, 0, len(code)), section(format.SectionData, dataStart, len(code), len(data))},
	}
}

// describe lists the edges and roots of a graph. Anonymous things are named by their slot or their offset in the data.
func describe(g *Graph) []string {
	var names []string
	add := func(start Place, _ uint32) int32 {
		name := g.Nodes[start.Node].Name
		if address := g.Address(start); name == "" && address >= dataStart {
			name = fmt.Sprint("data", address-dataStart)
		} else if name == "" {
			name = fmt.Sprint("slot", (address-codeStart)/slotSize)
		}
		names = append(names, name)
		return int32(len(names) - 1)
	}
	symbols := Symbols{Add: add}
	for node := range g.FirstGap {
		symbols.OfNode = append(symbols.OfNode, add(Place{Node: node}, 0))
	}
	edges, roots := g.Edges(symbols)
	var lines []string
	for _, e := range edges {
		lines = append(lines, fmt.Sprintf("%s+%d %v %s", names[e.From], e.Offset, e.Kind, names[e.To]))
	}
	for _, root := range roots {
		lines = append(lines, fmt.Sprintf("%v root %s", root.Kind, names[root.Symbol]))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// pointers returns metadata with a relocation for each pair of an offset in the data and a target.
func pointers(pairs ...uint64) objfile.Metadata {
	var m objfile.Metadata
	for i := 0; i < len(pairs); i += 2 {
		m.Pointers = append(m.Pointers, objfile.Pointer{From: dataStart + pairs[i], To: pairs[i+1]})
	}
	return m
}

func distance(to, from uint64) string { return word(to - from)[:4] }

func TestEdges(t *testing.T) {
	leaf := func(name string) function { return function{name, []op{ret}} }
	zeros := strings.Repeat("\x00", 64)
	for name, c := range map[string]struct {
		sample
		want []string
	}{
		"calls, jumps and fall-through": {
			sample{functions: []function{
				{"a", []op{call(slot(1)), call(slot(1)), call(slot(0)), jump(slot(2) + 1)}},
				{"b", []op{number(1)}},
				{"c", []op{call(slot(0))}}, // The call does not return.
				leaf("d"),
			}},
			[]string{"a+0 call b", "a+15 jump c", "a+5 call b", "b+4 fallthrough c", "c+0 call a"},
		},
		"through the GOT": {
			sample{
				functions: []function{{"a", []op{{"\xff\x15", data(0)}, load(data(8)), ret}}, leaf("b")},
				data:      zeros[:16],
				meta: objfile.Metadata{Imports: []string{"puts"}, Entries: []objfile.Entry{
					{FileOffset: 2 * slotSize, Size: 8, Import: true}, {FileOffset: 2*slotSize + 8, Size: 8, Owner: slot(1)},
				}},
			},
			[]string{"a+0 call puts", "a+6 address b"},
		},
		"functions without symbols, and a veneer": {
			sample{functions: []function{
				{"a", []op{call(slot(1)), ret}},
				{"", []op{call(slot(2)), ret}},
				{"", []op{jump(slot(3))}},
				leaf("b"),
			}},
			[]string{"a+0 call slot1", "slot1+0 call b", "slot1+0 call slot2", "slot2+0 jump b"},
		},
		"through a chain of constants, from the instruction that starts it": {
			sample{
				functions: []function{{"a", []op{number(1), lea(data(0)), ret}}, leaf("b")},
				data:      zeros, meta: pointers(8, data(16), 24, slot(1)),
			},
			[]string{"a+5 address b"},
		},
		"a load uses one word only": {
			sample{
				functions: []function{{"a", []op{load(data(0)), ret}}, {"b", []op{load(data(8)), ret}}, leaf("c"), leaf("d")},
				data:      zeros, meta: pointers(0, slot(2), 8, slot(3)),
			},
			[]string{"a+0 address c", "b+0 address d"},
		},
		"data that nothing refers to, and a cycle, become symbols": {
			sample{
				functions: []function{{"a", []op{lea(data(16)), ret}}, leaf("b")},
				data:      zeros, meta: pointers(0, slot(1), 16, data(32), 32, data(16), 40, slot(1)),
			},
			[]string{"a+0 address data16", "data0+0 pointer b", "data16+0 pointer b"},
		},
		"numbers in a binary with a fixed address": {
			sample{
				functions: []function{{"a", []op{number(slot(1)), number(slot(2) + 1), ret}}, leaf("b"), {"c", []op{number(0), ret}}},
				data:      word(slot(2)) + word(0) + word(0) + word(0) + word(slot(0)+3),
				variables: []Symbol{{Name: "v", Address: data(0), Size: 40}},
				meta:      objfile.Metadata{Fixed: true},
			},
			[]string{"a+0 address b", "v+0 pointer c"},
		},
		"a number that lands deep in a table needs others beside it": {
			sample{
				data: word(data(2000)) + word(data(2000)) + word(data(3000)) + strings.Repeat(zeros, 64),
				variables: []Symbol{
					{Name: "number", Address: data(0), Size: 8}, {Name: "rows", Address: data(8), Size: 16}, {Name: "table", Address: data(24), Size: 4096},
				},
				meta: objfile.Metadata{Fixed: true},
			},
			[]string{"rows+0 pointer table", "rows+8 pointer table"},
		},
		"numbers in a position-independent binary": {
			sample{
				functions: []function{{"a", []op{number(slot(1)), ret}}, leaf("b")},
				data:      word(slot(1)), variables: []Symbol{{Name: "v", Address: data(0), Size: 8}},
			},
			nil,
		},
		"a jump table leads to the cold part": {
			sample{
				functions: []function{{"a", []op{lea(data(0)), ret}}, leaf("a.cold"), leaf("b")},
				data:      distance(slot(0)+7, data(0)) + distance(slot(1), data(0)) + "\x00\x00\x00\x00" + distance(slot(2), data(0)),
			},
			[]string{"a+0 address a.cold"},
		},
		"distances count only if the code reads them as such": {
			sample{
				functions: []function{{"a", []op{lea(data(0)), readTable, ret}}, {"b", []op{lea(data(4)), ret}}},
				data:      distance(data(8), data(0)) + distance(data(8), data(4)) + zeros,
				variables: []Symbol{{Name: "v", Address: data(8), Size: 8}},
			},
			[]string{"a+0 address v"},
		},
		"the empty list of a Go struct's fields": {
			sample{
				data: zeros, meta: pointers(0, data(24)),
				variables: []Symbol{{Name: "type:struct {}", Address: data(0), Size: 24}, {Name: "type:next", Address: data(24), Size: 24}},
			},
			nil,
		},
		"a vector table without a symbol": {
			sample{
				functions: []function{leaf("reset"), leaf("other")},
				data:      word(slot(0)) + word(slot(1)),
				meta:      objfile.Metadata{Fixed: true, Graph: &objfile.Graph{Roots: []objfile.Root{{Place: objfile.At(data(0)), Size: 16, Kind: format.RootVector}}}},
			},
			[]string{"data0+0 pointer reset", "data0+8 pointer other", "vector root data0", "vector root other", "vector root reset"},
		},
		"relocations replace guesses": {
			sample{
				functions: []function{{"a", []op{number(slot(1)), number(data(0) - 8), ret}}, leaf("b")},
				data:      zeros, variables: []Symbol{{Name: "array", Address: data(0), Size: 8}},
				meta: objfile.Metadata{Fixed: true, Graph: &objfile.Graph{Relocations: []objfile.Relocation{{From: slot(0) + 6, Symbol: objfile.At(data(0)), Addend: -8}}}},
			},
			[]string{"a+5 address array"},
		},
	} {
		if diff := cmp.Diff(c.want, describe(c.collect())); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestASharedTableDoesNotMultiplyEdges(t *testing.T) {
	const users, targets = 50, 50
	s := sample{data: strings.Repeat(word(0), targets)}
	for i := range targets {
		s.functions = append(s.functions, function{fmt.Sprint("target", i), []op{ret}})
		s.meta.Pointers = append(s.meta.Pointers, objfile.Pointer{From: data(8 * i), To: slot(i)})
	}
	for i := range users {
		s.functions = append(s.functions, function{fmt.Sprint("user", i), []op{lea(data(0)), ret}})
	}
	if got := describe(s.collect()); len(got) != users+targets || !slices.Contains(got, "user7+0 address data0") || !slices.Contains(got, "data0+56 pointer target7") {
		t.Errorf("got the edges %q, want one for each user and each target", got)
	}
}

func TestALongListDoesNotMultiplyTargets(t *testing.T) {
	const items, itemSize = 200, 16
	// Each item points to a function and to the item before it, as in a list that C defines without forward declarations.
	s := sample{data: strings.Repeat("\x00", items*itemSize)}
	for i := range items {
		s.functions = append(s.functions, function{fmt.Sprint("target", i), []op{ret}})
		s.meta.Pointers = append(s.meta.Pointers, objfile.Pointer{From: data(i*itemSize + 8), To: slot(i)})
		if i > 0 {
			s.meta.Pointers = append(s.meta.Pointers, objfile.Pointer{From: data(i * itemSize), To: data((i - 1) * itemSize)})
		}
	}
	s.functions = append(s.functions, function{"user", []op{lea(data((items - 1) * itemSize)), ret}})
	edges, functions := map[string]int{}, 0
	for _, line := range describe(s.collect()) {
		from, _, _ := strings.Cut(line, "+")
		edges[from]++
		functions += strings.Count(line, "target")
	}
	if most := slices.Max(slices.Collect(maps.Values(edges))); functions != items || most > 2*maxDepth {
		t.Errorf("%d edges lead to the %d functions, and one symbol has %d edges", functions, items, most)
	}
}

func TestAnInstructionSetWithoutAScanner(t *testing.T) {
	m := pointers(0, codeStart)
	g := Collect(sampleBinary("s390", []byte("\x07\xfe"), []byte(word(0))), &m, []Symbol{
		{Name: "f", Address: codeStart, Size: 2, Code: true}, {Name: "v", Address: dataStart, Size: 8, Section: 1},
	})
	if got := describe(g); g.Method != format.GraphUnsupported || !slices.Equal(got, []string{"v+0 pointer f"}) {
		t.Errorf("the method is %q and the edges are %q", g.Method, got)
	}
}

// FuzzCollect checks that every place lies within its node, whatever the code and data are.
func FuzzCollect(f *testing.F) {
	f.Add([]byte("\xe8\x03\x00\x00\x00\xc3\xcc\xcc\x48\x8d\x05\x31\x13\x11\x00\xc3"), []byte(word(codeStart+9)+word(dataStart)+"text\x00"), uint8(6), uint8(1))
	f.Add([]byte("\x00\xf0\x02\xf8\x70\x47\x00\xbf\x00\x48\x70\x47\x40\x23\x51\x00"), []byte(word(codeStart+9)), uint8(6), uint8(3))
	f.Fuzz(func(t *testing.T, code, contents []byte, size, flags uint8) {
		for _, arch := range []string{"x86_64", "x86", "arm", "arm64", "riscv32", "xtensa"} {
			b := sampleBinary(arch, code, contents)
			if !strings.HasSuffix(arch, "64") {
				b.PointerSize = 4
			}
			m := pointers(0, codeStart+uint64(size))
			m.Fixed, m.Graph = flags&1 != 0, new(objfile.Graph)
			m.Graph.Roots = []objfile.Root{{Place: objfile.At(codeStart + uint64(flags)), Size: uint64(size), Kind: format.RootEntry}}
			if flags&4 != 0 {
				m.Graph.Relocations = []objfile.Relocation{{From: codeStart + 1, Symbol: objfile.At(dataStart), Section: true}, {From: dataStart, Symbol: objfile.At(codeStart), InPlace: true}}
			}
			g := Collect(b, &m, []Symbol{{Name: "f", Address: codeStart, Size: min(uint64(size), uint64(len(code))), Code: true, Thumb: arch == "arm" && flags&2 != 0}})
			for r := range g.All() {
				if uint64(r.From.Offset) >= g.Nodes[r.From.Node].Size || uint64(r.To.Offset) >= g.Nodes[r.To.Node].Size {
					t.Fatalf("%s: %+v lies outside its nodes", arch, *r)
				}
			}
			describe(g)
		}
	})
}

func TestNoPointersAreGuessedInGosPointerFreeData(t *testing.T) {
	for section, want := range map[string][]string{".data": {"v+0 pointer f"}, ".noptrdata": nil} {
		b := sampleBinary("x86_64", []byte("\xc3"), []byte(word(codeStart)))
		b.Sections[1].Name = section
		g := Collect(b, &objfile.Metadata{Fixed: true}, []Symbol{
			{Name: "f", Address: codeStart, Size: 1, Code: true}, {Name: "v", Address: dataStart, Size: 8, Section: 1},
		})
		if got := describe(g); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", section, got, want)
		}
	}
}
