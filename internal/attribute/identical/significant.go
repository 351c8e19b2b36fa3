package identical

import (
	"bytes"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// significantAddresses returns, by node, whether the program may compare a function's
// address with another. That is so if the function is exported or its address is taken.
// C++ gives no way to get the address of a virtual function, so a vtable does not count.
func significantAddresses(graph *references.Graph) []bool {
	significant, virtual := make([]bool, graph.FirstGap), make([]bool, graph.FirstGap)
	for r := range graph.All() {
		takesAddress := r.Kind == format.ReferenceAddress || r.Kind == format.ReferencePointer
		if !takesAddress || r.To.Offset != 0 || graph.IsGap(r.To.Node) || !graph.Nodes[r.To.Node].Code {
			continue
		}
		significant[r.To.Node] = true
		if isVtable(graph.Nodes[r.From.Node].Name) {
			virtual[r.To.Node] = true
		}
	}
	for node := range significant {
		significant[node] = significant[node] && !virtual[node]
	}
	for _, root := range graph.Roots {
		if (root.Kind == format.RootExport || root.Kind == format.RootTable) && !graph.IsGap(root.Node) {
			significant[root.Node] = true
		}
	}
	return significant
}

// marksConstantsFoldable reports whether the compiler may have told the linker that the address of
// an anonymous constant does not matter. Of those that sign an ELF file, only clang does, in the
// section .llvm_addrsig. Without that, lld keeps each jump table, and so each function that has one.
func marksConstantsFoldable(bin *objfile.Binary) bool {
	comment := bin.Section(".comment")
	return comment == nil || bytes.Contains(bin.Contents(comment), []byte("clang version"))
}

// isVtable recognises the mangled names of vtables and construction vtables, and Microsoft's.
func isVtable(name string) bool {
	return strings.HasPrefix(name, "_ZTV") || strings.HasPrefix(name, "_ZTC") || strings.HasPrefix(name, "??_7")
}
