package dwarf

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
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

// narrow cuts the sections of a package down to one unit's parts (section 7.3.5.3).
func (from *splitFile) narrow(id uint64, parts map[uint32]*[]byte) error {
	header := from.cursor(from.index, 4)
	columns, units, slots := uint64(header.U32()), uint64(header.U32()), uint64(header.U32())
	hashes := uint64(header.Pos())
	if header.Count(slots, 12); header.Count(columns*units, 8) == 0 {
		return cmp.Or(header.Err(), errors.New("it lists no units"))
	}
	read := func(offset uint64, size int) uint64 {
		c := from.cursor(from.index, offset)
		return c.Uint(size)
	}
	rows, kinds := hashes+8*slots, hashes+12*slots
	row := uint64(0)
	for probe, slot := uint64(0), id; probe < slots && row == 0; probe, slot = probe+1, slot+(id>>32|1) {
		if slot &= slots - 1; read(hashes+8*slot, 8) == id {
			row = read(rows+4*slot, 4)
		}
	}
	if row == 0 {
		return fmt.Errorf("the package is from another build: it has no unit with ID %016x", id)
	}
	for column := range columns {
		if part := parts[uint32(read(kinds+4*column, 4))]; part != nil {
			c := from.cursor(*part, read(kinds+4*(row*columns+column), 4))
			if *part = c.Bytes(read(kinds+4*((row+units)*columns+column), 4)); c.Err() != nil {
				return c.Err()
			}
		}
	}
	return nil
}
