package locate

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/debuginfo/symsrv"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// systemDir is where distributions install debug files. Tests change it.
var systemDir = "/usr/lib/debug"

// placesIn returns where a folder of debug files may have the binary's.
func (s *search) placesIn(dir string) []string {
	places := s.byBuildID(dir)
	places = append(places, within(dir, s.flatNames()...)...)
	if s.binary.Format == "elf" {
		places = append(places, s.mirrored(dir)...)
	}
	// An unstripped copy has the binary's own name.
	places = append(places, filepath.Join(dir, filepath.Base(s.path)))
	if s.binary.Format == "macho" {
		places = append(places, dir)
		// Xcode names a bundle for the app or framework, not for the binary in it.
		for _, bundle := range children(dir) {
			if file := filepath.Join(bundle, "Contents", "Resources", "DWARF", filepath.Base(s.path)); exists(file) {
				places = append(places, bundle)
			}
		}
	}
	return slices.Concat(places, symsrv.StorePaths(dir, s.module()), within(dir, s.breakpadNames()...))
}

// usualPlaces returns where debuggers look without being told.
func (s *search) usualPlaces() []string {
	var places []string
	for _, dir := range folders(s.path) {
		if link := s.binary.Links.Path; srcpath.IsLocal(link) && s.binary.Format == "wasm" {
			places = append(places, resolve(dir, link))
		}
		places = append(places, within(dir, s.flatNames()...)...)
		if s.binary.Format == "elf" {
			places = append(places, within(filepath.Join(dir, ".debug"), srcpath.Base(s.binary.Links.Path))...)
		}
	}
	switch link := s.binary.Links.Path; s.binary.Format {
	case "elf":
		places = slices.Concat(places, s.byBuildID(systemDir), s.mirrored(systemDir))
	case "macho":
		places = append(places, enclosingBundles(s.path)...)
	case "pe":
		if srcpath.IsLocal(link) && filepath.IsAbs(link) {
			places = append(places, link)
		}
	}
	return append(places, within(filepath.Dir(s.path), s.breakpadNames()...)...)
}

// flatNames returns the names that the binary's debug file commonly has.
func (s *search) flatNames() []string {
	name, link := filepath.Base(s.path), srcpath.Base(s.binary.Links.Path)
	switch s.binary.Format {
	case "elf":
		return []string{link, name + ".debug"}
	case "pe":
		return []string{link, stem(name) + ".pdb"}
	case "macho":
		return []string{name + ".dSYM"}
	case "wasm":
		return []string{link, name + ".debug.wasm"}
	}
	return nil
}

func (s *search) breakpadNames() []string {
	name := filepath.Base(s.path)
	if s.binary.Format == "pe" {
		name = stem(cmp.Or(srcpath.Base(s.binary.DebugName), name))
	}
	return []string{name + ".sym", name + ".sym.gz"}
}

func (s *search) byBuildID(dir string) []string {
	if s.binary.Format != "elf" {
		return nil
	}
	return buildIDPath(dir, s.binary.BuildID)
}

// buildIDPath returns the place of an ID in the .build-id tree of dir, which may be the tree itself.
func buildIDPath(dir, id string) []string {
	if len(id) <= 2 {
		return nil
	}
	if filepath.Base(dir) != ".build-id" {
		dir = filepath.Join(dir, ".build-id")
	}
	return []string{filepath.Join(dir, id[:2], id[2:]+".debug")}
}

// mirrored returns the places of the debug link in a tree that mirrors the file system.
func (s *search) mirrored(root string) []string {
	var places []string
	for _, dir := range folders(s.path) {
		if abs, err := filepath.Abs(dir); err == nil {
			mirror := filepath.Join(root, abs[len(filepath.VolumeName(abs)):])
			places = append(places, within(mirror, srcpath.Base(s.binary.Links.Path))...)
		}
	}
	return places
}

// enclosingBundles returns X.app.dSYM for a binary in X.app, and the like.
func enclosingBundles(binary string) []string {
	var places []string
	dir, _ := filepath.Abs(binary)
	for range 4 { // X.framework/Versions/A/X is the deepest
		dir = filepath.Dir(dir)
		if stem(filepath.Base(dir)) != "" && filepath.Ext(dir) != "" {
			places = append(places, dir+".dSYM")
		}
	}
	return places
}

// folders returns the folder of a file and, if it is a symbolic link, that of its target.
func folders(file string) []string {
	dirs := []string{filepath.Dir(file)}
	if target, err := filepath.EvalSymlinks(file); err == nil && filepath.Dir(target) != dirs[0] {
		dirs = append(dirs, filepath.Dir(target))
	}
	return dirs
}

// byFolder shortens a list of paths: those in one folder become "folder/{a,b}".
func byFolder(paths []string) []string {
	var dirs []string
	names := map[string][]string{}
	for _, p := range paths {
		dir, name := filepath.Split(p)
		if names[dir] == nil {
			dirs = append(dirs, dir)
		}
		names[dir] = append(names[dir], name)
	}
	var list []string
	for _, dir := range dirs {
		if dir != "" && len(names[dir]) > 1 {
			names[dir] = []string{"{" + strings.Join(names[dir], ",") + "}"}
		}
		for _, name := range names[dir] {
			list = append(list, dir+name)
		}
	}
	return list
}

// within joins dir to each name that stays inside it.
func within(dir string, names ...string) []string {
	var paths []string
	for _, name := range names {
		if filepath.IsLocal(name) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// resolve returns a path from a binary, which is relative to dir unless it is absolute.
func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
