// Package sourcemap reads the source map of a WebAssembly module, as ECMA-426 defines it.
//
// Such a map treats the module as one long line, so a column is an offset in the
// file. It gives each instruction a file and a line, and knows nothing of inlined calls.
package sourcemap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// ErrNotSourceMap is the error for a file of another kind.
var ErrNotSourceMap = errors.New("not a source map")

// Map is a parsed source map.
type Map struct {
	sources  []string  // some may be empty; the last is, and stands for all that are not listed
	mappings []mapping // ordered by offset
}

// A mapping gives a line to the bytes from an offset up to the next mapping.
type mapping struct {
	offset       int64
	source, line int32 // debuginfo.None and 0 for code that has no source
}

// Parse reads a source map.
func Parse(data []byte) (*Map, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	// A server may put this line first, so that the file cannot be run as a script.
	if bytes.HasPrefix(data, []byte(")]}'")) {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return nil, ErrNotSourceMap
	}
	var file struct {
		Version        int
		SourceRoot     string
		Sources        []string
		SourcesContent []string
		Mappings       *string
		Sections       json.RawMessage
	}
	switch err := json.Unmarshal(data, &file); {
	case err != nil:
		return nil, fmt.Errorf("damaged source map: %w", err)
	case file.Sections != nil:
		return nil, errors.New("is an index of other source maps, which is not supported")
	case file.Mappings == nil:
		return nil, ErrNotSourceMap
	case file.Version != 3:
		return nil, fmt.Errorf("version %d of source maps is not supported", file.Version)
	case strings.Contains(strings.TrimRight(*file.Mappings, ";"), ";"):
		return nil, errors.New("is the source map of a script, not of a WebAssembly module")
	}
	mappings, err := decodeMappings(strings.TrimRight(*file.Mappings, ";"), len(file.Sources))
	if err != nil {
		return nil, fmt.Errorf("damaged source map: %w", err)
	}
	// Tools put a few mappings past the end of a file. Many show that sources were taken from the middle of the list.
	if n := countPastEnd(mappings, file.SourcesContent); 100*n > len(mappings) {
		return nil, fmt.Errorf("damaged source map: %d of its %d mappings are past the end of their source, so its list of sources is out of order", n, len(mappings))
	}
	m := &Map{mappings: mappings, sources: make([]string, len(file.Sources)+1)}
	for i, source := range file.Sources {
		if source != "" && file.SourceRoot != "" && !srcpath.IsAbs(source) && !strings.Contains(source, "://") {
			source = strings.TrimSuffix(file.SourceRoot, "/") + "/" + source
		}
		m.sources[i] = source
		if strings.Contains(source, "://") {
			m.sources[i] = PathOf(source)
		}
	}
	return m, nil
}

// countPastEnd counts the mappings to a line that their source does not have, of the sources whose text is known.
func countPastEnd(mappings []mapping, texts []string) int {
	lines := make([]int, len(texts))
	for i, text := range texts {
		lines[i] = strings.Count(text, "\n") + 1
	}
	count := 0
	for _, at := range mappings {
		if at.source != debuginfo.None && int(at.source) < len(texts) && texts[at.source] != "" && int(at.line) > lines[at.source] {
			count++
		}
	}
	return count
}

// PathOf returns the path in a URL, or the text itself if that is not a URL.
func PathOf(text string) string {
	u, err := url.Parse(text)
	switch {
	case err != nil, srcpath.IsAbs(text):
		return text
	case u.Host != "":
		return strings.TrimPrefix(u.Path, "/") // it is no path on this machine
	case srcpath.IsAbs(strings.TrimPrefix(u.Path, "/")): // as in file:///C:/src
		return strings.TrimPrefix(u.Path, "/")
	}
	return u.Path
}

// The fields of a segment. Each is stored as the difference from that in the segment before.
const (
	fieldOffset = iota
	fieldSource
	fieldLine
	fieldColumn
	fieldName
	fieldCount
)

// decodeMappings decodes the segments of one line.
func decodeMappings(text string, sources int) ([]mapping, error) {
	mappings := make([]mapping, 0, strings.Count(text, ",")+1)
	var fields [fieldCount]int64
	for segment := range strings.SplitSeq(text, ",") {
		n := 0
		for ; segment != "" && n < fieldCount; n++ {
			change, rest, ok := cutNumber(segment)
			if !ok {
				return nil, fmt.Errorf("mapping %d has a malformed number", len(mappings)+1)
			}
			fields[n] += change
			segment = rest
		}
		source, line := fields[fieldSource], fields[fieldLine]+1
		switch {
		case n == 0:
		case n > 1 && n <= fieldColumn || segment != "":
			return nil, fmt.Errorf("mapping %d has the wrong number of fields", len(mappings)+1)
		case n == 1 || line < 0 || line > math.MaxInt32:
			mappings = append(mappings, mapping{fields[fieldOffset], debuginfo.None, 0})
		case source < 0 || source >= int64(sources):
			// Projects cut the sources of system libraries from the end of the list, and keep their mappings.
			mappings = append(mappings, mapping{fields[fieldOffset], int32(sources), 0})
		default:
			mappings = append(mappings, mapping{fields[fieldOffset], int32(source), int32(line)})
		}
	}
	slices.SortStableFunc(mappings, func(a, b mapping) int { return cmp.Compare(a.offset, b.offset) })
	return mappings, nil
}

// cutNumber decodes the Base64 VLQ that text starts with. Each digit has five
// bits of the value, lowest first, and one that says whether more follow. The value's lowest bit is its sign.
func cutNumber(text string) (n int64, rest string, ok bool) {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	const more, maxDigits = 32, 7
	for i := range min(len(text), maxDigits) {
		digit := int64(strings.IndexByte(digits, text[i]))
		if digit < 0 {
			break
		}
		n |= digit &^ more << (5 * i)
		if digit&more != 0 {
			continue
		}
		if n&1 != 0 {
			return -(n >> 1), text[i+1:], true
		}
		return n >> 1, text[i+1:], true
	}
	return 0, "", false
}
