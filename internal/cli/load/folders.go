package load

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// nameInInput returns the path of a member in its package or folder. In a profile of
// several inputs, the module's name has that of the input in front.
func nameInInput(m format.Module) string { return strings.TrimPrefix(m.Name, m.MemberOf+"/") }

// profiledFolderOf returns the name of the profiled folder in which path is one of the files, or "".
// A profile has the paths of only a folder's binaries, so this goes by the end of the path.
func profiledFolderOf(path string, modules []format.Module) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	absolute, _ := filepath.Abs(resolved)
	absolute = filepath.ToSlash(absolute)
	for _, m := range modules {
		if m.MemberOf != "" && strings.HasSuffix(absolute, "/"+m.MemberOf+"/"+nameInInput(m)) {
			return m.MemberOf
		}
	}
	return ""
}

// changedInFolders returns a file that has been added to a profiled folder beside
// the profile, or has another size now. It returns "" if there is none.
func changedInFolders(profile string, modules []format.Module) string {
	members := map[string]map[string]*format.Module{}
	for i, m := range modules {
		if m.MemberOf == "" {
			continue
		}
		if members[m.MemberOf] == nil {
			members[m.MemberOf] = map[string]*format.Module{}
		}
		members[m.MemberOf][nameInInput(m)] = &modules[i]
	}
	for _, input := range slices.Sorted(maps.Keys(members)) {
		if path := changedIn(beside(profile, input), profile, members[input]); path != "" {
			return path
		}
	}
	return ""
}

func changedIn(folder, profile string, members map[string]*format.Module) (changed string) {
	// What cannot be read proves nothing, and nor does an input that is no folder.
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, _ error) error {
		path := filepath.Join(folder, name)
		if name == "." || !entry.Type().IsRegular() || !isNewer(path, profile) || isAsProfiled(entry, members[name]) {
			return nil
		}
		changed = path
		return fs.SkipAll
	})
	return changed
}

// isAsProfiled reports whether a file has the size of its module, which may be nil. A binary is compared by its build instead.
func isAsProfiled(entry fs.DirEntry, m *format.Module) bool {
	info, err := entry.Info()
	return m != nil && (m.IsBinary() || err == nil && info.Size() == m.FileSize)
}
