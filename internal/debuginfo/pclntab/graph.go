package pclntab

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// initializers returns a root for each function that initializes a package. Before
// Go 1.21 there is no list of them, and the runtime reaches them through pointers.
// It calls assign for the list's entries, which are about a package's first such function.
func (t *table) initializers(assign func(r chunk, owner uint64)) []objfile.Root {
	const taskHeaderSize = 8 // the state, and the number of functions
	var roots []objfile.Root
	for tasks := t.initTasks; len(tasks.data) > 0; tasks = tasks.from(t.words(1)) {
		task := t.at(t.word(tasks.address))
		count, _ := t.uint32At(task.data, 4)
		list := task.from(taskHeaderSize).first(t.words(uint64(count)))
		if len(list.data) > 0 && len(roots) < t.count {
			assign(tasks.first(t.words(1)), t.word(list.address))
			assign(task.first(taskHeaderSize+uint64(len(list.data))), t.word(list.address))
		}
		// No function is in two tasks, so a longer list is damaged.
		for ; len(list.data) > 0 && len(roots) < t.count; list = list.from(t.words(1)) {
			roots = append(roots, objfile.Root{Place: objfile.Place{Address: t.word(list.address)}, Kind: format.RootInitializer})
		}
	}
	return roots
}

// refer records that the descriptor d uses what is at an address.
func (w *typeWalker) refer(d *descriptor, to uint64, kind format.ReferenceKind) {
	w.references = append(w.references, objfile.Reference{From: objfile.Place{Address: d.address}, To: objfile.Place{Address: to}, Kind: kind})
}

// followOffset follows a reference to another type that is stored as an offset, where no search for pointers finds it.
func (w *typeWalker) followOffset(d *descriptor, offset uint32) {
	if offset != 0 && offset != noOffset {
		w.follow(w.types + uint64(offset))
		w.refer(d, w.types+uint64(offset), format.ReferenceOffset)
	}
}

// referToCode records the two functions of the method at an address: the one that
// an interface calls, and the ordinary one. The linker clears those that it dropped.
func (w *typeWalker) referToCode(d *descriptor, method uint64) {
	c := w.cursor(w.at(method + 8))
	viaInterface, direct := c.U32(), c.U32()
	if c.Err() == nil && viaInterface != noOffset {
		w.refer(d, w.textAddress(viaInterface), format.ReferenceMethod)
	}
	if c.Err() == nil && direct != noOffset && direct != viaInterface {
		w.refer(d, w.textAddress(direct), format.ReferenceMethod)
	}
}
