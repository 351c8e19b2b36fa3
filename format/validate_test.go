package format_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/profiletest"
)

func TestValidateNamesTheFault(t *testing.T) {
	type profile = format.Profile
	for want, spoil := range map[string]func(p *profile){
		"ranges: column line has 0 of":               func(p *profile) { p.Ranges.Line = nil },
		"ranges: row 1: unit_id 2 is out of range":   func(p *profile) { p.Ranges.UnitID[1] = 2 },
		"strings: row 1: it is repeated":             func(p *profile) { p.Strings[1] = p.Strings[0] },
		"strings: row 0: it is not valid UTF-8":      func(p *profile) { p.Strings[0] = "\xff" },
		`".text" starts at file offset 65`:           func(p *profile) { p.Sections[1].FileOffset++ },
		"cover 1000 of its 1001 bytes":               func(p *profile) { p.Modules[0].FileSize++ },
		"sections: row 5: its size or offset":        func(p *profile) { p.Sections[5].Zerofill = math.MaxInt64 },
		"stacks: row 0: its parent":                  func(p *profile) { p.Stacks.ParentID[0] = 1 },
		"stacks: row 1: its depth is 2, not 1":       func(p *profile) { p.Stacks.Depth[1] = 2 },
		`symbols: row 0: it reaches beyond ".text"`:  func(p *profile) { p.Symbols.Size[0] = 401 },
		"it starts at 40, but what is before it":     func(p *profile) { p.Ranges.Size[1]-- },
		"exactly one of size and zerofill":           func(p *profile) { p.Ranges.Zerofill[0] = 1 },
		`the ranges of ".bss" cover 400 of its 401`:  func(p *profile) { p.Sections[5].Zerofill++ },
		"only one of a stack and a symbol":           func(p *profile) { p.Ranges.StackID[1] = format.None },
		"does not start with its symbol's function":  func(p *profile) { p.Ranges.SymbolID[1] = 1 },
		"functions: row 1: self_bytes and total":     func(p *profile) { p.Functions.TotalBytes[1]++ },
		`the dimension "section" has 999 file bytes`: func(p *profile) { p.Summary[0].FileBytes-- },
	} {
		p := profiletest.Small()
		spoil(p)
		if err := p.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// spoil changes one number or length somewhere in v.
func spoil(v reflect.Value, random *rand.Rand) {
	switch {
	case v.Kind() == reflect.Struct:
		spoil(v.Field(random.IntN(v.NumField())), random)
	case v.Kind() == reflect.Slice && v.Len() > 0 && random.IntN(8) == 0:
		v.SetLen(random.IntN(v.Len()))
	case v.Kind() == reflect.Slice && v.Len() > 0:
		spoil(v.Index(random.IntN(v.Len())), random)
	case v.CanInt():
		v.SetInt([]int64{-2, -1, 0, 1, 5, math.MaxInt32, math.MaxInt64, math.MinInt64}[random.IntN(8)])
	case v.CanUint():
		v.SetUint(random.Uint64())
	}
}

func TestValidProfilesAddUp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		p := profiletest.Small()
		for range 1 + random.IntN(3) {
			spoil(reflect.ValueOf(p).Elem(), random)
		}
		if p.Validate() != nil {
			continue
		}
		var total int64
		for _, size := range p.Ranges.Size {
			total += size
		}
		if total != p.Modules[0].FileSize {
			t.Fatalf("a valid profile's ranges sum to %d: %+v", total, p)
		}
	}
}
