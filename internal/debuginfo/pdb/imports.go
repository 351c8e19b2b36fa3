package pdb

import (
	"strings"

	"github.com/binsize/binsize/internal/base/cursor"
)

// With link-time code generation, MSVC inlines functions from other modules. It
// refers to them by their position in the module's list of imports.

// moduleImports lists the IDs that a module imports from one other module.
type moduleImports struct {
	module string // in lower case
	ids    []byte // as that module numbers them, four bytes each
}

// moduleID is an ID as a module numbers it.
type moduleID struct {
	module string // in lower case
	id     uint32
}

func (w *worker) readImports(c *cursor.Cursor) {
	for c.Len() > 0 {
		module := strings.ToLower(cursor.StringAt(w.strings, uint64(c.U32())))
		w.imports = append(w.imports, moduleImports{module, c.Bytes(4 * uint64(c.U32()))})
	}
}

// readExports returns the index in the ID stream of every ID that a module exports.
func (r *reader) readExports() map[moduleID]uint32 {
	exports := map[moduleID]uint32{}
	for i := range r.modules {
		module := strings.ToLower(r.modules[i].object)
		// The module's own worker reports any error.
		_ = r.modules[i].subsections(func(kind uint32, c *cursor.Cursor) {
			for kind == subsectionExports && c.Len() >= 8 {
				local, global := c.U32(), c.U32()
				exports[moduleID{module, local}] = global
			}
		})
	}
	return exports
}

// resolve returns the index in the ID stream that an inline site means, or 0.
func (w *worker) resolve(id uint32) uint32 {
	const imported = 1 << 31
	if id&imported == 0 {
		return id
	}
	list, position := int(id&^imported>>20), uint64(id&(1<<20-1))
	if list >= len(w.imports) {
		return 0
	}
	c := cursor.Little(w.imports[list].ids)
	c.Seek(4 * position)
	return w.exports()[moduleID{w.imports[list].module, c.U32()}]
}
