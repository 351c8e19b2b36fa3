package querycmd

import (
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/query"
)

// tableForPrograms is nested in JSON, and has a line for each row and part in CSV.
func (e *explanation) tableForPrograms() *table.Table {
	t := &table.Table{Columns: []table.Column{{Key: "topic"}, {Key: "name"}, {Key: "part_of"}, {Key: "bytes"}, {Key: "count"}}}
	findings := []table.Object{}
	for _, f := range e.Findings {
		topic := string(f.Topic)
		for _, row := range f.Rows {
			t.Add(topic, row.Name, nil, row.Bytes, row.Count)
			for _, part := range row.Parts {
				t.Add(topic, part.Name, row.Name, part.Bytes, part.Count)
			}
		}
		findings = append(findings, table.Object{}.With("topic", topic).With("bytes", f.Bytes).
			With("command", e.command(f.Topic, f.Details)).With("advice", f.Advice).With("rows", findingObjects(f.Rows)))
	}
	savings := []table.Object{}
	for _, s := range e.Savings {
		t.Add("savings", string(s.Topic), nil, s.Bytes, 0)
		savings = append(savings, table.Object{}.With("topic", string(s.Topic)).With("setting", s.Setting).With("bytes", s.Bytes).
			With("caveat", s.Caveat).With("command", e.command(s.Topic, s.Details)))
	}
	t.Value = table.Object{}.With("domain", e.selection.Domain.String()).With("total", e.Total).With("stripped_bytes", e.Stripped).
		With("file_bytes", e.File).With("vm_bytes", e.VM).With("compressed_bytes", optionalCell(e.Compressed)).
		With("findings", findings).With("savings", savings).With("missing", e.missing())
	return t
}

func findingObjects(rows []query.FindingRow) []table.Object {
	objects := make([]table.Object, len(rows))
	for i, r := range rows {
		objects[i] = table.Object{}.With("name", r.Name).With("bytes", r.Bytes)
		if r.Count > 0 {
			objects[i] = objects[i].With("count", r.Count)
		}
		if r.Copies > 0 {
			objects[i] = objects[i].With("copies", r.Copies)
		}
		if len(r.Parts) > 0 {
			objects[i] = objects[i].With("parts", findingObjects(r.Parts))
		}
	}
	return objects
}
