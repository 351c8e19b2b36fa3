package querycmd

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

// A field is a column of a table whose rows are of type R.
type field[R any] struct {
	table.Column
	cell  func(*R) any
	total any // its cell in the footer
}

// A layout turns the rows of top or diff into a table. With a second dimension,
// each row has parts, which are of the same type.
type layout[R any] struct {
	by, thenBy query.Dimension

	sizes    []field[R] // what rows and parts both have
	measures []field[R] // what only rows have
	details  []field[R] // what only rows have, and only programs get, after the file

	item  func(*R) query.Item
	label func(query.Dimension, *R) string // the name that people see
	parts func(*R) []R
	// otherKeys adds the JSON keys that tell what is in the row [other].
	otherKeys func(table.Object, *R) table.Object
}

// table returns the table of rows for an output format. In JSON they follow the leading members.
func (l *layout[R]) table(rows []R, f table.Format, leading table.Object) *table.Table {
	switch {
	case f == table.JSON:
		return &table.Table{Value: leading.With("rows", l.objects(rows))}
	case l.thenBy == "":
		return fill(l.rowFields(), rows)
	case f == table.CSV:
		return l.partsForPrograms(rows)
	}
	return l.partsForPeople(rows)
}

func (l *layout[R]) rowFields() []field[R] { return append(l.fields(l.by, l.measures), l.details...) }

// fields returns the columns for rows of one dimension. Programs get the name
// first. People get it after the numbers, which then line up.
func (l *layout[R]) fields(d query.Dimension, measures []field[R]) []field[R] {
	name := field[R]{Column: table.Column{Key: "name"}, cell: func(r *R) any { return l.item(r).Name }}
	label := field[R]{Column: nameColumn(d), cell: func(r *R) any { return l.label(d, r) }, total: "total"}
	fields := slices.Concat([]field[R]{name}, l.sizes, measures, []field[R]{label})
	if hasFile(d) {
		fields = append(fields, field[R]{Column: fileColumn, cell: func(r *R) any { return fileCell(l.item(r)) }})
	}
	return fields
}

func fill[R any](fields []field[R], rows []R) *table.Table {
	t := &table.Table{}
	for _, f := range fields {
		t.Columns = append(t.Columns, f.Column)
		t.Footer = append(t.Footer, f.total)
	}
	for i := range rows {
		t.Add(cells(fields, &rows[i])...)
	}
	return t
}

func cells[R any](fields []field[R], row *R) []any {
	all := make([]any, len(fields))
	for i, f := range fields {
		all[i] = f.cell(row)
	}
	return all
}

// objects returns the rows as JSON has them, each with its parts.
func (l *layout[R]) objects(rows []R) []table.Object {
	objects := l.flatObjects(l.rowFields(), rows)
	if l.thenBy == "" {
		return objects
	}
	partFields := l.fields(l.thenBy, nil)
	for i := range rows {
		objects[i] = objects[i].With("parts", l.flatObjects(partFields, l.parts(&rows[i])))
	}
	return objects
}

func (l *layout[R]) flatObjects(fields []field[R], rows []R) []table.Object {
	objects := fill(fields, rows).Objects()
	for i := range rows {
		if item := l.item(&rows[i]); item.Name == query.Other {
			objects[i] = l.otherKeys(objects[i].With("hidden_rows", item.Hidden), &rows[i])
		}
	}
	return objects
}

// partsForPrograms has a line for each part, and a column named after each dimension.
func (l *layout[R]) partsForPrograms(rows []R) *table.Table {
	rowNames := l.nameFields(l.by)
	partFields := slices.Concat(l.nameFields(l.thenBy), l.sizes)
	t := fill(slices.Concat(rowNames, partFields), nil)
	for i := range rows {
		parts := l.parts(&rows[i])
		for j := range parts {
			t.Add(slices.Concat(cells(rowNames, &rows[i]), cells(partFields, &parts[j]))...)
		}
	}
	return t
}

func (l *layout[R]) nameFields(d query.Dimension) []field[R] {
	fields := []field[R]{{Column: table.Column{Key: string(d)}, cell: func(r *R) any { return l.item(r).Name }}}
	if hasFile(d) {
		fields = append(fields, field[R]{Column: table.Column{Key: string(d) + "_file"}, cell: func(r *R) any { return l.item(r).File }})
	}
	return fields
}

// partsForPeople lists each row's parts below it, as a tree of two levels.
func (l *layout[R]) partsForPeople(rows []R) *table.Table {
	names := table.Column{Title: nameColumn(l.by).Title + ", " + string(l.thenBy), Kind: table.Name}
	columns := slices.Concat(l.sizes, l.measures, []field[R]{{Column: names, total: "total"}})
	withFiles := hasFile(l.by) || hasFile(l.thenBy)
	if withFiles {
		columns = append(columns, field[R]{Column: fileColumn})
	}
	t := fill(columns, nil)
	add := func(d query.Dimension, row *R, measures []any, prefix string) {
		line := slices.Concat(cells(l.sizes, row), measures, []any{table.Indented{Prefix: prefix, Name: l.label(d, row)}})
		if withFiles && hasFile(d) {
			line = append(line, fileCell(l.item(row)))
		} else if withFiles {
			line = append(line, nil)
		}
		t.Add(line...)
	}
	for i := range rows {
		add(l.by, &rows[i], cells(l.measures, &rows[i]), "")
		parts := l.parts(&rows[i])
		for j := range parts {
			prefix := "├ "
			if j == len(parts)-1 {
				prefix = "└ "
			}
			add(l.thenBy, &parts[j], make([]any, len(l.measures)), prefix)
		}
	}
	return t
}

// optionalCell returns a cell that is empty, or null in JSON, if n has no value.
func optionalCell(n format.Optional[int64]) any {
	if !n.Valid {
		return nil
	}
	return n.Value
}

// blankZero returns a cell that people see as empty if n is zero.
func blankZero(n int64) any {
	if n == 0 {
		return table.Shown{Value: n}
	}
	return n
}
