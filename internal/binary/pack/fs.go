package pack

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/binsize/binsize/internal/base/mapped"
)

// FS returns the members of a package as a file system, in which its binaries can
// find their debug files. Both relative and absolute paths start at the top of
// the package, and none leads out of it.
func (u *Unpacker) FS(p *Package) mapped.FS {
	byName := sync.OnceValue(func() []*Member {
		members := make([]*Member, len(p.Members))
		for i := range members {
			members[i] = &p.Members[i]
		}
		slices.SortStableFunc(members, func(a, b *Member) int { return strings.Compare(a.Name, b.Name) })
		return members
	})
	return &memberFS{unpacker: u, pkg: p, byName: byName}
}

type memberFS struct {
	unpacker *Unpacker
	pkg      *Package
	byName   func() []*Member
}

// nameOf returns the member's name that a path stands for, which is empty for the top.
func nameOf(hostPath string) string { return path.Clean("/" + filepath.ToSlash(hostPath))[1:] }

// from returns the members whose names do not sort before the given one.
func (f *memberFS) from(name string) []*Member {
	members := f.byName()
	return members[sort.Search(len(members), func(i int) bool { return members[i].Name >= name }):]
}

func (f *memberFS) member(name string) *Member {
	if rest := f.from(name); len(rest) > 0 && rest[0].Name == name {
		return rest[0]
	}
	return nil
}

func (f *memberFS) Open(hostPath string) ([]byte, error) {
	m := f.member(nameOf(hostPath))
	if m == nil {
		return nil, fmt.Errorf("%s: %w", hostPath, fs.ErrNotExist)
	}
	// Many small binaries could all name one large file, so reading it again has a limit too.
	if f.unpacker.reread.Add(m.Size) > f.unpacker.maxUnpacked {
		return nil, fmt.Errorf("%s: is not read, because the debug files of this package have been read too often", hostPath)
	}
	data, err := f.unpacker.Read(f.pkg, m)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", hostPath, err)
	}
	return data, nil
}

func (f *memberFS) Stat(hostPath string) (fs.FileInfo, error) {
	name := nameOf(hostPath)
	if m := f.member(name); m != nil {
		return fileInfo{name: path.Base(name), size: m.Size}, nil
	}
	if rest := f.from(name + "/"); name == "" || len(rest) > 0 && strings.HasPrefix(rest[0].Name, name+"/") {
		return fileInfo{name: path.Base(name), mode: fs.ModeDir}, nil
	}
	return nil, &fs.PathError{Op: "stat", Path: hostPath, Err: fs.ErrNotExist}
}

func (f *memberFS) ReadDir(hostPath string) ([]fs.DirEntry, error) {
	prefix := strings.TrimPrefix(nameOf(hostPath)+"/", "/")
	var entries []fs.DirEntry
	for rest := f.from(prefix); len(rest) > 0 && strings.HasPrefix(rest[0].Name, prefix); {
		child, _, isFolder := strings.Cut(rest[0].Name[len(prefix):], "/")
		if isFolder {
			entries = append(entries, fs.FileInfoToDirEntry(fileInfo{name: child, mode: fs.ModeDir}))
			rest = f.from(prefix + child + string(rune('/'+1))) // skips all that is in the folder
		} else {
			entries = append(entries, fs.FileInfoToDirEntry(fileInfo{name: child, size: rest[0].Size}))
			rest = rest[1:]
		}
	}
	return entries, nil
}

func (*memberFS) Abs(hostPath string) (string, error) {
	return filepath.FromSlash("/" + nameOf(hostPath)), nil
}

func (*memberFS) EvalSymlinks(hostPath string) (string, error) { return filepath.Clean(hostPath), nil }

type fileInfo struct {
	name string
	size int64
	mode fs.FileMode
}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) Size() int64        { return i.size }
func (i fileInfo) Mode() fs.FileMode  { return i.mode }
func (i fileInfo) IsDir() bool        { return i.mode.IsDir() }
func (i fileInfo) ModTime() time.Time { return time.Time{} }
func (i fileInfo) Sys() any           { return nil }
