package attribute

import (
	"iter"
	"time"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names"
)

// source is a unit of debug info whose paths, functions and frames are in the draft.
type source struct {
	*debuginfo.Unit
	unit       int32 // in the draft, or none
	paths      []int32
	firstFrame int32
}

func (s *source) path(local int32) int32 {
	if local == none {
		return none
	}
	return s.paths[local]
}

func (s *source) frame(local int32) int32 {
	if local == none {
		return none
	}
	return s.firstFrame + local
}

// body is a body of debug info that has a place in the binary.
type body struct {
	*debuginfo.Body
	source    *source
	pos, room uint64
}

func (m *module) addSources(units []*debuginfo.Unit, built time.Time) {
	m.spellings.Unify(pathsOf(units))
	var functions, frames, bodies int
	for _, u := range units {
		functions, frames, bodies = functions+len(u.Functions), frames+len(u.Frames), bodies+len(u.Bodies)
	}
	m.reserve(functions+len(m.symtab.all), frames+len(m.symtab.all))
	m.bodies = make([]body, 0, bodies)
	for _, u := range units {
		s := m.addSource(u, built)
		m.sources = append(m.sources, s)
		for i := range u.Bodies {
			b := body{Body: &u.Bodies[i], source: s}
			if b.ThreadLocal && m.bin.ThreadDescriptor > 0 {
				b.Size = m.bin.ThreadDescriptor
			} else if b.ThreadLocal {
				b.Address += m.bin.ThreadLocal
			}
			if b.pos, b.room = m.layout.place(m.sectionOfBody(&b), b.Address); b.room > 0 {
				m.bodies = append(m.bodies, b)
			}
		}
	}
}

// pathsOf yields the paths of all the units' source files.
func pathsOf(units []*debuginfo.Unit) iter.Seq[*string] {
	return func(yield func(*string) bool) {
		for _, u := range units {
			if !yield(&u.Source) {
				return
			}
			for i := range u.Paths {
				if !yield(&u.Paths[i]) {
					return
				}
			}
		}
	}
}

func (m *module) addSource(u *debuginfo.Unit, built time.Time) *source {
	s := &source{Unit: u, unit: m.unitOf(u), paths: make([]int32, len(u.Paths)), firstFrame: int32(len(m.frames))}
	for i, path := range u.Paths {
		s.paths[i] = m.paths.ID(valid(path))
	}
	m.sourceFiles.add(u, s.paths, built)
	firstFunction, language := int32(len(m.functions)), m.languages.ID(u.Language)
	for _, f := range u.Functions {
		m.functions = append(m.functions, function{name: f.Name, path: s.path(f.Path), language: language})
	}
	for _, f := range u.Frames {
		m.frames = append(m.frames, debuginfo.Frame{
			Parent: s.frame(f.Parent), Function: firstFunction + f.Function, CallPath: s.path(f.CallPath), CallLine: f.CallLine,
		})
	}
	for _, b := range u.Bodies {
		if b.Data && b.Frame != none {
			m.functions[firstFunction+u.Frames[b.Frame].Function].kind = format.FunctionObject
		}
	}
	u.Paths, u.Functions, u.Frames = nil, nil, nil
	return s
}

// nameOf returns the name of a frame's function, as the debug info has it.
func (m *module) nameOf(frame int32) string { return m.functions[m.frames[frame].Function].name }

// sectionOfBody returns the binary's section that holds a body. Where several
// have its address, a symbol of the same name, or else of the same size, tells which.
func (m *module) sectionOfBody(b *body) int32 {
	best, count := m.layout.sectionFor(b.Address, !b.Data), 0
	if best == none {
		return none
	}
	for i := range m.layout.sectionsAt(b.Address) {
		if s := &m.bin.Sections[i]; s.Overlaps && b.ThreadLocal {
			return i
		} else if !s.Overlaps && s.Kind == m.bin.Sections[best].Kind {
			count++
		}
	}
	if count <= 1 || b.Frame == none {
		return best
	}
	name := names.Demangle(m.nameOf(b.source.frame(b.Frame)))
	for _, s := range m.symtab.from(b.Address) {
		if s.Address != b.Address {
			break
		}
		if names.Demangle(s.Name) == name {
			return s.Section
		} else if s.Size == b.Size && s.Data == b.Data {
			best = s.Section
		}
	}
	return best
}
