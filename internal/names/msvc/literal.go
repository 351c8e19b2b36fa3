package msvc

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
)

// stringLiteral parses a literal after the "??_C@_": its width, its size in
// bytes, a checksum, and its first 32 characters.
func (p *parser) stringLiteral() string {
	wide := p.next() == '1'
	size := p.number()
	checksum := uint32(p.number())
	var data []byte
	for !p.eat("@") {
		data = append(data, p.literalByte())
	}
	prefix, text := "", string(data)
	if wide {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = uint16(data[2*i])<<8 | uint16(data[2*i+1])
		}
		prefix, text = "L", string(utf16.Decode(units))
	}
	if size > int64(len(data)) {
		// The checksum tells apart long strings that start alike.
		return fmt.Sprintf("%s%q#%08x", prefix, text+"…", checksum)
	}
	return prefix + strconv.Quote(strings.TrimSuffix(text, "\x00"))
}

func (p *parser) literalByte() byte {
	if !p.eat("?") {
		return p.next()
	}
	switch c := p.next(); {
	case c == '$':
		high := p.nibble()
		return high<<4 | p.nibble()
	case '0' <= c && c <= '9':
		return ",/\\:. \n\t'-"[c-'0']
	default: // a letter stands for itself with the top bit set
		return c | 0x80
	}
}
