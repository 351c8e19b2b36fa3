package attribute

import (
	"errors"
	"fmt"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/regions"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/linkmap"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// mapSection is a section of a linker map, and the index of the binary's that it describes.
type mapSection struct {
	linkmap.Section
	index int32
}

// findMaps gives each linker map or linker script to the input that it describes.
func findMaps(inputs []*input, files *mapped.Files, paths []string) error {
	for _, path := range paths {
		data, err := files.Open(path)
		if err != nil {
			return err
		}
		m, err := linkmap.Read(data)
		switch {
		case err != nil:
		case len(m.Sections) > 0:
			err = giveMap(inputs, m)
		default:
			err = giveScript(inputs, m.Regions)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

// giveMap gives a linker map to the first input that it matches and that has none yet.
func giveMap(inputs []*input, m linkmap.Map) error {
	refusal := errors.New("every binary has a linker map already")
	for _, in := range inputs {
		if in.linkMap != nil {
			continue
		}
		matched, err := matchMap(in.Binary, m.Sections)
		if err != nil {
			refusal = fmt.Errorf("is not the map of this build of %s: %w", in.path, err)
			continue
		}
		in.linkMap = matched
		if len(m.Regions) > 0 {
			in.regions = m.Regions
		}
		return nil
	}
	return refusal
}

// giveScript gives the regions of a linker script to each input that lies in them and has none yet.
func giveScript(inputs []*input, declared []linkmap.Region) error {
	fits := false
	for _, in := range inputs {
		if !regions.Holds(declared, in.Binary) {
			continue
		}
		fits = true
		if in.regions == nil {
			in.regions = declared
		}
	}
	if !fits {
		return fmt.Errorf("is not the linker script of %s: most of the binary lies outside its memory regions", inputs[0].path)
	}
	return nil
}

// matchMap pairs the loaded sections of a binary with those of a map. A map has
// no build ID, so their addresses and sizes are all that can show it to be stale.
func matchMap(bin *objfile.Binary, sections []linkmap.Section) ([]mapSection, error) {
	var matched []mapSection
	for _, s := range sections {
		if bin.RelativeAddresses && s.Address < bin.BaseAddress {
			s.Address += bin.BaseAddress
		}
		index := sectionNamed(bin, &s)
		if index == none {
			continue
		}
		own := &bin.Sections[index]
		size, slack := bin.LinkedSize(own)
		if own.Address != s.Address || size < s.Size || size-s.Size > slack {
			return nil, fmt.Errorf("%s has %d bytes at %#x in the map, but %d at %#x in the binary", own.Name, s.Size, s.Address, size, own.Address)
		}
		matched = append(matched, mapSection{s, index})
	}
	if len(matched) == 0 {
		return nil, errors.New("they have no section in common")
	}
	return matched, nil
}

// sectionNamed returns the loaded section that has the name of a map's, best at its address, or none.
func sectionNamed(bin *objfile.Binary, s *linkmap.Section) int32 {
	found := int32(none)
	for i := range bin.Sections {
		switch own := &bin.Sections[i]; {
		case !own.Loaded || own.Pseudo || own.Size+own.Zerofill == 0:
		case own.Address == s.Address && (s.Name == "" || s.Name == own.Name || s.Name == own.Segment):
			return int32(i)
		case own.Name == s.Name:
			found = int32(i)
		}
	}
	return found
}

// addMap adds the extents that a linker map gives. An object file is the unit
// that debug info has for nearly all that it describes of it, or else a new one.
func (m *module) addMap(sections []mapSection) {
	var objects intern.Table[format.Unit]
	var spans []interval.Span
	for _, s := range sections {
		for _, in := range s.Inputs {
			object := objects.ID(format.Unit{ModuleID: m.id, Object: srcpath.Clean(in.Object), Archive: srcpath.Clean(in.Archive)})
			pos, room := m.layout.place(s.index, s.Address+in.Offset)
			if room == 0 { // a later part of a split section
				pos, room = m.layout.place(m.layout.sectionFor(s.Address+in.Offset, false), s.Address+in.Offset)
			}
			if room > 0 {
				spans = append(spans, extentSpan(pos, pos+min(room, in.Size), object, format.EvidenceMap))
			}
		}
	}
	if len(spans) == 0 {
		return
	}
	spans = interval.Flatten(nil, spans)
	units := m.describedObjects(spans, len(objects.Values))
	for i, object := range objects.Values {
		if units[i] == none {
			units[i] = m.units.ID(object)
		} else if unit := &m.units.Values[units[i]]; unit.Object == "" {
			unit.Object, unit.Archive = object.Object, object.Archive
		}
	}
	for i := range spans {
		spans[i].ID = units[spans[i].ID]
	}
	m.extents = interval.Flatten(nil, append(spans, m.extents...))
}

// describedObjects returns the unit, or none, of each of the n objects that are the IDs of spans.
func (m *module) describedObjects(spans []interval.Span, n int) []int32 {
	type share struct{ object, unit int32 }
	shares, totals := map[share]uint64{}, make([]uint64, n)
	for _, b := range m.bodies {
		if span, ok := interval.At(spans, b.pos); ok && b.source.unit != none {
			size := max(1, min(b.Size, b.room))
			shares[share{span.ID, b.source.unit}] += size
			totals[span.ID] += size
		}
	}
	units := make([]int32, n)
	for i := range units {
		units[i] = none
	}
	for s, size := range shares {
		if 4*size >= 3*totals[s.object] {
			units[s.object] = s.unit
		}
	}
	return units
}
