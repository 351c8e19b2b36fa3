package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/atomicfile"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/store/columnar"
)

// effort chooses how hard to compress. Large profiles are compressed less, to save time.
func effort(p *format.Profile) columnar.Effort {
	const fewRanges, manyRanges = 1 << 19, 1 << 23
	switch n := p.Ranges.Len(); {
	case n < fewRanges:
		return columnar.Thorough
	case n > manyRanges:
		return columnar.Quick
	}
	return columnar.Usual
}

// groupText is the number of bytes of text at which a row group of strings ends.
const groupText = 4 << 20

// Encoded is a profile that is ready to be written.
type Encoded struct {
	tables   [][][]columnar.Chunk // by table, row group and column
	fields   [][]columnar.Field   // by table
	metadata map[string]string
}

// Store validates p and atomically writes it to dir, provided that allow accepts what is there.
func Store(dir string, p *format.Profile, allow func(dir string) error) error {
	if err := p.Validate(); err != nil {
		return fmt.Errorf("%s: the profile is not valid: %w", dir, err)
	}
	encoded, err := Encode(p)
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	return atomicfile.Dir(dir, allow, encoded.Write)
}

// Encode encodes all the chunks of p in parallel. The columns of each table
// must be equally long; nothing else is checked.
func Encode(p *format.Profile) (*Encoded, error) {
	type job struct {
		table  *Table
		column *Column
		lo, hi int
		chunk  *columnar.Chunk
	}
	e := &Encoded{tables: make([][][]columnar.Chunk, len(Tables))}
	var jobs []job
	for i, t := range Tables {
		columns := t.present(p)
		e.fields = append(e.fields, nil)
		for _, c := range columns {
			e.fields[i] = append(e.fields[i], c.Field)
		}
		for lo, hi := 0, 0; lo < t.Len(p); lo = hi {
			hi = t.groupEnd(p, lo)
			group := make([]columnar.Chunk, len(columns))
			e.tables[i] = append(e.tables[i], group)
			for c := range group {
				jobs = append(jobs, job{t, columns[c], lo, hi, &group[c]})
			}
		}
	}
	errs := make([]error, len(jobs))
	parallel.Workers(len(jobs), func() func(int) {
		encoder := columnar.Encoder{Effort: effort(p)}
		var batch columnar.Batch
		return func(i int) {
			j := jobs[i]
			batch.Reset(j.hi - j.lo)
			j.column.Get(p, j.lo, &batch)
			*j.chunk, errs[i] = encoder.Encode(j.column.Field, &batch)
		}
	})
	hash := sha256.New()
	for i, j := range jobs {
		if errs[i] != nil {
			return nil, fmt.Errorf("%s: %s: %w", j.table.File(), j.column.Name, errs[i])
		}
		_, _ = io.WriteString(hash, j.table.Name)
		hash.Write(j.chunk.Data)
	}
	e.metadata = map[string]string{VersionKey: strconv.Itoa(format.Version), IDKey: hex.EncodeToString(hash.Sum(nil)[:16])}
	return e, nil
}

// groupEnd returns the row after the row group that starts at lo.
func (t *Table) groupEnd(p *format.Profile, lo int) int {
	hi := min(lo+t.groupRows(), t.Len(p))
	if t != Strings {
		return hi
	}
	end := lo
	for text := 0; end < hi && text < groupText; end++ {
		text += len(p.Strings[end])
	}
	return end
}

// Write creates the files of the profile in a folder that exists.
func (e *Encoded) Write(dir string) error {
	var files errgroup.Group // so that the waits for the disk overlap
	for i, t := range Tables {
		files.Go(func() error {
			return atomicfile.Create(filepath.Join(dir, t.File()), func(w io.Writer) error {
				return columnar.Write(w, e.fields[i], e.tables[i], e.metadata)
			})
		})
	}
	files.Go(func() error {
		return atomicfile.Create(filepath.Join(dir, ViewsFile), func(w io.Writer) error {
			_, err := io.WriteString(w, ProfileViews())
			return err
		})
	})
	return files.Wait()
}

// Replaceable returns an error unless writing a profile at dir would lose
// nothing but an earlier profile, which may be damaged.
func Replaceable(dir string) error {
	info, err := os.Stat(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return errors.New("is a file, and only a profile is ever replaced")
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.Name() == ".DS_Store" })
	if len(entries) > 0 && !slices.ContainsFunc(Tables, func(t *Table) bool { return isTable(filepath.Join(dir, t.File())) }) {
		return errors.New("is a folder but not a profile, and only a profile is ever replaced")
	}
	for _, e := range entries {
		known := e.Name() == ViewsFile || slices.ContainsFunc(Tables, func(t *Table) bool { return t.File() == e.Name() })
		if e.IsDir() || !known {
			return fmt.Errorf("holds %q, which is not part of a profile and would be lost; move it first", e.Name())
		}
	}
	return nil
}

func isTable(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	table, err := columnar.Open(file, info.Size())
	return err == nil && table.Metadata(VersionKey) != ""
}
