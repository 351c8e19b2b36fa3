package archive

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"
)

// maxFolder is the longest name that common file systems allow.
const maxFolder = 255

// folder returns key=value as a name that is safe on any file system, and that
// DuckDB, pyarrow and Spark decode to the same text.
func folder(key, value string) (string, error) {
	if value == "" || !utf8.ValidString(value) || value == "__HIVE_DEFAULT_PARTITION__" {
		return "", fmt.Errorf("%q cannot name a %s", value, key)
	}
	name := []byte(key + "=")
	for i, c := range []byte(value) {
		plain := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' ||
			c == '.' && i < len(value)-1 // Windows drops a final dot
		if plain && (i > 0 || !strings.EqualFold(value, "null")) { // DuckDB would take "null" for NULL
			name = append(name, c)
		} else {
			name = fmt.Appendf(name, "%%%02X", c)
		}
	}
	if len(name) > maxFolder {
		return "", fmt.Errorf("the %s's name is too long: its folder would have %d bytes, and the limit is %d", key, len(name), maxFolder)
	}
	return string(name), nil
}

func unescape(value string) string {
	if plain, err := url.PathUnescape(value); err == nil {
		return plain
	}
	return value
}

var (
	versionPart = regexp.MustCompile(`[0-9]+|[ab][0-9]+|[a-z]+`)
	earlyWord   = regexp.MustCompile(`^(alpha|beta|dev|nightly|pre|preview|rc|snapshot|[ab][0-9]+)$`)
)

// Each part of a version key starts with one of these, which orders the kinds of part.
const (
	prereleasePart = "0"
	endOfVersion   = "1"
	wordPart       = "2"
	numberPart     = "3"
)

// versionKey returns text that sorts as versions do: 1.9, 1.10a1, 1.10-rc1,
// 1.10, 1.10-hotfix, 1.10.1. The macro version_key in views.sql is the same.
func versionKey(release string) string {
	var key strings.Builder
	for i, part := range versionPart.FindAllString(strings.ToLower(release), -1) {
		word := strings.TrimRight(part, "0123456789")
		switch {
		case i == 0 && part == "v":
			continue
		case earlyWord.MatchString(part):
			key.WriteString(prereleasePart)
		case word != "":
			key.WriteString(wordPart)
		default:
			key.WriteString(numberPart)
		}
		fmt.Fprintf(&key, "%s %020s", word, part[len(word):])
	}
	return key.String() + endOfVersion
}
