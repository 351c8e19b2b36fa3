package query_test

import (
	"archive/zip"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

func duplicatesOf(t *testing.T, path string, opts query.DuplicatesOptions) *query.DuplicatesResult {
	t.Helper()
	p, err := extract.Files(t.Context(), []string{path}, extract.Options{})
	testenv.Must(t, err)
	testenv.Must(t, p.Validate())
	result, err := query.New(p).Duplicates(t.Context(), opts)
	testenv.Must(t, err)
	return result
}

// foldedByLinker returns the sets of functions that share an address.
func foldedByLinker(t *testing.T, binary string) (sets []string) {
	t.Helper()
	namesAt := map[string][]string{}
	for line := range strings.Lines(testenv.Run(t, "llvm-nm", "-C", "--defined-only", binary)) {
		if fields := strings.SplitN(strings.TrimSpace(line), " ", 3); strings.ContainsAny(fields[1], "TtW") && strings.Contains(fields[2], "(") {
			namesAt[fields[0]] = append(namesAt[fields[0]], fields[2])
		}
	}
	for names := range maps.Values(namesAt) {
		if len(names) > 1 {
			sets = append(sets, strings.Join(slices.Sorted(slices.Values(names)), " = "))
		}
	}
	slices.Sort(sets)
	return sets
}

func codeSize(t *testing.T, binary string) (size int64) {
	t.Helper()
	p, err := extract.Files(t.Context(), []string{binary}, extract.Options{})
	testenv.Must(t, err)
	for _, s := range p.Sections {
		if s.Name == ".text" {
			size += s.Size
		}
	}
	return size
}

func TestDuplicatesAreWhatLLDFolds(t *testing.T) {
	for _, target := range []string{
		"x86_64-linux -fPIE -pie", "x86_64-linux -fno-pic -static", "i386-linux -fPIE -pie", "aarch64-linux -fPIE -pie",
		"thumbv7m-none-eabi", "armv7a-linux-gnueabi -fPIE -pie", "riscv64-linux -mno-relax -fPIE -pie", "gcc",
	} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			object, plain, folded := filepath.Join(dir, "twins.o"), filepath.Join(dir, "plain"), filepath.Join(dir, "folded")
			compile := func(args ...string) {
				if target == "gcc" && slices.Contains(args, "-c") {
					testenv.Linux(t)
					testenv.Run(t, "g++", append(args, "-fno-ipa-icf", "-fno-ipa-sra")...)
					return
				}
				triple := strings.Replace(target, "gcc", "x86_64-linux", 1)
				testenv.Run(t, "clang++", slices.Concat([]string{"-target"}, strings.Fields(triple), args)...)
			}
			compile("-O2", "-std=c++17", "-fno-exceptions", "-fno-unwind-tables", "-ffunction-sections", "-fdata-sections",
				"-c", testenv.Fixture(t, "duplicates/twins.cpp"), "-o", object)
			compile("-fuse-ld=lld", "-nostdlib", object, "-o", plain)
			compile("-fuse-ld=lld", "-nostdlib", object, "-o", folded, "-Wl,--icf=all")

			result := duplicatesOf(t, plain, query.DuplicatesOptions{})
			var got []string
			for _, row := range result.Rows {
				var names []string
				for _, place := range row.Places {
					names = append(names, place.Name)
				}
				if row.Kind == query.DuplicateFunction {
					got = append(got, strings.Join(slices.Sorted(slices.Values(names)), " = "))
				}
			}
			slices.Sort(got)
			if diff := cmp.Diff(foldedByLinker(t, folded), got); diff != "" {
				t.Errorf("(-lld +got):\n%s", diff)
			}
			removed := codeSize(t, plain) - codeSize(t, folded)
			if estimate := result.ByKind[query.DuplicateFunction]; removed == 0 || 20*max(estimate-removed, removed-estimate) > removed {
				t.Errorf("the saving is %d bytes, but lld removes %d", estimate, removed)
			}
			if left := duplicatesOf(t, folded, query.DuplicatesOptions{}).ByKind[query.DuplicateFunction]; left != 0 {
				t.Errorf("%d bytes are left after folding", left)
			}
		})
	}
}

func TestDuplicateTableWithOrWithoutName(t *testing.T) {
	const tableSize = 8 * 4 * 4 * 4
	dir := t.TempDir()
	clang := func(args ...string) {
		testenv.RunIn(t, dir, "clang", append([]string{"-target", "x86_64-linux", "-O1", "-fPIC"}, args...)...)
	}
	clang("-c", testenv.Fixture(t, "duplicates/tables.c"), "-DNAME=first", "-o", "first.o")
	clang("-c", testenv.Fixture(t, "duplicates/tables.c"), "-DNAME=second", "-o", "second.o")
	for name, flag := range map[string]string{"named.so": "-g", "stripped.so": "-s"} {
		clang("-fuse-ld=lld", "-nostdlib", "-shared", flag, "first.o", "second.o", "-o", name)
		for selector, want := range map[string]int64{"": tableSize, "section:.text": 0} {
			var opts query.DuplicatesOptions
			if selector != "" {
				opts.Selection.Subtrees = []string{selector}
			}
			result := duplicatesOf(t, filepath.Join(dir, name), opts)
			if result.Total != want || result.ByKind[query.DuplicateData] != want {
				t.Errorf("%s %s: got %+v, want %d bytes of data", name, selector, result, want)
			}
		}
	}
}

func TestDuplicateFiles(t *testing.T) {
	library, icon := string(testenv.ReadFixture(t, "owners/shop-x86_64.so")), strings.Repeat("icon", 100)
	path := filepath.Join(t.TempDir(), "app.zip")
	file, err := os.Create(path)
	testenv.Must(t, err)
	w := zip.NewWriter(file)
	for _, member := range [][2]string{
		{"a/icon.png", icon}, {"b/icon.png", icon}, {"c/logo.png", icon}, {"a/empty", ""}, {"b/empty", ""},
		{"a/libshop.so", library}, {"b/libshop.so", library},
		{"plumless", "plumless"}, {"buckeroo", "buckeroo"}, // These have the same CRC-32.
	} {
		contents, err := w.Create(member[0])
		testenv.Must(t, err)
		_, err = contents.Write([]byte(member[1]))
		testenv.Must(t, err)
	}
	testenv.Must(t, errors.Join(w.Close(), file.Close()))

	savings := func(opts query.DuplicatesOptions) map[string]int64 {
		bytes := map[string]int64{}
		for _, row := range duplicatesOf(t, path, opts).Rows {
			bytes[row.Name] += row.Bytes
		}
		return bytes
	}
	// The library's own duplicate counts once, since the second library goes as a whole.
	want := map[string]int64{"a/icon.png": 2 * int64(len(icon)), "a/libshop.so": int64(len(library)), "shop_rates": 16 * 4}
	if diff := cmp.Diff(want, savings(query.DuplicatesOptions{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	want = map[string]int64{"a/libshop.so": int64(len(library)), query.Other: 2*int64(len(icon)) + 16*4}
	if diff := cmp.Diff(want, savings(query.DuplicatesOptions{Limit: 1})); diff != "" {
		t.Errorf("with a limit (-want +got):\n%s", diff)
	}
	want = map[string]int64{"c/logo.png": int64(len(icon))}
	if diff := cmp.Diff(want, savings(query.DuplicatesOptions{Selection: query.Selection{Subtrees: []string{"module:c/logo.png"}}})); diff != "" {
		t.Errorf("in a selection (-want +got):\n%s", diff)
	}
	if got := savings(query.DuplicatesOptions{Selection: query.Selection{Domain: format.DomainCompressed}})["a/icon.png"]; got <= 0 || got >= int64(len(icon)) {
		t.Errorf("two icons save %d compressed bytes", got)
	}
}

func TestOldProfileHasNoDuplicates(t *testing.T) {
	p, err := query.Open(testenv.Fixture(t, "v1/app.binsize"))
	testenv.Must(t, err)
	defer p.Close()
	if _, err := p.Duplicates(t.Context(), query.DuplicatesOptions{}); !errors.Is(err, query.ErrNoDuplicates) {
		t.Errorf("got %v", err)
	}
}

func TestFunctionsWithExceptionTablesAreUnfoldable(t *testing.T) {
	const source = `
		struct Guard { ~Guard(); };
		void work();
		template <int> __attribute__((noinline, visibility("hidden"))) void guarded() { Guard g; work(); }
		void both() { guarded<1>(); guarded<2>(); }`
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "a.cpp"), []byte(source), 0o666))
	testenv.RunIn(t, dir, "clang++", strings.Fields("-target x86_64-linux -O2 -fPIC -ffunction-sections -shared -nostdlib -fuse-ld=lld -Wl,--icf=all a.cpp -o a.so")...)
	path := filepath.Join(dir, "a.so")
	plain, all := duplicatesOf(t, path, query.DuplicatesOptions{}), duplicatesOf(t, path, query.DuplicatesOptions{Unfoldable: true})
	if plain.Total != 0 || len(all.Rows) != 1 || all.Rows[0].Name != "void guarded<1>()" || all.Total != plain.UnfoldableBytes {
		t.Errorf("got %+v, and with the unfoldable ones %+v", plain, all)
	}
}
