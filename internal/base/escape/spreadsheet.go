package escape

import "strings"

// Spreadsheet is [Terminal] for a cell of a CSV file. It also puts an apostrophe
// before text that a spreadsheet would run as a formula. It does not add the
// quotes that CSV may need.
func Spreadsheet(s string) string {
	s = Terminal(s)
	trimmed := strings.TrimLeft(s, " ")
	if trimmed != "" && strings.IndexByte("=+-@", trimmed[0]) >= 0 {
		return "'" + s
	}
	return s
}
