package pdb

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// The kinds of subsection that follow a module's symbols, which cvinfo.h calls DEBUG_S_.
const (
	subsectionLines        = 0xf2
	subsectionFiles        = 0xf4
	subsectionInlineeLines = 0xf6
	subsectionImports      = 0xf7
	subsectionExports      = 0xf8
)

// lineInfo holds the parsed subsections of a module.
type lineInfo struct {
	tables   []lineTable // by address
	files    []byte
	paths    map[uint32]int32   // by offset in files
	inlinees map[uint32]inlinee // by ID
	imports  []moduleImports

	rows    []debuginfo.Line
	decoded int // the table that rows holds, or -1
}

// lineTable has the lines of one input section: a function, or all that is in a file of assembly.
type lineTable struct {
	span
	columns bool
	used    bool
	blocks  []byte
}

// inlinee is a function that the module inlines, and where its source starts.
type inlinee struct {
	file     uint32
	line     int32
	function int32 // in the unit, or none until it is needed
}

const noFile = ^uint32(0)

func (m *module) subsections(visit func(kind uint32, c *cursor.Cursor)) error {
	var err error
	c := m.stream.cursor(m.linesAt, m.linesSize)
	for c.Len() >= 8 {
		kind, size := c.U32(), c.U32()
		contents := c.Sub(uint64(size))
		visit(kind, &contents)
		err = cmp.Or(err, contents.Err())
		c.Align(4)
	}
	return cmp.Or(err, c.Err())
}

func (w *worker) readLineInfo(m *module) error {
	w.tables, w.files, w.imports, w.decoded = w.tables[:0], nil, w.imports[:0], -1
	clear(w.paths)
	clear(w.inlinees)
	err := m.subsections(func(kind uint32, c *cursor.Cursor) {
		switch kind {
		case subsectionLines:
			offset, number, flags, size := c.U32(), c.U16(), c.U16(), c.U32()
			if at := w.sections.span(number, offset, size); !at.empty() {
				w.tables = append(w.tables, lineTable{span: at, columns: flags&1 != 0, blocks: c.Rest()})
			}
		case subsectionFiles:
			w.files = c.Rest()
		case subsectionInlineeLines:
			w.readInlinees(c)
		case subsectionImports:
			w.readImports(c)
		}
	})
	slices.SortStableFunc(w.tables, func(a, b lineTable) int { return cmp.Compare(a.lo, b.lo) })
	return err
}

func (w *worker) readInlinees(c *cursor.Cursor) {
	for listsFiles := c.U32() == 1; c.Len() > 0; {
		id, file, line := c.U32(), c.U32(), c.U32()
		if listsFiles {
			c.Skip(4 * uint64(c.U32()))
		}
		if _, ok := w.inlinees[id]; !ok {
			w.inlinees[id] = inlinee{file: file, line: int32(line), function: none}
		}
	}
}

// checksumKinds are the values of CV_SourceChksum_t.
var checksumKinds = map[uint8]struct {
	algorithm string
	size      int
}{1: {"md5", 16}, 2: {"sha1", 20}, 3: {"sha256", 32}}

// sourceFile is an entry of a module's list of files.
type sourceFile struct {
	name      string
	algorithm string
	sum       []byte // nil if there is no checksum, or its kind is unknown
}

// readSourceFile reads the next entry of a module's list of files.
func (w *worker) readSourceFile(c *cursor.Cursor) sourceFile {
	nameOffset, size, kind := c.U32(), c.U8(), checksumKinds[c.U8()]
	sum := c.Bytes(uint64(size))
	if c.Err() != nil {
		return sourceFile{}
	}
	f := sourceFile{name: cursor.StringAt(w.strings, uint64(nameOffset))}
	if kind.algorithm != "" && len(sum) == kind.size {
		f.algorithm, f.sum = kind.algorithm, slices.Clone(sum)
	}
	return f
}

// path returns the unit's index for the file at an offset of the module's list.
func (w *worker) path(offset uint32) int32 {
	index, ok := w.paths[offset]
	if !ok {
		c := cursor.Little(w.files)
		c.Seek(uint64(offset))
		f := w.readSourceFile(&c)
		index = w.builder.PathWithChecksum(srcpath.Clean(f.name), f.algorithm, f.sum)
		w.paths[offset] = index
	}
	return index
}

// sourceLike returns the module's source file that is named like its object
// file. Microsoft's own libraries record no other trace of what was compiled.
func (w *worker) sourceLike(object string) string {
	stem := func(p string) string {
		name := srcpath.Base(p)
		return strings.TrimSuffix(name, path.Ext(name))
	}
	for c, want := cursor.Little(w.files), stem(object); c.Len() > 0; c.Align(4) {
		name := w.readSourceFile(&c).name
		switch strings.ToLower(path.Ext(name)) {
		case ".c", ".cc", ".cpp", ".cxx", ".asm", ".s":
			if strings.EqualFold(stem(name), want) {
				return srcpath.Clean(name)
			}
		}
	}
	return ""
}

// sourceLine drops the line numbers that only tell a debugger whether to step into code.
func sourceLine(line int32) int32 {
	if line == 0xfeefee || line == 0xf00f00 || line < 0 {
		return 0
	}
	return line
}

// decode returns the rows of a table, sorted by address. A last row without a line marks its end.
func (w *worker) decode(index int) []debuginfo.Line {
	t := &w.tables[index]
	t.used = true
	if index == w.decoded {
		return w.rows
	}
	w.rows, w.decoded = w.rows[:0], index
	for c := cursor.Little(t.blocks); c.Len() > 0; {
		file, count, _ := c.U32(), uint64(c.U32()), c.U32()
		path := w.path(file)
		for range c.Count(count, 8) {
			if offset, line := c.U32(), c.U32()&0xffffff; offset < t.hi-t.lo {
				w.rows = append(w.rows, debuginfo.Line{Address: w.address(t.lo + offset), Path: path, Line: sourceLine(int32(line))})
			}
		}
		if t.columns {
			c.Skip(4 * count)
		}
	}
	slices.SortStableFunc(w.rows, func(a, b debuginfo.Line) int { return cmp.Compare(a.Address, b.Address) })
	w.rows = append(w.rows, debuginfo.Line{Address: w.address(t.hi), Path: none})
	return w.rows
}

// appendLines appends the rows that cover a range of code. Functions that the linker
// folded have one table each at the same address, so each takes the first unused one.
func (w *worker) appendLines(lines []debuginfo.Line, code span) []debuginfo.Line {
	for pos := code.lo; pos < code.hi; {
		i := sort.Search(len(w.tables), func(i int) bool {
			return w.tables[i].lo > pos || w.tables[i].lo == pos && !w.tables[i].used
		})
		startsHere := i < len(w.tables) && w.tables[i].lo == pos
		if !startsHere && i > 0 && w.tables[i-1].contains(pos) {
			i--
		}
		if i == len(w.tables) || w.tables[i].lo >= code.hi {
			break
		}
		rows := w.decode(i)
		from, to := w.address(pos), w.address(code.hi)
		rows = rows[max(0, sort.Search(len(rows), func(i int) bool { return rows[i].Address > from })-1):]
		for _, row := range rows {
			if row.Address >= to {
				break
			}
			row.Address = max(row.Address, from)
			lines = append(lines, row)
		}
		pos = w.tables[i].hi
	}
	return lines
}

// addLooseLines adds the code that has lines but no procedure, as some assembly does.
func (w *worker) addLooseLines() {
	for i := range w.tables {
		if t := &w.tables[i]; !t.used && (i == 0 || w.tables[i-1].lo != t.lo) {
			w.builder.Code(none, w.address(t.lo), w.address(t.hi), w.decode(i))
		}
	}
}
