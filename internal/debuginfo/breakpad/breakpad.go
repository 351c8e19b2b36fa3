// Package breakpad reads Breakpad symbol files, plain or gzipped, as described
// in docs/symbol_files.md of the Breakpad project.
//
// The text is read once, in chunks of whole functions that are parsed in
// parallel. Records refer to files and inlined functions by numbers that any chunk
// may define, so those get their names in a last step.
package breakpad

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/debuginfo"
)

// ErrNotBreakpad means that the bytes are not a symbol file at all, as opposed to a damaged one.
var ErrNotBreakpad = errors.New("not a Breakpad symbol file")

// File is a symbol file of which only the header has been read.
type File struct {
	// DebugID identifies the build. It is empty if the file's is all zeros.
	DebugID string
	// CodeID identifies the binary. It is empty if the file has no INFO CODE_ID record.
	CodeID string

	data  []byte
	thumb bool // bit 0 of a symbol's address may mark Thumb code
}

// Open reads the MODULE record of a symbol file, and the INFO records that follow it.
func Open(data []byte) (*File, error) {
	const maxHeader = 4096
	text, err := inflated(bytes.NewReader(data))
	if err != nil {
		return nil, ErrNotBreakpad
	}
	header, _ := io.ReadAll(io.LimitReader(text, maxHeader)) // the reader reports any damage
	module, others, _ := strings.Cut(strings.TrimPrefix(string(header), "\uFEFF"), "\n")
	rest, ok := strings.CutPrefix(module, "MODULE ")
	if !ok {
		return nil, ErrNotBreakpad
	}
	fields := strings.Fields(rest) // system, architecture, ID, name
	if len(fields) < 3 || strings.Trim(fields[2], "0123456789abcdefABCDEF") != "" {
		return nil, errors.New("line 1: the MODULE record has no ID")
	}
	f := &File{CodeID: codeID(others), data: data, thumb: fields[1] == "arm"}
	if strings.Trim(fields[2], "0") != "" {
		f.DebugID = fields[2]
	}
	return f, nil
}

// codeID finds "INFO CODE_ID id [name]" among some records.
func codeID(records string) string {
	for line := range strings.Lines(records) {
		if fields := strings.Fields(line); len(fields) >= 3 && fields[0] == "INFO" && fields[1] == "CODE_ID" {
			return fields[2]
		}
	}
	return ""
}

func inflated(r *bytes.Reader) (io.Reader, error) {
	var magic [2]byte
	if _, err := r.ReadAt(magic[:], 0); err == nil && string(magic[:]) == "\x1f\x8b" {
		return gzip.NewReader(r)
	}
	return r, nil
}

// Reader returns a reader of the file for a binary that is loaded at base.
func (f *File) Reader(base uint64) debuginfo.Reader {
	return func(job *debuginfo.Job) ([]*debuginfo.Unit, error) { return f.read(base, job, chunkSize) }
}

func (f *File) read(base uint64, job *debuginfo.Job, size int) ([]*debuginfo.Unit, error) {
	source := bytes.NewReader(f.data)
	text, err := inflated(source)
	if err != nil {
		return nil, err
	}
	var (
		mu     sync.Mutex
		chunks []*chunk
		split  = splitter{text: text, size: size}
	)
	next := func(buffer []byte) ([]byte, *chunk) {
		mu.Lock()
		defer mu.Unlock()
		buffer = split.next(buffer)
		if len(buffer) == 0 || job.Err() != nil {
			return nil, nil
		}
		job.Progress(source.Size()-int64(source.Len()), source.Size())
		chunks = append(chunks, new(chunk))
		return buffer, chunks[len(chunks)-1]
	}
	parallel.For(runtime.GOMAXPROCS(0), func(int) {
		p := parser{base: base, thumb: f.thumb, isCode: job.IsCode}
		for buffer, c := next(nil); c != nil; buffer, c = next(buffer) {
			p.parse(buffer, c)
		}
	})

	if err := job.Err(); err != nil {
		return nil, err
	}
	units, undefined := link(chunks)
	for _, err := range []error{split.failure(), malformed(chunks), undefined} {
		if err == nil {
			continue
		}
		if len(units) == 0 {
			return nil, err
		}
		job.Warn(err)
	}
	if slices.ContainsFunc(chunks, func(c *chunk) bool { return c.tooDeep }) {
		job.Warn(fmt.Errorf("calls that are inlined deeper than the limit of %d count as their callers", maxDepth))
	}
	return units, nil
}

// malformed describes the records that could not be read, if there are any.
func malformed(chunks []*chunk) error {
	var count, first, lines int
	for _, c := range chunks {
		if count == 0 {
			first = lines + c.firstBad
		}
		count += c.bad
		lines += c.lines
	}
	switch count {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("line %d: malformed record", first)
	}
	return fmt.Errorf("line %d: malformed record, the first of %d", first, count)
}
