package dwarf

import (
	"encoding/binary"
	"fmt"
	"sort"
	"sync"

	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
)

// file is one set of debug sections: a binary's, a dwz file's or a split unit's.
type file struct {
	order  binary.ByteOrder
	empty  cursor.Cursor // has that byte order; other cursors are made from it
	warn   func(error)
	budget *debuginfo.Budget // of all the files of an input
	// shared returns the file that dwz moved common entries to, or nil.
	shared func() *file

	abbrev, str, lineStr, strOffsets, addr, line, ranges, rnglists []byte

	abbrevTables sync.Map // abbrevKey to *abbrevTable

	// Units are listed while .debug_info is still being inflated.
	mu       sync.Mutex
	arrived  sync.Cond
	units    []*unit
	listed   int // bytes of .debug_info that units cover
	complete bool
}

func newFile(order binary.ByteOrder, warn func(error), budget *debuginfo.Budget) *file {
	f := &file{order: order, empty: cursor.New(nil, order), warn: warn, budget: budget, shared: func() *file { return nil }}
	f.arrived.L = &f.mu
	return f
}

// open loads the sections that are read, in parallel. It returns before all of
// .debug_info is there; the task must be waited for before the input goes away.
func (f *file) open(sections Sections) *parallel.Task {
	f.budget.Grant(sections["info"].Size)
	listing := parallel.Go(func() {
		var err error
		defer func() { f.finish(err) }() // even a panic must wake the goroutines in await
		if info, ok := sections["info"]; ok {
			err = f.loadInfo(info)
		}
	})
	f.loadTables(sections)
	return listing
}

// loadInfo lists the units of .debug_info as it is inflated.
func (f *file) loadInfo(info objfile.DebugSection) error {
	data, err := info.Load(func(prefix []byte) { _ = f.list(prefix) }) // a prefix may end anywhere
	if err != nil {
		return err
	}
	return f.list(data)
}

func (f *file) loadTables(sections Sections) {
	tables := []struct {
		name string
		to   *[]byte
	}{
		{"str", &f.str}, {"line", &f.line}, {"rnglists", &f.rnglists}, {"ranges", &f.ranges},
		{"abbrev", &f.abbrev}, {"str_offsets", &f.strOffsets}, {"addr", &f.addr}, {"line_str", &f.lineStr},
	}
	parallel.For(len(tables), func(i int) { *tables[i].to = f.load(sections, tables[i].name) })
}

// load returns a section, or nil if it is absent or unreadable.
func (f *file) load(sections Sections, name string) []byte {
	section, ok := sections[name]
	if !ok {
		return nil
	}
	data, err := section.Load(nil)
	if err != nil {
		f.warn(fmt.Errorf(".debug_%s: %w", name, err))
		return nil
	}
	f.budget.Grant(int64(len(data)))
	return data
}

// list adds the units that are complete in a prefix of .debug_info. It returns an
// error if the prefix ends inside a unit.
func (f *file) list(info []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.arrived.Broadcast()
	for f.listed < len(info) {
		c := f.cursor(info, uint64(f.listed))
		length, _ := initialLength(&c)
		c.Skip(length)
		if c.Err() != nil {
			return fmt.Errorf("the unit at %#x reaches past the section's end", f.listed)
		}
		if length > 0 { // zeros are a linker's padding
			f.units = append(f.units, &unit{file: f, index: len(f.units), offset: f.listed, data: info[:c.Pos()], result: &debuginfo.Unit{}})
		}
		f.listed = c.Pos()
	}
	return nil
}

func (f *file) finish(err error) {
	if err != nil {
		f.warn(fmt.Errorf(".debug_info: %w", err))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.complete = true
	f.arrived.Broadcast()
}

// await returns the units so far, once enough returns true or no more will come.
func (f *file) await(enough func() bool) []*unit {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !f.complete && !enough() {
		f.arrived.Wait()
	}
	return f.units
}

// wait returns all units.
func (f *file) wait() []*unit { return f.await(func() bool { return false }) }

// unit returns the unit of an index, or nil if there are fewer.
func (f *file) unit(i int) *unit {
	if units := f.await(func() bool { return i < len(f.units) }); i < len(units) {
		return units[i]
	}
	return nil
}

// refAt returns the entry at an offset of .debug_info.
func (f *file) refAt(offset uint64) ref {
	units := f.await(func() bool { return offset < uint64(f.listed) })
	i := sort.Search(len(units), func(i int) bool { return uint64(len(units[i].data)) > offset })
	if i == len(units) || units[i].prepare() != nil {
		return ref{}
	}
	return ref{units[i], int(offset)}
}

func (f *file) cursor(section []byte, offset uint64) cursor.Cursor {
	return f.empty.Over(section, offset)
}

type abbrevKey struct {
	offset uint64
	encoding
}

func (f *file) abbrevsAt(offset uint64, enc encoding) (*abbrevTable, error) {
	key := abbrevKey{offset, enc}
	if t, ok := f.abbrevTables.Load(key); ok {
		return t.(*abbrevTable), nil
	}
	if err := f.budget.Err(); err != nil {
		return nil, err
	}
	c := f.cursor(f.abbrev, offset)
	t, err := readAbbrevs(&c, enc)
	f.budget.Spend(max(0, c.Pos()-int(min(offset, uint64(len(f.abbrev))))))
	if err == nil {
		f.abbrevTables.Store(key, t)
	}
	return t, err
}

// initialLength reads the length that starts a unit or a table, which also tells 32-bit from 64-bit DWARF.
func initialLength(c *cursor.Cursor) (length uint64, offsetSize int) {
	length = c.Uint(4)
	if length == 0xffffffff {
		return c.U64(), 8
	}
	return length, 4
}
