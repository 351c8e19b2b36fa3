package firefox

import (
	"math"

	"github.com/binsize/binsize/format"
)

// keeperFrame finds or adds a frame of a function in a dominator tree, for the
// bytes that it keeps alive. It has the same entry in the function table as the
// frames of the function's own bytes, so the call tree shows them as one node.
func (p *profile) keeperFrame(n, parent, category int32) int32 {
	definition := p.Definition(n)
	if p.Base != nil {
		return p.sharedFrame(n, frame{parent, p.callFunc(definition, format.None), 0, category})
	}
	lib := p.Tree.Module(n)
	existing := p.frames.len()
	id := p.sharedFrame(n, frame{parent, p.callFunc(definition, lib), 0, category})
	// This may be the first frame in its file, whose address the profiler needs to ask for the source.
	if address, ok := p.addressIn(moduleFile{lib, definition.Path}); ok && id >= existing {
		p.frames.address[id], p.frames.lib[id] = address, lib
	}
	return id
}

// A moduleFile is a module and the id of a source file's path.
type moduleFile struct{ module, path int32 }

// addressIn returns the address of some code that has a line in a file, and reports whether there is any.
func (p *profile) addressIn(file moduleFile) (int32, bool) {
	if p.lineAddresses == nil {
		p.lineAddresses = findLineAddresses(p.Profile)
	}
	address, ok := p.lineAddresses[file]
	return address, ok
}

func findLineAddresses(p *format.Profile) map[moduleFile]int32 {
	addresses := map[moduleFile]int32{}
	r := &p.Ranges
	for i, line := range r.Line {
		section := &p.Sections[r.SectionID[i]]
		address := section.Address + uint64(r.Start[i])
		if line == 0 || section.Kind != format.SectionCode || !section.Loaded || address > math.MaxInt32 {
			continue
		}
		file := moduleFile{section.ModuleID, r.PathID[i]}
		if _, ok := addresses[file]; !ok {
			addresses[file] = int32(address)
		}
	}
	return addresses
}
