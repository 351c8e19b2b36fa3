package symsrv

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// layout is a set of ways to name files on a server.
type layout uint8

const (
	layoutPDB        layout = 1 << iota // Microsoft's, for PE
	layoutSSQP                          // Microsoft's Simple Symbol Query Protocol, for ELF and Mach-O
	layoutBreakpad                      // for any format
	layoutMozilla                       // ELF debug files beside Breakpad's
	layoutDebuginfod                    // for ELF

	anyLayout = layoutPDB | layoutSSQP | layoutBreakpad | layoutMozilla | layoutDebuginfod
)

// file is a debug file that servers may have. Its names are slash-separated,
// and no element of one can lead out of a folder.
type file struct {
	layout layout
	label  string   // for progress reports
	names  []string // the first is also its name in the cache
}

// filesOf returns the debug files of a module, those that tell the most first.
func filesOf(m format.Module) []file {
	var files []file
	name := srcpath.Base(cmp.Or(m.DebugName, m.Name))
	if isHex(m.BuildID) {
		label, id := cmp.Or(name, m.BuildID)+" debug info", m.BuildID
		switch m.Format {
		case "elf":
			padded := id + strings.Repeat("0", max(0, 40-len(id)))
			files = append(files,
				file{layoutDebuginfod, label, []string{"buildid/" + id + "/debuginfo"}},
				file{layoutSSQP, label, []string{"_.debug/elf-buildid-sym-" + padded + "/_.debug"}})
		case "macho":
			files = append(files, file{layoutSSQP, label, []string{"_.dwarf/mach-uuid-sym-" + id + "/_.dwarf"}})
		}
	}
	if !isPlainName(name) || !isHex(m.DebugID) {
		return files
	}
	// Servers differ on the case of the age, which ends the ID.
	inFolder := func(leaves ...string) (names []string) {
		for _, leaf := range leaves {
			names = append(names, path.Join(name, m.DebugID, leaf))
			if upper := strings.ToUpper(m.DebugID); upper != m.DebugID {
				names = append(names, path.Join(name, upper, leaf))
			}
		}
		return names
	}
	symbols := name + ".sym"
	if ext := path.Ext(name); m.Format == "pe" && strings.EqualFold(ext, ".pdb") {
		files = append(files, file{layoutPDB, name, inFolder(name, name[:len(name)-1]+"_")})
		symbols = strings.TrimSuffix(name, ext) + ".sym"
	} else if m.Format == "elf" {
		files = append(files, file{layoutMozilla, name + ".dbg", inFolder(name + ".dbg.gz")})
	}
	return append(files, file{layoutBreakpad, symbols, inFolder(symbols, symbols+".gz")})
}

// StorePaths returns where a folder in Microsoft's or Breakpad's layout has the
// debug files of a module that need no unpacking.
func StorePaths(dir string, m format.Module) []string {
	var paths []string
	for _, f := range filesOf(m) {
		for _, name := range f.names {
			if f.layout&(layoutPDB|layoutBreakpad) != 0 && !strings.HasSuffix(name, "_") {
				paths = append(paths, filepath.Join(dir, filepath.FromSlash(name)))
			}
		}
	}
	return paths
}

func isHex(id string) bool {
	return id != "" && len(id) <= 128 && strings.Trim(id, "0123456789abcdefABCDEF") == ""
}

// isPlainName reports whether a name from a binary is one ordinary path element.
func isPlainName(name string) bool {
	return len(name) <= 240 && utf8.ValidString(name) && filepath.IsLocal(name) &&
		strings.Trim(name, ". ") != "" && // Windows drops both from the end
		!strings.ContainsAny(name, `/\:`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// escaped returns the elements of a name as a URL has them.
func escaped(name string) []string {
	elements := strings.Split(name, "/")
	for i, element := range elements {
		// Object stores read a plus sign as a space, and libstdc++ has two.
		elements[i] = strings.ReplaceAll(url.PathEscape(element), "+", "%2B")
	}
	return elements
}
