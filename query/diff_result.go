package query

import "github.com/binsize/binsize/format"

// Change is a size in an old build and in a new one.
type Change struct{ Old, New int64 }

// Delta returns the growth, which is negative if the size shrank.
func (c Change) Delta() int64 { return c.New - c.Old }

// Status says what happened to a row between two builds.
type Status string

// The statuses.
const (
	Added     Status = "added"
	Removed   Status = "removed"
	Grew      Status = "grew"
	Shrank    Status = "shrank"
	Unchanged Status = "unchanged"
	// Moved is the status of a function or object that is in another file, whether or not its size
	// changed. It is also that of any other row whose change comes mostly from such moves.
	Moved Status = "moved"
)

// DiffResult is the answer of [Diff].
type DiffResult struct {
	By, ThenBy Dimension
	Sort       Measure
	Domain     format.Domain
	Total      Change
	Rows       []DiffRow // largest change first; they add up to Total

	// These are the same selection in other domains. Download is null unless both profiles have compressed sizes.
	File, Stripped, Memory Change
	Download               format.Optional[Change]
	// DownloadIsEstimate says that Download is not from the real sizes of packages.
	DownloadIsEstimate bool
	// Warnings are sentences about what makes the builds unlike, such as that only one is stripped. Show them first.
	Warnings []string

	// Tally sums up all rows by their status, including those that the limit hides.
	Tally map[Status]Tally
	// MostInlined is the function whose inlined copies grew the most, even if the
	// limit hides it. It is nil unless rows are by function and some copies grew.
	MostInlined            *DiffRow
	OldMatches, NewMatches []Match
}

// Move is the files in which the old build and the new one have the same code.
type Move struct {
	From, To         string
	FromRoot, ToRoot string // the folders that hold each build's sources, like [Item.Root]
}

// Tally is a number of rows, and the sum of their changes.
type Tally struct {
	Rows  int
	Delta int64
}

// DiffRow is the change of one name.
type DiffRow struct {
	Item
	Change
	Status        Status
	Uncategorised Change // in the row [Other]: the bytes that are in no category
	// OldName is the row's name in the old build if that is another: a dependency with
	// its old version, a renamed section or module, or a function that has no real name.
	OldName string
	// MovedBytes is the part of the change that comes from functions and objects that
	// moved between files. It is negative if more left the row than came to it.
	MovedBytes int64
	// Move is set if the status is [Moved] or MovedBytes is not zero. Of several moves it is the largest.
	Move Move

	// By function, these are the bytes of its inlined copies and their number.
	// They are zero in the row [Other], where nested copies would count twice.
	Inlined, CallSites Change

	// RetainedDelta is set with [MeasureRetained]. It is the change with each added or
	// removed symbol charged to the caller that brought it in. These also add up to the total.
	RetainedDelta int64
	// Paths are the references that brought in the most of that code, or that did in
	// the old build if the row shrank. Each leads from a caller to a symbol that only one build has.
	Paths []Path

	Parts []DiffRow // they divide the row by ThenBy, and add up to its Change
}
