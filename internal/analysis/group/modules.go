package group

import (
	"regexp"
	"strings"

	"github.com/binsize/binsize/format"
)

// ModuleNames returns the name of each module, with its architecture if another module has the same name.
func ModuleNames(p *format.Profile) []string {
	uses := make(map[string]int, len(p.Modules))
	for i := range p.Modules {
		uses[p.Modules[i].Name]++
	}
	names := make([]string, len(p.Modules))
	for i := range p.Modules {
		m := &p.Modules[i]
		names[i] = m.Name
		if uses[m.Name] > 1 && m.Arch != "" {
			names[i] += " (" + m.Arch + ")"
		}
	}
	return names
}

// MemberFolders returns the folders of its package that a module is in, outermost first.
func MemberFolders(m *format.Module) []string {
	if m.MemberOf == "" {
		return nil
	}
	parts := strings.Split(m.Name, "/")
	return parts[:len(parts)-1]
}

func byModule(p *format.Profile, _ Options) keys {
	names := ModuleNames(p)
	return sectionKeys(p, func(s *format.Section) string { return names[s.ModuleID] })
}

// The rows of [Type] that are not extensions.
const (
	TypeBinary      = "binary"
	TypeDebugFile   = "[debug file]"
	TypeStructure   = "[package structure]"
	TypeNoExtension = "[no extension]"
)

// extension allows for the number that tells apart two members of one name.
// It must have a letter, or else it is the end of a version.
var extension = regexp.MustCompile(`(\.[0-9]*[a-z][a-z0-9_+-]*)(?: \(\d+\))?$`)

func byType(p *format.Profile, _ Options) keys {
	return sectionKeys(p, func(s *format.Section) string {
		m := &p.Modules[s.ModuleID]
		switch {
		case m.IsBinary():
			return TypeBinary
		case m.IsStructure():
			return TypeStructure
		case s.Kind == format.SectionDebug:
			return TypeDebugFile
		}
		ending := m.Name[max(0, strings.LastIndexByte(m.Name, '.')):]
		if found := extension.FindStringSubmatch(strings.ToLower(ending)); found != nil {
			return found[1]
		}
		return TypeNoExtension
	})
}
