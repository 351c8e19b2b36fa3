package cli

import (
	"os"
	"path/filepath"
)

// CheckOutput refuses an -o that names one of the inputs (also through a link), or a
// file within an input that is a profile or a .dSYM bundle.
func CheckOutput(output string, inputs ...string) error {
	target, _ := os.Stat(output)
	if output == "-" || target == nil || !target.Mode().IsRegular() {
		return nil // there is no file to lose
	}
	for _, input := range inputs {
		if isFile(input, target) || isInsideInput(input, output, target) {
			return Usagef("-o %s would overwrite the input %s; name another file", output, input)
		}
	}
	return nil
}

func isFile(path string, file os.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, file)
}

// isInsideInput reports whether the output is a table of the profile or the archive
// in folder, or the debug file of the bundle in it.
func isInsideInput(folder, output string, target os.FileInfo) bool {
	if resolved, err := filepath.EvalSymlinks(output); err == nil {
		output = resolved
	}
	name := filepath.Base(output)
	if isFile(filepath.Join(folder, "Contents", "Resources", "DWARF", name), target) {
		return true
	}
	if filepath.Ext(name) != ".parquet" && name != "views.sql" {
		return false
	}
	release := filepath.Dir(output)
	if absolute, err := filepath.Abs(release); err == nil {
		release = absolute
	}
	inArchive := filepath.Join(folder, filepath.Base(filepath.Dir(release)), filepath.Base(release), name)
	return isFile(filepath.Join(folder, name), target) || isFile(inArchive, target)
}
