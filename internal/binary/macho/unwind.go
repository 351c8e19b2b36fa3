package macho

// Compact unwind information, as <mach-o/compact_unwind_encoding.h> defines it.

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/ehframe"
	"github.com/binsize/binsize/internal/binary/objfile"
)

func (t *tableReader) unwindInfo() error {
	table := t.ExtentOf(t.Section("__unwind_info"))
	if table.Size() == 0 {
		return nil
	}
	c := t.cursor(table)
	if version := c.U32(); version != 1 {
		c.Failf("version %d is not supported", version)
	}
	common, personalities := t.sharedWords(table, &c), t.sharedWords(table, &c)
	for _, offset := range personalities {
		t.personalities = append(t.personalities, t.BaseAddress+uint64(offset))
	}
	index, count := c.U32(), c.U32()
	t.to.AddWithin(table, 0, c.Pos(), objfile.HeaderEntry)

	c.Seek(uint64(index))
	var lsdaFrom, lsdaTo uint32
	var done uint32 // the end of the last page; pages come in order, so an earlier one is skipped
	for i := range c.Count(uint64(count), 12) {
		function, page, lsda := c.U32(), c.U32(), c.U32()
		t.to.AddWithin(table, c.Pos()-12, c.Pos(), objfile.HeaderEntry)
		if i == 0 {
			lsdaFrom = lsda
		}
		lsdaTo = lsda
		if page != 0 && page >= done {
			p := t.cursor(table)
			p.Seek(uint64(page))
			t.unwindPage(table, &p, t.BaseAddress+uint64(function), common)
			if p.Err() != nil {
				return p.Err()
			}
			done = uint32(p.Pos())
		}
	}
	for c.Seek(uint64(lsdaFrom)); c.Err() == nil && c.Pos() < int(lsdaTo); {
		function, handler := t.BaseAddress+uint64(c.U32()), t.BaseAddress+uint64(c.U32())
		t.to.AddWithin(table, c.Pos()-8, c.Pos(), objfile.Entry{Owner: function})
		t.handlers = append(t.handlers, ehframe.ExceptionTable{Address: handler, Function: function})
	}
	return c.Err()
}

// maxEncodings is how many encodings an entry of a compressed page can choose from.
const maxEncodings = 256

// sharedWords reads the offset and the length of an array that all functions share, and returns its words.
func (t *tableReader) sharedWords(table objfile.Extent, c *cursor.Cursor) []uint32 {
	from, count := int(c.U32()), int(c.U32())
	t.to.AddWithin(table, from, from+4*count, objfile.SharedEntry)
	return t.words(table, from, count)
}

// words returns an array at an offset in a table, or nothing if it does not fit.
func (t *tableReader) words(table objfile.Extent, from, count int) []uint32 {
	c := t.cursor(table)
	c.Seek(uint64(from))
	words := make([]uint32, c.Count(uint64(count), 4))
	for i := range words {
		words[i] = c.U32()
	}
	return words
}

// unwindPage reads a second-level page. Consecutive functions that unwind in the
// same way share one entry, which goes to the first of them.
func (t *tableReader) unwindPage(table objfile.Extent, c *cursor.Cursor, first uint64, common []uint32) {
	const regular, compressed = 2, 3
	page := c.Pos()
	kind, entries, count := c.U32(), int(c.U16()), c.U16()
	var local []uint32
	switch kind {
	case regular:
	case compressed:
		encodings, n := page+int(c.U16()), int(c.U16())
		t.to.AddWithin(table, encodings, encodings+4*n, objfile.SharedEntry)
		local = t.words(table, encodings, min(n, maxEncodings))
	default:
		c.Failf("a page of kind %d is not supported", kind)
		return
	}
	t.to.AddWithin(table, page, c.Pos(), objfile.HeaderEntry)
	c.Seek(uint64(page + entries))
	for range count {
		from, word := c.Pos(), uint64(c.U32())
		function := first + word&0xffffff
		var encoding uint32
		switch index := int(word >> 24); {
		case kind == regular:
			function, encoding = t.BaseAddress+word, c.U32()
		case index < len(common):
			encoding = common[index]
		case index-len(common) < len(local):
			encoding = local[index-len(common)]
		}
		// Two bits number the personality routine from 1.
		if n := int(encoding >> 28 & 3); n > 0 && n <= len(t.personalities) {
			t.to.Graph.AddReference(format.ReferenceException, objfile.At(function), objfile.At(t.personalities[n-1]))
		}
		t.to.AddWithin(table, from, c.Pos(), objfile.Entry{Owner: function})
	}
}
