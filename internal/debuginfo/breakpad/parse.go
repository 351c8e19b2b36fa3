package breakpad

import (
	"bytes"
	"math"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/debuginfo"
)

// chunk is the result of parsing one piece of the text.
type chunk struct {
	// unit is incomplete until link adds its Paths, the names of inlined functions, and each function's file.
	unit      *debuginfo.Unit
	pathIDs   []int32    // the FILE number of each of the unit's paths
	functions []function // parallel to the unit's Functions

	files, origins []definition

	lines    int
	bad      int // how many lines are malformed
	firstBad int // the number of the first of them
	tooDeep  bool
}

// function is what link needs to complete a [debuginfo.Function].
type function struct {
	origin int32 // the INLINE_ORIGIN number, or None
	file   vote  // for an index in pathIDs
}

// definition is a FILE or INLINE_ORIGIN record.
type definition struct {
	id   int32
	file int32 // of an INLINE_ORIGIN in the old form; otherwise None
	name string
}

// parser parses chunks, one after another, in buffers that it reuses.
type parser struct {
	base   uint64
	thumb  bool
	isCode func(address uint64) bool

	record
	chunk     *chunk
	builder   debuginfo.Builder
	paths     numbering // FILE numbers in use
	origins   numbering // INLINE_ORIGIN numbers in use
	inlined   []int32   // the function of each of those
	functions []function
	names     []byte // the newest block of kept names
	body      body
}

// parse fills c from text, which ends with a newline and is not kept.
func (p *parser) parse(text []byte, c *chunk) {
	p.record, p.chunk = record{text: text}, c
	for ; p.pos < len(text); p.end() {
		c.lines++
		p.parseRecord()
		if p.bad {
			c.bad++
			if c.bad == 1 {
				c.firstBad = c.lines
			}
		}
	}
	p.endFunction()
	c.unit = p.builder.Finish(&debuginfo.Unit{Evidence: format.EvidenceBreakpad})
	c.pathIDs, c.functions = slices.Clone(p.paths.ids), slices.Clone(p.functions)
	c.voteForFiles()
	p.paths.reset()
	p.origins.reset()
	p.inlined, p.functions = p.inlined[:0], p.functions[:0]
}

func (p *parser) parseRecord() {
	switch first := p.text[p.pos]; {
	case first != 'F' && hexValue[first] != notHex:
		p.parseLine()
	case p.word("INLINE "):
		p.parseInline()
	case p.word("STACK "):
		p.endFunction()
	case p.word("FUNC "):
		p.parseFunc()
	case p.word("PUBLIC "):
		p.parsePublic()
	case p.word("INLINE_ORIGIN "):
		p.parseOrigin()
	case p.word("FILE "):
		if id := p.decimal(); !p.bad && id >= 0 {
			p.chunk.files = append(p.chunk.files, definition{id, debuginfo.None, p.keep(p.rest())})
		}
	case first == 'F':
		p.parseLine()
	default: // MODULE, INFO, and unknown kinds of record
		p.bad = !p.atEnd() && (first < 'A' || first > 'Z') && !p.word("\uFEFFMODULE ")
	}
}

// parseLine reads "address size line file".
func (p *parser) parseLine() {
	address, size := p.base+p.hex(), p.hex()
	line, file := p.decimal(), p.decimal()
	p.bad = p.bad || !p.body.open
	if !p.bad && size > 0 {
		p.body.rows = append(p.body.rows, row{address, address + size, p.paths.add(file), max(line, 0)})
	}
}

// parseFunc reads "FUNC [m] address size parameter_size name".
func (p *parser) parseFunc() {
	p.endFunction()
	p.word("m ")
	address, size := p.base+p.hex(), p.hex()
	p.hex()
	p.bad = p.bad || size > math.MaxUint32
	if p.bad {
		size = 0 // but open it, so that its lines are not errors too
	}
	p.body.start(address, size, p.name())
}

// parsePublic reads "PUBLIC [m] address parameter_size name".
func (p *parser) parsePublic() {
	p.endFunction()
	p.word("m ")
	address := p.base + p.hex()
	p.hex()
	name := p.name()
	if p.bad || name == "" {
		return
	}
	code := p.isCode(address)
	if code && p.thumb {
		address &^= 1
	}
	p.functions = append(p.functions, function{origin: debuginfo.None})
	p.builder.Whole(debuginfo.Body{Address: address, Data: !code, Weak: true}, debuginfo.Function{Name: name, Path: debuginfo.None}, 0)
}

// parseOrigin reads "INLINE_ORIGIN id name", or the old "INLINE_ORIGIN id file name".
func (p *parser) parseOrigin() {
	d := definition{id: p.decimal(), file: debuginfo.None}
	if p.bad || d.id < 0 {
		return
	}
	ahead := p.record
	if file := ahead.decimal(); !ahead.bad && !ahead.atEnd() {
		d.file, p.record = file, ahead
	}
	d.name = p.keep(p.rest())
	p.chunk.origins = append(p.chunk.origins, d)
}

// parseInline reads "INLINE depth line file origin [address size]...". The old
// form lacks the file, so its number of fields is odd.
func (p *parser) parseInline() {
	old := bytes.Count(p.rest(), []byte{' '})%2 == 0
	depth := p.decimal()
	site := site{line: max(p.decimal(), 0), path: callersPath, frame: debuginfo.None}
	if !old {
		site.path = p.paths.add(p.decimal())
	}
	origin := p.decimal()
	b := &p.body
	before := len(b.spans)
	for !p.bad && !p.atEnd() {
		address := p.base + p.hex()
		b.addSpan(address, address+p.hex(), depth)
	}
	p.bad = p.bad || !b.open || depth < 0 || origin < 0
	if p.bad || depth > maxDepth {
		if !p.bad {
			p.chunk.tooDeep = true
		}
		b.spans, b.starts = b.spans[:before], b.starts[:before]
		return
	}
	index := p.origins.add(origin)
	if int(index) == len(p.inlined) {
		p.inlined = append(p.inlined, p.addFunction("", origin))
	}
	site.function = p.inlined[index]
	b.sites = append(b.sites, site)
}

func (p *parser) addFunction(name string, origin int32) int32 {
	p.functions = append(p.functions, function{origin: origin})
	return p.builder.Function(debuginfo.Function{Name: name, Path: debuginfo.None})
}

func (p *parser) endFunction() {
	b := &p.body
	if b.open && b.lo < b.hi && p.isCode(b.lo) {
		frame := int32(debuginfo.None)
		if b.name != "" {
			frame = p.builder.Outermost(p.addFunction(b.name, debuginfo.None))
			b.addInlines(&p.builder, frame)
		}
		p.builder.Code(frame, b.lo, b.hi, b.lineTable())
		p.builder.EndFunction()
	}
	b.open = false
}

// name returns the rest of the line, unless it is what a producer writes in
// place of a name: "<name omitted>", "<unknown in a.dll>", "<.plt ELF section in a.so>".
func (p *parser) name() string {
	name := p.rest()
	if string(name) == "<name omitted>" || bytes.HasPrefix(name, []byte("<unknown")) && name[len(name)-1] == '>' ||
		bytes.HasPrefix(name, []byte("<.")) && bytes.Contains(name, []byte(" ELF section")) {
		return ""
	}
	return p.keep(name)
}

// keep copies a name out of the text, into a block that many names share.
func (p *parser) keep(name []byte) string {
	if len(name) > cap(p.names)-len(p.names) {
		p.names = make([]byte, 0, max(len(name), 64<<10))
	}
	p.names = append(p.names, name...)
	return cursor.String(p.names[len(p.names)-len(name):])
}
