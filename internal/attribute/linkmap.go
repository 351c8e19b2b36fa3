package attribute

import (
	"errors"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/regions"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/linkmap"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// linkerOutput is what a linker map or a linker script says about a binary. Either field may be empty.
type linkerOutput struct {
	sections []mapSection
	regions  []linkmap.Region
}

// mapSection is a section of a linker map, and the index of the binary's section that it describes.
type mapSection struct {
	linkmap.Section
	index int32
}

// useMap takes what a linker map says, if it is that of the binary.
func (linked *linkerOutput) useMap(bin binary, m linkmap.Map) error {
	if linked.sections != nil {
		return errors.New("every binary has a linker map already")
	}
	sections, err := matchSections(bin.Binary, m.Sections)
	if err != nil {
		return fmt.Errorf("is not the map of this build of %s: %w", bin.file.path, err)
	}
	linked.sections = sections
	if len(m.Regions) > 0 {
		linked.regions = m.Regions
	}
	return nil
}

// useScript takes the regions of a linker script, if the binary lies in them and has none yet.
func (linked *linkerOutput) useScript(bin binary, declared []linkmap.Region) error {
	if !regions.Holds(declared, bin.Binary) {
		return fmt.Errorf("is not the linker script of %s: most of the binary lies outside its memory regions", bin.file.path)
	}
	if linked.regions == nil {
		linked.regions = declared
	}
	return nil
}

// matchSections pairs the loaded sections of a binary with those of a map. A map has
// no build ID, so only their addresses and sizes can show that it is from another build.
func matchSections(bin *objfile.Binary, sections []linkmap.Section) ([]mapSection, error) {
	var matched []mapSection
	for _, s := range sections {
		if bin.RelativeAddresses && s.Address < bin.BaseAddress {
			s.Address += bin.BaseAddress
		}
		index := sectionNamed(bin, &s)
		if index == none {
			continue
		}
		actual := &bin.Sections[index]
		size, slack := bin.LinkedSize(actual)
		if actual.Address != s.Address || size < s.Size || size-s.Size > slack {
			return nil, fmt.Errorf("%s has %d bytes at %#x in the map, but %d at %#x in the binary", actual.Name, s.Size, s.Address, size, actual.Address)
		}
		matched = append(matched, mapSection{s, index})
	}
	if len(matched) == 0 {
		return nil, errors.New("they have no section in common")
	}
	return matched, nil
}

// sectionNamed returns the index of the binary's loaded section that has the name
// of a map's section, or none. It prefers one at the same address.
func sectionNamed(bin *objfile.Binary, s *linkmap.Section) int32 {
	found := int32(none)
	for i := range bin.Sections {
		actual := &bin.Sections[i]
		if !actual.Loaded || actual.Pseudo || actual.Size+actual.Zerofill == 0 {
			continue
		}
		switch {
		case actual.Address == s.Address && (s.Name == "" || s.Name == actual.Name || s.Name == actual.Segment):
			return int32(i)
		case actual.Name == s.Name:
			found = int32(i)
		}
	}
	return found
}

// addMapExtents adds an extent for each input section in a linker map. If the
// debug info already has a unit for an object file, the extents go to that unit.
func addMapExtents(b *builder.Builder, m *module, extents unitExtents, sections []mapSection, debug *debugInfo) unitExtents {
	var objects intern.Table[format.Unit]
	var byObject []interval.Span // the ID of a span is an index in objects
	for _, s := range sections {
		for _, in := range s.Inputs {
			object := objects.ID(format.Unit{ModuleID: m.id, Object: srcpath.Clean(in.Object), Archive: srcpath.Clean(in.Archive)})
			address := s.Address + in.Offset
			at := m.placeAddress(s.index, address)
			if !at.valid() { // it may lie in a later part of a section that was split
				at = m.placeAddress(m.likeliestSection(address, false), address)
			}
			if at.valid() {
				byObject = append(byObject, interval.Span{Lo: at.pos, Hi: at.endFor(in.Size), ID: object})
			}
		}
	}
	if len(byObject) == 0 {
		return extents
	}
	byObject = interval.Flatten(nil, byObject)

	units := describedUnits(byObject, len(objects.Values), debug)
	for i, object := range objects.Values {
		if units[i] == none {
			units[i] = b.UnitID(object)
		} else if b.Unit(units[i]).Object == "" {
			b.SetObject(units[i], object.Object, object.Archive)
		}
	}
	spans := make([]interval.Span, 0, len(byObject)+len(extents))
	for _, s := range byObject {
		spans = append(spans, newExtent(s.Lo, s.Hi, units[s.ID], format.EvidenceMap))
	}
	return interval.Flatten(nil, append(spans, extents...))
}

// describedUnits returns the unit that the debug info has for each object file,
// or none. That unit must have at least three quarters of the object's described
// bytes, which it does not if the object is the output of link-time optimisation.
func describedUnits(byObject []interval.Span, objectCount int, debug *debugInfo) []int32 {
	type pair struct{ object, unit int32 }
	sizes := map[pair]uint64{}
	totals := make([]uint64, objectCount)
	for _, body := range debug.bodies {
		span, ok := interval.At(byObject, body.pos)
		if ok && body.unit.id != none {
			size := max(1, body.endFor(body.Size)-body.pos)
			sizes[pair{span.ID, body.unit.id}] += size
			totals[span.ID] += size
		}
	}
	units := slices.Repeat([]int32{none}, objectCount)
	for p, size := range sizes {
		if 4*size >= 3*totals[p.object] {
			units[p.object] = p.unit
		}
	}
	return units
}
