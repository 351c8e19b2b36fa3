package convert

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/binsize/binsize/internal/names/srcpath"
)

// Format is an output format.
type Format uint8

// The formats.
const (
	Firefox   Format = iota // the Firefox Profiler's JSON
	Pprof                   // gzipped protocol buffers
	CSV                     // one flat table
	Folded                  // a stack and its bytes on each line, for flame graphs
	Callgrind               // for KCachegrind and callgrind_annotate
	Arrow                   // the flat table as an Arrow IPC file
	Parquet                 // the flat table as a Parquet file
	HTML                    // one page with a treemap, which works offline
)

type output struct {
	name       string
	extensions []string // the usual one first
	write      func(*bufio.Writer, *view) error
	finest     detail // the most that it can show
	maxOutput  int64  // by default
}

var outputs = [...]output{
	Firefox:   {"firefox", []string{".json"}, writeFirefox, byInstruction, 100e6},
	Pprof:     {"pprof", []string{".pb.gz", ".pprof", ".pb", ".prof"}, writePprof, byInstruction, 0},
	CSV:       {"csv", []string{".csv"}, writeCSV, byInstruction, 0},
	Folded:    {"folded", []string{".folded", ".collapsed"}, writeFolded, byNode, 0},
	Callgrind: {"callgrind", []string{".callgrind"}, writeCallgrind, byInstruction, 0},
	Arrow:     {"arrow", []string{".arrow", ".feather", ".ipc"}, writeArrow, byInstruction, 0},
	Parquet:   {"parquet", []string{".parquet"}, writeParquet, byInstruction, 0},
	HTML:      {"html", []string{".html", ".htm"}, writeHTML, byNode, 10e6},
}

// String returns the name that --format takes.
func (f Format) String() string {
	if int(f) >= len(outputs) {
		return fmt.Sprintf("Format(%d)", uint8(f))
	}
	return outputs[f].name
}

// Extension returns the usual end of a file's name, such as ".json".
func (f Format) Extension() string {
	if int(f) >= len(outputs) {
		return ""
	}
	return outputs[f].extensions[0]
}

// ParseFormat is the inverse of [Format.String].
func ParseFormat(name string) (Format, error) {
	var known []string
	for f, o := range outputs {
		if o.name == name {
			return Format(f), nil
		}
		known = append(known, o.name)
	}
	return 0, fmt.Errorf("no format is called %q; there are %s", name, strings.Join(known, ", "))
}

// FormatOf returns the format that a file's name stands for, if any. It looks past a final ".gz".
func FormatOf(file string) (Format, bool) {
	file = strings.TrimSuffix(strings.ToLower(file), ".gz")
	for f, o := range outputs {
		for _, extension := range o.extensions {
			if strings.HasSuffix(file, strings.TrimSuffix(extension, ".gz")) {
				return Format(f), true
			}
		}
	}
	if strings.HasPrefix(srcpath.Base(file), "callgrind.out") {
		return Callgrind, true
	}
	return Firefox, false
}
