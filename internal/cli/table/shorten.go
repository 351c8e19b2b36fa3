package table

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/names"
)

// shorten makes s at most limit columns wide.
func shorten(s string, limit int, kind Kind) string {
	if width(s) <= limit {
		return s
	}
	switch kind {
	case Path:
		return ellipsis + tail(s, limit-1)
	case Source:
		return head(s, limit-1) + ellipsis
	}
	// What a long name is about is seldom inside its brackets.
	for depth := 3; depth > 0; depth-- {
		if short := elide(s, '<', '>', depth); width(short) <= limit {
			return short
		}
	}
	if s = elide(s, '<', '>', 1); width(s) > limit {
		s = elide(s, '(', ')', 1)
	}
	if width(s) <= limit {
		return s
	}
	// Nor is it in the return type or the outer scopes.
	if scope, base := names.Split(s); scope != "" && strings.HasSuffix(s, scope+"::"+base) && scope[0] != '<' {
		for prefix, more := "", true; more; prefix = ellipsis + "::" {
			if short := prefix + scope + "::" + base; width(short) <= limit {
				return short
			}
			_, scope, more = strings.Cut(scope, "::")
		}
	}
	start := head(s, limit/2)
	return start + ellipsis + tail(s, limit-1-width(start))
}

// elide replaces what follows a name in brackets, at the given depth, with an
// ellipsis. It leaves s alone if its brackets do not pair up.
func elide(s string, opening, closing byte, depth int) string {
	var b strings.Builder
	var counted []bool // for each open bracket, whether it follows a name
	level, from := 0, 0
	for i := range len(s) {
		switch c := s[i]; {
		case (c == '<' || c == '>') && isOperator(s[:i]) && !startsArguments(s, i):
		case c == opening:
			followsName := i > 0 && (!strings.ContainsRune(" :<(&*", rune(s[i-1])) || isOperator(s[:i-1]) || isTurbofish(s, i))
			counted = append(counted, followsName)
			if followsName {
				if level++; level == depth {
					b.WriteString(s[from : i+1])
					from = i + 1
				}
			}
		case c == closing && len(counted) == 0:
			return s
		case c == closing:
			last := len(counted) - 1
			if counted[last] {
				if level == depth && i > from+1 {
					b.WriteString(ellipsis)
					from = i
				}
				level--
			}
			counted = counted[:last]
		}
	}
	if len(counted) > 0 {
		return s
	}
	return b.String() + s[from:]
}

// isTurbofish tells the arguments of Rust's "f::<T>" from the scope "m::<impl T>::f".
func isTurbofish(s string, i int) bool {
	return s[i] == '<' && strings.HasSuffix(s[:i], "::") && !strings.HasPrefix(s[i:], "<impl ")
}

// isOperator reports whether an angle bracket after s is part of an operator or an arrow.
func isOperator(s string) bool {
	return strings.HasSuffix(s, "-") || strings.HasSuffix(strings.TrimRight(s, "<=>"), "operator")
}

// startsArguments tells the last bracket of "operator==<T>" from that of "operator<<".
func startsArguments(s string, i int) bool {
	return s[i] == '<' && !strings.HasSuffix(s[:i], "operator") && !strings.HasSuffix(s[:i], "operator<")
}

func head(s string, limit int) string {
	for i, r := range s {
		if limit -= width(string(r)); limit < 0 {
			return s[:i]
		}
	}
	return s
}

func tail(s string, limit int) string {
	runes := []rune(s)
	for i, r := range slices.Backward(runes) {
		if limit -= width(string(r)); limit < 0 {
			return string(runes[i+1:])
		}
	}
	return s
}

// Shorten returns a name that is at most limit columns wide, for use in a sentence.
func Shorten(name string, limit int) string { return shorten(name, limit, Name) }
