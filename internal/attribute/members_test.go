package attribute_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/packtest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// unpack extracts some inputs into a valid profile, and also returns the warnings.
func unpack(t testing.TB, opts attribute.Options, paths ...string) (p *format.Profile, warnings []string) {
	t.Helper()
	var mu sync.Mutex
	opts.Warn = func(err error) {
		mu.Lock()
		defer mu.Unlock()
		warnings = append(warnings, err.Error())
	}
	p, err := attribute.Files(t.Context(), paths, opts)
	testenv.Must(t, err)
	testenv.Must(t, p.Validate())
	return p, warnings
}

// memberSizes returns the size of each module but those of structure, in a domain.
func memberSizes(p *format.Profile, domain format.Domain) map[string]int64 {
	sizes := map[string]int64{}
	for _, m := range p.Modules {
		if !m.IsStructure() {
			sizes[m.Name] = 0
		}
	}
	for _, row := range group.Sections(p, group.Module, domain) {
		if _, ok := sizes[row.Name]; ok {
			sizes[row.Name] = row.Bytes
		}
	}
	return sizes
}

func sizesOf(folder string, files ...packtest.File) map[string]int64 {
	sizes := map[string]int64{}
	for _, f := range files {
		sizes[folder+f.Name] = int64(len(f.Data))
	}
	return sizes
}

// rowsOfModule returns the sizes of a module's rows in the file, by several dimensions.
func rowsOfModule(p *format.Profile, name string) map[string]int64 {
	sizes := slices.Clone(p.Ranges.Size)
	for i, section := range p.Ranges.SectionID {
		if p.Modules[p.Sections[section].ModuleID].Name != name {
			sizes[i] = 0
		}
	}
	rows := map[string]int64{}
	for _, d := range []group.Dimension{group.Section, group.Unit, group.Line, group.Function, group.Package, group.Reach} {
		for _, row := range group.By(p, d, sizes, group.Options{}) {
			rows[fmt.Sprint(d, " ", row.Name, " ", row.Path)] = row.Bytes
		}
	}
	return rows
}

func randomBytes(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func fixtureFile(t testing.TB, name, fixture string) packtest.File {
	return packtest.File{Name: name, Data: testenv.ReadFixture(t, fixture)}
}

func TestPackages(t *testing.T) {
	binaries := map[string]string{"bin/wordcount": "elf/wordcount", "lib/x86/walk": "locate/walk", "x64.dll": "pe/x64.dll"}
	files := []packtest.File{
		fixtureFile(t, "symbols/x86/walk.debug", "locate/walk.debug"), fixtureFile(t, "x64.pdb", "pe/x64.pdb"),
		{Name: "assets/noise.png", Data: randomBytes(50_000)}, {Name: "assets/zeros", Data: make([]byte, 50_000)}, {Name: "empty"},
	}
	alone := map[string]map[string]int64{}
	for _, name := range slices.Sorted(maps.Keys(binaries)) {
		files = append(files, fixtureFile(t, name, binaries[name]))
		p, _ := unpack(t, attribute.Options{}, testenv.Fixture(t, binaries[name]))
		alone[name] = rowsOfModule(p, path.Base(name))
	}
	deflated, tar := packtest.Zip(t, zip.Deflate, files...), packtest.Tar(t, files...)
	for _, test := range []struct {
		name, folder string
		data         []byte // nil for a folder
		isCompressed bool
		others       map[string]int64
	}{
		{name: "app.apk", data: deflated, isCompressed: true},
		{name: "stored.zip", data: packtest.Zip(t, zip.Store, files...)},
		{name: "app.pyz", data: append([]byte("#!/usr/bin/env python3\n"), deflated...), isCompressed: true},
		{name: "app.tar", data: tar},
		{name: "app.tar.gz", data: packtest.Compress(t, "gz", tar), isCompressed: true},
		{name: "padded.tgz", data: append(packtest.Compress(t, "gz", tar), '\n'), isCompressed: true},
		{name: "streams.tgz", data: append(packtest.Compress(t, "gz", tar[:9000]), packtest.Compress(t, "gz", tar[9000:])...), isCompressed: true},
		{name: "app.tar.xz", data: packtest.Compress(t, "xz", tar), isCompressed: true},
		{name: "app.tar.zst", data: packtest.Compress(t, "zst", tar), isCompressed: true},
		{name: "app.deb", data: packtest.Deb(t, files...), isCompressed: true, others: map[string]int64{"debian-binary": 4, "DEBIAN/control": 13}},
		{name: "app.aar", folder: "a.jar/", data: packtest.Zip(t, zip.Deflate, packtest.File{Name: "a.jar", Data: deflated}), isCompressed: true},
		{name: "nested.tar", folder: "a.tgz/", data: packtest.Tar(t, packtest.File{Name: "a.tgz", Data: packtest.Compress(t, "gz", tar)}), isCompressed: true},
		{name: "folder", isCompressed: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			input := packtest.Folder(t, files...)
			if test.data != nil {
				input = packtest.Write(t, test.name, test.data)
			}
			p, warnings := unpack(t, attribute.Options{}, input)
			testenv.Equal(t, "warnings", warnings, []string(nil))
			want := sizesOf(test.folder, files...)
			maps.Copy(want, test.others)
			testenv.Equal(t, "sizes", memberSizes(p, format.DomainFile), want)
			for name, rows := range alone {
				testenv.Equal(t, name, rowsOfModule(p, test.folder+name), rows)
			}
			if test.data != nil {
				testenv.Equal(t, "download", p.Total(format.DomainCompressed), int64(len(test.data)))
			}
			testenv.Equal(t, "is an estimate", p.CompressionIsEstimate(), test.data == nil)
			costs := memberSizes(p, format.DomainCompressed)
			noise, zeros := costs[test.folder+"assets/noise.png"], costs[test.folder+"assets/zeros"]
			if noise < 40_000 || noise > 52_000 || test.isCompressed != (zeros < 500) {
				t.Errorf("50,000 random bytes cost %d, and as many zeros %d", noise, zeros)
			}
		})
	}
}

// The two programs have the same string, but its users are in different namespaces.
func TestMembersDoNotAffectEachOther(t *testing.T) {
	testenv.Linux(t)
	const source = `namespace NAME { const char *a() { return "the same text"; } const char *b() { return "the same text"; } }`
	var files []packtest.File
	for _, name := range []string{"first", "second"} {
		dir := packtest.Folder(t, packtest.File{Name: "a.cpp", Data: []byte(source)})
		testenv.RunIn(t, dir, "g++", "-shared", "-fPIC", "-DNAME="+name, "-o", name, "a.cpp")
		files = append(files, packtest.File{Name: name, Data: testenv.ReadFile(t, dir, name)})
	}
	together, _ := unpack(t, attribute.Options{}, packtest.Write(t, "app.tar", packtest.Tar(t, files...)))
	for _, f := range files {
		alone, _ := unpack(t, attribute.Options{}, packtest.Write(t, "alone", f.Data))
		testenv.Equal(t, f.Name, rowsOfModule(together, f.Name), rowsOfModule(alone, "alone"))
	}
}

func TestZipMembersCostTheirOwnStreams(t *testing.T) {
	data := packtest.Zip(t, zip.Deflate, fixtureFile(t, "wordcount", "elf/wordcount"), fixtureFile(t, "walk.c", "locate/walk.c"))
	index, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	testenv.Must(t, err)
	want := map[string]int64{}
	for _, f := range index.File {
		want[f.Name] = int64(f.CompressedSize64)
	}
	p, _ := unpack(t, attribute.Options{}, packtest.Write(t, "app.zip", data))
	testenv.Equal(t, "costs", memberSizes(p, format.DomainCompressed), want)
	for _, m := range p.Modules {
		testenv.Equal(t, m.Name, m.Compression, format.CompressionPackage)
	}
}

func TestDebugDirServesMembers(t *testing.T) {
	input := packtest.Write(t, "app.apk", packtest.Zip(t, zip.Deflate, fixtureFile(t, "lib/x86/walk", "locate/walk")))
	for _, name := range []string{"walk.debug", "x86/walk.debug", "lib/x86/walk"} {
		dir := packtest.Folder(t, fixtureFile(t, name, "locate/walk.debug"))
		if p, warnings := unpack(t, attribute.Options{DebugDirs: []string{dir}}, input); p.Modules[0].DebugPath == "" || warnings != nil {
			t.Errorf("%s was not used: %q", name, warnings)
		}
	}
}

func TestDebugFileOfAnAppBundle(t *testing.T) {
	const symbols = "BUNDLE-METADATA/com.android.tools.build.debugsymbols/"
	input := packtest.Write(t, "app.aab", packtest.Zip(t, zip.Deflate, fixtureFile(t, "base/lib/x86/libapp.so", "locate/walk"),
		fixtureFile(t, symbols+"arm64-v8a/libapp.so.dbg", "locate/stale.debug"), fixtureFile(t, symbols+"x86/libapp.so.dbg", "locate/walk.debug")))
	p, warnings := unpack(t, attribute.Options{}, input)
	testenv.Equal(t, "warnings", warnings, []string(nil))
	testenv.Equal(t, "debug file", p.Modules[0].DebugPath, "app.aab/"+symbols+"x86/libapp.so.dbg")
}

func TestRepeatedWarningsComeOnce(t *testing.T) {
	var files []packtest.File
	for i := range 30 {
		files = append(files, fixtureFile(t, fmt.Sprintf("lib/lib%d.so", i), "elf/shapes-symbols"))
	}
	p, warnings := unpack(t, attribute.Options{}, packtest.Write(t, "app.tar", packtest.Tar(t, files...)))
	if len(warnings) != 1 || !strings.Contains(warnings[0], "30 files, such as lib/lib0.so: no debug info") {
		t.Errorf("warnings: %q", warnings)
	}
	testenv.Equal(t, "the original of the last", p.Modules[29].DuplicateOf, format.Some[int32](0))
}

func TestSeveralPackagesKeepTheirNames(t *testing.T) {
	data := packtest.Zip(t, zip.Store, packtest.File{Name: "a", Data: []byte("1")}, packtest.File{Name: "a", Data: []byte("22")})
	p, _ := unpack(t, attribute.Options{}, packtest.Write(t, "one.zip", data), packtest.Write(t, "two.zip", data))
	testenv.Equal(t, "sizes", memberSizes(p, format.DomainFile), map[string]int64{"one.zip/a": 1, "one.zip/a (2)": 2, "two.zip/a": 1, "two.zip/a (2)": 2})
}

func TestArchChoosesAmongMembers(t *testing.T) {
	arm, text := fixtureFile(t, "arm64/app", "elf/shapes-arm64"), fixtureFile(t, "walk.c", "locate/walk.c")
	input := packtest.Write(t, "app.apk", packtest.Zip(t, zip.Deflate, arm, fixtureFile(t, "x86/app", "elf/shapes-x86"), text))
	p, _ := unpack(t, attribute.Options{Arch: "arm64"}, input)
	testenv.Equal(t, "sizes", memberSizes(p, format.DomainFile), sizesOf("", arm, text))
	_, err := attribute.Files(t.Context(), []string{input}, attribute.Options{Arch: "riscv64"})
	if err == nil || !strings.Contains(err.Error(), "only for arm64 and x86") {
		t.Errorf("got %v", err)
	}
}

func TestFolderLeavesOutItsProfile(t *testing.T) {
	text := packtest.File{Name: "a.txt", Data: []byte("text")}
	dir := packtest.Folder(t, text, packtest.File{Name: "out/modules.parquet"}, packtest.File{Name: "out/ranges.parquet"}, packtest.File{Name: "out/views.sql"})
	p, warnings := unpack(t, attribute.Options{}, dir)
	testenv.Equal(t, "sizes", memberSizes(p, format.DomainFile), sizesOf("", text))
	testenv.Equal(t, "warnings", warnings, []string{dir + ": out: is a profile, so it is left out"})
}

// A string that points into a member would keep all of it in memory.
func TestMembersDoNotStayInMemory(t *testing.T) {
	const padding = 4 << 20
	var files []packtest.File
	for _, fixture := range []string{"elf/wordcount", "elf/mixed", "elf/shapes-clang-dwarf5", "elf/shapes-symbols", "pe/mingw64.dll", "macho/zoo-arm64"} {
		files = append(files, packtest.File{Name: fixture, Data: append(testenv.ReadFixture(t, fixture), make([]byte, padding)...)})
	}
	input := packtest.Write(t, "app.zip", packtest.Zip(t, zip.Deflate, files...))
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	var kept int64
	unpack(t, attribute.Options{Progress: func(stage string, _, _ int64) {
		if stage == "Naming functions" {
			kept = heap() - before
		}
	}}, input)
	if kept == 0 || kept > padding {
		t.Errorf("%d bytes are in use after the last member", kept)
	}
}

func BenchmarkManyMembers(b *testing.B) {
	for _, count := range []int{5_000, 50_000} {
		files := make([]packtest.File, count)
		for i := range files {
			files[i] = packtest.File{Name: fmt.Sprintf("res/%d/%d.xml", i%100, i), Data: bytes.Repeat(fmt.Appendf(nil, "<item id='%d'/>", i), 20)}
		}
		input := packtest.Write(b, "app.apk", packtest.Zip(b, zip.Deflate, files...))
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				unpack(b, attribute.Options{}, input)
			}
		})
	}
}
