package format

// checkCopies checks the table of duplicates, as far as it is loaded.
func (p *Profile) checkCopies() error {
	t := &p.Duplicates
	previous := int32(None)
	for i, class := range t.Class {
		if class != previous && class != previous+1 {
			return rowError("duplicates", i, "its class is %d, which does not follow %d", class, previous)
		}
		previous = class
	}
	if p.Sections == nil || t.Start == nil || t.Size == nil {
		return nil
	}
	covered := make([]int64, len(p.Sections))
	for i, id := range t.SectionID {
		room := p.Sections[id].Size
		if t.Size[i] == 0 || t.Size[i] > room-t.Start[i] {
			return rowError("duplicates", i, "it is empty, or reaches beyond its section")
		}
		if t.Size[i] > room-covered[id] {
			return rowError("duplicates", i, "the copies in its section overlap")
		}
		covered[id] += t.Size[i]
	}
	return nil
}
