package locate

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// place is a path in a file system. There need not be a file or folder at it.
type place struct {
	fs   mapped.FS
	path string
}

func (p place) open() ([]byte, error)      { return p.fs.Open(p.path) }
func (p place) stat() (fs.FileInfo, error) { return p.fs.Stat(p.path) }
func (p place) base() string               { return filepath.Base(p.path) }
func (p place) dir() place                 { return p.at(filepath.Dir(p.path)) }

// at returns another path in the same file system.
func (p place) at(path string) place { return place{p.fs, path} }

func (p place) join(names ...string) place {
	return p.at(filepath.Join(p.path, filepath.Join(names...)))
}

func (p place) exists() bool {
	_, err := p.stat()
	return err == nil
}

func (p place) isMissing() bool { return !p.exists() }

// within returns the places of names in this folder. It leaves out any name that
// is empty or would lead out of the folder.
func (p place) within(names ...string) []place {
	var places []place
	for _, name := range names {
		if filepath.IsLocal(name) {
			places = append(places, p.join(name))
		}
	}
	return places
}

// recorded returns the place of a path from a binary, which is relative to this
// folder unless it is absolute. It returns none for a path on the network.
func (p place) recorded(path string) []place {
	switch {
	case !srcpath.IsLocal(path):
		return nil
	case filepath.IsAbs(path):
		return []place{p.at(path)}
	}
	return []place{p.join(path)}
}

// children returns what is in a folder, in order, or nothing if it is unreadable.
func (p place) children() []place {
	entries, _ := p.fs.ReadDir(p.path)
	places := make([]place, len(entries))
	for i, entry := range entries {
		places[i] = p.join(entry.Name())
	}
	return places
}

// folders returns the folder of a file and, if it is a symbolic link, that of its target.
func (p place) folders() []place {
	dirs := []place{p.dir()}
	target, err := p.fs.EvalSymlinks(p.path)
	if err == nil && p.at(target).dir() != dirs[0] {
		dirs = append(dirs, p.at(target).dir())
	}
	return dirs
}

// byFolder lists places briefly: those in one folder become "folder/{a,b}".
func byFolder(places []place) []string {
	var dirs []string
	names := map[string][]string{}
	for _, p := range places {
		dir, name := filepath.Split(p.path)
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
