package locate

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/sourcemap"
	"github.com/binsize/binsize/internal/debuginfo/symsrv"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// systemDir is where distributions install debug files. Tests change it.
var systemDir = "/usr/lib/debug"

// bundleFolder is where a .dSYM bundle has its debug files.
var bundleFolder = filepath.Join("Contents", "Resources", "DWARF")

func (s *search) debugDirs() []place {
	dirs := make([]place, len(s.DebugDirs))
	for i, dir := range s.DebugDirs {
		dirs[i] = place{s.disk, dir}
	}
	return dirs
}

// linkName returns the name of the debug file that the binary records, or "".
func (s *search) linkName() string { return srcpath.Base(s.binary.Links.Path) }

// placesIn returns where a folder of debug files may have the binary's.
func (s *search) placesIn(dir place) []place {
	places := dir.within(s.flatNames()...)
	if s.binary.Links.Convention == objfile.GNUConvention {
		places = slices.Concat(inBuildIDTree(dir, s.binary.BuildID), places, s.mirrored(dir))
	}
	// An unstripped copy has the binary's own name.
	places = append(places, dir.join(s.self.base()))
	if s.binary.Links.Convention == objfile.AppleConvention {
		places = append(places, dir)
		// Xcode names a bundle for the app or framework, not for the binary in it.
		for _, bundle := range dir.children() {
			if bundle.join(bundleFolder, s.self.base()).exists() {
				places = append(places, bundle)
			}
		}
	}
	return slices.Concat(s.inMatchingFolders(dir), places, s.inStore(dir), s.breakpadFiles(dir))
}

// usualPlaces returns where debuggers look without being told.
func (s *search) usualPlaces() []place {
	links := s.binary.Links
	var places []place
	for _, dir := range s.self.folders() {
		if links.Convention == objfile.WebConvention {
			places = append(places, dir.recorded(links.Path)...)
		}
		places = append(places, dir.within(s.flatNames()...)...)
		if links.SourceMap != "" {
			places = append(places, dir.recorded(sourcemap.PathOf(links.SourceMap))...)
		}
		if links.Convention == objfile.GNUConvention {
			places = append(places, dir.join(".debug").within(s.linkName())...)
		}
	}
	switch links.Convention {
	case objfile.GNUConvention:
		system := s.self.at(systemDir)
		places = slices.Concat(places, inBuildIDTree(system, s.binary.BuildID), s.mirrored(system))
		if s.member != nil { // those may have been the package's own folders
			places = append(places, slices.DeleteFunc(inBuildIDTree(place{s.disk, systemDir}, s.binary.BuildID), place.isMissing)...)
		}
	case objfile.AppleConvention:
		places = append(places, enclosingBundles(s.self)...)
	case objfile.MicrosoftConvention:
		if filepath.IsAbs(links.Path) {
			places = append(places, s.self.dir().recorded(links.Path)...)
		}
	case objfile.WebConvention, objfile.NoConvention:
	}
	return append(places, s.breakpadFiles(s.self.dir())...)
}

// flatNames returns the names that the binary's debug file commonly has.
func (s *search) flatNames() []string {
	name := s.self.base()
	switch s.binary.Links.Convention {
	case objfile.GNUConvention:
		return []string{s.linkName(), name + ".debug"}
	case objfile.MicrosoftConvention:
		return []string{s.linkName(), stem(name) + ".pdb"}
	case objfile.AppleConvention:
		return []string{name + ".dSYM"}
	case objfile.WebConvention:
		return []string{s.linkName(), name + ".debug.wasm", srcpath.Base(sourcemap.PathOf(s.binary.Links.SourceMap)), name + ".map"}
	default:
		return nil
	}
}

// breakpadFiles returns where a folder may have the binary's symbol file. Unusual
// names are included only if they exist, to keep [Found.Tried] short.
func (s *search) breakpadFiles(dir place) []place {
	named := func(name string) []place { return dir.within(name+".sym", name+".sym.gz") }
	usual, unusual := s.self.base(), s.binary.Links.Soname
	switch {
	case s.namesPDB():
		usual, unusual = stem(srcpath.Base(s.binary.DebugName)), usual
	case s.binary.Links.Convention == objfile.MicrosoftConvention:
		usual, unusual = stem(usual), usual
	}
	if unusual == "" {
		return named(usual)
	}
	return append(named(usual), slices.DeleteFunc(named(unusual), place.isMissing)...)
}

// inStore returns where a folder that is a symbol store has the binary's debug
// files. It includes the usual name, and the others only if they exist.
func (s *search) inStore(dir place) []place {
	twoTier := dir.join(symsrv.TwoTierMarker).exists()
	places := dir.within(symsrv.StoreNames(s.module(), twoTier)...)
	if len(places) == 0 {
		return nil
	}
	return append(places[:1], slices.DeleteFunc(places[1:], place.isMissing)...)
}

// inBuildIDTree returns the place of an ID in the .build-id tree of dir, which may be the tree itself.
func inBuildIDTree(dir place, id string) []place {
	if len(id) <= 2 {
		return nil
	}
	if dir.base() != ".build-id" {
		dir = dir.join(".build-id")
	}
	return []place{dir.join(id[:2], id[2:]+".debug")}
}

// mirrored returns the places of the debug link in a tree that mirrors the file system.
func (s *search) mirrored(root place) []place {
	var places []place
	for _, dir := range s.self.folders() {
		if abs, err := dir.fs.Abs(dir.path); err == nil {
			mirror := root.join(abs[len(filepath.VolumeName(abs)):])
			places = append(places, mirror.within(s.linkName())...)
		}
	}
	return places
}

// enclosingBundles returns X.app.dSYM for a binary in X.app, and the like.
func enclosingBundles(binary place) []place {
	const maxDepth = 4 // as in X.framework/Versions/A/X
	var places []place
	dir, _ := binary.fs.Abs(binary.path)
	for range maxDepth {
		dir = filepath.Dir(dir)
		if stem(filepath.Base(dir)) != "" && filepath.Ext(dir) != "" {
			places = append(places, binary.at(dir+".dSYM"))
		}
	}
	return places
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
