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
	shown := t.columns(Column.key)
	record := make([]string, len(shown))
	for i, c := range shown {
		record[i] = CSVText(t.Columns[c].Key)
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
				record[i] = CSVText(v)
			case []string:
				record[i] = CSVText(strings.Join(v, "; "))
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

// CSVText returns s as one line that neither a terminal nor a spreadsheet will
// run: what would start a formula gets an apostrophe before it. It does not
// add the quotes that CSV may need.
func CSVText(s string) string {
	s = escape.Terminal(s)
	if rest := strings.TrimLeft(s, " "); rest != "" && strings.IndexByte("=+-@", rest[0]) >= 0 {
		return "'" + s
	}
	return s
}
