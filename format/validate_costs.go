package format

import "math"

// checkCosts checks the compressed sizes of the sections, and that the table of costs divides them among the runs.
func (p *Profile) checkCosts() error {
	t := &p.Costs
	for i := 1; i < t.Len(); i++ {
		if t.SectionID[i] < t.SectionID[i-1] {
			return rowError("costs", i, "it is out of order")
		}
	}
	remaining := int64(math.MaxInt64) // so that no sum of bytes overflows
	for id := range p.Sections {
		s := &p.Sections[id]
		switch size := s.CompressedSize; {
		case size.Valid != p.Sections[0].CompressedSize.Valid:
			return rowError("sections", id, "compressed_size is null in only some sections")
		case size.Value > remaining, size.Value > 0 && s.Size == 0:
			return rowError("sections", id, "compressed_size %d is out of range", size.Value)
		}
		remaining -= s.CompressedSize.Value
		if err := p.checkSectionCosts(id); err != nil {
			return err
		}
	}
	return nil
}

func (p *Profile) checkSectionCosts(id int) error {
	s, costs := &p.Sections[id], p.Costs.OfSection(int32(id))
	if len(costs) == 0 {
		return nil
	}
	runs := 0
	for range p.Ranges.Runs(int32(id)) {
		runs++
	}
	if runs != len(costs) {
		return rowError("sections", id, "%q has %d runs, but %d costs", s.Name, runs, len(costs))
	}
	remaining := s.CompressedSize.Value
	for _, cost := range costs {
		remaining -= cost
		if remaining < 0 {
			break
		}
	}
	if remaining != 0 {
		return rowError("sections", id, "the costs of %q do not add up to its compressed_size", s.Name)
	}
	return nil
}
