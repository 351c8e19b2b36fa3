package budget

import (
	"errors"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/graph"
	"github.com/binsize/binsize/internal/testing/profiletest"
)

func TestRetainedSize(t *testing.T) {
	const categories = "[[category]]; name = 'UI'; subtree = ['fn:log', 'fn:show']"
	withRegions := profiletest.Logger(false)
	withRegions.Regions = []format.Region{{Name: "FLASH", Size: 4096, Used: 1000}, {Name: "RAM", Size: 1024, Used: 400}}
	for i, region := range []string{"FLASH", "FLASH", "RAM"} {
		withRegions.Sections[i].Region = region
	}
	for keys, want := range map[string]int64{
		"subtree = 'fn:log'":                   566,
		"subtree = ['fn:log', 'fn:show']":      636, // together they retain write too
		"category = 'UI'":                      636,
		"subtree = 'fn:log'; domain = 'ram'":   400, // although log has no bytes there
		"subtree = 'fn:log'; region = 'RAM'":   400,
		"subtree = 'fn:log'; region = 'FLASH'": 566,
		"subtree = 'fn:dead'":                  80,
		"name = 'Everything'":                  1000,
	} {
		v, err := check(t, "retained = true; max_size = 0; "+keys, categories, withRegions, nil)
		if err != nil || v.Bytes != want {
			t.Errorf("%s: %d bytes, want %d; error: %v", keys, v.Bytes, want, err)
		}
	}
}

func TestRetainedGrowth(t *testing.T) {
	v, err := check(t, "retained = true; subtree = 'fn:log'; max_growth = '10%'", "", profiletest.Logger(false), profiletest.Logger(true))
	if err != nil || v.Old != 250 || v.Bytes != 566 || v.MaxGrowth.Value != 25 {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestRetainedBudgetNeedsTheGraph(t *testing.T) {
	linked, unlinked := profiletest.Logger(false), program("net", "")
	for _, keys := range []string{"subtree = 'fn:main'", "subtree = 'fn:gone'; allow_empty = true", "name = 'Everything'"} {
		for _, builds := range [][2]*format.Profile{{unlinked, linked}, {linked, unlinked}} {
			_, err := check(t, "retained = true; max_growth = '1 MB'; "+keys, "", builds[0], builds[1])
			if !errors.Is(err, graph.ErrMissing) {
				t.Errorf("%s: the error is %v", keys, err)
			}
		}
	}
	_, err := check(t, "retained = true; max_size = '1 MB'; subtree = 'fn:gone'", "", linked, nil)
	if _, isEmpty := errors.AsType[*EmptyError](err); !isEmpty {
		t.Errorf("for a selector that matches nothing, the error is %v", err)
	}
}
