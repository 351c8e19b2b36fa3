package selection

// Marks returns which ranges the options took, including those that have no bytes in the domain.
func (s *Selection) Marks() []bool {
	marks := make([]bool, len(s.Bytes))
	for i := range marks {
		marks[i] = s.dropped == nil || !s.dropped[i]
	}
	return marks
}
