package attribute

import (
	"cmp"
	"context"
	"iter"
	"path/filepath"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/constants"
	"github.com/binsize/binsize/internal/attribute/costs"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/attribute/regions"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/payload"
	"github.com/binsize/binsize/internal/debuginfo/locate"
	"github.com/binsize/binsize/internal/debuginfo/pclntab"
)

// moduleInput is a binary with the other files that describe it.
type moduleInput struct {
	bin     binary
	debug   locate.Found
	linked  linkerOutput
	payload payload.Payload // the one within the module, if any
	cutOff  int64           // the size of a payload that follows the module
}

// addModule runs the stages that attribute the bytes of one binary, and adds the
// result to b. A stage changes only b, and the claims if it is given them.
func addModule(ctx context.Context, b *builder.Builder, sources *sourceFiles, in moduleInput, disk *mapped.Files, report *reporter) error {
	// Read the binary and its debug info.
	report.progress("Reading", 0, 0)
	bin := in.bin.Binary
	var memoryRegions []format.Region
	bin.Sections, memoryRegions = regions.Assign(bin, in.linked.regions)
	layout := newLayout(bin, in.payload.Extent)
	var compressed *costs.Curve
	compressing := parallel.Go(func() { compressed = costs.MeasureBinary(ctx, in.bin.file.costs(), bin) })
	defer compressing.Wait()
	symtab := newSymbolTable(bin, in.debug.Symbols, report.warn)
	var metadata *objfile.Metadata
	var checksum string
	tables := parallel.Go(func() {
		symtab.prepare()
		metadata = readMetadata(bin, report.warn)
		checksum = format.ModuleChecksum(bin.Data[bin.FileOffset:][:bin.FileSize+in.cutOff])
	})
	defer tables.Wait()
	units := readDebugInfo(ctx, in.debug.Readers, layout, symtab, disk, report)
	tables.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}

	// Add the module, its sections, and the functions that the debug info describes.
	report.progress("Placing the bytes of", 0, 0)
	build := buildEvidence{bin: bin, facts: metadata.Build, symbols: symtab.all, units: units}
	m := newModule(b, build.describe(moduleRow(in, checksum)), memoryRegions, layout)
	b.DeclareDependencies(m.id, declaredDependencies(bin))
	sources.unifySpellings(units)
	debug := addDebugInfo(b, m, units, symtab)
	sources.add(b, debug.units, buildTime(in.bin, in.debug))
	demangling := b.StartDemangling() // the stages below mostly use one core
	defer demangling.Wait()

	// Find the unit that each stretch of bytes came from, and the symbols.
	extents := recordedExtents(b, m, debug)
	extents = addMapExtents(b, m, extents, in.linked.sections, debug)
	addInputSections(b, m, in.linked.sections, debug)
	claims, unsized := claimSymbols(b, m, symtab, debug, extents)
	extents = extendToNeighbours(b, m, claims, extents)

	// Collect the references. They show more functions, and who uses the data that has no symbol.
	symbols, nodes := knownSymbols(b, m, claims, symtab, unsized)
	graph := references.Collect(m.bin, metadata, symbols)
	resizeSymbols(b, m, claims, graph, nodes.ids)
	nodes = claimFoundFunctions(b, m, claims, graph, nodes, extents)
	sketches := startSketching(b, m)
	defer sketches()
	owners := constants.Find(graph, nodes.users)
	if err := ctx.Err(); err != nil {
		return err
	}
	comparing := startComparing(m, metadata, graph, owners.Constants)
	defer comparing.Wait()
	adoptUsersUnits(b, claims, nodes, owners.Units)
	pieces := claimConstants(b, m, claims, graph, owners.Constants, extents)
	extents = extendToNeighbours(b, m, claims, extents)

	// Give table entries and debug sections to what they describe, and write the graph and the ranges.
	claimTableEntries(b, m, claims, graph, nodes)
	imports := claimMetadata(b, m, claims, metadata, owners.Units[graph.FirstImport:graph.FirstFunction], extents)
	metadata = nil // frees its memory for the rest
	addGraph(b, m, graph, nodes, pieces, imports)
	addDuplicates(b, m, graph, nodes, comparing)
	claimDebugSections(m, claims, debug)
	claimPayload(b, m, claims, in.payload)
	tile(b, m, claims, debug, extents)
	b.AddSketches(sketches())
	compressing.Wait()
	b.SetCosts(compressed)
	disk.Evict()
	return ctx.Err()
}

// readMetadata returns the entries of the binary's unwind, relocation, symbol and other tables.
func readMetadata(bin *objfile.Binary, warn func(error)) *objfile.Metadata {
	metadata := &objfile.Metadata{Graph: new(objfile.Graph)}
	bin.Metadata(metadata, warn)
	pclntab.Metadata(bin, metadata)
	return metadata
}

// moduleRow returns a binary's row in the modules table.
func moduleRow(in moduleInput, checksum string) format.Module {
	row := in.bin.Module
	row.DebugName = cmp.Or(row.DebugName, filepath.Base(in.bin.file.path))
	row.DebugPath = debugPath(in.bin, in.debug)
	row.Checksum = checksum
	return row
}

// module relates the positions of a binary to its rows in the builder. No stage changes it.
type module struct {
	*layout
	id           int32
	firstSection int32 // the builder's id for layout.sections[0]
	firstSymbol  int32 // the builder's symbols from this one on are the module's
}

// newModule adds a module and its sections to the builder.
func newModule(b *builder.Builder, row format.Module, memoryRegions []format.Region, l *layout) *module {
	m := &module{layout: l, id: b.AddModule(row, memoryRegions...), firstSymbol: int32(len(b.Symbols))}
	for i := range l.sections {
		s := l.sections[i].Section.Section
		s.ModuleID = m.id
		if s.Loaded {
			s.Address -= row.BaseAddress
		}
		id := b.AddSection(s)
		if i == 0 {
			m.firstSection = id
		}
	}
	return m
}

// symbols yields the module's symbols so far, with their ids.
func (m *module) symbols(b *builder.Builder) iter.Seq2[int32, *builder.Symbol] {
	return func(yield func(int32, *builder.Symbol) bool) {
		for id := m.firstSymbol; int(id) < len(b.Symbols); id++ {
			if !yield(id, &b.Symbols[id]) {
				return
			}
		}
	}
}

// symbolAt returns a symbol without a frame or a unit at a position. It shortens one that would outrun its section.
func (m *module) symbolAt(pos, size uint64) builder.Symbol {
	i := m.sectionIndexAt(pos)
	s := &m.sections[i]
	return builder.Symbol{Section: m.firstSection + int32(i), Start: pos - s.pos, Size: min(size, s.end()-pos), Frame: none, Unit: none}
}

// sectionOf returns the section that holds one of the module's symbols.
func (m *module) sectionOf(s *builder.Symbol) *section { return &m.sections[s.Section-m.firstSection] }

// positionOf returns the position at which one of the module's symbols starts.
func (m *module) positionOf(s *builder.Symbol) uint64 { return m.sectionOf(s).pos + s.Start }
