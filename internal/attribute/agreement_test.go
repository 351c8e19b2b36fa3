package attribute_test

import (
	"cmp"
	"flag"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/debuginfo/linkmap"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/testing/testenv"
)

var linked = flag.String("linked", "", "measure this ELF `file` against FILE.map, in place of the fixtures")

func TestUnitsAgreeWithTheLinkerMap(t *testing.T) {
	programs := []string{testenv.Fixture(t, "owners/shop-fixed"), testenv.Fixture(t, "owners/shop-x86_64.so")}
	if *linked != "" {
		programs = []string{*linked}
	}
	for _, program := range programs {
		data, err := os.ReadFile(strings.TrimSuffix(program, ".so") + ".map")
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := linkmap.Read(data)
		if err != nil {
			t.Fatal(err)
		}
		var all, code agreement
		p := extractOwned(t, program)
		for i := range p.Ranges.Len() {
			all.add(p.Profile, i, parsed.Sections)
			if p.Sections[p.Ranges.SectionID[i]].Kind == format.SectionCode {
				code.add(p.Profile, i, parsed.Sections)
			}
		}
		t.Logf("%s: the map has %d bytes, %d have a unit, and %.2f%% of those agree; of all but code, %.2f%%", path.Base(program),
			all.mapped, all.given, percent(all.agreed, all.given), percent(all.agreed-code.agreed, all.given-code.given))
		if all.given == 0 || percent(all.agreed, all.given) < 95 {
			t.Errorf("%s: too few bytes agree", program)
		}
		if *linked == "" && (all.agreed != all.given || all.given < all.mapped/2) {
			t.Errorf("%s: got %+v, want a unit for most bytes, and the right one for all", program, all)
		}
	}
}

func percent(part, whole uint64) float64 { return 100 * float64(part) / float64(whole) }

// agreement counts the bytes that a map gives to an object file, those of them
// that have a unit, and those whose unit is the source of that object.
type agreement struct{ mapped, given, agreed uint64 }

func (a *agreement) add(p *format.Profile, i int, sections []linkmap.Section) {
	s := &p.Sections[p.Ranges.SectionID[i]]
	// GNU ld lists the tables that it makes itself under the first object file.
	fromObjects := s.Kind == format.SectionCode || s.Kind == format.SectionData || s.Kind == format.SectionUnwind
	if !fromObjects || strings.HasPrefix(s.Name, ".plt") || s.Name == ".eh_frame_hdr" {
		return
	}
	lo := uint64(p.Ranges.Start[i])
	hi := lo + uint64(p.Ranges.Size[i])
	for _, section := range sections {
		for _, in := range section.Inputs {
			if section.Name != s.Name || in.Offset >= hi {
				break
			}
			if in.Offset+in.Size <= lo {
				continue
			}
			n := min(hi, in.Offset+in.Size) - max(lo, in.Offset)
			a.mapped += n
			if unit := p.Ranges.UnitID[i]; unit != format.None {
				a.given += n
				if compiledTo(&p.Units[unit], in.Object) {
					a.agreed += n
				}
			}
		}
	}
}

var crateFolder = regexp.MustCompile(`([\w-]+?)(-\d+\.[^/]*)?/src/(lib|main)\.rs$`)

// compiledTo compares names: x.c makes x.o, and rustc names an object after its crate.
func compiledTo(u *format.Unit, object string) bool {
	name, object := srcpath.Base(cmp.Or(u.Source, u.Object)), srcpath.Base(object)
	if crate := crateFolder.FindStringSubmatch(u.Source); crate != nil {
		return strings.HasPrefix(object, strings.ReplaceAll(crate[1], "-", "_")+"-")
	} else if strings.Contains(name, "-cgu.") {
		return strings.Contains(object, name+".")
	}
	return strings.TrimSuffix(name, path.Ext(name)) == strings.TrimSuffix(object, ".o")
}
