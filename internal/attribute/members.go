package attribute

import (
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/attribute/costs"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/base/share"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/pack"
	"github.com/binsize/binsize/internal/debuginfo/locate"
)

// largeMember is the size from which a member's stages are worth showing as progress.
const largeMember = 4 << 20

// walk adds the members of one input, each as a module. The input is a package, a
// folder, or a binary with a payload. The walk reads one member at a time and keeps
// nothing that points into it, so its memory follows the largest member.
//
// Compressed sizes are measured for each member first. Wherever the real size of a
// stream is known, those of the modules in it are then scaled to that, innermost first.
type walk struct {
	*extraction
	input    *file
	memberOf string // the input's name in the profile
	unpacker *pack.Unpacker
	warnings memberWarnings
	stream   costs.Stream

	archs map[string]bool // of the binaries so far
	// These count the unpacked bytes so far. Those of other architectures than the chosen one are omitted.
	keptBytes, omittedBytes int64
}

// location says where in the input a file is.
type location struct {
	name   string // of its module
	folder string // what the names of its members start with, if it is a package
	depth  int    // how many packages it is in
}

// addMembers adds an input that is a package or a folder.
func (x *extraction) addMembers(in input, prefixNames bool) error {
	w := x.newWalk(in.file, x.names.take(inputArch, in.name(), filepath.ToSlash(in.path)))
	defer w.warnings.report(in.path, x.opts.Warn)
	var top location
	if prefixNames {
		top.folder = w.memberOf + "/"
	}
	var err error
	if in.kind == folderInput {
		err = w.addFolder(top)
	} else {
		err = w.addOutermostPackage(top)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", in.path, err)
	case x.opts.Arch != "" && len(w.archs) > 0 && !w.archs[isa.Canonical(x.opts.Arch)]:
		return fmt.Errorf("%s: %w", in.path, noCodeFor(x.opts.Arch, slices.Sorted(maps.Keys(w.archs))))
	}
	return nil
}

// inputArch keeps the names of packages apart from those of modules.
const inputArch = "[input]"

func (x *extraction) newWalk(in *file, name string) *walk {
	return &walk{
		extraction: x, input: in, memberOf: name, archs: map[string]bool{},
		unpacker: pack.NewUnpacker(x.ctx, x.disk, int64(len(in.data))),
	}
}

func (w *walk) addOutermostPackage(top location) error {
	w.opts.Progress("Unpacking "+w.memberOf, 0, 0)
	p, err := w.unpacker.Open(w.input.data, top.folder)
	if err != nil {
		return err
	}
	whole := *w.input
	whole.stored = true
	return w.addPackage(p, &whole, top)
}

// addPackage adds the members and the structure of the package that a file holds.
func (w *walk) addPackage(p *pack.Package, f *file, at location) error {
	if at.depth >= pack.MaxNesting {
		return pack.ErrTooDeep
	}
	start := w.mark()
	w.b.ReserveModules(len(p.Members) + 1)
	compressedWhole := p.Solid || !f.stored
	neighbours := w.unpacker.FS(p)
	index := locate.NewIndex(len(p.Members), func(i int) string { return filepath.FromSlash(p.Members[i].Name) })
	for i := range p.Members {
		m := &p.Members[i]
		w.opts.Progress("Reading "+w.memberOf, int64(i), int64(len(p.Members)))
		member := &file{
			path: filepath.FromSlash(m.Name), neighbours: neighbours, member: &locate.Member{Name: m.Name, Index: index},
			deflated: p.Deflate(m), stored: m.Stored() && !compressedWhole,
		}
		if m.Stored() && compressedWhole {
			member.stream = &w.stream
		}
		memberStart := w.mark()
		memberAt := location{name: at.folder + m.Name, folder: at.folder + m.Folder, depth: at.depth + 1}
		if err := w.addPackedMember(p, m, member, memberAt); err != nil {
			return err
		}
		if !m.Stored() || !compressedWhole {
			w.scaleCompressed(memberStart, m.PackedSize)
		}
	}
	if err := w.addStructure(p, f, at, compressedWhole); err != nil {
		return err
	}
	if p.Solid {
		w.scaleCompressed(start, int64(len(f.data)))
	}
	return nil
}

func (w *walk) addPackedMember(p *pack.Package, m *pack.Member, f *file, at location) error {
	var err error
	f.data, err = w.unpacker.Read(p, m)
	if pack.IsFatal(err) {
		return err
	}
	if err != nil {
		w.addUnreadable(at, m.Size, m.PackedSize, err)
		return nil
	}
	return w.addMember(f, at)
}

// addUnreadable adds a member of which only the sizes are known.
func (w *walk) addUnreadable(at location, size, packedSize int64, why error) {
	if !errors.Is(why, pack.ErrSparse) {
		w.warnings.add(at.name, "", countsAsFile(why))
	}
	w.addPlain(format.Module{Name: at.name, Format: format.FormatFile, FileSize: size}, fileSection, costs.Even(size, packedSize))
}

func countsAsFile(why error) error { return fmt.Errorf("%w, so it counts as a plain file", why) }

// addMember adds a file of a package or a folder, whatever it holds.
func (w *walk) addMember(f *file, at location) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	var whyPlain error
	if pack.IsNested(at.name, f.data) {
		var p *pack.Package
		p, whyPlain = w.unpacker.Open(f.data, at.folder)
		switch {
		case whyPlain == nil:
			return w.addPackage(p, f, at)
		case pack.IsFatal(whyPlain):
			return whyPlain
		}
	} else {
		var binaries []*objfile.Binary
		binaries, whyPlain = container.OpenBinary(f.data)
		if whyPlain == nil {
			return w.addBinaries(binaries, f, at)
		}
	}

	section := fileSection
	debugFile, isDebugFile := errors.AsType[*objfile.DebugFileError](whyPlain)
	switch {
	case isDebugFile && debugFile.Kind == objfile.BreakpadFile && !strings.Contains(at.name, ".sym"):
		// Other text starts with the word MODULE too.
	case isDebugFile:
		section = debugFileSection
	case !errors.Is(whyPlain, objfile.ErrUnknownFormat):
		w.warnings.add(at.name, "", countsAsFile(whyPlain))
	}
	row := format.Module{Name: at.name, Format: format.FormatFile, FileSize: int64(len(f.data))}
	if row.FileSize > 0 {
		row.Checksum = format.ModuleChecksum(f.data)
	}
	w.b.CompareFile(w.addPlain(row, section, f.costsAsWhole()), f.data)
	w.disk.Release(f.data)
	return nil
}

// addBinaries adds a member that is a binary, or the slices of one.
func (w *walk) addBinaries(binaries []*objfile.Binary, f *file, at location) error {
	opts := w.opts
	opts.Warn = func(err error) { w.warnings.add(at.name, f.path, err) }
	if len(f.data) < largeMember {
		opts.Progress = func(string, int64, int64) {}
	}
	for _, bin := range binaries {
		w.archs[bin.Arch] = true
		if opts.Arch != "" && bin.Arch != isa.Canonical(opts.Arch) {
			w.omittedBytes += bin.FileSize
			continue
		}
		bin.Name, bin.Path, bin.MemberOf = w.names.take(bin.Arch, at.name), f.absolutePath, w.memberOf
		pending, err := w.named.match(w.ctx, binary{bin, f}, w.disk, opts)
		if err != nil {
			return err
		}
		mark := w.b.Mark()
		if err := w.addWithPayload(pending, at.depth, opts); err != nil {
			return err
		}
		w.b.Detach(mark)
	}
	return nil
}

// The one section of each module that is not a binary.
var (
	fileSection      = format.Section{Name: "[file]", Kind: format.SectionOther, Pseudo: true}
	debugFileSection = format.Section{Name: "[debug file]", Kind: format.SectionDebug, Pseudo: true}
	structureSection = format.Section{Name: "[package structure]", Kind: format.SectionHeaders, Pseudo: true}
)

// addStructure adds the bytes of a package that are in none of its members. The package is the file f.
func (w *walk) addStructure(p *pack.Package, f *file, at location, compressed bool) error {
	row := format.Module{Name: fmt.Sprintf("%s[%s structure]", at.folder, p.Format), Format: p.Format, FileSize: p.StructureSize()}
	if at.depth == 0 && f.onDisk() {
		row.Path, row.Checksum = f.absolutePath, packageChecksum(w.disk, f.data)
	}
	structure := &file{stored: !compressed}
	if compressed {
		var err error
		if structure.data, err = w.unpacker.Structure(p); err != nil {
			return err
		}
		defer w.disk.Release(structure.data)
	}
	w.addPlain(row, structureSection, structure.costsAsWhole())
	return nil
}

// addPlain adds a module that is one section and one range, and returns its id.
func (w *walk) addPlain(row format.Module, section format.Section, compressed *costs.Curve) (module int32) {
	row.Name, row.MemberOf = w.names.take("", row.Name), w.memberOf
	section.ModuleID, section.Size = w.b.AddModule(row), row.FileSize
	if row.FileSize > 0 {
		r := builder.Range{Section: w.b.AddSection(section), Frame: none, Path: none, Symbol: none, Unit: none}
		if row.IsStructure() {
			r.Kind = format.RangeHeaders
		}
		w.b.AddRange(row.FileSize, r)
	}
	w.b.SetCosts(compressed)
	w.keptBytes += row.FileSize
	return section.ModuleID
}

// walkMark is a point in a walk.
type walkMark struct {
	module                  int32
	keptBytes, omittedBytes int64
}

func (w *walk) mark() walkMark { return walkMark{w.b.ModuleCount(), w.keptBytes, w.omittedBytes} }

// scaleCompressed makes the modules since a mark cost as much as their real size in the package.
func (w *walk) scaleCompressed(since walkMark, size int64) {
	kept, omitted := w.keptBytes-since.keptBytes, w.omittedBytes-since.omittedBytes
	if omitted > 0 {
		size = share.Of(size, kept, kept+omitted)
	}
	w.b.ScaleCompressed(since.module, size)
}

// packageChecksum is [format.ModuleChecksum] for a file that may be too large to have in memory at once.
func packageChecksum(disk *mapped.Files, data []byte) string {
	const chunkSize = 1 << 20
	var sum uint32
	for chunk := range slices.Chunk(data, chunkSize) {
		sum = crc32.Update(sum, crc32.IEEETable, chunk)
		disk.Passed(int64(len(chunk)))
	}
	return fmt.Sprintf("%08x", sum)
}
