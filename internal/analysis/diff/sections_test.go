package diff

import (
	"maps"
	"testing"

	"github.com/binsize/binsize/format"
)

func TestRenamedSections(t *testing.T) {
	type sections = []format.Section
	code := func(name string, size int64) format.Section {
		return format.Section{Name: name, Kind: format.SectionCode, Size: size}
	}
	other := func(name string, kind format.SectionKind) format.Section {
		return format.Section{Name: name, Kind: kind, Size: 100}
	}
	for name, c := range map[string]struct {
		before, after sections
		want          map[string]string
	}{
		"renamed":         {sections{code(".text", 90), code(".fast", 100)}, sections{code(".text", 100), code(".itcm", 104)}, map[string]string{".fast": ".itcm"}},
		"another size":    {sections{code(".fast", 100)}, sections{code(".itcm", 300)}, nil},
		"another kind":    {sections{code(".fast", 100)}, sections{other(".table", format.SectionData)}, nil},
		"two functions":   {sections{code(".text.f", 100)}, sections{code(".text.g", 100)}, nil},
		"another format":  {sections{other(".rela.dyn", format.SectionRelocations)}, sections{other(".relr.dyn", format.SectionRelocations)}, nil},
		"compressed info": {sections{other(".zdebug_info", format.SectionDebug)}, sections{other(".debug_info", format.SectionDebug)}, map[string]string{".zdebug_info": ".debug_info"}},
	} {
		if got := MatchSections(&format.Profile{Sections: c.before}, &format.Profile{Sections: c.after}); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
