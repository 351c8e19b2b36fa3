package profiletest

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/schema"
)

// Small returns the profile of "app", a file of 1000 bytes that takes 1056 in
// memory, from the base address 0x400000.
//
//	[headers]    64
//	.text       400  at 0x1000: main 100 (30 of them geo::area, and 10 of those geo::square),
//	                 padding 12, geo::area 88 (8 of them geo::square), net::Socket::send 200
//	.rodata     136  at 0x2000: geo::table 128, unowned 8
//	.eh_frame    40  at 0x2100: main 24, net::Socket::send 16
//	.data        16  at 0x3000: counter
//	.bss          0  at 0x3010: net::buffer, 400 of zerofill
//	.debug_info 344  main.cpp 200, net/socket.cpp 144
func Small() *format.Profile {
	at := func(f Frame, line int32) Frame {
		f.Line = line
		return f
	}
	main := Frame{Name: "main", Path: "/src/app/main.cpp"}
	area := Frame{Name: "geo::area(int)", Scope: "geo", Package: "geo", Path: "/src/app/geo/shapes.h"}
	square := Frame{Name: "geo::square(int)", Scope: "geo", Package: "geo", Path: area.Path}
	send := Frame{Name: "net::Socket::send(char const*)", Scope: "net::Socket", Package: "net", Path: "/src/app/net/socket.cpp"}
	mainUnit := format.Unit{Source: main.Path, Language: "C++"}
	netUnit := format.Unit{Source: send.Path, Object: "socket.o", Archive: "libnet.a", Language: "C++"}

	var b Builder
	section := func(name string, kind format.SectionKind, permissions string, address uint64, zerofill int64) {
		b.Section(format.Section{
			Name: name, Kind: kind, Pseudo: name[0] == '[', Segment: "LOAD " + permissions,
			Permissions: permissions, Loaded: true, Address: address, Zerofill: zerofill,
		})
	}
	b.Module(format.Module{Name: "app", Format: "elf", Arch: "x86_64", BuildID: "0123456789abcdef", BaseAddress: 0x400000, Path: "build/app"})
	section("[headers]", format.SectionHeaders, "r--", 0, 0)
	b.Fill(64, format.RangeHeaders)

	section(".text", format.SectionCode, "r-x", 0x1000, 0)
	b.Unit(mainUnit)
	b.Bytes(40, at(main, 10))
	b.Bytes(20, at(main, 11), at(area, 7))
	b.Bytes(10, at(main, 11), at(area, 8), at(square, 3))
	b.Bytes(30, at(main, 12))
	b.Fill(12, format.RangePadding)
	b.Bytes(80, at(area, 7))
	b.Bytes(8, at(area, 8), at(square, 3))
	b.Unit(netUnit)
	b.Bytes(200, at(send, 21))
	b.Alias("net::Socket::write(char const*)")

	section(".rodata", format.SectionData, "r--", 0x2000, 0)
	b.Unit(mainUnit)
	b.Bytes(128, Frame{Name: "geo::table", Scope: "geo", Package: "geo", Path: area.Path, Kind: format.FunctionObject, Line: 1})
	b.Fill(8, format.RangeContent)

	section(".eh_frame", format.SectionUnwind, "r--", 0x2100, 0)
	b.Metadata(24, main)
	b.Unit(netUnit)
	b.Metadata(16, send)

	section(".data", format.SectionData, "rw-", 0x3000, 0)
	b.Unit(mainUnit)
	b.Bytes(16, Frame{Name: "counter", Path: main.Path, Kind: format.FunctionObject, Line: 5})

	section(".bss", format.SectionData, "rw-", 0x3010, 400)
	b.Unit(netUnit)
	b.Bytes(400, Frame{Name: "net::buffer", Scope: "net", Package: "net", Path: send.Path, Kind: format.FunctionObject, Line: 4})

	b.Section(format.Section{Name: ".debug_info", Kind: format.SectionDebug})
	b.Unit(mainUnit)
	b.UnitBytes(200)
	b.Unit(netUnit)
	b.UnitBytes(144)

	p := b.Profile()
	p.Labels = []format.Label{{Key: "compiler", Value: "gcc"}}
	return p
}

// Random returns a profile of two modules with about the given number of ranges.
func Random(seed uint64, ranges int) *format.Profile {
	random := rand.New(rand.NewPCG(seed, 0))
	functions := make([]Frame, 3+ranges/20)
	for i := range functions {
		pkg, class := fmt.Sprint("pkg", random.IntN(4)), fmt.Sprint("Type", random.IntN(3+ranges/500))
		functions[i] = Frame{
			Name: fmt.Sprintf("%s::%s::f%d(int)", pkg, class, i), Scope: pkg + "::" + class, Package: pkg,
			Path: fmt.Sprintf("/src/%s/%s.cpp", pkg, class),
		}
	}
	pick := func() Frame {
		f := functions[random.IntN(len(functions))]
		f.Line = random.Int32N(200)
		return f
	}
	size := func() int64 { return 1 + random.Int64N(24) }

	var b Builder
	for i, base := range []uint64{0x10000, 0xffffffff81000000} {
		b.Module(format.Module{Name: fmt.Sprintf("lib%c.so", 'a'+i), Format: "elf", Arch: "arm64", BaseAddress: base})
		b.Section(format.Section{Name: "[headers]", Kind: format.SectionHeaders, Pseudo: true})
		b.Fill(64, format.RangeHeaders)
		b.Section(format.Section{Name: ".text", Kind: format.SectionCode, Segment: "text", Permissions: "r-x", Loaded: true, Address: 0x1000})
		var stack []Frame
		for n := range 1 + ranges/2 {
			if n == 0 || random.IntN(16) == 0 {
				b.Fill(size(), format.RangeKind(random.IntN(2)))
				stack = []Frame{pick()}
				b.Unit(format.Unit{Source: fmt.Sprintf("/src/%s/unit%d.cpp", stack[0].Package, random.IntN(3)), Language: "C++"})
			}
			stack = stack[:1+random.IntN(len(stack))]
			for random.IntN(2) == 0 {
				stack = append(stack, pick())
			}
			stack[len(stack)-1].Line = random.Int32N(200)
			b.Bytes(size(), stack...)
		}
		b.Section(format.Section{Name: ".eh_frame", Kind: format.SectionUnwind, Segment: "text", Permissions: "r--", Loaded: true, Address: 1 << 29})
		b.Metadata(size(), stack[0])
		data := format.Section{Name: ".data", Kind: format.SectionData, Segment: "data", Permissions: "rw-", Loaded: true, Address: 1 << 30}
		data.Copied, data.LoadAddress = true, base+1<<28
		b.Section(data)
		b.Bytes(size(), Frame{Name: "state", Kind: format.FunctionObject})
		b.Fill(size(), format.RangeShared)
		b.Section(format.Section{Name: ".bss", Kind: format.SectionData, Segment: "data", Permissions: "rw-", Loaded: true, Address: 1<<30 + 64, Zerofill: 1})
		b.Bytes(size(), Frame{Name: "buffer", Kind: format.FunctionObject})
		b.Section(format.Section{Name: ".debug_info", Kind: format.SectionDebug})
		b.UnitBytes(size())
	}
	return b.Profile()
}

// Write stores p in a new temporary folder, even if it is not valid.
func Write(t testing.TB, p *format.Profile) string {
	t.Helper()
	dir := t.TempDir()
	encoded, err := schema.Encode(p)
	if err == nil {
		err = encoded.Write(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
