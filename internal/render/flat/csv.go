package flat

import (
	"bufio"
	"slices"
	"strconv"
	"strings"

	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/render/view"
)

func (l layout) csvHeader() string {
	header := strings.Join(l.textColumns(), ",") + ",line,address,file_offset,size"
	if l.dominators {
		header += ",retained_bytes"
	}
	return header + "\n"
}

// WriteCSV writes the table as RFC 4180 specifies, except that lines end in a bare newline.
//
// Most names repeat those of the previous row, so it reuses each column's last
// cell. encoding/csv would scan every name again.
func WriteCSV(w *bufio.Writer, v *view.View) error {
	l := layoutOf(v)
	if _, err := w.WriteString(l.csvHeader()); err != nil {
		return err
	}
	var lastTexts, cells [len(textColumns)]string
	var line []byte
	for r := range records(v) {
		line = line[:0]
		texts := r.texts()
		for i, text := range texts[:len(l.textColumns())] {
			if text != lastTexts[i] {
				lastTexts[i], cells[i] = text, csvCell(text)
			}
			line = append(line, cells[i]...)
			line = append(line, ',')
		}
		if r.Line != 0 {
			line = strconv.AppendInt(line, int64(r.Line), 10)
		}
		line = append(line, ',')
		if r.Address != nil {
			line = strconv.AppendUint(append(line, "0x"...), *r.Address, 16)
		}
		line = append(line, ',')
		if r.FileOffset != nil {
			line = strconv.AppendInt(line, *r.FileOffset, 10)
		}
		line = append(line, ',')
		line = strconv.AppendInt(line, r.Size, 10)
		if l.dominators {
			line = append(line, ',')
		}
		if r.RetainedBytes != nil {
			line = strconv.AppendInt(line, *r.RetainedBytes, 10)
		}
		line = append(line, '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// csvCell quotes all text, whether RFC 4180 requires it or not. DuckDB guesses
// from the first rows whether a file uses quotes, and in locales whose list
// separator is a semicolon, spreadsheets split unquoted text at semicolons.
func csvCell(text string) string {
	if text == "" {
		return ""
	}
	return `"` + strings.ReplaceAll(escape.Spreadsheet(text), `"`, `""`) + `"`
}

// RecognizeCSV reports whether a file that starts with head was written by [WriteCSV].
// A spreadsheet that saves the table again does not quote the first cell.
func RecognizeCSV(head []byte) bool {
	return slices.ContainsFunc(layouts, func(l layout) bool {
		rows, ok := strings.CutPrefix(string(head), l.csvHeader())
		return ok && (rows == "" || rows[0] == '"')
	})
}
