package diff

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/names"
	"github.com/binsize/binsize/internal/testing/profiletest"
)

// numbered returns a build whose nameless functions have the given sizes, and are named by index or by address.
func numbered(byIndex bool, sizes []int64) Build {
	var b Build
	var p profiletest.Builder
	p.Module(format.Module{Name: "app"})
	p.Section(format.Section{Name: ".text", Kind: format.SectionCode})
	address := int64(0x1000)
	for i, size := range sizes {
		name := fmt.Sprintf("sub_%x", address)
		if byIndex {
			name = fmt.Sprintf("func[%d]", i)
		}
		b.Rows = append(b.Rows, group.Row{Name: name, Bytes: size})
		p.Bytes(size, profiletest.Frame{Name: name})
		address += size
	}
	b.Inventory = InventoryOf(p.Profile(), group.Symbol)
	return b
}

func TestNamelessFunctionsArePairedBySizeAndOrder(t *testing.T) {
	for name, c := range map[string]struct {
		builds [][]int64
		want   []string // the rows that change: their index in the newest build that has them, and their sizes
	}{
		"one is inserted":        {[][]int64{{10, 20, 20, 30}, {10, 500, 20, 20, 30}}, []string{"1 [0 500]"}},
		"one of a common size":   {[][]int64{{20, 7, 20, 9}, {20, 7, 20, 9, 20}}, []string{"4 [0 20]"}},
		"one is removed":         {[][]int64{{10, 20, 30}, {10, 30}}, []string{"1 [20 0]"}},
		"one grows much":         {[][]int64{{5, 10, 20, 30}, {99, 5, 10, 2000, 30}}, []string{"0 [0 99]", "3 [20 2000]"}},
		"they are reordered":     {[][]int64{{10, 20, 30, 20}, {20, 20, 30, 10}}, nil},
		"one grows beside a new": {[][]int64{{10, 1000, 30}, {10, 77, 1100, 30}}, []string{"1 [0 77]", "2 [1000 1100]"}},
		"three builds":           {[][]int64{{10, 20}, {5, 10, 20}, {7, 5, 10, 22}}, []string{"0 [0 0 7]", "1 [0 5 5]", "3 [20 20 22]"}},
	} {
		for _, byIndex := range []bool{true, false} {
			var builds []Build
			for _, sizes := range c.builds {
				builds = append(builds, numbered(byIndex, sizes))
			}
			rows, into := Pair(group.Symbol, builds)
			var got []string
			for r, row := range rows {
				var sizes []int64
				index := 0
				for b, cell := range row.Cells {
					sizes = append(sizes, cell.Bytes)
					if cell.Names > 0 {
						index = slices.Index(into[b], int32(r))
					}
				}
				if row.Delta() != 0 {
					got = append(got, fmt.Sprint(index, sizes))
				}
			}
			slices.Sort(got)
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("%s, by index %v:\n%s", name, byIndex, diff)
			}
		}
	}
}

func TestRealNamesAreNotNameless(t *testing.T) {
	for _, name := range []string{"sub_32", "sub_add", "sub_overflow", "func[int]"} {
		if names.IsNameless(name) {
			t.Errorf("%s is taken for a function without a name", name)
		}
	}
}
