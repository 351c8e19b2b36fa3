package convert

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/names/srcpath"
	"github.com/binsize/binsize/internal/render/callgrind"
	"github.com/binsize/binsize/internal/render/downsample"
	"github.com/binsize/binsize/internal/render/firefox"
	"github.com/binsize/binsize/internal/render/flat"
	"github.com/binsize/binsize/internal/render/folded"
	"github.com/binsize/binsize/internal/render/pprof"
	"github.com/binsize/binsize/internal/render/report"
	"github.com/binsize/binsize/internal/render/view"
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

type formatInfo struct {
	name       string
	extensions []string          // the usual one comes first
	finest     downsample.Detail // the most detail that the format can hold
	maxOutput  int64             // the default limit, or 0 for none
	// write may be called for several drafts. HTML has none: see [conversion.writeReport].
	write func(*bufio.Writer, *view.View) error
	// recognize reports whether a file is an output in this format. See [IsOutput].
	recognize func(excerpt, *format.Profile) bool
}

var formats = [...]formatInfo{
	Firefox: {
		name:       "firefox",
		extensions: []string{".json"},
		finest:     downsample.ByInstruction,
		maxOutput:  100e6,
		write:      firefox.Write,
		recognize:  byHead(firefox.Recognize),
	},
	Pprof: {
		name:       "pprof",
		extensions: []string{".pb.gz", ".pprof", ".pb", ".prof"},
		finest:     downsample.ByInstruction,
		write:      pprof.Write,
		recognize:  byHead(pprof.Recognize),
	},
	CSV: {
		name:       "csv",
		extensions: []string{".csv"},
		finest:     downsample.ByInstruction,
		write:      flat.WriteCSV,
		recognize:  byHead(flat.RecognizeCSV),
	},
	Folded: {
		name:       "folded",
		extensions: []string{".folded", ".collapsed"},
		finest:     downsample.ByNode,
		write:      folded.Write,
		recognize:  func(e excerpt, p *format.Profile) bool { return folded.Recognize(e.head, p) },
	},
	Callgrind: {
		name:       "callgrind",
		extensions: []string{".callgrind"},
		finest:     downsample.ByInstruction,
		write:      callgrind.Write,
		recognize:  byHead(callgrind.Recognize),
	},
	Arrow: {
		name:       "arrow",
		extensions: []string{".arrow", ".feather", ".ipc"},
		finest:     downsample.ByInstruction,
		write:      flat.WriteArrow,
		recognize:  byHead(flat.RecognizeArrow),
	},
	Parquet: {
		name:       "parquet",
		extensions: []string{".parquet"},
		finest:     downsample.ByInstruction,
		write:      flat.WriteParquet,
		recognize:  func(e excerpt, _ *format.Profile) bool { return flat.RecognizeParquet(e.tail) },
	},
	HTML: {
		name:       "html",
		extensions: []string{".html", ".htm"},
		finest:     downsample.ByNode,
		maxOutput:  10e6,
		recognize:  byHead(report.Recognize),
	},
}

func (f Format) valid() bool { return int(f) < len(formats) }

// String returns the format's name, such as "firefox".
func (f Format) String() string {
	if !f.valid() {
		return fmt.Sprintf("Format(%d)", uint8(f))
	}
	return formats[f].name
}

// Extension returns the format's usual file name extension, such as ".json".
func (f Format) Extension() string {
	if !f.valid() {
		return ""
	}
	return formats[f].extensions[0]
}

// ParseFormat is the inverse of [Format.String].
func ParseFormat(name string) (Format, error) {
	var known []string
	for f, info := range formats {
		if info.name == name {
			return Format(f), nil
		}
		known = append(known, info.name)
	}
	return 0, fmt.Errorf("no format is called %q; there are %s", name, strings.Join(known, ", "))
}

// FormatOf returns the format that a file's name suggests, and reports whether
// it suggests one. A final ".gz" is ignored.
func FormatOf(file string) (Format, bool) {
	file = strings.TrimSuffix(strings.ToLower(file), ".gz")
	for f, info := range formats {
		for _, extension := range info.extensions {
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
