package locate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/debuginfo/dwarf"
	"github.com/binsize/binsize/internal/names/srcpath"
)

var errStaleObject = errors.New("has changed since the link")

// inDebugMap reads the object files that a Mach-O binary names. Apple's linker
// leaves the DWARF in those, until dsymutil gathers it into a bundle.
func (s *search) inDebugMap(ctx context.Context) error {
	if s.binary.Links.DebugMap == nil {
		return nil
	}
	objects := s.binary.Links.DebugMap()
	libraries := libraryCache{}
	var members []member
	var missing []string
	for _, linked := range objects {
		if err := ctx.Err(); err != nil {
			return err
		}
		switch o, err := s.openLinked(linked, libraries); {
		case errors.Is(err, ErrPartMissing):
			missing = append(missing, linked.Path)
		case err != nil:
			s.Warn(fmt.Errorf("ignored %s: %w", linked.Path, err))
		default:
			members = append(members, member{linked.Path, o.read})
		}
	}
	if len(missing) > 0 {
		s.Warn(fmt.Errorf("%s: %w", s.self.path, &missingObjectsError{missing, len(objects)}))
	}
	if len(members) > 0 {
		read := func(job *debuginfo.Job) ([]*debuginfo.Unit, error) { return readMembers(members, job) }
		s.use(s.self, debugFile{reader: read, isDWARF: true})
	}
	return nil
}

// missingObjectsError is [ErrPartMissing] for the object files of a debug map.
type missingObjectsError struct {
	missing []string
	total   int
}

func (e *missingObjectsError) Error() string {
	return fmt.Sprintf("the debug info is in object files that are missing (%d of %d), such as %s", len(e.missing), e.total, e.missing[0])
}

func (*missingObjectsError) Unwrap() error { return ErrPartMissing }

// linkedObject is an object file of a debug map, opened.
type linkedObject struct {
	objfile.LinkedObject
	library, name string
	object        *objfile.Binary
	symbols       []objfile.Symbol // by their address in the object
}

// libraryCache has the members of each static library that has been listed, by name.
type libraryCache map[place]map[string][]objfile.Member

// openLinked finds an object file, or a member of a static library.
func (s *search) openLinked(linked objfile.LinkedObject, libraries libraryCache) (*linkedObject, error) {
	o := &linkedObject{LinkedObject: linked}
	o.library, o.name = srcpath.SplitMember(linked.Path)
	var firstErr error
	for _, at := range s.objectPlaces(cmp.Or(o.library, o.name)) {
		candidates, err := s.candidatesAt(at, o, libraries)
		// A library may have several members of one name.
		for _, candidate := range candidates {
			err = o.open(candidate, s.binary.Arch)
			if err == nil {
				return o, nil
			}
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, cmp.Or(firstErr, ErrPartMissing)
}

// objectPlaces returns where a recorded path may be now. The linker's -oso_prefix makes it relative.
func (s *search) objectPlaces(recorded string) []place {
	var places []place
	for _, dir := range s.debugDirs() {
		places = append(places, dir.within(strings.TrimPrefix(recorded, "/"), srcpath.Base(recorded))...)
	}
	for _, dir := range append(s.self.folders(), s.self.at(".")) {
		places = append(places, dir.recorded(recorded)...)
	}
	for _, dir := range s.self.folders() {
		places = append(places, dir.within(srcpath.Base(recorded))...)
	}
	return slices.Compact(places)
}

// candidatesAt returns the files at a place that may be o: the file itself, or the members of its name.
func (s *search) candidatesAt(at place, o *linkedObject, libraries libraryCache) ([]objfile.Member, error) {
	if byName, listed := libraries[at]; listed {
		return byName[o.name], nil
	}
	info, _ := at.stat()
	if info == nil {
		return nil, nil
	}
	data, err := at.open()
	if err != nil {
		return nil, err
	}
	if o.library == "" {
		return []objfile.Member{{Data: data, Modified: info.ModTime().Unix()}}, nil
	}
	members, err := container.Members(container.Thin(data, s.binary.Arch))
	if err != nil {
		return nil, err
	}
	byName := map[string][]objfile.Member{}
	for _, m := range members {
		byName[m.Name] = append(byName[m.Name], m)
	}
	libraries[at] = byName
	return byName[o.name], nil
}

// open checks that a file is the one that was linked. Reproducible builds
// record no time, so it also looks for every symbol that the debug map lists.
func (o *linkedObject) open(file objfile.Member, arch string) error {
	if o.Modified != 0 && o.Modified != file.Modified {
		return errStaleObject
	}
	binaries, err := container.Open(container.Thin(file.Data, arch))
	if err != nil {
		return err
	}
	o.object = binaries[0]
	if o.object.Links.Convention != objfile.AppleConvention || !sameFamily(o.object.Arch, arch) {
		return fmt.Errorf("is for %s %s, not macho %s", o.object.Format, o.object.Arch, arch)
	}
	o.symbols = o.object.Symbols(func(error) {}) // an object has nothing that could warn
	slices.SortStableFunc(o.symbols, func(a, b objfile.Symbol) int { return cmp.Compare(a.Address, b.Address) })
	if !o.hasAllSymbols() {
		return errStaleObject
	}
	return nil
}

// hasAllSymbols reports whether the object has every symbol that the debug map lists for it.
func (o *linkedObject) hasAllSymbols() bool {
	undefined := maps.Clone(o.Symbols)
	for _, symbol := range o.symbols {
		delete(undefined, symbol.Name)
	}
	if len(undefined) == 0 {
		return true
	}
	// Only the link defines a common variable, but the object still has its name among its strings.
	for text := range bytes.SplitSeq(o.object.Data, []byte{0}) {
		name := bytes.TrimPrefix(text, []byte("_"))
		if symbol, ok := undefined[string(name)]; ok && symbol.Size == 0 {
			delete(undefined, string(name))
		}
	}
	return len(undefined) == 0
}

// sameFamily accepts an object for x86_64 in a binary for x86_64h, and the like.
func sameFamily(object, binary string) bool { return strings.HasPrefix(binary, object) }

// read returns the object's units, with what survived the link at its new address.
func (o *linkedObject) read(job *debuginfo.Job) ([]*debuginfo.Unit, error) {
	sets := o.object.DWARF()
	if len(sets) == 0 {
		return nil, errors.New("has no DWARF")
	}
	section := o.object.SectionFinder()
	inObject := *job // the same job, but with the object file's addresses
	inObject.HasSymbols = true
	inObject.IsCode = func(address uint64) bool {
		s := section(address)
		return s != nil && s.Kind == format.SectionCode
	}
	inObject.SymbolsAt = func(address uint64) (found []debuginfo.Symbol) {
		for _, symbol := range o.holding(address) {
			if symbol.Address == address {
				found = append(found, debuginfo.Symbol{Name: symbol.Name, Strong: symbol.Strong})
			}
		}
		return found
	}
	units, err := dwarf.Read(dwarf.Input{Sections: sets[0], ByteOrder: o.object.ByteOrder}, &inObject)
	if err != nil {
		return nil, err
	}
	for _, u := range units {
		if !o.move(u) {
			return nil, errStaleObject
		}
		u.Object, u.Archive, u.Extents, u.Footprint = o.name, o.library, nil, nil
	}
	return units, nil
}

// holding returns the symbols that start last at or before an address of the object.
func (o *linkedObject) holding(address uint64) []objfile.Symbol {
	end := sort.Search(len(o.symbols), func(i int) bool { return o.symbols[i].Address > address })
	start := end
	for start > 0 && o.symbols[start-1].Address == o.symbols[end-1].Address {
		start--
	}
	return o.symbols[start:end]
}

// linkedAt returns where an address of the object went, and how many bytes of
// its function follow there. That is 0 for data.
func (o *linkedObject) linkedAt(address uint64) (to, room uint64, ok bool) {
	for _, symbol := range o.holding(address) {
		offset := address - symbol.Address
		linked, ok := o.Symbols[symbol.Name]
		if ok && dwarf.IsMergedGlobals(symbol.Name) {
			return linked.Address + offset, 0, true
		}
		if ok && (offset == 0 || offset < linked.Size) {
			return linked.Address + offset, linked.Size - offset, true
		}
	}
	return 0, 0, false
}

// move rewrites the addresses of a unit's bodies, and drops those that the linker
// dropped. It reports whether each function fits the room that it was given.
func (o *linkedObject) move(u *debuginfo.Unit) bool {
	kept := u.Bodies[:0]
	for _, body := range u.Bodies {
		to, room, ok := o.linkedAt(body.Address)
		if !ok {
			continue
		}
		if last := body.Address + body.Size - 1; !body.Data && room > 0 && body.Size > room {
			if o.holding(last)[0].Address <= body.Address {
				return false
			}
			// Assembly has lines that span several symbols, which the linker may have separated.
			if end, _, _ := o.linkedAt(last); end != to+body.Size-1 {
				continue
			}
		}
		body.Address = to
		kept = append(kept, body)
	}
	u.Bodies = kept
	return true
}
