package symsrv

import (
	"fmt"
	"net/http"
	"strings"
	"unicode"
)

// ParseHeaders parses HTTP headers in the form that elfutils reads from a file:
// one "Name: value" on each line. An error never shows a line, which may hold a secret.
func ParseHeaders(text string) (http.Header, error) {
	headers := http.Header{}
	for i, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		name, value, found := strings.Cut(line, ":")
		if !found || name == "" || strings.ContainsFunc(name, isNotTokenChar) || strings.ContainsFunc(value, isControl) {
			return nil, fmt.Errorf(`line %d is not a header of the form "Name: value"`, i+1)
		}
		headers.Add(name, strings.TrimSpace(value))
	}
	return headers, nil
}

// isNotTokenChar reports whether RFC 9110, section 5.6.2, forbids a character in a header's name.
func isNotTokenChar(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
}

func isControl(r rune) bool { return r != '\t' && unicode.IsControl(r) }
