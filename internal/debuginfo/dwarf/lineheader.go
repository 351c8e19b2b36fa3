package dwarf

import (
	"crypto/md5"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// lineHeader is the header of a line-number program (section 6.2.4).
type lineHeader struct {
	encoding
	minInstruction uint64
	lineBase       int8
	lineRange      uint8
	opcodeBase     uint8
	operandCounts  []byte
	namesFromRoot  bool        // see [unit.namesFromRoot]
	dirs, files    []fileEntry // both by their number, whatever the version
	strings        []uint64    // the offsets in .debug_line_str that it uses
	program        cursor.Cursor
}

type fileEntry struct {
	name string
	dir  uint64
	md5  []byte // nil if the table has none
}

// lineHeader returns nil if the unit has no line table.
func (u *unit) lineHeader() (*lineHeader, error) {
	if u.skeleton != nil {
		return u.skeleton.lineHeader()
	}
	u.linesOnce.Do(func() {
		if !u.root.has.has(atStmtList) || u.file.budget.Err() != nil {
			return
		}
		c := u.file.cursor(u.file.line, u.root.number(atStmtList))
		h := u.readLineHeader(&c)
		u.file.budget.Spend((len(h.dirs) + len(h.files)) / 4) // type units repeat the header of their compile unit
		if err := c.Err(); err != nil {
			u.linesErr = fmt.Errorf(".debug_line %w", err)
			return
		}
		h.namesFromRoot = h.hasMappedNames(u.root.text(atName))
		u.lines = h
	})
	return u.lines, u.linesErr
}

func (u *unit) readLineHeader(c *cursor.Cursor) *lineHeader {
	h := &lineHeader{encoding: u.encoding}
	var length uint64
	length, h.offsetSize = initialLength(c)
	*c = c.Sub(length)
	h.version = int(c.U16())
	if h.version < 2 || h.version > 5 {
		c.Failf("version %d is not supported", h.version)
	}
	if h.version >= 5 {
		c.Skip(2) // the sizes of addresses and segment selectors
	}
	headerLength := c.Uint(h.offsetSize)
	h.program = *c
	h.program.Skip(headerLength)
	h.minInstruction = uint64(c.U8())
	if h.version >= 4 {
		c.Skip(1) // operations per instruction
	}
	c.Skip(1) // default_is_stmt
	h.lineBase, h.lineRange, h.opcodeBase = int8(c.U8()), c.U8(), c.U8()
	if h.lineRange == 0 || h.opcodeBase == 0 {
		c.Failf("line range or opcode base is zero")
	}
	h.operandCounts = c.Bytes(uint64(h.opcodeBase) - 1)
	if h.version >= 5 {
		h.dirs = u.readFileEntries(c, h)
		h.files = u.readFileEntries(c, h)
		return h
	}
	// Before version 5, folder 0 is the unit's and there is no file 0.
	h.dirs, h.files = []fileEntry{{}}, []fileEntry{{}}
	for name := c.CString(); name != ""; name = c.CString() {
		h.dirs = append(h.dirs, fileEntry{name: name})
	}
	for name := c.CString(); name != ""; name = c.CString() {
		h.files = append(h.files, fileEntry{name: name, dir: c.ULEB()})
		c.ULEB() // time
		c.ULEB() // size
	}
	return h
}

// readFileEntries reads the folders or the files of version 5, which describe their own layout.
func (u *unit) readFileEntries(c *cursor.Cursor, h *lineHeader) []fileEntry {
	const contentPath, contentDirectory, contentMD5 = 1, 2, 5
	type column struct {
		content uint64
		form    form
	}
	columns := make([]column, c.U8())
	for i := range columns {
		columns[i] = column{c.ULEB(), form(c.ULEB())}
	}
	entries := make([]fileEntry, c.Count(c.ULEB(), max(1, len(columns))))
	for i := range entries {
		for _, col := range columns {
			switch v := h.readForm(c, col.form); col.content {
			case contentPath:
				entries[i].name = u.text(v, u.file.line)
				if v.form == formLineStrp {
					h.strings = append(h.strings, v.n)
				}
			case contentDirectory:
				entries[i].dir = v.n
			case contentMD5:
				if v.form == formData16 {
					sum := u.file.cursor(u.file.line, v.n)
					entries[i].md5 = sum.Bytes(md5.Size)
				}
			}
		}
	}
	return entries
}

// md5 returns the checksum of a file number, or nil.
func (h *lineHeader) md5(number uint64) []byte {
	if h == nil || number >= uint64(len(h.files)) {
		return nil
	}
	return slices.Clone(h.files[number].md5) // a copy does not keep the section alive
}

// name returns a file's name after that of its folder, or "" if there is no such
// file. It leaves out folder 0, which is the one that the unit was compiled in.
func (h *lineHeader) name(number uint64) string {
	if h == nil || number >= uint64(len(h.files)) {
		return ""
	}
	f := h.files[number]
	switch {
	case f.name == "" || f.name == artificial:
		return ""
	case f.dir == 0 || f.dir >= uint64(len(h.dirs)) || h.dirs[f.dir].name == "" || srcpath.IsAbs(f.name):
		return f.name
	}
	return strings.TrimSuffix(h.dirs[f.dir].name, "/") + "/" + f.name
}

// hasOwnFolder reports whether a file is in a folder 0 that is not the unit's.
// Some assemblers put the folder of their input there.
func (h *lineHeader) hasOwnFolder(number uint64, compDir string) bool {
	return h.files[number].dir == 0 && len(h.dirs) > 0 && h.dirs[0].name != "" && h.dirs[0].name != compDir
}
