package table

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/names"
)

// Shorten returns a name that is at most limit columns wide, for use in a sentence.
func Shorten(name string, limit int) string { return shorten(name, limit, Name) }

// shorten makes s at most limit columns wide.
func shorten(s string, limit int, kind Kind) string {
	switch {
	case width(s) <= limit:
		return s
	case kind == Path:
		return ellipsis + tail(s, limit-1)
	case kind == Source:
		return head(s, limit-1) + ellipsis
	}
	return shortenName(s, limit)
}

// shortenName drops the parts of a function's name that say the least, until it
// fits: template arguments from the innermost out, then parameters, then the
// return type and the outer scopes. As a last resort it cuts out the middle.
func shortenName(name string, limit int) string {
	var short string
	for depth := 3; depth > 0; depth-- {
		short = elide(name, '<', '>', depth)
		if width(short) <= limit {
			return short
		}
	}
	short = elide(short, '(', ')', 1)
	if width(short) <= limit {
		return short
	}
	if unscoped, ok := dropOuterScopes(short, limit); ok {
		return unscoped
	}
	start := head(short, limit/2)
	return start + ellipsis + tail(short, limit-1-width(start))
}

// dropOuterScopes drops a name's return type and as few scopes as it takes to
// fit. It keeps the innermost scope, and reports whether the result fits.
func dropOuterScopes(name string, limit int) (string, bool) {
	scope, base := names.Split(name)
	if scope == "" || scope[0] == '<' || !strings.HasSuffix(name, scope+"::"+base) {
		return "", false
	}
	prefix := ""
	for {
		if short := prefix + scope + "::" + base; width(short) <= limit {
			return short, true
		}
		_, inner, found := strings.Cut(scope, "::")
		if !found {
			return "", false
		}
		prefix, scope = ellipsis+"::", inner
	}
}

// elide replaces the argument lists that are nested to the given depth with an
// ellipsis. It returns s unchanged if its brackets do not pair up.
func elide(s string, opening, closing byte, depth int) string {
	var b strings.Builder
	var open []bool // for each open bracket, whether it starts an argument list
	level := 0      // the number of open argument lists
	copied := 0     // s[:copied] is written to b or dropped
	for i := range len(s) {
		switch c := s[i]; {
		case (c == '<' || c == '>') && isOperator(s[:i]) && !startsArguments(s, i):
			// It is not a bracket.
		case c == opening:
			isArguments := followsName(s, i)
			open = append(open, isArguments)
			if !isArguments {
				continue
			}
			level++
			if level == depth {
				b.WriteString(s[copied : i+1])
				copied = i + 1
			}
		case c == closing && len(open) == 0:
			return s
		case c == closing:
			isArguments := open[len(open)-1]
			open = open[:len(open)-1]
			if !isArguments {
				continue
			}
			if level == depth && i > copied+1 {
				b.WriteString(abridge(s[copied:i]))
				copied = i
			}
			level--
		}
	}
	if len(open) > 0 {
		return s
	}
	return b.String() + s[copied:]
}

// followsName reports whether the bracket at s[i] starts the arguments of a name,
// unlike those of "(anonymous namespace)" and "<T as Trait>".
func followsName(s string, i int) bool {
	return i > 0 && (!strings.ContainsRune(" :<(&*", rune(s[i-1])) || isOperator(s[:i-1]) || isTurbofish(s, i))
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

// head returns the longest prefix of s that is at most limit columns wide.
func head(s string, limit int) string {
	for i, r := range s {
		limit -= width(string(r))
		if limit < 0 {
			return s[:i]
		}
	}
	return s
}

// tail returns the longest suffix of s that is at most limit columns wide.
func tail(s string, limit int) string {
	runes := []rune(s)
	for i, r := range slices.Backward(runes) {
		limit -= width(string(r))
		if limit < 0 {
			return string(runes[i+1:])
		}
	}
	return s
}
