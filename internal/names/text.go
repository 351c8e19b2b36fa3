package names

import "strings"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isHexDigit(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F' }

// isWordByte reports whether c can be part of an identifier.
func isWordByte(c byte) bool { return wordBytes[c] }

var wordBytes = func() (is [256]bool) {
	for c := range is {
		is[c] = 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(byte(c)) || c == '_' || c == '$' || c >= 0x80
	}
	return is
}()

// span returns the index of the first byte from i on that fails the test.
func span(s string, i int, test func(byte) bool) int {
	for i < len(s) && test(s[i]) {
		i++
	}
	return i
}

func isNumber(s string) bool { return s != "" && span(s, 0, isDigit) == len(s) }

func isHex(s string) bool { return s != "" && span(s, 0, isHexDigit) == len(s) }

// isWords reports whether s has only identifiers and the given punctuation.
func isWords(s, punctuation string) bool {
	for i := range len(s) {
		if !isWordByte(s[i]) && strings.IndexByte(punctuation, s[i]) < 0 {
			return false
		}
	}
	return true
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// hasWord reports whether s starts with the whole word.
func hasWord(s, word string) bool {
	return strings.HasPrefix(s, word) && (len(s) == len(word) || !isWordByte(s[len(word)]))
}

// isLiteral reports whether a name is the quoted text of a string.
func isLiteral(name string) bool {
	return name != "" && (name[0] == '"' || hasAnyPrefix(name, `L"`, `u"`, `U"`, `u8"`))
}
