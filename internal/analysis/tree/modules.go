package tree

import (
	"path"

	"github.com/binsize/binsize/internal/analysis/group"
)

// moduleOf returns the node of a section's module, which is below the folders of its package.
func (b *builder) moduleOf(section int32) int32 {
	id := b.Profile.Sections[section].ModuleID
	if b.moduleNodes[id] == Root {
		parent := int32(Root)
		for _, folder := range group.MemberFolders(&b.Profile.Modules[id]) {
			parent = b.child(parent, KindPackageFolder, b.texts.ID(folder))
		}
		b.moduleNodes[id] = b.child(parent, KindModule, id)
	}
	return b.moduleNodes[id]
}

// isPlainFile reports whether a section is all of a module that is not a binary. Such a module has no children.
func (b *builder) isPlainFile(section int32) bool {
	return !b.Profile.Modules[b.Profile.Sections[section].ModuleID].IsBinary()
}

// moduleName returns the whole name of the module that a node stands for.
func (t *Tree) moduleName(n int32) string {
	if t.ProfileOf(n) != t.Profile {
		return t.Base.modules[t.Ref[n]]
	}
	return t.modules[t.Ref[n]]
}

// ShortName is like [Tree.Name], but leaves out the folders that are above a module in the tree.
func (t *Tree) ShortName(n int32) string {
	if t.Kind[n] == KindModule && t.Parent[n] != Root {
		return path.Base(t.Name(n))
	}
	return t.Name(n)
}

// IsInput reports whether a node is a binary that was named as an input, as opposed to a
// part of a package. There are few of those, so they are shown whatever the limits are.
func (t *Tree) IsInput(n int32) bool {
	return t.Kind[n] == KindModule && t.ProfileOf(n).Modules[t.Ref[n]].MemberOf == ""
}
