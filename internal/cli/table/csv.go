package table

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"github.com/binsize/binsize/internal/base/escape"
)

func (t *Table) writeCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	shown := t.keyedColumns()
	record := make([]string, len(shown))
	for i, c := range shown {
		record[i] = escape.Spreadsheet(t.Columns[c].Key)
	}
	if err := out.Write(record); err != nil {
		return err
	}
	for _, row := range t.Rows {
		for i, c := range shown {
			switch v := exact(row[c]).(type) {
			case nil:
				record[i] = ""
			case string:
				record[i] = escape.Spreadsheet(v)
			case []string:
				record[i] = escape.Spreadsheet(strings.Join(v, "; "))
			default:
				record[i] = fmt.Sprint(v)
			}
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
