package names

import "strings"

// minHash is the number of hex digits from which a word is taken for a hash.
const minHash = 16

// SerialPrefixes are the texts after which compilers put a serial number.
var SerialPrefixes = []string{
	"#", "$_", "'lambda", "'unnamed", "<lambda_", "._anon_", "._", "__unnamed_", "$S", "$TSS", "`", "dtor$", "catch$", "filt$", "fin$",
	".func", ".gowrap", ".deferwrap", "-range", ".init.", "stmp_", ".str.", "CSWTCH.", "GCC_except_table", "OUTLINED_FUNCTION_",
	"__cxx_global_var_init.", "_block_invoke_", "_block_invoke.", ".omp_outlined.", "._omp_fn.", ".LC", "anon..", "vtable.",
}

// serialPrefixesByEnd groups them by their last byte.
var serialPrefixesByEnd = func() (by [256][]string) {
	for _, mark := range SerialPrefixes {
		by[mark[len(mark)-1]] = append(by[mark[len(mark)-1]], mark)
	}
	return by
}()

// Stable returns a key under which a name is the same in every build. It has
// no hashes, no clone suffixes, no serial numbers of lambdas and closures, and
// no major version in a Go import path. It is not meant to be shown.
func Stable(name string) string {
	if isLiteral(name) {
		return name
	}
	name, _, _ = strings.Cut(name, " [clone .")
	name = trimLambdaPlaces(trimClone(name))
	var out strings.Builder
	kept := 0 // name[:kept] has been copied to out or dropped
	for i := span(name, 0, isNoDigit); i < len(name); i = span(name, i, isNoDigit) {
		start, end, ok := unstableAround(name, kept, i)
		if ok {
			out.Grow(len(name) - kept) // it allocates only the first time
			out.WriteString(name[kept:start])
			kept = end
		}
		i = end
	}
	if kept == 0 {
		return name
	}
	out.WriteString(name[kept:])
	return out.String()
}

func isNoDigit(c byte) bool { return !isDigit(c) }

// unstableAround looks at the number or hash that has a digit at i, going back no
// further than from. It returns its extent, and whether it changes between builds.
func unstableAround(name string, from, i int) (start, end int, unstable bool) {
	start, end = i, span(name, i, isHexDigit)
	for start > from && isHexDigit(name[start-1]) {
		start--
	}
	before := name[from:start]
	switch {
	case end-start == minHash && strings.HasSuffix(before, "::h"): // Rust's legacy hash
		return start - len("::h"), end, true
	case end-start >= minHash-2 && strings.HasSuffix(before, "[") && strings.HasPrefix(name[end:], "]::"): // a crate's hash
		return start - 1, end + 1, true
	case end-start >= minHash && !isNumber(name[start:end]): // any other hash
		if strings.HasSuffix(before, "anon.") && strings.HasPrefix(name[end:], ".") {
			end = span(name, end+1, isDigit)
		}
		return start, end, true
	case strings.HasSuffix(name[:start], "A0x"): // MSVC's anonymous namespace
		return start, end, true
	}
	digits := span(name, i, isDigit)
	if digits < len(name) && isWordByte(name[digits]) {
		return i, end, false
	}
	if strings.HasSuffix(name[from:i], "/v") && digits < len(name) && (name[digits] == '/' || name[digits] == '.') { // a Go module's major version
		return i - len("/v"), digits, true
	}
	if i == 0 {
		return i, end, false
	}
	for _, mark := range serialPrefixesByEnd[name[i-1]] {
		if strings.HasSuffix(name[:i], mark) {
			for digits+1 < len(name) && name[digits] == '.' && isDigit(name[digits+1]) { // Go's func1.2
				digits = span(name, digits+1, isDigit)
			}
			return i, digits, true
		}
	}
	return i, end, false
}

// trimLambdaPlaces drops the file and line from Clang's "(lambda at f.cpp:1:2)".
func trimLambdaPlaces(name string) string {
	const mark = "(lambda at "
	if !strings.Contains(name, mark) {
		return name
	}
	var out strings.Builder
	for {
		i := strings.Index(name, mark)
		if i < 0 {
			return out.String() + name
		}
		out.WriteString(name[:i])
		out.WriteString("(lambda)")
		name = name[skipGroup(name, i):]
	}
}
