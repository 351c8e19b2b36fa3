// Package rulefile reads the TOML files that hold categories and budgets. Such a
// file is a list of tables with one name and a few known keys. Anything else is an
// error, and each error names the file and the line.
package rulefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/binsize/binsize/internal/base/suggest"
)

// noBreakSpace is invisible, and comes with text that is copied from a web page.
const noBreakSpace = '\u00a0'

// Entry is one table of a file. Keys is a struct with a field of type [Value] for each key.
type Entry[Keys any] struct {
	Keys Keys
	*Checker
}

// Read returns the [[table]] entries of a file, which must have at least one.
func Read[Keys any](path, table string) ([]Entry[Keys], error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse[Keys](path, data, table)
}

func parse[Keys any](path string, data []byte, table string) ([]Entry[Keys], error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f := file{path: path, table: table, lines: strings.Split(string(data), "\n")}
	starts, err := f.entryStarts()
	if err != nil {
		return nil, err
	}
	var document map[string][]Keys
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&document); err != nil {
		return nil, f.decodeError(err, keyNames(reflect.TypeFor[Keys]()))
	}
	switch {
	case len(document[table]) == 0:
		return nil, fmt.Errorf("%s: there is no [[%s]] in it", path, table)
	case len(document) > 1 || len(document[table]) != len(starts):
		return nil, fmt.Errorf("%s: each entry must start with [[%s]]", path, table)
	}
	var entries []Entry[Keys]
	for i, keys := range document[table] {
		end := len(f.lines)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		entries = append(entries, Entry[Keys]{keys, &Checker{path: path, firstLine: starts[i] + 1, lines: f.lines[starts[i]:end]}})
	}
	return entries, nil
}

// keyNames returns the keys that a struct's fields stand for.
func keyNames(keys reflect.Type) []string {
	var names []string
	for _, field := range reflect.VisibleFields(keys) {
		if !field.Anonymous {
			names = append(names, field.Tag.Get("toml"))
		}
	}
	return names
}

// file is the text of a file. The decoder does not say on which line a value is, so
// messages about values find the line here.
type file struct {
	path  string
	table string
	lines []string
}

var (
	tableHeader = regexp.MustCompile(`^\s*(\[\[?)\s*["']?([\w.-]+)["']?\s*\]\]?\s*(#|$)`)
	keyAndValue = regexp.MustCompile(`^\s*["']?([\w-]+)["']?\s*=`)
)

// entryStarts returns the index of each line that starts an entry.
func (f *file) entryStarts() ([]int, error) {
	var starts []int
	for i, line := range f.lines {
		header, key := tableHeader.FindStringSubmatch(line), keyAndValue.FindStringSubmatch(line)
		switch {
		case header != nil && header[1] == "[[" && header[2] == f.table:
			starts = append(starts, i)
		case header != nil:
			return nil, fmt.Errorf("%s:%d: each entry must start with [[%s]]", f.path, i+1, f.table)
		case key != nil && len(starts) == 0:
			return nil, fmt.Errorf("%s:%d: %s must come after a [[%s]] line", f.path, i+1, key[1], f.table)
		}
	}
	return starts, nil
}

// decodeError adds the file, the line and advice to an error from the decoder.
func (f *file) decodeError(err error, keys []string) error {
	cause, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	number, _ := cause.Position()
	message := strings.TrimPrefix(cause.Error(), "toml: ")
	if _, isUnknownKey := errors.AsType[*toml.StrictMissingError](err); isUnknownKey {
		key := strings.TrimPrefix(strings.Join(cause.Key(), "."), f.table+".")
		message = "unknown key " + key + cmp.Or(suggest.DidYouMean(key, keys), "; the keys are "+strings.Join(keys, ", "))
	} else if number <= len(f.lines) {
		message = explainSyntax(message, f.lines[number-1])
	}
	return fmt.Errorf("%s:%d: %s", f.path, number, message)
}

// validBareValue matches the values that need no quotes.
var validBareValue = regexp.MustCompile(`^(true|false|[\d_]+|0x[[:xdigit:]_]+|)\s*(#|$)`)

// explainSyntax adds to the message of a syntax error the usual mistake that its line shows, if any.
func explainSyntax(message, line string) string {
	_, value, _ := strings.Cut(line, "=")
	value = strings.TrimSpace(value)
	switch {
	case strings.ContainsRune(line, noBreakSpace):
		return "this line has a no-break space; type a plain one"
	case strings.ContainsAny(line, "“‘"):
		return message + `; use straight quotes, " or '`
	case strings.Contains(line, `"`) && strings.Contains(line, `\`):
		return message + "; put text with backslashes in single quotes"
	case !strings.ContainsAny(value, `"'[`) && !validBareValue.MatchString(value):
		return message + `; put text and sizes in quotes, as in "16 KiB"`
	}
	return message
}
