package locate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sort"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/debuginfo/dwarf"
	"github.com/binsize/binsize/internal/names/srcpath"
)

var (
	errMissingObject = errors.New("not found")
	errStaleObject   = errors.New("has changed since the link")
)

// inDebugMap reads the object files that a Mach-O binary names. Apple's linker
// leaves the DWARF in those, until dsymutil gathers it into a bundle.
func (s *search) inDebugMap() error {
	if s.binary.Links.DebugMap == nil {
		return nil
	}
	objects := s.binary.Links.DebugMap()
	archives := map[string][]objfile.Member{}
	var members []member
	var missing []string
	for _, linked := range objects {
		switch o, err := s.openLinked(linked, archives); {
		case errors.Is(err, errMissingObject):
			missing = append(missing, linked.Path)
		case err != nil:
			s.Warn(fmt.Errorf("ignored %s: %w", linked.Path, err))
		default:
			members = append(members, member{linked.Path, o.read})
		}
	}
	if len(missing) > 0 {
		s.Warn(fmt.Errorf("%s: the debug info is in object files that are missing (%d of %d), such as %s; name their folder with --debug-dir",
			s.path, len(missing), len(objects), missing[0]))
	}
	if len(members) > 0 {
		s.use(s.path, debugFile{reader: func(job *debuginfo.Job) ([]*debuginfo.Unit, error) { return readMembers(members, job) }})
	}
	return nil
}

// linkedObject is an object file of a debug map, opened.
type linkedObject struct {
	objfile.LinkedObject
	archive, name string
	object        *objfile.Binary
	symbols       []objfile.Symbol // by their address in the object
}

// openLinked finds an object file, or a member of an archive. It lists each archive once.
func (s *search) openLinked(linked objfile.LinkedObject, archives map[string][]objfile.Member) (*linkedObject, error) {
	o := &linkedObject{LinkedObject: linked}
	o.archive, o.name = srcpath.SplitMember(linked.Path)
	first := errMissingObject
	for _, path := range s.objectPlaces(cmp.Or(o.archive, o.name)) {
		candidates, err := s.objectsIn(path, o, archives)
		// An archive may have several members of one name.
		for _, candidate := range candidates {
			if err = o.open(candidate, s.binary.Arch); err == nil {
				return o, nil
			}
		}
		if err != nil && errors.Is(first, errMissingObject) {
			first = err
		}
	}
	return nil, first
}

// objectPlaces returns where a recorded path may be now. The linker's -oso_prefix makes it relative.
func (s *search) objectPlaces(recorded string) []string {
	var places []string
	for _, dir := range s.DebugDirs {
		places = append(places, within(dir, strings.TrimPrefix(recorded, "/"), srcpath.Base(recorded))...)
	}
	for _, dir := range append(folders(s.path), ".") {
		if srcpath.IsLocal(recorded) {
			places = append(places, resolve(dir, recorded))
		}
	}
	for _, dir := range folders(s.path) {
		places = append(places, within(dir, srcpath.Base(recorded))...)
	}
	return slices.Compact(places)
}

func (s *search) objectsIn(path string, o *linkedObject, archives map[string][]objfile.Member) ([]objfile.Member, error) {
	members, listed := archives[path]
	if !listed {
		info, _ := os.Stat(path)
		if info == nil {
			return nil, nil
		}
		data, err := s.files.Open(path)
		if err != nil {
			return nil, err
		}
		if o.archive == "" {
			return []objfile.Member{{Data: data, Modified: info.ModTime().Unix()}}, nil
		}
		if members, err = objfile.Members(objfile.Thin(data, s.binary.Arch)); err != nil {
			return nil, err
		}
		archives[path] = members
	}
	var named []objfile.Member
	for _, m := range members {
		if m.Name == o.name {
			named = append(named, m)
		}
	}
	return named, nil
}

// open checks that a file is the one that was linked. Reproducible builds
// record no time, so it also wants every symbol that the debug map lists.
func (o *linkedObject) open(file objfile.Member, arch string) error {
	if o.Modified != 0 && o.Modified != file.Modified {
		return errStaleObject
	}
	binaries, err := objfile.Open(objfile.Thin(file.Data, arch))
	if err != nil {
		return err
	}
	if o.object = binaries[0]; o.object.Format != "macho" || !sameFamily(o.object.Arch, arch) {
		return fmt.Errorf("is for %s %s, not macho %s", o.object.Format, o.object.Arch, arch)
	}
	o.symbols = o.object.Symbols(func(error) {}) // an object has nothing that could warn
	slices.SortStableFunc(o.symbols, func(a, b objfile.Symbol) int { return cmp.Compare(a.Address, b.Address) })
	defined := make(map[string]bool, len(o.symbols))
	for _, symbol := range o.symbols {
		defined[symbol.Name] = true
	}
	for name, symbol := range o.Symbols {
		if symbol.Size > 0 && !defined[name] { // common variables are defined only by the link
			return errStaleObject
		}
	}
	return nil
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
	own := *job
	own.HasSymbols = true
	own.IsCode = func(address uint64) bool {
		s := section(address)
		return s != nil && s.Kind == format.SectionCode
	}
	own.SymbolsAt = func(address uint64) (found []debuginfo.Symbol) {
		for _, symbol := range o.holding(address) {
			if symbol.Address == address {
				found = append(found, debuginfo.Symbol{Name: symbol.Name})
			}
		}
		return found
	}
	units, err := dwarf.Read(dwarf.Input{Sections: sets[0], ByteOrder: o.object.ByteOrder}, &own)
	if err != nil {
		return nil, err
	}
	for _, u := range units {
		if !o.move(u) {
			return nil, errStaleObject
		}
		u.Object, u.Archive, u.Extents, u.Footprint = o.name, o.archive, nil, nil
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
		if linked, ok := o.Symbols[symbol.Name]; ok && (offset == 0 || offset < linked.Size) {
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
			// Assembly has lines that span several symbols, which the linker may have parted.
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
