package convert

import (
	"bufio"
	"strconv"
	"strings"

	"github.com/binsize/binsize/internal/cli/table"
)

// writeCSV writes the flat table as RFC 4180 has it, but with plain newlines.
// Most names repeat those of the row before, so it keeps each column's last
// cell, where encoding/csv would scan every name again.
func writeCSV(w *bufio.Writer, v *view) error {
	_, _ = w.WriteString(strings.Join(textColumns[:], ",") + ",line,address,file_offset,size\n")
	var last, cells [len(textColumns)]string
	var line []byte
	for r := range v.records() {
		line = line[:0]
		for i, text := range r.texts() {
			if text != last[i] {
				last[i], cells[i] = text, csvCell(text)
			}
			line = append(append(line, cells[i]...), ',')
		}
		if r.Line != 0 {
			line = strconv.AppendInt(line, int64(r.Line), 10)
		}
		if line = append(line, ','); r.Address != nil {
			line = strconv.AppendUint(append(line, "0x"...), *r.Address, 16)
		}
		if line = append(line, ','); r.FileOffset != nil {
			line = strconv.AppendInt(line, *r.FileOffset, 10)
		}
		line = append(strconv.AppendInt(append(line, ','), r.Size, 10), '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// csvCell quotes all text. DuckDB guesses from the first rows whether a file has
// quotes, and where the list separator is a semicolon, a spreadsheet would start a new cell at one.
func csvCell(text string) string {
	if text == "" {
		return ""
	}
	return `"` + strings.ReplaceAll(table.CSVText(text), `"`, `""`) + `"`
}
