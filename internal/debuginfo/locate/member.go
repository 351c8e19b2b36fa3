package locate

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// maxNamesakes is how many files of one name in a package are tried for a binary.
const maxNamesakes = 8

// Member is what the search knows of a binary that came in a package or a folder.
type Member struct {
	Name  string // its path there, with slashes
	Index *Index
}

// Index finds the files of a package by the ends of their paths. It does its work when first asked, since many packages have no binary.
type Index struct {
	byEnding func() map[string][]string // by the name of the file, and by that of its folder with it
}

// NewIndex returns the index of some paths in the file system of a package. The function gives each by its number.
func NewIndex(count int, path func(i int) string) *Index {
	return &Index{sync.OnceValue(func() map[string][]string {
		paths := map[string][]string{}
		for i := range count {
			whole := path(i)
			name := filepath.Base(whole)
			for _, key := range []string{name, filepath.Join(folderName(whole), name)} {
				if len(paths[key]) < maxNamesakes {
					paths[key] = append(paths[key], whole)
				}
			}
		}
		return paths
	})}
}

func folderName(path string) string { return filepath.Base(filepath.Dir(path)) }

// memberNames returns the names of a member's debug file. Android's tools add ".dbg",
// or ".sym" if it has only symbols.
func (s *search) memberNames() []string {
	return append(s.flatNames(), s.self.base()+".dbg", s.self.base()+".sym")
}

// inPackage tries the debug files anywhere in the binary's package, as in the BUNDLE-METADATA
// of an Android App Bundle or the dSYMs of an Xcode archive. Those for other architectures
// have the same names, so a mismatch is not worth a warning.
func (s *search) inPackage(ctx context.Context) error {
	if s.member == nil {
		return nil
	}
	keys := []string{filepath.Join(filepath.Base(bundleFolder), s.self.base())}
	for _, name := range s.memberNames() {
		keys = append(keys, filepath.Join(folderName(s.self.path), name), name)
	}
	for _, key := range keys {
		for _, path := range s.member.Index.byEnding()[key] {
			s.tryAll(ctx, []place{s.self.at(path)})
		}
	}
	return nil
}

// inMatchingFolders returns the places for a member's debug file in a tree that
// repeats the end of the member's path: for lib/x86/libapp.so, in lib/x86 and x86.
func (s *search) inMatchingFolders(root place) []place {
	if s.member == nil {
		return nil
	}
	var places []place
	folders := strings.Split(s.member.Name, "/")
	for folders = folders[:len(folders)-1]; len(folders) > 0; folders = folders[1:] {
		for _, dir := range slices.DeleteFunc(root.within(filepath.Join(folders...)), place.isMissing) {
			places = slices.Concat(places, dir.within(s.self.base()), dir.within(s.memberNames()...))
		}
	}
	return places
}
