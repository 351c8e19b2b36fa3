package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// A pathShortener removes from paths what only describes the build machine: the
// folders above the project, and the names of home folders. A report gets passed around.
type pathShortener struct {
	root   string     // the folder that holds the project's sources, or ""
	prefix string     // what takes the place of root
	homes  [][]string // the parts of each home folder that has files outside root
}

const (
	homeFolder = "~"
	omitted    = "…" // stands for the folders above the project
)

var homePattern = regexp.MustCompile(`^(/root|/home/[^/]+|(?:[A-Z]:)?/[Uu]sers/[^/]+)/`)

func newPathShortener(index *selection.Index) *pathShortener {
	s := &pathShortener{root: srcpath.CommonRoot(index.Paths())}
	s.prefix = s.rootPrefix()
	seen := map[string]bool{}
	for _, path := range index.Paths() {
		home := homePattern.FindString(path)
		if home != "" && !seen[home] && !s.isInRoot(path) {
			seen[home] = true
			s.homes = append(s.homes, srcpath.Split(home))
		}
	}
	return s
}

func (s *pathShortener) isInRoot(path string) bool { return srcpath.Rel(s.root, path) != path }

// rootPrefix returns a prefix for the paths below the root, which the page searches but does not show.
// It keeps the root's own name, since people search for "src/main.c" when all files are in src.
func (s *pathShortener) rootPrefix() string {
	switch {
	case s.root == "":
		return ""
	case !srcpath.IsAbs(s.root):
		return s.root + "/"
	case homePattern.FindString(s.root+"/") == s.root+"/":
		return homeFolder + "/"
	}
	return omitted + "/" + srcpath.Base(s.root) + "/"
}

// searchable returns as much of a path as the page's search gets to see.
func (s *pathShortener) searchable(path string) string {
	if s.isInRoot(path) {
		return s.prefix + srcpath.Rel(s.root, path)
	}
	return homePattern.ReplaceAllLiteralString(path, homeFolder+"/")
}

// shown returns a path as the page shows it.
func (s *pathShortener) shown(path string) string { return shownPath(s.root, path) }

func shownPath(root, path string) string {
	return homePattern.ReplaceAllLiteralString(srcpath.Short(root, path), homeFolder+"/")
}

// shortenWithin removes the root from any path in a name, as in "(lambda at /src/app/main.cc:4:9)".
func (s *pathShortener) shortenWithin(name string) string {
	if !srcpath.IsAbs(s.root) || !strings.Contains(name, s.root) {
		return name
	}
	for _, before := range []string{" ", "(", "["} {
		name = strings.ReplaceAll(name, before+s.root+"/", before)
	}
	return name
}

// isHome reports whether a folder of a tree by path is a home folder.
func (s *pathShortener) isHome(t *tree.Tree, folder int32) bool {
	return slices.ContainsFunc(s.homes, func(home []string) bool {
		n := folder
		for _, part := range slices.Backward(home) {
			if t.Kind[n] != tree.KindFolder || t.Name(n) != part {
				return false
			}
			n = t.Parent[n]
		}
		return t.Kind[n] == tree.KindSection
	})
}
