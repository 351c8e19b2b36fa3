package lookup

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/binsize/binsize/format"
)

// reference is what a piece of input says about one place in a binary.
type reference struct {
	text    string // the input itself
	address format.Optional[uint64]
	module  string                  // a name or a path
	name    string                  // a symbol; with an offset, it may also be a section or a module
	offset  format.Optional[uint64] // from the name, or else from the module
	size    uint64                  // the symbol's size, or 0 if the input doesn't say
	// isStart says that the address is where the name starts, as in a symbol table.
	isStart bool
	// onlyAddress says that the text is a number, and too unlike a word to be a name as well.
	onlyAddress bool
}

// toolLines recognise the output of other tools. The first that matches applies.
// In the expressions, HEX stands for a hexadecimal digit.
var toolLines = compile(
	// nm: 0000000000001160 T foo
	`^(?P<start>HEX{8,16}) (?:HEX{8,16} )?[A-Za-z?] (?P<name>.+)$`,
	// readelf -s: 12: 0000000000001160 11 FUNC GLOBAL DEFAULT 14 foo
	`^\d+: (?P<start>HEX{8,16}) +\w+ [A-Z_]+ +[A-Z]+ +[A-Z]+ +\w+ (?P<name>.+)$`,
	// objdump -t: 0000000000001160 g     F .text 000000000000000b foo
	`^(?P<start>HEX{8,16}) [ A-Za-z!]{7} \S+\s+HEX{8,16}\s+(?:\.hidden )?(?P<name>.+)$`,
	// objdump -d: 1160: 55 push %rbp
	`^(?:0x)?(?P<address>HEX+):\s+HEX{2,}(?:\s+[^:\s].*)?$`,
	// gdb and objdump: 0x1170 <foo+16>: push %rbp
	`(?:^|\s)(?:0x)?(?P<address>HEX+) <(?P<name>.*?)(?:\+0x(?P<offset>HEX+)|\+(?P<decimal>\d+))?>(?::\s|[:.]?$| and ends| ")`,
	// Android: #00 pc 0000000000001160 /system/lib64/libfoo.so
	`^(?:.*\s)?#\d+ pc (?P<offset>HEX+)\s+(?P<module>\S+)`,
	// glibc's backtrace: ./app(foo+0x10) [0x55e0c2a01170]
	`^(?P<module>[^\s(]+)\((?P<name>[^\s()+]*)\+0x(?P<offset>HEX+)\)`,
	// A sanitizer without line numbers: #1 0x55e0c2a01170 (/usr/bin/app+0x1170)
	`\s\((?P<module>[^()]+?)(?::\w+)?\+0x(?P<offset>HEX+)\)`,
	// A frame from gdb or a sanitizer: #1 0x55e0c2a01170 in foo (n=1) at app.c:3
	`^(?:#\d+\s+)?0x(?P<address>HEX+) in (?P<name>.+?)(?: \(.*| \S*(?:/|:\d)\S*)?$`,
	// gdb's innermost frame, which has no address: #0 foo (n=1) at app.c:3
	`^#\d+\s+(?P<name>.+?) \(`,
	// A Linux kernel oops: RIP: 0010:foo+0x10/0x40 [xfs]
	`(?P<name>[\w.$]+)\+0x(?P<offset>HEX+)/0x(?P<size>HEX+)`,
	// WinDbg: app!foo+0x10
	`(?:^|\s)(?P<module>[\w.-]+)!(?P<name>[^\s=].*?)(?:\+0x(?P<offset>HEX+))?(?: \[.*)?$`,
	// An Apple crash report: 0 app 0x0000000100001170 foo + 16
	`\s0x(?P<address>HEX+) (?P<name>.+?) \+ (?P<decimal>\d+)`,
	// An offset from a name, perhaps after a debugger's columns of numbers: foo+0x10, foo + 16 in section .text
	`^(?:HEX{2,} +)*(?P<name>.+?) *\+ *(?:0[xX](?P<offset>HEX+)|(?P<offset>HEX+)h|(?P<decimal>\d+))(?: in section .*|[,:;])?$`,
)

func compile(patterns ...string) []*regexp.Regexp {
	var expressions []*regexp.Regexp
	for _, pattern := range patterns {
		expressions = append(expressions, regexp.MustCompile(strings.ReplaceAll(pattern, "HEX", "[[:xdigit:]]")))
	}
	return expressions
}

var (
	// WinDbg puts a backtick between the halves of a 64-bit address.
	backtick    = regexp.MustCompile("([[:xdigit:]]{8})`([[:xdigit:]]{8})")
	prefixedHex = regexp.MustCompile(`\b0[xX][[:xdigit:]]+\b`)
	// ignored matches a comment, unless it is the "#1" of a backtrace, and the lines
	// that nm prints for an undefined symbol and for a member of a static library.
	ignored = regexp.MustCompile(`^#(\D|$)|^[Uw] \S|^\S+\.(o|obj)\)?:$`)
)

// parse returns the references in one line of input: several for a list of
// addresses, none for a blank line or a comment, and otherwise one.
func parse(line string) []reference {
	line = strings.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
	if line == "" || ignored.MatchString(line) {
		return nil
	}
	// Most input is a single address, for which the expressions would be slow.
	list, isList := parseList(line)
	if isList && len(list) <= 1 {
		return list
	}
	plain := backtick.ReplaceAllString(strings.ReplaceAll(line, "\u00a0", " "), "$1$2")
	for _, expression := range toolLines {
		if ref, ok := parseToolLine(expression, plain); ok {
			ref.text = line
			return []reference{ref}
		}
	}
	if isList {
		return list
	}
	ref := reference{text: line, name: strings.TrimRight(plain, ",;")}
	if numbers := prefixedHex.FindAllString(plain, 2); len(numbers) == 1 {
		ref.address = parseAddress(numbers[0])
	}
	return []reference{ref}
}

// parseList reads a line that has nothing but addresses and punctuation.
func parseList(line string) (list []reference, ok bool) {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }
	for word := range strings.FieldsFuncSeq(line, isSeparator) {
		word = strings.Trim(word, `[]<>()"':`)
		if word == "" {
			continue
		}
		ref := reference{text: word, address: parseAddress(word), onlyAddress: !mayBeWord(word)}
		if !ref.address.Valid {
			return nil, false
		}
		list = append(list, ref)
	}
	// A string literal such as "1" is named by its quoted text.
	if len(list) == 1 && strings.HasPrefix(line, `"`) && strings.HasSuffix(line, `"`) {
		list[0].text, list[0].onlyAddress = line, false
	}
	return list, true
}

// mayBeWord reports whether a hexadecimal number could be a name such as "add" or "f2".
func mayBeWord(number string) bool {
	const shortestAddress = 8 // of those that start with a letter
	return unicode.IsLetter(rune(number[0])) && (len(number) < shortestAddress || !strings.ContainsAny(number, "0123456789"))
}

// parseAddress reads a hexadecimal number such as 1160, 0x1160, 1160h or 00007ff6`12341160.
func parseAddress(word string) format.Optional[uint64] {
	word = strings.ToLower(word)
	digits, prefixed := strings.CutPrefix(word, "0x")
	if !prefixed {
		digits = strings.TrimSuffix(digits, "h")
	}
	return parseNumber(strings.Replace(digits, "`", "", 1), 16)
}

func parseNumber(digits string, base int) format.Optional[uint64] {
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		return format.Optional[uint64]{}
	}
	return format.Some(n)
}

// parseToolLine fills a reference from the named groups of an expression, if it matches.
func parseToolLine(expression *regexp.Regexp, line string) (ref reference, ok bool) {
	groups := expression.FindStringSubmatch(line)
	for i, text := range groups {
		if text == "" {
			continue
		}
		number := format.Some[uint64](0)
		switch expression.SubexpNames()[i] {
		case "module":
			ref.module = text
		case "name":
			ref.name = text
		case "address":
			number = parseNumber(text, 16)
			ref.address = number
		case "start":
			number = parseNumber(text, 16)
			ref.address, ref.isStart = number, true
		case "offset":
			number = parseNumber(text, 16)
			ref.offset = number
		case "decimal":
			number = parseNumber(text, 10)
			ref.offset = number
		case "size":
			number = parseNumber(text, 16)
			ref.size = number.Value
		}
		if !number.Valid { // it has more than 64 bits
			return reference{}, false
		}
	}
	return ref, groups != nil
}
