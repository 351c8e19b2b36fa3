package dwarf

import (
	"strings"

	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// The standard says that a relative path is relative to its unit's
// DW_AT_comp_dir. A prefix map can break that rule. With
// -ffile-prefix-map=/build=. a unit that is compiled in /build/obj/net has the
// folder "./obj/net", and calls /build/src/util.h "./src/util.h". Both are
// relative to the root of the build. Joining them would give the header a
// different path in each folder that includes it.
//
// But "./src/util.h" is also what -I./src gives, and that path must be joined.
// A unit often shows which is meant by how it names its own source file. For the
// others, [settlePaths] compares all units once they are read.

// sourcePath is the path of a source file, as far as one unit can tell.
type sourcePath struct {
	path string
	// fromRoot is the path to use instead if the name turns out to be relative to
	// the root of the build. It is empty if path is certain.
	fromRoot string
}

// resolve returns the path of a file that the unit names, with its folder, in its own way.
func (u *unit) resolve(name string) sourcePath {
	if u.skeleton != nil {
		u = u.skeleton
	}
	joined := sourcePath{path: srcpath.Join(u.compDir, name)}
	if srcpath.IsAbs(u.compDir) || srcpath.IsAbs(name) {
		return joined
	}
	// With link-time optimisation, GCC has already joined the name to the folder that it was compiled in.
	if _, original, ok := strings.Cut(name, "/./"); ok && !leavesFolder(original) && u.isLinkTime() {
		joined.fromRoot = srcpath.Clean(original)
		return joined
	}
	root, _, belowRoot := strings.Cut(u.compDir, "/")
	if !belowRoot || root == ".." || leavesFolder(name) {
		return joined
	}
	fromRoot := srcpath.Clean(name)
	hasRoot := strings.HasPrefix(name, root+"/")
	switch {
	case hasRoot && (root != "." || u.namesFromRoot() || strings.HasPrefix(name, u.compDir+"/")):
		return sourcePath{path: fromRoot}
	case hasRoot, u.namesFromRoot(): // with link-time optimisation, GCC drops the "./"
		joined.fromRoot = fromRoot
	case root != "." && u.language != "rust":
		// The map may have removed the root altogether. Cargo compiles each crate
		// in its own folder, and all of them have a src/lib.rs.
		joined.fromRoot = fromRoot
	}
	return joined
}

func leavesFolder(name string) bool { return strings.HasPrefix(strings.TrimPrefix(name, "./"), "../") }

// namesFromRoot reports whether the compiler was given absolute paths that it
// mapped to ".", as it is by CMake.
func (u *unit) namesFromRoot() bool {
	h, _ := u.lineHeader() // the unit's own scan reports the error
	return h != nil && h.namesFromRoot
}

// hasMappedNames works out [unit.namesFromRoot] from the name of a unit and its
// line table. Makefiles that compile "$(srcdir)/a.c" in place also give a name
// that starts with "./", but they reach other folders by "./..".
func (h *lineHeader) hasMappedNames(unitName string) bool {
	if unitName == "" && h.version >= 5 {
		unitName = h.name(0) // a skeleton unit has no name
	}
	for _, dir := range h.dirs {
		if dir.name == "./.." || strings.HasPrefix(dir.name, "./../") {
			return false
		}
	}
	return strings.HasPrefix(unitName, "./")
}

// sourceIndex stands for [debuginfo.Unit.Source] in an [uncertainPath].
const sourceIndex = -1

// uncertainPath is a path of a unit's result that may be relative to the root of the build.
type uncertainPath struct {
	index    int32 // in Paths, or sourceIndex
	fromRoot string
}

// settlePaths decides about the uncertain paths of all units. A name is relative
// to the root if units in different folders use it, or if it is the certain path
// of a file. So are the other names in the same top-level folder.
func settlePaths(units []*unit) {
	compDirs := map[string]string{} // of the first unit to use each uncertain name
	atRoot := map[string]bool{}     // by top-level folder, or by name for a file in none
	for _, u := range units {
		for _, p := range u.uncertain {
			first, seen := compDirs[p.fromRoot]
			if !seen {
				compDirs[p.fromRoot] = u.compDir
			} else if first != u.compDir && strings.Contains(p.fromRoot, "/") { // each folder may have a ./config.h
				atRoot[topLevel(p.fromRoot)] = true
			}
		}
	}
	if len(compDirs) == 0 {
		return
	}
	noteCertain := func(path string) {
		if _, ok := compDirs[path]; ok {
			atRoot[topLevel(path)] = true
		}
	}
	for _, u := range units {
		noteCertain(u.result.Source)
		for _, path := range u.result.Paths {
			noteCertain(path)
		}
	}
	for _, u := range units {
		for _, p := range u.uncertain {
			if atRoot[topLevel(p.fromRoot)] {
				p.apply(u.result)
			}
		}
	}
}

func topLevel(path string) string {
	first, _, _ := strings.Cut(path, "/")
	return first
}

func (p uncertainPath) apply(to *debuginfo.Unit) {
	if p.index == sourceIndex {
		to.Source = p.fromRoot
	} else {
		to.Paths[p.index] = p.fromRoot
	}
}

// fileRef is a number in a unit's table of files.
type fileRef struct {
	unit   *unit
	number uint64
}

// unresolved marks an entry of [scanner.ownPaths] that has not been looked up yet.
const unresolved = none - 1

// path returns the builder's index for a file.
func (s *scanner) path(f fileRef) int32 {
	if f.unit == nil {
		return none
	}
	if f.unit == s.unit && f.number < uint64(len(s.ownPaths)) {
		if s.ownPaths[f.number] == unresolved {
			s.ownPaths[f.number] = s.addFile(f)
		}
		return s.ownPaths[f.number]
	}
	index, ok := s.otherPaths[f]
	if !ok {
		index = s.addFile(f)
		s.otherPaths[f] = index
	}
	return index
}

func (s *scanner) addFile(f fileRef) int32 {
	header, _ := f.unit.lineHeader() // the unit's own scan reports the error
	name := header.name(f.number)
	if name == "" {
		return none
	}
	path := f.unit.resolve(name)
	if header.hasOwnFolder(f.number, f.unit.compDir) {
		path = sourcePath{path: srcpath.Join(header.dirs[0].name, name)}
	}
	return s.addPath(path, header.md5(f.number))
}

func (s *scanner) addPath(p sourcePath, md5 []byte) int32 {
	index := s.builder.PathWithChecksum(p.path, "md5", md5)
	if p.fromRoot != "" {
		s.uncertain = append(s.uncertain, uncertainPath{index, p.fromRoot})
	}
	return index
}
