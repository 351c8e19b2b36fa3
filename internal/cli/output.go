package cli

import (
	"os"
	"path/filepath"
)

// CheckOutput refuses an -o that names one of the inputs, or a file in a profile among them.
func CheckOutput(output string, inputs ...string) error {
	if output == "-" || !sameFile(output, output) {
		return nil
	}
	for _, input := range inputs {
		if sameFile(input, output) || sameFile(input, filepath.Dir(output)) && isTable(output) {
			return Usagef("-o %s would overwrite the input %s; name another file", output, input)
		}
	}
	return nil
}

func isTable(path string) bool {
	return filepath.Ext(path) == ".parquet" || filepath.Base(path) == "views.sql"
}

func sameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}
