package attribute

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/pack"
	"github.com/binsize/binsize/internal/binary/payload"
	"github.com/binsize/binsize/internal/debuginfo/locate"
)

// A payload is stored in one of two ways. If it ends the file and is a package or a
// binary, it is cut off and read as modules of its own. Otherwise it stays a
// section of its binary, because a module covers one stretch of its file. The files
// in it are then symbols, with the sizes that they have there.

// addWithPayload adds a binary that lies at a depth in the input, and its payload.
func (w *walk) addWithPayload(in pendingBinary, depth int, opts Options) error {
	bin, id := in.bin.Binary, w.b.ModuleCount()
	found := payload.Find(bin)
	at := location{folder: bin.Name + "[payload]/", depth: depth + 1}
	addInner, err := w.openPayload(in.bin, found, at)
	if err != nil {
		return err
	}
	if addInner == nil {
		in.payload = found
	} else {
		in.cutOff = found.Size()
		bin.FileSize -= found.Size()
		w.b.AddPayload(format.Payload{ModuleID: id, Kind: found.Kind, FileOffset: found.Offset, Size: found.Size(), Folder: at.folder})
	}
	if err := w.addBinary(in, opts); err != nil {
		return err
	}
	w.keptBytes += bin.FileSize
	if bin.MemberOf != "" {
		w.b.CompareFile(id, bin.Data[bin.FileOffset:][:bin.FileSize])
	}
	if addInner == nil {
		return nil
	}
	return addInner()
}

// openPayload returns a function that adds a payload as modules, or nil if it is to stay part of its binary.
func (w *walk) openPayload(outer binary, found payload.Payload, at location) (add func() error, err error) {
	isCuttable := outer.FileOffset == 0 && found.Offset+found.Size() == int64(len(outer.Data)) && outer.FileSize == int64(len(outer.Data))
	if !isCuttable || at.depth >= pack.MaxNesting || liesInSection(outer.Binary, found) {
		return nil, nil
	}
	at.name = at.folder + found.Kind
	f := &file{
		path: outer.file.path + "[payload]", data: found.Data, neighbours: outer.file.neighbours,
		member: &locate.Member{Name: found.Kind, Index: locate.NewIndex(0, nil)}, stored: outer.file.stored,
	}
	switch found.Kind {
	case format.PayloadZip, format.PayloadTar:
		p, err := w.unpacker.Open(f.data, at.folder)
		if pack.IsFatal(err) {
			return nil, err
		}
		if err == nil {
			return func() error { return w.addPackage(p, f, at) }, nil
		}
	case format.PayloadBinary, format.PayloadDart:
		if binaries, err := container.OpenBinary(f.data); err == nil {
			return func() error { return w.addBinaries(binaries, f, at) }, nil
		}
	}
	return nil, nil
}

// liesInSection reports whether one of a binary's sections or segments reaches into its payload.
func liesInSection(bin *objfile.Binary, found payload.Payload) bool {
	for i := range bin.Sections {
		if s := &bin.Sections[i]; s.Size > 0 && s.FileOffset+s.Size > found.Offset {
			return true
		}
	}
	for _, s := range bin.Segments {
		if s.FileOffset+s.FileSize > found.Offset {
			return true
		}
	}
	return false
}

// claimPayload records a payload that is a section of its module, and claims the files in it.
func claimPayload(b *builder.Builder, m *module, claims *claimSet, found payload.Payload) {
	start := m.placeOffset(found.Offset)
	if found.Kind == "" || !start.valid() {
		return
	}
	section := m.sections[m.sectionIndexAt(start.pos)].Name
	b.AddPayload(format.Payload{ModuleID: m.id, Kind: found.Kind, FileOffset: found.Offset, Size: found.Size(), Section: section})
	files := found.Files()
	if len(files) == 0 {
		return
	}
	structure := noOwner
	structure.kind = format.RangeHeaders
	claims.add(start.pos, start.endFor(uint64(found.Size())), rankShared, structure)
	language := b.LanguageID(builder.PackedFile)
	for _, f := range files {
		at := place{pos: start.pos + uint64(f.Offset), limit: start.limit}
		if f.Size == 0 || !at.valid() {
			continue
		}
		symbol := m.symbolAt(at.pos, uint64(f.Size))
		symbol.Frame = b.AddFrameFor(builder.Function{Name: f.Name, Path: b.PathID(f.Name), Language: language, Kind: format.FunctionObject}, none)
		c := noOwner
		c.symbol, c.frame, c.evidence = b.AddSymbol(symbol), symbol.Frame, format.EvidenceMetadata
		claims.add(at.pos, at.pos+symbol.Size, rankDescribed, c)
		b.AddRoot(c.symbol, format.RootOther)
	}
}
