package attribute

import (
	"context"
	"encoding/hex"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// maxSourceSize leaves room for an amalgamation such as sqlite3.c.
const maxSourceSize = 16 << 20

// sourceFiles collects what is known about the version of each source file
// that was compiled. It is indexed by the id of the file's path.
type sourceFiles []sourceFile

type sourceFile struct {
	path string
	// built is the modification time of the oldest binary that uses the file.
	// It is zero if that is unknown.
	built time.Time

	algorithm, checksum string // from the debug info, if it has one
	// ambiguous says that units were compiled from different files with this
	// path, so that no one text is right for all of them.
	ambiguous bool
}

// add records the source files of a unit. The ids are those of its paths.
func (files *sourceFiles) add(u *debuginfo.Unit, ids []int32, built time.Time) {
	for i, id := range ids {
		if int(id) >= len(*files) {
			*files = append(*files, make(sourceFiles, int(id)+1-len(*files))...)
		}
		f := &(*files)[id]
		if f.path == "" {
			f.path, f.built = strings.ToValidUTF8(u.Paths[i], "\uFFFD"), built
		} else if built.Before(f.built) {
			f.built = built
		}
	}
	for _, c := range u.Checksums {
		f := &(*files)[ids[c.Path]]
		switch {
		case f.algorithm == "":
			f.algorithm, f.checksum = c.Algorithm, string(c.Sum)
		case f.algorithm == c.Algorithm && f.checksum != string(c.Sum):
			f.ambiguous = true
		}
	}
}

// checksums returns the sources table for the files that p refers to.
func (files sourceFiles) checksums(ctx context.Context, p *format.Profile) ([]format.Source, error) {
	used := usedPaths(p)
	rows := make([]format.Source, len(files))
	parallel.For(len(files), func(i int) {
		id, found := slices.BinarySearch(p.Strings, files[i].path)
		if found && used[id] && ctx.Err() == nil {
			rows[i] = files[i].row(p.Strings[id])
		}
	})
	rows = slices.DeleteFunc(rows, func(s format.Source) bool { return s.Checksum == "" })
	slices.SortFunc(rows, func(a, b format.Source) int { return strings.Compare(a.Path, b.Path) })
	return slices.Clone(rows), ctx.Err()
}

// usedPaths reports for each of p's strings whether it is the path of a source file.
func usedPaths(p *format.Profile) []bool {
	used := make([]bool, len(p.Strings))
	for _, column := range [][]int32{p.Ranges.PathID, p.Stacks.CallPathID, p.Functions.PathID} {
		for _, id := range column {
			if id != none {
				used[id] = true
			}
		}
	}
	return used
}

// row returns the file's row in the sources table, or the zero value if its checksum is unknown.
func (f *sourceFile) row(path string) format.Source {
	if f.ambiguous {
		return format.Source{}
	}
	if f.algorithm != "" {
		return format.Source{Path: path, Algorithm: f.algorithm, Checksum: hex.EncodeToString([]byte(f.checksum))}
	}
	text, ok := readUnchangedSince(path, f.built)
	if !ok {
		return format.Source{}
	}
	return format.NewSource(path, text)
}

// readUnchangedSince returns the contents of a local source file, unless it was modified after the given time.
func readUnchangedSince(path string, built time.Time) (text []byte, ok bool) {
	// The path comes from a binary, so it may name a pipe, a device, or a share on another machine.
	if !srcpath.IsLocal(path) {
		return nil, false
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxSourceSize || info.ModTime().After(built) {
		return nil, false
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	text = make([]byte, info.Size())
	_, err = io.ReadFull(file, text)
	return text, err == nil
}
