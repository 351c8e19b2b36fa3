package selection

import "github.com/binsize/binsize/internal/analysis/graph"

// RetainColumns is what [Selection.Retain] reads.
var RetainColumns = graph.RemovalColumns

// CheckGraph returns an error unless each module that the options took anything
// from has a reference graph. If they took nothing, every module must have one.
func (s *Selection) CheckGraph() error {
	if s.taken == nil || s.taken.None() {
		return graph.Check(s.Profile)
	}
	return graph.CheckRanges(s.Profile, s.takes)
}

// Retain widens the selection to all that would go if it were removed, so that
// its total is its retained size. What is removed does not depend on the domain:
// a function has no bytes in RAM, but may retain some.
func (s *Selection) Retain() error {
	if err := s.CheckGraph(); err != nil {
		return err
	}
	if s.taken == nil {
		return nil
	}
	removal := graph.New(s.Profile).Without(s.Marks())
	for i, bytes := range s.Profile.RangeBytes(s.Domain) {
		if removal.Retains(i) {
			s.Bytes[i] = bytes
			s.taken.Set(uint(i))
		}
	}
	s.Total = sum(s.Bytes)
	return nil
}
