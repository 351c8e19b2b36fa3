package attribute

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/regions"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/debuginfo/pclntab"
)

// maxWarnings is how many distinct warnings one binary may give. Damage tends to repeat in every unit.
const maxWarnings = 8

// module is the state of the work on one binary.
type module struct {
	*draft
	bin    *objfile.Binary
	id     int32
	layout *layout
	symtab *symtab
	meta   objfile.Metadata
	warn   func(error)

	firstSection, firstSymbol int32 // in the draft

	sources []*source
	bodies  []body
	// claims[i] is made by the spans with ID i.
	claims []claim
	spans  []interval.Span
	// importUnits has, for each of meta's imports, the unit of its users.
	importUnits []int32
	// These two are flattened, and fill in what the winning claim does not say.
	looseLines []interval.Span // ID is an index in bodies
	extents    []interval.Span // ID is a unit, and Rank tells the evidence
}

func addModule(ctx context.Context, d *draft, in *input, files *mapped.Files, opts *Options) error {
	var warnings atomic.Int64
	var given sync.Map
	sections, used := regions.Assign(in.Binary, in.regions)
	in.Sections = sections
	for _, r := range used {
		r.ModuleID = int32(len(d.profile.Modules))
		d.profile.Regions = append(d.profile.Regions, r)
	}
	m := &module{
		draft: d, bin: in.Binary, id: int32(len(d.profile.Modules)), layout: newLayout(in.Binary),
		firstSection: int32(len(d.profile.Sections)), firstSymbol: int32(len(d.symbols)),
		warn: func(err error) {
			if _, repeat := given.LoadOrStore(err.Error(), nil); !repeat && warnings.Add(1) <= maxWarnings {
				opts.Warn(fmt.Errorf("%s: %w", in.path, err))
			}
		},
	}
	m.describe(in)
	symbols := append(in.Symbols(m.warn), in.debug.Symbols...)
	m.symtab = newSymtab(in.Binary, append(symbols, regions.Reserved(in.Binary, symbols)...))

	metadata := parallel.Go(func() {
		m.symtab.sort()
		m.profile.Modules[m.id].Checksum = format.ModuleChecksum(in.Data[in.FileOffset : in.FileOffset+in.FileSize])
		in.Metadata(&m.meta, m.warn)
		pclntab.Metadata(in.Binary, &m.meta)
	})
	defer metadata.Wait()
	var evicted atomic.Int64
	units := m.readDebugInfo(ctx, in.debug.Readers, func(done, total int64) {
		opts.Progress("Reading "+in.Name, done, total)
		// Most of the input is read once, so it need not stay in memory.
		if eighths := 8 * done / max(total, 1); evicted.Swap(eighths) < eighths {
			files.Evict()
		}
	})
	metadata.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	memory.Collect()

	opts.Progress("Placing the bytes of "+in.Name, 0, 0)
	m.addSources(units, in.built)
	// Placing bytes keeps only one processor busy, and only adds to the functions.
	described := d.functions
	defer parallel.Go(func() { d.naming.readFunctions(described) }).Wait()
	m.findExtents()
	m.addMap(in.linkMap)
	m.claimSymbols()
	m.findDuplicates()
	m.claimConstants()
	m.claimMetadata()
	m.claimFootprints()
	m.tile()
	files.Evict()

	if more := warnings.Load() - maxWarnings; more > 0 {
		opts.Warn(fmt.Errorf("%s: %d more warnings are not shown", in.path, more))
	}
	return ctx.Err()
}

// describe adds the module and its sections to the profile.
func (m *module) describe(in *input) {
	row := in.Module
	row.DebugName = cmp.Or(row.DebugName, filepath.Base(in.path))
	own(&row.Name, &row.Arch, &row.BuildID, &row.Path, &row.CodeID, &row.DebugID, &row.DebugName, &row.DebugPath)
	m.profile.Modules = append(m.profile.Modules, row)
	for _, s := range m.layout.sections {
		row := s.Section.Section
		row.ModuleID = m.id
		if row.Loaded {
			row.Address -= in.BaseAddress
		}
		own(&row.Name, &row.Segment)
		m.profile.Sections = append(m.profile.Sections, row)
	}
}

func (m *module) readDebugInfo(ctx context.Context, readers []debuginfo.Reader, progress func(done, total int64)) []*debuginfo.Unit {
	job := &debuginfo.Job{
		IsCode: m.layout.isCode, SymbolsAt: m.symtab.at, HasSymbols: m.symtab.hasNames,
		Footprints: slices.ContainsFunc(m.bin.Sections, func(s objfile.Section) bool { return s.Debug == "info" }),
		Warn:       m.warn, Progress: progress, Canceled: ctx.Err,
	}
	var all []*debuginfo.Unit
	for _, read := range readers {
		units, err := read(job)
		if err != nil && ctx.Err() == nil {
			m.warn(fmt.Errorf("debug info is unreadable: %w", err))
		}
		all = append(all, units...)
	}
	return all
}
