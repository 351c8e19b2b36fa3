package query_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/query"
)

func extractFile(t *testing.T, path string) *query.Profile {
	t.Helper()
	tables, err := extract.Files(t.Context(), []string{path}, extract.Options{})
	testenv.Must(t, err)
	return openStored(t, tables)
}

func explainFile(t *testing.T, path string) *query.ExplainResult {
	t.Helper()
	result, err := extractFile(t, path).Explain(t.Context(), query.ExplainOptions{})
	testenv.Must(t, err)
	return result
}

func TestExplainAgreesWithItsDetails(t *testing.T) {
	for _, name := range []string{"elf/wordcount", "elf/mixed", "owners/shop-stripped.so", "owners/throws-x86_64.so", "macho/zoo-universal", "pe/x64.dll"} {
		p := extractFile(t, testenv.Fixture(t, name))
		for _, s := range []query.Selection{{}, {Domain: format.DomainVM, Inlined: true}} {
			result, err := p.Explain(t.Context(), query.ExplainOptions{Selection: s})
			testenv.Must(t, err)
			for _, f := range result.Findings {
				checkDetails(t, name+": "+string(f.Topic), p, f)
			}
			for _, saving := range result.Savings {
				// A saving also has padding, and that of unwinding has landing pads.
				if top := mustTop(t, p, saving.Details); 10*top.Total < 9*saving.Bytes && saving.Topic != query.TopicUnwind {
					t.Errorf("%s: %s saves %d bytes, but its details are about %d", name, saving.Topic, saving.Bytes, top.Total)
				}
			}
		}
	}
}

func checkDetails(t *testing.T, what string, p *query.Profile, f query.Finding) {
	t.Helper()
	top := mustTop(t, p, f.Details)
	shown, want := map[string]int64{}, map[string]int64{}
	for _, row := range top.Rows {
		shown[row.Name] += row.Bytes
	}
	for _, row := range f.Rows {
		want[row.Name] = row.Bytes
	}
	switch f.Topic {
	case query.TopicDebugInfo:
		testenv.Equal(t, what, f.Bytes, shown["[no source]"])
	case query.TopicContents:
		testenv.Equal(t, what, f.Bytes, top.Total)
	case query.TopicOrigin:
		for row, name := range map[string]string{
			"your code": "your code", "standard library": "standard library", "C runtime": "C runtime",
			"no known owner": "[unowned]", "functions and data of unknown origin": "[no source]", "shared by several owners": "[shared]",
		} {
			testenv.Equal(t, what+": "+row, want[row], shown[name])
		}
	case query.TopicMembers, query.TopicGenerics, query.TopicFeatures:
		for name, bytes := range want {
			testenv.Equal(t, what+": "+name, bytes, shown[name])
		}
	case query.TopicDuplicates:
		duplicates, err := p.Duplicates(t.Context(), query.DuplicatesOptions{Selection: f.Details.Selection})
		testenv.Must(t, err)
		testenv.Equal(t, what, f.Bytes, duplicates.Total)
	}
}

func TestExplainOfAStrippedLibrary(t *testing.T) {
	p := extractFile(t, testenv.Fixture(t, "owners/shop-stripped.so"))
	result, err := p.Explain(t.Context(), query.ExplainOptions{})
	testenv.Must(t, err)
	testenv.Equal(t, "the first finding", result.Findings[0].Topic, query.TopicDebugInfo)

	info, err := p.Info(t.Context())
	testenv.Must(t, err)
	testenv.Equal(t, "the sizes", []int64{result.File, result.VM, result.Compressed.Value}, []int64{info.File, info.VM, info.Compressed.Value})
}

func TestExplainEstimatesTheStrippedDownload(t *testing.T) {
	// In a file of a few kilobytes, the code shares DEFLATE's blocks with the debug info, and so costs more.
	program, stripped := testenv.GoProgram(t, "linux/amd64"), filepath.Join(t.TempDir(), "stripped")
	testenv.Run(t, "llvm-strip", program, "-o", stripped)
	want := int64(len(testenv.Gzipped(string(testenv.ReadFile(t, stripped)))))
	got := explainFile(t, program).StrippedCompressed.Value
	if 10*max(got-want, want-got) > want {
		t.Errorf("the estimate is %d bytes, but gzip gives %d", got, want)
	}
}

func TestExplainNamesWhatAnOldProfileLacks(t *testing.T) {
	p, err := query.Open(testenv.Fixture(t, "v1/app.binsize"))
	testenv.Must(t, err)
	defer p.Close()
	result, err := p.Explain(t.Context(), query.ExplainOptions{})
	testenv.Must(t, err)
	if result.Compressed.Valid || !slices.Contains(result.Missing, query.TopicICF) || !slices.Contains(result.Missing, query.TopicRELR) {
		t.Errorf("the compressed size is %v, and missing are %v", result.Compressed, result.Missing)
	}
	testenv.Equal(t, "the number of savings", len(result.Savings), 1)
}

func TestExplainOffersOnlyWhatApplies(t *testing.T) {
	settings := func(path string) string {
		result := explainFile(t, path)
		var all []string
		for _, f := range result.Findings {
			all = append(all, f.Advice)
		}
		for _, s := range result.Savings {
			all = append(all, s.Setting)
		}
		return strings.Join(all, "\n")
	}
	for _, c := range []struct {
		path      string
		want, not []string
	}{
		{testenv.Fixture(t, "elf/wordcount"), []string{"-Os, -flto", "-fno-exceptions"}, []string{"not yet"}},
		{testenv.Fixture(t, "elf/shapes-gcc-lto"), nil, []string{"-flto", "-fno-exceptions"}},
		{testenv.Fixture(t, "elf/shapes-x86_64.o"), []string{"strip -S"}, []string{"-Wl,", "-flto"}},
		{testenv.Fixture(t, "owners/throws-x86_64.so"), nil, []string{"-fno-"}},
		{testenv.Fixture(t, "owners/shop-relr.so"), nil, []string{"pack-relative-relocs"}},
		{testenv.Fixture(t, "pe/x64.dll"), []string{"/O1"}, []string{"-Wl,", "-Os"}},
		{testenv.Fixture(t, "pe/mingw64.dll"), []string{"-Os"}, []string{"/O"}},
		{testenv.Fixture(t, "macho/zoo-arm64"), []string{"-Os"}, []string{"gc-sections", "pack-relative-relocs", "--icf"}},
		{testenv.Fixture(t, "wasm/tally.wasm"), []string{"-Oz", "--strip-all"}, []string{"gc-sections"}},
		{testenv.GoProgram(t, "linux/amd64"), []string{"-ldflags='-s -w'"}, []string{"-O", "-Wl,", "lto"}},
	} {
		got := settings(c.path)
		for _, setting := range slices.Concat(c.want, c.not) {
			if want := slices.Contains(c.want, setting); strings.Contains(got, setting) != want {
				t.Errorf("%s: offering %q should be %v, in:\n%s", c.path, setting, want, got)
			}
		}
	}
}
