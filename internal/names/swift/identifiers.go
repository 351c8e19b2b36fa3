package swift

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// identifier reads a name. It may be made of words from earlier names, or be in Punycode.
func (p *parser) identifier() node {
	if p.accept("00") {
		length, _ := p.natural()
		p.accept("_")
		p.spend(length * length) // each character is inserted among the others
		text, ok := decodePunycode(p.take(length))
		if !ok {
			return p.fail()
		}
		return p.remember(node{kind: identifier, text: text})
	}
	text := ""
	for hasWords := p.accept("0"); p.err == nil; {
		for hasWords && (isLower(p.peek()) || isUpper(p.peek())) {
			c := p.next()
			hasWords = isLower(c) // the last word is a capital
			word := int(c|0x20) - 'a'
			if word >= len(p.words) {
				return p.fail()
			}
			text += p.words[word]
			p.spend(len(text))
		}
		if p.accept("0") {
			break
		}
		length, ok := p.natural()
		if !ok {
			return p.fail()
		}
		part := p.take(length)
		p.addWords(part)
		text += part
		if p.spend(len(text)); !hasWords {
			break
		}
	}
	if text == "" {
		return p.fail()
	}
	return p.remember(node{kind: identifier, text: text})
}

// addWords makes the words of a text available to later identifiers. A word
// ends at an underscore, and before a capital that follows any other character.
func (p *parser) addWords(text string) {
	const maxWords, minLength = 26, 2
	start := -1
	for i := 0; i <= len(text) && len(p.words) < maxWords; i++ {
		if start >= 0 && (i == len(text) || text[i] == '_' || isUpper(text[i]) && !isUpper(text[i-1])) {
			if i-start >= minLength {
				p.words = append(p.words, text[start:i])
			}
			start = -1
		}
		if start < 0 && i < len(text) && text[i] != '_' && !isDigit(text[i]) {
			start = i
		}
	}
}

// decodePunycode follows RFC 3492, section 6.2. Swift has "_" as the delimiter, and A to J for the digits.
func decodePunycode(text string) (string, bool) {
	const base, tMin, tMax, skew, damp = 36, 1, 26, 38, 700
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJ"
	delimiter := strings.LastIndexByte(text, '_')
	decoded, rest := []rune(text[:max(0, delimiter)]), text[delimiter+1:]
	code, at, bias := int64(128), int64(0), int64(72)
	for divisor := int64(damp); rest != ""; divisor = 2 {
		var delta int64
		for weight, k := int64(1), int64(base); ; k += base {
			if rest == "" || weight > 1<<32 || strings.IndexByte(alphabet, rest[0]) < 0 {
				return "", false
			}
			digit, threshold := int64(strings.IndexByte(alphabet, rest[0])), min(max(k-bias, tMin), tMax)
			rest, delta = rest[1:], delta+digit*weight
			if digit < threshold {
				break
			}
			weight *= base - threshold
		}
		length := int64(len(decoded) + 1)
		code, at = code+(at+delta)/length, (at+delta)%length
		if code > utf8.MaxRune {
			return "", false
		}
		r := rune(code)
		if escapedASCII := rune(0xd800); escapedASCII <= r && r < escapedASCII+utf8.RuneSelf {
			r -= escapedASCII // a character that a symbol cannot have, such as a space
		}
		decoded = slices.Insert(decoded, int(at), r)
		at++

		delta /= divisor
		delta += delta / length
		for bias = 0; delta > (base-tMin)*tMax/2; bias += base {
			delta /= base - tMin
		}
		bias += (base - tMin + 1) * delta / (delta + skew)
	}
	return string(decoded), len(decoded) > 0
}

// operatorName turns an identifier into an operator, in which each letter stands for a symbol.
func (p *parser) operatorName() node {
	const symbols = "& @/= >    <*!|+?%-~   ^ ."
	text := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return rune(symbols[r-'a'])
		}
		return r
	}, p.pop(identifier).text)
	switch p.next() {
	case 'i':
		return node{kind: specialName, text: text + " infix"}
	case 'p':
		return node{kind: specialName, text: text + " prefix"}
	case 'P':
		return node{kind: specialName, text: text + " postfix"}
	}
	return p.fail()
}

// localName reads what makes a name unique within a function or a file. It leaves out the hash that stands for the file.
func (p *parser) localName() node {
	switch c := p.peek(); {
	case p.accept("L"):
		p.pop(identifier)
		return node{kind: specialName, text: p.pop(declName).text}
	case p.accept("l"):
		p.pop(identifier)
		return node{kind: discriminator}
	case isLower(c) || isUpper(c): // a declaration that the C importer made for this one
		p.next()
		return node{kind: specialName, text: p.pop(declName).text}
	}
	number := p.index()
	name := p.pop(declName).text
	if number > 0 {
		name += " #" + strconv.Itoa(number+1)
	}
	return node{kind: specialName, text: name}
}

// substitution reads references to earlier nodes. It pushes all but the last, which it returns.
func (p *parser) substitution() node {
	const letters = 26
	at := func(i int) node {
		if i >= len(p.substitutions) {
			return p.fail()
		}
		return p.substitutions[i]
	}
	for p.err == nil {
		n, hasNumber := p.natural()
		switch c := p.next(); {
		case c == '_' && hasNumber:
			return at(letters + n + 1)
		case c == '_':
			return at(letters)
		case isUpper(c):
			return p.repeat(at(int(c-'A')), n)
		case isLower(c):
			p.push(p.repeat(at(int(c-'a')), n))
		default:
			p.fail()
		}
	}
	return node{}
}

// repeat pushes all but the last of some copies of a node, and returns that.
func (p *parser) repeat(n node, copies int) node {
	for i := 1; i < copies && p.err == nil; i++ {
		p.push(n)
	}
	return n
}

// standardSubstitution reads the abbreviation of a module or of a type in the standard library.
func (p *parser) standardSubstitution() node {
	switch {
	case p.accept("o"), p.accept("C"):
		return moduleNamed(ImportedModule)
	case p.accept("g"):
		return p.remember(optional(p.pop(anyType)))
	}
	copies, _ := p.natural()
	names := standardTypes
	if p.accept("c") {
		names = concurrencyTypes
	}
	name, ok := names[p.next()]
	if !ok {
		return p.fail()
	}
	return p.repeat(node{kind: nominal, text: standardModule + "." + name, module: standardModule}, copies)
}

// ImportedModule stands for all that is imported from C and Objective-C.
const ImportedModule = "__C"

const standardModule = "Swift"

func moduleNamed(name string) node { return node{kind: module, text: name, module: name} }

var standardTypes = map[byte]string{
	'A': "AutoreleasingUnsafeMutablePointer", 'a': "Array", 'B': "BinaryFloatingPoint", 'b': "Bool", 'D': "Dictionary", 'd': "Double",
	'E': "Encodable", 'e': "Decodable", 'F': "FloatingPoint", 'f': "Float", 'G': "RandomNumberGenerator", 'H': "Hashable", 'h': "Set",
	'I': "DefaultIndices", 'i': "Int", 'J': "Character", 'j': "Numeric", 'K': "BidirectionalCollection", 'k': "RandomAccessCollection",
	'L': "Comparable", 'l': "Collection", 'M': "MutableCollection", 'm': "RangeReplaceableCollection", 'N': "ClosedRange", 'n': "Range",
	'O': "ObjectIdentifier", 'P': "UnsafePointer", 'p': "UnsafeMutablePointer", 'Q': "Equatable", 'q': "Optional",
	'R': "UnsafeBufferPointer", 'r': "UnsafeMutableBufferPointer", 'S': "String", 's': "Substring", 'T': "Sequence", 't': "IteratorProtocol",
	'U': "UnsignedInteger", 'u': "UInt", 'V': "UnsafeRawPointer", 'v': "UnsafeMutableRawPointer", 'W': "UnsafeRawBufferPointer",
	'w': "UnsafeMutableRawBufferPointer", 'X': "RangeExpression", 'x': "Strideable", 'Y': "RawRepresentable", 'y': "StringProtocol",
	'Z': "SignedInteger", 'z': "BinaryInteger",
}

var concurrencyTypes = map[byte]string{
	'A': "Actor", 'C': "CheckedContinuation", 'c': "UnsafeContinuation", 'E': "CancellationError", 'e': "UnownedSerialExecutor",
	'F': "Executor", 'f': "SerialExecutor", 'G': "TaskGroup", 'g': "ThrowingTaskGroup", 'h': "TaskExecutor", 'I': "AsyncIteratorProtocol",
	'i': "AsyncSequence", 'J': "UnownedJob", 'M': "MainActor", 'P': "TaskPriority", 'S': "AsyncStream", 's': "AsyncThrowingStream",
	'T': "Task", 't': "UnsafeCurrentTask",
}
