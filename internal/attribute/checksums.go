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
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// maxSourceSize leaves room for an amalgamation such as sqlite3.c.
const maxSourceSize = 16 << 20

// sourceFiles collects, across all modules, what is known about the source files that were compiled.
type sourceFiles struct {
	spellings srcpath.Spellings
	byPathID  []sourceFile
}

type sourceFile struct {
	path string
	// built is the modification time of the oldest binary that uses the file.
	// It is zero if that is unknown.
	built time.Time

	algorithm, sum string // from the debug info, if it has them; the sum is raw bytes
	// ambiguous says that units were compiled from different files with this
	// path, so that no one text is right for all of them.
	ambiguous bool
}

// unifySpellings gives each file one path in all the units, and in those of earlier modules.
func (files *sourceFiles) unifySpellings(units []*debuginfo.Unit) {
	files.spellings.Unify(func(yield func(*string) bool) {
		for _, u := range units {
			if !yield(&u.Source) {
				return
			}
			for i := range u.Paths {
				if !yield(&u.Paths[i]) {
					return
				}
			}
		}
	})
}

// add records the source files of a module that was built by the given time.
func (files *sourceFiles) add(b *builder.Builder, units []*debugUnit, built time.Time) {
	for _, u := range units {
		for _, id := range u.pathIDs {
			for len(files.byPathID) <= int(id) {
				files.byPathID = append(files.byPathID, sourceFile{})
			}
			f := &files.byPathID[id]
			if f.path == "" || built.Before(f.built) {
				f.path, f.built = strings.Clone(b.Path(id)), built // the copy does not keep a member in memory
			}
		}
		for _, c := range u.Checksums {
			files.byPathID[u.pathIDs[c.Path]].addChecksum(c)
		}
	}
}

func (f *sourceFile) addChecksum(c debuginfo.Checksum) {
	switch {
	case f.algorithm == "":
		f.algorithm, f.sum = c.Algorithm, string(c.Sum)
	case f.algorithm == c.Algorithm && f.sum != string(c.Sum):
		f.ambiguous = true
	}
}

// checksums returns the sources table for the files that p refers to. It stops early if ctx is cancelled.
func (files *sourceFiles) checksums(ctx context.Context, p *format.Profile) []format.Source {
	used := usedPaths(p)
	candidates := make([]format.Source, len(files.byPathID))
	parallel.For(len(candidates), func(i int) {
		f := &files.byPathID[i]
		id, found := slices.BinarySearch(p.Strings, f.path)
		if found && used[id] && ctx.Err() == nil {
			candidates[i] = f.row()
		}
	})
	var rows []format.Source
	for _, row := range candidates {
		if row.Checksum != "" {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b format.Source) int { return strings.Compare(a.Path, b.Path) })
	return rows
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
func (f *sourceFile) row() format.Source {
	if f.ambiguous {
		return format.Source{}
	}
	if f.algorithm != "" {
		return format.Source{Path: f.path, Algorithm: f.algorithm, Checksum: hex.EncodeToString([]byte(f.sum))}
	}
	text, ok := readUnchangedSince(f.path, f.built)
	if !ok {
		return format.Source{}
	}
	return format.NewSource(f.path, text)
}

// readUnchangedSince returns the contents of a local source file, unless it was modified after the given time.
func readUnchangedSince(path string, built time.Time) (text []byte, ok bool) {
	// The path comes from a binary, so it may name a pipe, a device, or a share on another machine.
	if built.IsZero() || !srcpath.IsLocal(path) {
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
