package pe

import (
	"bytes"
	"cmp"
	"debug/pe"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// mergedTable is a table that the linker merged into another section. It has the name
// that its section had in the object files.
type mergedTable struct {
	name   string
	lo, hi int64 // file offsets
}

// splitSections fills the binary's Sections, and makes each merged table a section of
// its own. The parts of one section share its name as their Segment.
func (p *imageFile) splitSections() {
	parts := p.findParts()
	slices.SortStableFunc(parts, func(a, b mergedTable) int { return cmp.Compare(a.lo, b.lo) })
	for i := range p.sections {
		s := &p.sections[i]
		s.first = int32(len(p.bin.Sections))
		rest := s.Section
		ordinary, end := s.Kind == format.SectionCode || s.Kind == format.SectionData, s.FileOffset+s.Size
		for j, part := range parts {
			if ordinary && part.name != s.Name && part.lo >= rest.FileOffset && part.hi <= end {
				next := end
				if j+1 < len(parts) {
					next = min(end, parts[j+1].lo)
				}
				if p.isAlignment(part.hi, next) {
					part.hi = next
				}
				p.splitOff(&rest, part.lo, s.Name, s.Kind)
				p.splitOff(&rest, part.hi, part.name, coffSectionKind(part.name, 0))
			}
		}
		if rest.Size+rest.Zerofill > 0 {
			p.bin.Sections = append(p.bin.Sections, rest)
		}
		s.end = int32(len(p.bin.Sections))
	}
}

// isAlignment reports whether there are only a few zeros between two file offsets.
func (p *imageFile) isAlignment(lo, hi int64) bool {
	var zeros [15]byte
	return lo <= hi && bytes.HasPrefix(zeros[:], p.bin.Data[lo:hi])
}

// splitOff removes the bytes before a file offset from rest, and makes a section of them.
func (p *imageFile) splitOff(rest *objfile.Section, end int64, name string, kind format.SectionKind) {
	head := *rest
	head.Name, head.Kind, head.Size, head.Zerofill = name, kind, end-rest.FileOffset, 0
	if head.Size > 0 {
		p.bin.Sections = append(p.bin.Sections, head)
	}
	rest.FileOffset, rest.Address, rest.Size = end, rest.Address+uint64(head.Size), rest.Size-head.Size
}

func (p *imageFile) findParts() []mergedTable {
	var parts []mergedTable
	for _, table := range []struct {
		name      string
		directory pe.DataDirectory
	}{
		{".edata", p.directories[pe.IMAGE_DIRECTORY_ENTRY_EXPORT]},
		{".rsrc", p.directories[pe.IMAGE_DIRECTORY_ENTRY_RESOURCE]},
		{".pdata", p.directories[pe.IMAGE_DIRECTORY_ENTRY_EXCEPTION]},
		{".reloc", p.directories[pe.IMAGE_DIRECTORY_ENTRY_BASERELOC]},
		{".edata", p.hybrid.exports},
		{".pdata", p.hybrid.functions},
	} {
		if c := p.table(table.directory); c.Len() > 0 {
			parts = append(parts, mergedTable{table.name, int64(c.Pos()), int64(c.Pos() + c.Len())})
		}
	}
	// No directory gives the extent of these. Metadata reports what is broken in them.
	var imports, delayed objfile.Metadata
	_, _ = p.importMetadata(&imports), p.delayImportMetadata(&delayed)
	parts = append(parts, p.runs(".idata", imports.Entries)...)
	for _, part := range p.runs(".didat", delayed.Entries) {
		const descriptorSize = 32 // a shorter run is a library's name, which MSVC keeps among other strings
		if part.hi-part.lo >= descriptorSize {
			parts = append(parts, part)
		}
	}
	return append(parts, p.runs(".xdata", p.unwindInfos())...)
}

// runs joins the entries of a table that have only alignment padding between them.
// It returns nothing for a table that is scattered among other data.
func (p *imageFile) runs(name string, entries []objfile.Entry) []mergedTable {
	const maxRuns = 8
	slices.SortFunc(entries, func(a, b objfile.Entry) int { return cmp.Compare(a.FileOffset, b.FileOffset) })
	var parts []mergedTable
	for _, e := range entries {
		lo, hi := e.FileOffset, e.FileOffset+e.Size
		if len(parts) > 0 {
			last := &parts[len(parts)-1]
			if lo <= last.hi || p.isAlignment(last.hi, lo) {
				last.hi = max(last.hi, hi)
				continue
			}
		}
		parts = append(parts, mergedTable{name, lo, hi})
		if len(parts) > maxRuns {
			return nil
		}
	}
	return parts
}
