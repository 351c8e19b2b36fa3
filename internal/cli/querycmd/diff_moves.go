package querycmd

import (
	"slices"

	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

var oldNameField = field[query.DiffRow]{Column: table.Column{Key: "old_name"}, cell: func(r *query.DiffRow) any { return nullIfEmpty(r.OldName) }}

// originFields say in JSON what a row was called in the old build, and what moved.
var originFields = []field[query.DiffRow]{
	oldNameField,
	{Column: table.Column{Key: "moved_bytes"}, cell: func(r *query.DiffRow) any { return r.MovedBytes }},
	{Column: table.Column{Key: "moved_from"}, cell: func(r *query.DiffRow) any { return nullIfEmpty(r.Move.From) }},
	{Column: table.Column{Key: "moved_to"}, cell: func(r *query.DiffRow) any { return nullIfEmpty(r.Move.To) }},
}

func nullIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// addMoveColumns adds the columns that tell people what moved, as far as any row has something to show in them.
func addMoveColumns(l *layout[query.DiffRow], rows []query.DiffRow) {
	type row = query.DiffRow
	if !hasFile(l.by) && slices.ContainsFunc(rows, func(r row) bool { return r.MovedBytes != 0 }) {
		column := table.Column{Title: "Moved", Kind: table.Change}
		l.sizes = append(l.sizes, field[row]{Column: column, cell: func(r *row) any { return blankZero(r.MovedBytes) }})
	}
	// A row needs only the end of a move that is not its own file.
	addEnd := func(title string, end func(*row) string, isOtherEnd func(*row) bool) {
		cell := func(r *row) any {
			if r.Status != query.Moved || !isOtherEnd(r) {
				return nil
			}
			return end(r)
		}
		if slices.ContainsFunc(rows, func(r row) bool { return cell(&r) != nil }) {
			l.details = append(l.details, field[row]{Column: table.Column{Title: title, Kind: table.Path}, cell: cell})
		}
	}
	hasLeft := func(r *row) bool { return r.MovedBytes < 0 || r.New == 0 }
	addEnd("From", func(r *row) string { return shortPath(r.Move.FromRoot, r.Move.From) }, func(r *row) bool { return !hasLeft(r) })
	addEnd("To", func(r *row) string { return shortPath(r.Move.ToRoot, r.Move.To) }, hasLeft)
}
