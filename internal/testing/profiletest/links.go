package profiletest

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// Link gives p a reference graph and returns it. Each line of text names symbols by their
// functions: "main -> parse print" is two calls, and "entry: main" is a root of that kind.
func Link(p *format.Profile, lines ...string) *format.Profile {
	symbols := map[string]int32{}
	for symbol, function := range slices.Backward(p.Symbols.FunctionID) {
		symbols[p.Text(p.Functions.NameID[function])] = int32(symbol)
	}
	find := func(name string) int32 {
		symbol, ok := symbols[name]
		if !ok {
			panic("no symbol is called " + name)
		}
		return symbol
	}
	var calls [][2]int32
	roots := map[int32]format.RootKind{}
	for _, line := range lines {
		words := strings.Fields(line)
		if kind, isRoot := strings.CutSuffix(words[0], ":"); isRoot {
			for _, name := range words[1:] {
				roots[find(name)] = format.ParseRootKind(kind)
			}
			continue
		}
		for _, name := range words[2:] {
			calls = append(calls, [2]int32{find(words[0]), find(name)})
		}
	}
	return withGraph(p, calls, roots)
}

// LinkedAtRandom gives p a sparse reference graph within each module, and returns it.
func LinkedAtRandom(p *format.Profile, seed uint64) *format.Profile {
	random := rand.New(rand.NewPCG(seed, 1))
	byModule := make([][]int32, len(p.Modules))
	var calls [][2]int32
	roots := map[int32]format.RootKind{}
	for symbol, section := range p.Symbols.SectionID {
		module := p.Sections[section].ModuleID
		earlier := byModule[module]
		byModule[module] = append(earlier, int32(symbol))
		switch {
		case len(earlier) == 0:
			roots[int32(symbol)] = format.RootEntry
		case random.IntN(8) == 0:
			roots[int32(symbol)] = format.RootExport
		default:
			for range []int{0, 1, 1, 1, 1, 2}[random.IntN(6)] {
				calls = append(calls, [2]int32{earlier[random.IntN(len(earlier))], int32(symbol)})
			}
		}
	}
	return withGraph(p, calls, roots)
}

func withGraph(p *format.Profile, calls [][2]int32, roots map[int32]format.RootKind) *format.Profile {
	slices.SortFunc(calls, func(a, b [2]int32) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
	t := &p.References
	for _, call := range slices.Compact(calls) {
		t.FromID, t.ToID = append(t.FromID, call[0]), append(t.ToID, call[1])
		t.Kind, t.Offset = append(t.Kind, format.ReferenceCall), append(t.Offset, 0)
	}
	for symbol := range int32(p.Symbols.Len()) {
		if kind, ok := roots[symbol]; ok {
			p.Roots.SymbolID, p.Roots.Kind = append(p.Roots.SymbolID, symbol), append(p.Roots.Kind, kind)
		}
	}
	for i := range p.Modules {
		p.Modules[i].Graph = format.GraphScanned
	}
	return p
}

// Logger returns the profile of "app", a file of 1000 bytes that has 400 more in RAM.
// If showWritesDigits is set, show calls digits too, so that log no longer retains it.
//
//	main 100, and 24 of unwind data, is the entry point. It calls log and show.
//	  log 50 (20 of them the inlined clamp) calls printf and write.
//	    printf 200 calls digits and uses buffer.
//	      digits 300, and 16 of unwind data
//	      buffer, 400 of zerofill
//	  show 30 calls write.
//	  write 40
//	api 60 is exported, and calls helper 70.
//	dead 80 is not reached.
//	30 bytes are padding.
func Logger(showWritesDigits bool) *format.Profile {
	in := func(file, name string) Frame { return Frame{Name: name, Path: "/src/" + file, Line: 7} }
	main, log, digits := in("main.c", "main"), in("main.c", "log"), in("libc/printf.c", "digits")

	var b Builder
	b.Module(format.Module{Name: "app", Format: "elf", Arch: "arm64"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode, Permissions: "r-x", Loaded: true, Address: 0x1000})
	b.Bytes(300, digits)
	b.Bytes(100, main)
	b.Bytes(30, log)
	b.Bytes(20, log, in("util.h", "clamp"))
	b.Bytes(30, in("main.c", "show"))
	b.Fill(30, format.RangePadding)
	b.Bytes(200, in("libc/printf.c", "printf"))
	b.Bytes(40, in("libc/write.c", "write"))
	b.Bytes(60, in("api.c", "api"))
	b.Bytes(70, in("api.c", "helper"))
	b.Bytes(80, in("api.c", "dead"))
	b.Section(format.Section{Name: ".eh_frame", Kind: format.SectionUnwind, Permissions: "r--", Loaded: true, Address: 0x2000})
	b.Metadata(24, main)
	b.Metadata(16, digits)
	b.Section(format.Section{Name: ".bss", Kind: format.SectionData, Permissions: "rw-", Loaded: true, Address: 0x3000, Zerofill: 400})
	b.Bytes(400, Frame{Name: "buffer", Kind: format.FunctionObject})

	links := []string{
		"entry: main", "export: api", "main -> log show", "log -> printf write",
		"printf -> digits buffer", "show -> write", "api -> helper",
	}
	if showWritesDigits {
		links = append(links, "show -> digits")
	}
	return Link(b.Profile(), links...)
}
