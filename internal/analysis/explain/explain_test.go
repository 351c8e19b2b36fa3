package explain

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func explainFile(t *testing.T, path string) Report {
	t.Helper()
	p := extracttest.Profile(t, path, attribute.Options{})
	return Explain(p, p.Ranges.Size, format.DomainFile, 0)
}

// bytesOf returns the bytes of a finding's rows and of their parts.
func bytesOf(r Report, topic Topic) map[string]int64 {
	bytes := map[string]int64{}
	for _, f := range r.Findings {
		for _, row := range f.Rows {
			for _, part := range append(slices.Clip(row.Parts), row) {
				if f.Topic == topic {
					bytes[part.Name] = part.Bytes
				}
			}
		}
	}
	return bytes
}

func checkStripped(t *testing.T, r Report, stripped string) {
	t.Helper()
	info, err := os.Stat(stripped)
	if err != nil {
		t.Fatal(err)
	}
	if off := r.Stripped - info.Size(); 100*max(off, -off) > info.Size() {
		t.Errorf("predicted %d bytes, but strip gives %d", r.Stripped, info.Size())
	}
}

func TestRustHelloWorld(t *testing.T) {
	testenv.Linux(t)
	dir := t.TempDir()
	source, binary := filepath.Join(dir, "hello.rs"), filepath.Join(dir, "hello")
	if err := os.WriteFile(source, []byte(`fn main() { println!("Hello, world!"); }`), 0o600); err != nil {
		t.Fatal(err)
	}
	// Cargo's release profile leaves only the symbols.
	for _, flag := range []string{"-g", "-Cstrip=debuginfo"} {
		testenv.Run(t, "rustc", "-O", flag, source, "-o", binary)
		testenv.Run(t, "strip", binary, "-o", binary+".stripped")
		r := explainFile(t, binary)
		checkStripped(t, r, binary+".stripped")
		got := bytesOf(r, Origin)
		std := got["standard library"]
		if std < r.Stripped*8/10 || got["backtraces"] < std/4 || got["formatting"] < std/50 || got["your code"] == 0 || got["your code"] > 2000 {
			t.Errorf("%s: of %d bytes: %v", flag, r.Stripped, got)
		}
		if r.Findings[0].Advice != adviceFor[rust].strip {
			t.Errorf("%s: the advice is %q", flag, r.Findings[0].Advice)
		}
	}
}

func TestStrippedSizeOfALibrary(t *testing.T) {
	// llvm-strip also drops .comment, which GNU's keeps.
	const comment = 64 + int64(len(".comment\x00"))
	p := extracttest.Profile(t, testenv.Fixture(t, "owners/shop-x86_64.so"), attribute.Options{})
	r := Explain(p, p.Ranges.Size, format.DomainFile, 0)
	r.Stripped -= comment + p.Sections[slices.IndexFunc(p.Sections, func(s format.Section) bool { return s.Name == ".comment" })].Size
	checkStripped(t, r, testenv.Fixture(t, "owners/shop-stripped.so"))
	if diff := cmp.Diff(map[string]int64{"shop_rates": 16 * 4}, bytesOf(r, Duplicates)); diff != "" {
		t.Errorf("duplicates (-want +got):\n%s", diff)
	}
}

func TestOrigins(t *testing.T) {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app", Format: "elf"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode, Loaded: true})
	b.Bytes(1, profiletest.Frame{Name: "run()", Path: "/app/src/run.cpp"})
	b.Bytes(2, profiletest.Frame{Name: "inflate", Path: "/app/third_party/zlib/inflate.c"})
	b.Bytes(4, profiletest.Frame{Name: "serde::f", Package: "serde", Path: "/home/.cargo/registry/src/serde-1.0.0/src/lib.rs"})
	b.Bytes(8, profiletest.Frame{Name: "std::sort<int*>(int*, int*)", Package: "std", Path: "/usr/include/c++/12/algorithm"})
	b.Bytes(16, profiletest.Frame{Name: "_start", Package: "C runtime"})
	b.Bytes(32, profiletest.Frame{Name: "sub_1000"})
	b.Bytes(1024, profiletest.Frame{Name: "[stack]", Package: "[stack]"})
	b.Fill(64, format.RangePadding)
	b.Fill(128, format.RangeShared)
	b.Unit(format.Unit{Archive: "/opt/sdk/lib/libc_nano.a", Object: "puts.o"})
	b.UnitBytes(256)
	b.Unit(format.Unit{Archive: "/opt/sdk/lib/libcrypto.a", Object: "aes.o"})
	b.UnitBytes(512)
	p := b.Profile()
	want := map[string]int64{
		"your code": 1, "dependencies": 2 + 4 + 512, "standard library": 8, "C runtime": 16 + 256,
		"no known owner": 32, "headers and padding": 64, "shared by several owners": 128, "reserved stack and heap": 1024,
	}
	if diff := cmp.Diff(want, bytesOf(Explain(p, p.Ranges.Size, format.DomainFile, 0), Origin)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFindingsAddUp(t *testing.T) {
	for seed := range uint64(10) {
		p := profiletest.Random(seed, 500)
		for _, domain := range []format.Domain{format.DomainFile, format.DomainVM, format.DomainStripped} {
			r := Explain(p, p.RangeBytes(domain), domain, 2)
			if r.Total != p.Total(domain) {
				t.Errorf("seed %d: the total is %d, want %d", seed, r.Total, p.Total(domain))
			}
			for _, f := range r.Findings {
				var sum int64
				for _, row := range f.Rows {
					sum += row.Bytes
				}
				want, ok := map[Topic]int64{Strip: r.Total - r.Stripped, Contents: r.Stripped, Origin: r.Stripped}[f.Topic]
				if ok && f.Bytes != want || f.Topic != Inlining && sum != f.Bytes {
					t.Errorf("seed %d: %s has %d bytes and rows of %d, in a report of %d and %d", seed, f.Topic, f.Bytes, sum, r.Total, r.Stripped)
				}
			}
		}
	}
}

func TestStrippedSizeIsThatOfTheDomain(t *testing.T) {
	for _, name := range []string{"elf/wordcount", "elf/shapes-x86_64.o", "elf/libshapes.a", "macho/zoo-arm64", "pe/mingw64.dll", "wasm/tally.wasm"} {
		p := extracttest.Profile(t, testenv.Fixture(t, name), attribute.Options{})
		testenv.Equal(t, name, Explain(p, p.Ranges.Size, format.DomainFile, 0).Stripped, p.Total(format.DomainStripped))
	}
}
