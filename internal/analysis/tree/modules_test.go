package tree

import (
	"testing"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestFoldersOfAPackage(t *testing.T) {
	tree := Build(selected(t, profiletest.Package("1.0"), selection.Options{}), ByPath)
	testenv.Equal(t, "to the depth of the sections", outline(tree, tree.Within(4, 0)), `
[zip structure] 128
app-1.0.info 64
 app-1.0.info/NOTES-1.2 64
res 48
 lib 32
  res/lib/Logo.PNG 32
 net 16
  res/net/icon.png 16
lib 15
 arm64-v8a 12
  lib/arm64-v8a/libapp.so 12
   .text 12
 x86 3
  lib/x86/libapp.so 3
   .text 3`)
	testenv.Equal(t, "only the large ones", outline(tree, tree.Within(0, 100)), "\n[zip structure] 128")
}

func TestDiffFollowsARenamedFolder(t *testing.T) {
	only := selection.Options{Subtrees: []string{"NOTES-1.2"}}
	tree := Diff(selected(t, profiletest.Package("1.0"), only), selected(t, profiletest.Package("1.1"), only), ByPath)
	testenv.Equal(t, "the tree", outline(tree, tree.Within(0, 0)), `
app-1.1.info 64 from 64
 app-1.1.info/NOTES-1.2 64 from 64`)
}

func TestDiffPairsAConstantOfSeveralModules(t *testing.T) {
	p, err := extract.Files(t.Context(), []string{testenv.Fixture(t, "owners")}, extract.Options{})
	testenv.Must(t, err)
	all := selected(t, p, selection.Options{})
	tree := Diff(all, all, ByPath)
	for n := range int32(tree.Len()) {
		if tree.Total[n] != tree.Base.Total[n] {
			t.Fatalf("%s has %d bytes, and had %d", tree.Name(n), tree.Total[n], tree.Base.Total[n])
		}
	}
}
