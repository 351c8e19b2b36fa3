package group

import "github.com/binsize/binsize/format"

// ModuleName returns a module's name, with its architecture if another module has the same name.
func ModuleName(p *format.Profile, id int32) string {
	m := &p.Modules[id]
	for i := range p.Modules {
		if other := &p.Modules[i]; other.Name == m.Name && other.Arch != m.Arch {
			return m.Name + " (" + m.Arch + ")"
		}
	}
	return m.Name
}

// ModuleNames returns the [ModuleName] of each module.
func ModuleNames(p *format.Profile) []string {
	names := make([]string, len(p.Modules))
	for id := range names {
		names[id] = ModuleName(p, int32(id))
	}
	return names
}

// OfSections reports whether d depends on nothing but a byte's section.
func (d Dimension) OfSections() bool { return d == Module || d == Segment || d == Section }

// Sections is [By] for a whole profile and a dimension for which
// [Dimension.OfSections] holds. It needs only the sections and the modules.
func Sections(p *format.Profile, d Dimension, domain format.Domain) []Row {
	whole := &format.Profile{Sections: p.Sections, Modules: p.Modules}
	r := &whole.Ranges
	for i := range p.Sections {
		r.SectionID = append(r.SectionID, int32(i))
		r.Size = append(r.Size, p.Sections[i].Size)
		r.Zerofill = append(r.Zerofill, p.Sections[i].Zerofill)
	}
	return By(whole, d, Bytes(whole, domain), Options{})
}

func sectionKeys(p *format.Profile, name func(*format.Section) string) keys {
	return keys{
		count: len(p.Sections),
		of:    func(i int) int32 { return p.Ranges.SectionID[i] },
		row:   func(key int32) Row { return Row{Name: name(&p.Sections[key])} },
	}
}

func byModule(p *format.Profile, _ Options) keys {
	return sectionKeys(p, func(s *format.Section) string { return ModuleName(p, s.ModuleID) })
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
