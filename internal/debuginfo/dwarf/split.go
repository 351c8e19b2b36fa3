package dwarf

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/binsize/binsize/internal/base/cursor"
)

// splitFiles opens the split units that skeleton units stand for (section 7.3.2).
type splitFiles struct {
	own      Sections // the split sections in the skeletons' own file, whose path here is ""
	find     SplitFinder
	packages sync.Map // from a path to a func() *splitFile that loads it once
}

// splitFile is a .dwo file, or a .dwp package of them.
type splitFile struct {
	*file
	info, index []byte
}

func loadSplitFile(main *file, sections Sections) *splitFile {
	f := &splitFile{file: newFile(main.order, main.warn, main.budget)}
	f.loadTables(sections)
	f.info, f.index = f.load(sections, "info"), f.load(sections, "cu_index")
	return f
}

// unit returns the split unit that a skeleton stands for.
func (s *splitFiles) unit(skeleton *unit) (*unit, error) {
	var u *unit
	use := func(path string, sections Sections) error {
		var err error
		u, err = s.load(path, sections, skeleton.file).unitFor(skeleton)
		return err
	}
	name := skeleton.root.text(atDwoName)
	switch {
	case len(s.own) > 0 && use("", s.own) == nil:
		return u, nil
	case s.find == nil:
		return nil, fmt.Errorf("split debug info %s is not available", name)
	}
	err := s.find(name, skeleton.compDir, use)
	return u, err
}

// load reads the sections of a file. It keeps those of a package, which serves many units.
func (s *splitFiles) load(path string, sections Sections, main *file) *splitFile {
	load := func() *splitFile { return loadSplitFile(main, sections) }
	if _, isPackage := sections["cu_index"]; !isPackage && path != "" {
		return load()
	}
	once, _ := s.packages.LoadOrStore(path, sync.OnceValue(load))
	return once.(func() *splitFile)()
}

func (from *splitFile) unitFor(skeleton *unit) (*unit, error) {
	f := newFile(from.order, from.warn, from.budget)
	f.abbrev, f.str, f.strOffsets, f.rnglists = from.abbrev, from.str, from.strOffsets, from.rnglists
	f.addr, f.ranges = skeleton.file.addr, skeleton.file.ranges
	info := from.info
	if from.index != nil {
		const columnInfo, columnAbbrev, columnStrOffsets, columnRnglists = 1, 3, 6, 8
		parts := map[uint32]*[]byte{columnInfo: &info, columnAbbrev: &f.abbrev, columnStrOffsets: &f.strOffsets}
		if skeleton.version >= 5 {
			parts[columnRnglists] = &f.rnglists
		}
		if err := from.narrow(skeleton.dwoID, parts); err != nil {
			return nil, fmt.Errorf(".debug_cu_index: %w", err)
		}
	}
	f.finish(f.list(info))
	for _, u := range f.units {
		u.skeleton = skeleton
	}
	for _, u := range f.units {
		if err := u.prepare(); err != nil {
			return nil, err
		}
		if u.root.tag == tagCompileUnit && u.dwoID == skeleton.dwoID {
			return u, nil
		}
	}
	return nil, fmt.Errorf("it is from another build: it has no unit with ID %016x", skeleton.dwoID)
}

// narrow reduces the sections of a package to one unit's parts of them. The keys
// of parts are the section identifiers of the package's index (section 7.3.5.3).
func (from *splitFile) narrow(id uint64, parts map[uint32]*[]byte) error {
	index, err := from.readIndex()
	if err != nil {
		return err
	}
	row := index.rowOf(id)
	if row == 0 {
		return fmt.Errorf("the package is from another build: it has no unit with ID %016x", id)
	}
	for column := range index.columns {
		part := parts[uint32(index.cell(0, column))]
		if part == nil {
			continue
		}
		c := from.cursor(*part, index.cell(row, column))
		*part = c.Bytes(index.cell(row+index.units, column))
		if c.Err() != nil {
			return c.Err()
		}
	}
	return nil
}

// packageIndex is .debug_cu_index. After the header come a hash table of unit IDs,
// the row for each of its slots, and a table with a column for each section. Row 0
// of that table identifies the sections. Then each unit has a row of offsets, and
// after all of those a row of sizes.
type packageIndex struct {
	data                  cursor.Cursor
	columns, units, slots uint64
}

const (
	indexHeaderSize = 16
	indexSlotSize   = 8 + 4 // an ID and a row
)

func (from *splitFile) readIndex() (packageIndex, error) {
	c := from.cursor(from.index, 4) // after the version
	index := packageIndex{data: from.cursor(from.index, 0), columns: uint64(c.U32()), units: uint64(c.U32()), slots: uint64(c.U32())}
	c.Count(index.slots, indexSlotSize)
	if c.Count(index.columns*index.units, 8) == 0 {
		return index, cmp.Or(c.Err(), errors.New("it lists no units"))
	}
	return index, nil
}

// number returns the number at an offset, or 0 if that is out of bounds.
func (x *packageIndex) number(offset uint64, size int) uint64 {
	c := x.data
	c.Seek(offset)
	return c.Uint(size)
}

// rowOf returns the row of a unit, or 0 if the package does not have it.
func (x *packageIndex) rowOf(id uint64) uint64 {
	step := id>>32 | 1
	for probe := range x.slots {
		slot := (id + probe*step) & (x.slots - 1)
		if x.number(indexHeaderSize+8*slot, 8) == id {
			return x.number(indexHeaderSize+8*x.slots+4*slot, 4)
		}
	}
	return 0
}

func (x *packageIndex) cell(row, column uint64) uint64 {
	return x.number(indexHeaderSize+indexSlotSize*x.slots+4*(row*x.columns+column), 4)
}
