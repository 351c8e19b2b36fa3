package checkout

import (
	"bytes"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// State says whether a local file is the one that was compiled.
type State string

// The states of a source file.
const (
	Current   State = "current"   // it matches the profile's checksum
	Unchecked State = "unchecked" // the profile has no checksum for it
	Changed   State = "changed"   // it differs from the file that was compiled
	Missing   State = "missing"   // there is no such text file on this machine
)

// File is the local copy of a source file.
type File struct {
	Path  string // where it was looked for on this machine
	State State
	// Text has no byte-order mark. It is empty if the file is changed or missing,
	// because its lines would not be the ones that the profile refers to.
	Text string
}

// Read reads the local copy of the file that p calls path, and checks it against p.Sources.
func Read(p *format.Profile, mappings []Mapping, path string) File {
	file := File{Path: Path(mappings, path), State: Missing}
	data, ok := readRegular(file.Path)
	if !ok {
		return file
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return file
	}
	source, hasChecksum := p.Source(path)
	switch {
	case !hasChecksum:
		file.State, file.Text = Unchecked, string(text)
	case matchesAnyForm(source, data):
		file.State, file.Text = Current, string(text)
	default:
		file.State = Changed
	}
	return file
}

// matchesAnyForm reports whether data has the checksum, either as it is or with
// other line ends or byte-order mark. Git and editors change those without moving any line.
func matchesAnyForm(source format.Source, data []byte) bool {
	if source.Matches(data) {
		return true
	}
	bom := []byte("\ufeff")
	unix := bytes.ReplaceAll(bytes.TrimPrefix(data, bom), []byte("\r\n"), []byte("\n"))
	windows := bytes.ReplaceAll(unix, []byte("\n"), []byte("\r\n"))
	for _, form := range [][]byte{unix, windows} {
		if source.Matches(form) || source.Matches(slices.Concat(bom, form)) {
			return true
		}
	}
	return false
}

// maxSource is the size of the largest file to read. It allows for an amalgamation such as sqlite3.c.
const maxSource = 16 << 20

// readRegular reads a regular file. The path comes from a binary, so it may name
// a pipe, a device or a share on another machine, none of which is opened.
func readRegular(path string) ([]byte, bool) {
	if !srcpath.IsLocal(path) {
		return nil, false
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxSource {
		return nil, false
	}
	data, err := os.ReadFile(path)
	return data, err == nil
}
