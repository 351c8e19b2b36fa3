package cli

import (
	"os"
	"path/filepath"

	"github.com/binsize/binsize/format"
)

// CheckOutput refuses an -o that names one of the inputs under any name, or a
// file within an input that is a profile or a .dSYM bundle.
func CheckOutput(output string, inputs ...string) error {
	target, err := os.Stat(output)
	if output == "-" || err != nil || !target.Mode().IsRegular() {
		return nil // there is no file to lose
	}
	for _, input := range inputs {
		if isFile(input, target) || holdsInput(input, output, target) {
			return Usagef("-o %s would overwrite the input %s; name another file", output, input)
		}
	}
	return nil
}

// ProfiledFiles returns the binaries and the debug files that modules were made
// from. A profile may have moved along with them, so each also counts under
// its own name beside the profile.
func ProfiledFiles(profile string, modules []format.Module) []string {
	var paths []string
	for _, m := range modules {
		for _, path := range []string{m.Path, m.DebugPath} {
			if path != "" {
				paths = append(paths, path, filepath.Join(filepath.Dir(filepath.Clean(profile)), filepath.Base(path)))
			}
		}
	}
	return paths
}

func isFile(path string, file os.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, file)
}

// holdsInput reports whether the output is a table of the profile or the archive
// in folder, or the debug file of the bundle in it.
func holdsInput(folder, output string, target os.FileInfo) bool {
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
