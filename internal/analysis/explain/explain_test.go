package explain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func explainAll(t *testing.T, p *format.Profile, domain format.Domain, limit int) Report {
	t.Helper()
	s, err := selection.Apply(p, selection.Options{Domain: domain})
	testenv.Must(t, err)
	return Explain(s, limit)
}

func explainFile(t *testing.T, path string) Report {
	t.Helper()
	p := extracttest.Profile(t, path, attribute.Options{})
	return explainAll(t, p, format.DomainFile, 0)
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
		testenv.Equal(t, "the largest saving", r.Savings[0].Setting, "strip = true in Cargo's [profile.release]")
	}
}

func TestStrippedSizeOfALibrary(t *testing.T) {
	// llvm-strip also drops .comment, which GNU's keeps.
	const comment = 64 + int64(len(".comment\x00"))
	p := extracttest.Profile(t, testenv.Fixture(t, "owners/shop-x86_64.so"), attribute.Options{})
	r := explainAll(t, p, format.DomainFile, 0)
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
	b.Bytes(4, profiletest.Frame{Name: "serde::f", Package: "serde", Path: "/home/.cargo/registry/src/example-1949cf8c6b5b557f/serde-1.0.0/src/lib.rs"})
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
		"zlib": 2, "serde 1.0.0": 4, "libcrypto.a": 512,
		"functions and data of unknown origin": 32, "headers and padding": 64, "shared by several owners": 128, "reserved stack and heap": 1024,
	}
	if diff := cmp.Diff(want, bytesOf(explainAll(t, p, format.DomainFile, 0), Origin)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestALinkerMapIsAskedForOnlyOnce(t *testing.T) {
	for archive, want := range map[string]bool{"": true, "/usr/lib/libc.a": false} {
		var b profiletest.Builder
		b.Module(format.Module{Name: "app", Format: "elf"})
		b.Section(format.Section{Name: "[program headers]", Kind: format.SectionHeaders, Pseudo: true, Loaded: true})
		b.Fill(56, format.RangeHeaders)
		b.Section(format.Section{Name: ".text", Kind: format.SectionCode, Loaded: true})
		b.Unit(format.Unit{Source: "/app/main.c", Language: "c"})
		b.Bytes(10, profiletest.Frame{Name: "main", Path: "/app/main.c"})
		b.Unit(format.Unit{Archive: archive, Object: "puts.o"})
		b.Bytes(500, profiletest.Frame{Name: "puts"})
		advice := explainAll(t, b.Profile(), format.DomainFile, 0).Findings[0].Advice
		testenv.Equal(t, advice, strings.Contains(advice, "--map"), want)
	}
}

func TestPayloadsAndMembers(t *testing.T) {
	var b profiletest.Builder
	b.Module(format.Module{Name: "setup", Format: "elf"})
	b.Section(format.Section{Name: ".text", Kind: format.SectionCode, Loaded: true})
	b.Bytes(100, profiletest.Frame{Name: "main", Path: "/app/main.c"})
	b.Section(format.Section{Name: "pydata", Kind: format.SectionOther})
	b.Bytes(20, profiletest.Frame{Name: "base_library.zip", Kind: format.FunctionObject})
	b.Fill(1, format.RangeHeaders)
	b.Module(format.Module{Name: "setup/files/a.txt", Format: format.FormatFile})
	b.Section(format.Section{Name: "[file]", Kind: format.SectionOther, Pseudo: true})
	b.Fill(300, format.RangeContent)
	p := b.Profile()
	p.Payloads = []format.Payload{{Kind: format.PayloadPyInstaller, Section: "pydata"}, {Kind: format.PayloadZip, Folder: "setup/files/"}}

	r := explainAll(t, p, format.DomainFile, 0)
	testenv.Equal(t, "payloads", bytesOf(r, Payload), map[string]int64{
		"PyInstaller's archive in setup": 21, "base_library.zip": 20, "a zip file in setup": 300, "setup/files/a.txt": 300,
	})
	testenv.Equal(t, "members", bytesOf(r, Members), map[string]int64{"setup": 121, "setup/files/a.txt": 300})
	testenv.Equal(t, "contents", bytesOf(r, Contents), map[string]int64{"code": 100, "payload": 21, "files that are not binaries": 300})
	for _, f := range r.Findings {
		if f.Advice != "" {
			t.Errorf("%s has the advice %q, but the user did not compile PyInstaller's loader", f.Topic, f.Advice)
		}
	}
}

func TestFindingsAddUp(t *testing.T) {
	for seed := range uint64(10) {
		p := profiletest.Random(seed, 500)
		for _, domain := range []format.Domain{format.DomainFile, format.DomainVM, format.DomainStripped} {
			r := explainAll(t, p, domain, 2)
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
		testenv.Equal(t, name, explainAll(t, p, format.DomainFile, 0).Stripped, p.Total(format.DomainStripped))
	}
}
