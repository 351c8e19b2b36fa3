package convert

import (
	"errors"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/binary/disasm"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// code splits ranges into instructions, each range at most once.
type code struct {
	profile  *format.Profile
	decoders []*disasm.Decoder // by module; nil if its binary is not at hand
	known    [][]uint8         // by section: the length of the instruction that starts at each byte
}

// undecodable stands in for the first length of a range that stays whole.
const undecodable = 0xff

// openCode finds the binaries, if instructions are wanted.
func (j *job) openCode() error {
	want := j.opts.PerInstruction
	if want == InstructionsNever || j.output.finest != byInstruction || j.opts.Base != nil || want == InstructionsAuto && j.opts.Format != Firefox {
		return nil
	}
	p := j.profile
	c := &code{profile: p, decoders: make([]*disasm.Decoder, len(p.Modules)), known: make([][]uint8, len(p.Sections))}
	for node, kind := range j.tree.Kind {
		if kind != tree.KindModule {
			continue
		}
		m := j.tree.Ref[node]
		b, err := j.openBinary(&p.Modules[m])
		if err != nil && want == InstructionsAlways {
			return fmt.Errorf("--per-instruction needs the binary: %w; if it has moved, try --path-map FROM=TO", err)
		} else if err != nil {
			j.notef("runs of instructions stay whole without the binary: %v", err)
			continue
		}
		if c.decoders[m], err = disasm.New(b); err == nil {
			j.code = c
		} else if want == InstructionsAlways {
			j.warnf("%s: %v, so its runs of instructions stay whole", p.Modules[m].Name, err)
		}
	}
	return nil
}

// openBinary opens the very build that a module was extracted from.
func (j *job) openBinary(m *format.Module) (*objfile.Binary, error) {
	if m.Path == "" {
		return nil, errors.New("the profile has no path for " + m.Name)
	}
	path := j.mapPath(m.Path)
	data, err := j.files.Open(path)
	if err != nil {
		return nil, err
	}
	binaries, err := objfile.Open(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	i := slices.IndexFunc(binaries, func(b *objfile.Binary) bool {
		return b.Arch == m.Arch && b.BuildID == m.BuildID && b.DebugID == m.DebugID && b.FileOffset == m.FileOffset && b.FileSize == m.FileSize
	})
	if i < 0 {
		return nil, fmt.Errorf("%s is not the build that was profiled", path)
	}
	return binaries[i], nil
}

// lengths has an entry for each byte of range i, in which each instruction's
// first holds its length. It is nil if the range stays whole.
func (c *code) lengths(i int) []uint8 {
	r := &c.profile.Ranges
	id, start, size := r.SectionID[i], r.Start[i], r.Size[i]
	section := &c.profile.Sections[id]
	decoder := c.decoders[section.ModuleID]
	if decoder == nil || size == 0 || !decoder.Holds(section.FileOffset, section.Size) {
		return nil
	}
	if c.known[id] == nil {
		c.known[id] = make([]uint8, section.Size)
	}
	lengths := c.known[id][start : start+size]
	if lengths[0] == 0 && !decoder.Split(section.FileOffset+start, lengths) {
		lengths[0] = undecodable
	}
	if lengths[0] == undecodable {
		return nil
	}
	return lengths
}
