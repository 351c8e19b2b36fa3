package budget

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/category"
	"github.com/binsize/binsize/internal/analysis/dataset"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// program has main (100 bytes) in src, poll (1000) in a folder of src, inflate (5000) in another, and debug info.
func program(network, library string) *format.Profile {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app", Format: "elf"})
	b.Section(format.Section{Name: ".text", Segment: "LOAD", Kind: format.SectionCode, Loaded: true})
	b.Bytes(100, profiletest.Frame{Name: "main", Path: "/app/src/main.c"})
	b.Bytes(1000, profiletest.Frame{Name: "poll", Path: "/app/src/" + network + "/poll.c"})
	if library != "" {
		b.Bytes(5000, profiletest.Frame{Name: "inflate", Path: "/app/src/" + library + "/inflate.c"})
	}
	b.Section(format.Section{Name: ".debug_info", Kind: format.SectionDebug})
	b.Fill(90000, format.RangeContent)
	return b.Profile()
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testenv.Must(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "; ", "\n")), 0o600))
	return path
}

// check checks one budget. Its keys, and the categories, have "; " for a line break. The base may be nil.
func check(t *testing.T, keys, categories string, current, base *format.Profile) (Verdict, error) {
	t.Helper()
	budgets, err := Read(writeFile(t, "budget.toml", "[[budget]]; "+keys), Budget{})
	testenv.Must(t, err)
	var set *category.Set
	if categories != "" {
		set, err = category.Read(writeFile(t, "categories.toml", categories))
		testenv.Must(t, err)
	}
	var old *Build
	if base != nil {
		old = &Build{Data: dataset.New(base), Categories: set}
	}
	return Check(&budgets[0], &Build{Data: dataset.New(current), Categories: set}, old)
}

func TestTermsMustMatch(t *testing.T) {
	const (
		rule = "[[category]]; name = "
		net  = rule + "'Net'; subtree = ['dir:net', 'fn:main']; "
	)
	app := program("net", "zlib")
	for _, c := range []struct {
		keys, categories string
		current, base    *format.Profile
		want             string // part of the error, or "" for none
	}{
		{"subtree = ['dir:net', 'fn:main']", "", app, nil, ""},
		{"subtree = ['dir:network', 'fn:main']", "", app, nil, "dir:network matches nothing"},
		{"include = ['/network/', '^main$']", "", app, nil, "include /network/ matches nothing"},
		{"subtree = 'dir:net'; include = ['poll', 'inflate']", "", app, nil, "include inflate matches nothing within the subtree"},
		{"exclude = 'deflate'", "", app, nil, "exclude deflate matches nothing"},
		{"subtree = 'dir:net'; exclude = 'inflate'", "", app, nil, ""},
		{"subtree = 'dir:net'; domain = 'ram'", "", app, nil, "has no bytes in the ram domain"},

		// What adds bytes must match in the new build.
		{"subtree = ['dir:net', 'fn:main']", "", program("network", "zlib"), app, "dir:net matches nothing"},
		{"subtree = 'dir:zlib'", "", app, program("net", ""), ""},
		// What removes bytes may match in either, unless it hides growth.
		{"exclude = '/zlib/'", "", program("net", ""), app, ""},
		{"exclude = '/zlib/'", "", app, program("net", ""), ""},
		{"exclude = '/vendor/'", "", program("net", "vendor"), app, "so inflate counts only there"},
		{"exclude = ['/vendor/', '/zlib/']", "", program("net", "vendor"), app, ""},

		{"category = 'Net'", net, app, nil, ""},
		{"category = 'Net'", net, program("network", "zlib"), app, "category Net: dir:net matches nothing"},
		{"category = 'Net'", net + "allow_empty = true", program("network", "zlib"), nil, ""},
		{"category = 'Net'", net + rule + "'Net'; include = 'socket'", app, nil, "include socket matches nothing"},
		{"category = 'Net'", rule + "'Polling'; include = 'poll'; " + net, app, nil, "earlier rules take all that dir:net matches"},
		{"category = 'Source'", rule + "'Net'; subtree = 'dir:net'; exclude = 'gone'; " + rule + "'Source'; include = '/src/'", app, nil,
			"category Net: exclude gone matches nothing"},
		{"category = 'Source'", rule + "'Library'; subtree = 'dir:vendor'; " + rule + "'Source'; include = '/src/'", program("net", "vendor"), app,
			"so inflate counts only there"},
		// The rest is defined by all the rules before it, but a category doesn't depend on unrelated rules.
		{"category = '[other]'", net + rule + "'Sound'; subtree = 'dir:sound'", app, nil, "dir:sound matches nothing"},
		{"category = 'Rest'", rule + "'Sound'; subtree = 'dir:sound'; " + rule + "'Rest'", app, nil, "dir:sound matches nothing"},
		{"category = 'Net'", rule + "'Sound'; subtree = 'dir:sound'; " + net + rule + "'Video'; include = 'video'", app, nil, ""},
	} {
		keys := c.keys + "; max_size = '1 MB'; max_growth = '1 MB'"
		_, err := check(t, keys, c.categories, c.current, c.base)
		_, isEmpty := errors.AsType[*EmptyError](err)
		if c.want == "" && err != nil || c.want != "" && (!isEmpty || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s with %q: the error is %v, want %q", c.keys, c.categories, err, c.want)
		}
		if _, err := check(t, keys+"; allow_empty = true", c.categories, c.current, c.base); err != nil {
			t.Errorf("%s with allow_empty: %v", c.keys, err)
		}
	}
}

func TestGrowthIsLimitedInTheStrippedFileToo(t *testing.T) {
	current, base := program("net", "zlib"), program("net", "")
	got, err := check(t, "max_growth = '10%'", "", current, base)
	testenv.Must(t, err)
	testenv.Equal(t, "verdict", got, Verdict{
		Size:     Size{Domain: format.DomainFile, Bytes: 96100, Old: 91100, MaxGrowth: format.Some[int64](9110)},
		Stripped: &Size{Domain: format.DomainStripped, Bytes: 6100, Old: 1100, MaxGrowth: format.Some[int64](110)},
	})
	got, err = check(t, "max_growth = '10%'; domain = 'file'", "", current, base)
	testenv.Must(t, err)
	if got.Stripped != nil {
		t.Error("the stripped file is checked although the domain was chosen")
	}
}

// firmware has 600 bytes of code in flash, 40 of data that is copied to RAM, and 200 of zeros there.
func firmware() *format.Profile {
	var b profiletest.Builder
	b.Module(format.Module{Name: "app", Format: "elf"})
	b.Section(format.Section{Name: ".text", Segment: "LOAD", Kind: format.SectionCode, Loaded: true, Permissions: "r-x", Region: "FLASH"})
	b.Bytes(500, profiletest.Frame{Name: "main"})
	b.Bytes(100, profiletest.Frame{Name: "net::poll"})
	b.Section(format.Section{Name: ".data", Kind: format.SectionData, Loaded: true, Permissions: "rw-", Copied: true, Region: "RAM", LoadRegion: "FLASH"})
	b.Bytes(40, profiletest.Frame{Name: "net::state"})
	b.Section(format.Section{Name: ".bss", Kind: format.SectionData, Loaded: true, Permissions: "rw-", Region: "RAM", Zerofill: 1})
	b.Bytes(200, profiletest.Frame{Name: "net::buffer"})
	p := b.Profile()
	p.Regions = []format.Region{{Name: "FLASH", Size: 2000, Used: 644}, {Name: "RAM", Size: 1000, Used: 240}, {Name: "BACKUP", Size: 64}}
	return p
}

func TestRegions(t *testing.T) {
	for keys, want := range map[string][]int64{
		"subtree = 'region:FLASH'":                 {644, 1800},
		"subtree = 'app::region:RAM'":              {240, 900},
		"subtree = ['region:FLASH', 'region:RAM']": {884, 2700},
		"region = 'RAM'":                           {240, 900},
		"region = 'BACKUP'":                        {0, 57},
		"region = 'FLASH'; subtree = 'net'":        {140, 1800},
		"region = 'RAM'; subtree = 'net'":          {240, 900},
		"domain = 'flash'":                         {640, 1800},
		"domain = 'ram'":                           {240, 900},
	} {
		v, err := check(t, keys+"; max_size = '90%'", "", firmware(), nil)
		if got := []int64{v.Bytes, v.MaxSize.Value}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: the size and the limit are %v (%v), want %v", keys, got, err, want)
		}
	}
}

func TestPercentageOfNothing(t *testing.T) {
	withoutMap := firmware()
	withoutMap.Regions = nil
	for _, c := range []struct {
		keys    string
		profile *format.Profile
		want    string
	}{
		{"name = 'all'", firmware(), "needs a memory region, or the domain flash or ram"},
		{"region = 'ROM'", firmware(), "region:ROM matches nothing"},
		{"subtree = ['net::region:RAM', 'net::region:FLASH']", firmware(), "both flash and RAM"},
		{"domain = 'flash'", withoutMap, "has no memory regions"},
		{"region = 'RAM'; allow_empty = true", withoutMap, "has no memory regions"},
	} {
		if _, err := check(t, c.keys+"; max_size = '90%'", "", c.profile, nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: the error is %v, want %q", c.keys, err, c.want)
		}
	}
}
