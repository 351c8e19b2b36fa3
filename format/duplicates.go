package format

// Duplicates has one row per copy of a function or of read-only data that a module
// holds more than once. It is ordered by class, and within a class by section and start.
type Duplicates struct {
	Class     []int32 `column:"class,delta"` // the same for all copies of one thing, counted from 0
	SectionID []int32 `column:"section_id,refers=sections,dictionary"`
	Start     []int64 `column:"start,delta"` // within the section
	Size      []int64 `column:"size,dictionary"`

	// Fold numbers the groups within a class that a linker's code folding would each merge
	// into one copy. It is None for a copy that would stay on its own.
	Fold []int32 `column:"fold,none,dictionary"`
	// SafeFold is the same for folding that keeps the addresses which a program may compare distinct.
	SafeFold []int32 `column:"safe_fold,none,dictionary"`
}

// Len returns the number of rows.
func (t *Duplicates) Len() int { return len(t.Class) }
