package group

import (
	"cmp"
	"errors"

	"github.com/binsize/binsize/format"
)

// Sections is [By] for a whole profile and a dimension that has the trait
// OfSections. It needs only the sections and the modules.
func Sections(p *format.Profile, d Dimension, domain format.Domain) []Row {
	whole := &format.Profile{Sections: p.Sections, Modules: p.Modules}
	bytes := make([]int64, len(p.Sections))
	for i := range p.Sections {
		s := &p.Sections[i]
		whole.Ranges.SectionID = append(whole.Ranges.SectionID, int32(i))
		bytes[i] = domain.Count(s, s.Size, s.Zerofill)
	}
	return By(whole, d, bytes, Options{Domain: domain})
}

func sectionKeys(p *format.Profile, name func(*format.Section) string) keys {
	return keys{
		count: len(p.Sections),
		of:    func(i int) int32 { return p.Ranges.SectionID[i] },
		row:   func(key int32) Row { return Row{Name: name(&p.Sections[key])} },
	}
}

func bySegment(p *format.Profile, _ Options) keys {
	return sectionKeys(p, func(s *format.Section) string {
		if s.Segment == "" {
			return NoSegment
		}
		return s.Segment
	})
}

func bySection(p *format.Profile, _ Options) keys {
	return sectionKeys(p, func(s *format.Section) string { return s.Name })
}

// ErrNoRegions is the error for a question about the memory regions of a profile that has none.
var ErrNoRegions = errors.New("the profile has no memory regions, because it was extracted without a linker map that lists them")

func checkRegions(p *format.Profile) error {
	if len(p.Regions) == 0 {
		return ErrNoRegions
	}
	return nil
}

// byRegion puts a section that is copied at startup where it runs in the
// domains of memory, and where it is stored in the others.
func byRegion(p *format.Profile, opts Options) keys {
	running := opts.Domain == format.DomainVM || opts.Domain == format.DomainRAM
	return sectionKeys(p, func(s *format.Section) string {
		if running {
			return cmp.Or(s.Region, NoRegion)
		}
		return cmp.Or(s.LoadRegion, s.Region, NoRegion)
	})
}
