package references

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/base/interval"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/base/radix"
	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// readData collects the pointers in some data that the loader does not relocate.
func (r *reader) readData(start Place, data []byte) {
	if len(r.relocations) > 0 {
		relocations := r.relocationsIn(start, len(data))
		for i := range relocations {
			r.addDataRelocation(start, &relocations[i])
		}
		return
	}
	if !r.target.Fixed || r.meta.Unlinked || r.isPointerFree(start.Node) {
		return
	}
	size, section := r.bin.PointerSize, r.Nodes[start.Node].Section
	first, words := len(r.found), 0
	for at := int(-r.Address(start) % uint64(size)); at+size <= len(data); at += size {
		address := r.bin.Word(data[at:])
		if address == 0 {
			continue
		}
		words++
		if to, ok := r.resolve(r.key(section, address)); ok && r.isLikelyPointer(start.plus(at), address, to) && !r.isEmptySlice(start.plus(at), address) {
			r.add(Reference{From: start.plus(at), To: to.Place, Kind: format.ReferencePointer, Guess: true})
		}
	}
	// In a large table of numbers, a few land in some data by chance. Hitting the start of a symbol is much rarer.
	const minShare = 32
	if pointers := r.found[first:]; !r.IsGap(start.Node) && len(pointers)*minShare < words {
		pointers = slices.DeleteFunc(pointers, func(p Reference) bool { return p.To.Offset != 0 || r.IsGap(p.To.Node) })
		r.found = r.found[:first+len(pointers)]
	}
}

// isPointerFree reports whether a node lies in the section in which Go keeps the variables that have
// no pointers. Before Go 1.21, the anonymous data there also holds the only list of initializers.
func (c *collector) isPointerFree(node int32) bool {
	if c.bin.Sections[c.Nodes[node].Section].Name != ".noptrdata" {
		return false
	}
	return !c.IsGap(node) || slices.ContainsFunc(c.listed.Roots, func(root objfile.Root) bool { return root.Kind == format.RootInitializer })
}

// isEmptySlice reports whether a pointer to an address is that of an empty slice at the end
// of its own symbol, which points at the next symbol. The fields of Go's struct{} are one.
func (c *collector) isEmptySlice(pointer Place, address uint64) bool {
	node := &c.Nodes[pointer.Node]
	if c.IsGap(pointer.Node) || address != node.Address+node.Size {
		return false
	}
	size := c.bin.PointerSize
	words := c.Contents(pointer)
	return len(words) >= 3*size && cursor.IsZero(words[size:3*size]) && strings.HasPrefix(node.Name, "type:")
}

// readContainer collects the pointers, references and roots that the container's tables list.
func (c *collector) readContainer() {
	pointers := c.meta.Pointers
	if c.meta.Unlinked && len(c.relocations) > 0 {
		pointers = nil // They are a rough copy of the relocations.
	}
	c.readList(len(pointers), func(i int) (from, to objfile.Place, kind format.ReferenceKind) {
		return objfile.Place{Address: pointers[i].From}, objfile.Place{Address: pointers[i].To}, format.ReferencePointer
	})
	c.readList(len(c.listed.References), func(i int) (from, to objfile.Place, kind format.ReferenceKind) {
		r := &c.listed.References[i]
		return r.From, r.To, r.Kind
	})
	for _, root := range c.listed.Roots {
		if place, ok := c.resolvePlace(root.Place); ok {
			c.Roots = append(c.Roots, Root{place, root.Kind})
		}
	}
}

// readList collects, in parallel, the references that a list gives by address.
func (c *collector) readList(count int, item func(i int) (from, to objfile.Place, kind format.ReferenceKind)) {
	const size = 1 << 14
	batches := make([][]Reference, (count+size-1)/size)
	parallel.Batches(count, size, func(lo, hi int) {
		found := make([]Reference, 0, hi-lo)
		for i := lo; i < hi; i++ {
			from, to, kind := item(i)
			if reference, ok := c.between(from, to, kind); ok {
				found = append(found, reference)
			}
		}
		batches[lo/size] = found
	})
	c.batches = append(c.batches, batches...)
}

func (c *collector) between(from, to objfile.Place, kind format.ReferenceKind) (Reference, bool) {
	key := from.Address
	if from.Space == objfile.InCode {
		key += codeShift
	}
	source, hasSource := c.holder(key)
	target, hasTarget := c.resolvePlace(to)
	if !hasTarget && c.target.Set.Family == isa.Arm64 {
		// The processor ignores a pointer's top byte. Apple's C++ library keeps a flag there.
		to.Address &= 1<<56 - 1
		target, hasTarget = c.resolvePlace(to)
	}
	if !hasSource || !hasTarget || source.Node == target.Node && !c.IsGap(source.Node) && c.Nodes[source.Node].Reach == ReachExact {
		return Reference{}, false
	}
	if kind == format.ReferencePointer && to.Space == objfile.InMemory && c.isEmptySlice(source, to.Address) {
		return Reference{}, false
	}
	if kind == format.ReferencePointer && c.Nodes[source.Node].Code { // The loader patches an instruction or a literal.
		kind = format.ReferenceAddress
	}
	return Reference{From: source, To: target, Kind: kind}, true
}

// separateGapTargets moves the references into gaps from the batches to IntoGaps, and sorts them.
func (c *collector) separateGapTargets() {
	count := 0
	for reference := range c.All() {
		if c.IsGap(reference.To.Node) {
			count++
		}
	}
	c.IntoGaps = slices.Grow(c.IntoGaps, count-len(c.IntoGaps))
	for i, batch := range c.batches {
		kept := batch[:0]
		for _, reference := range batch {
			if c.IsGap(reference.To.Node) {
				c.IntoGaps = append(c.IntoGaps, reference)
			} else {
				kept = append(kept, reference)
			}
		}
		c.batches[i] = kept
	}
	c.IntoGaps = radix.Sorted(c.IntoGaps, func(r *Reference) uint64 { return r.To.key() }, func(a, b *Reference) int { return compareByTarget(*a, *b) })
}

// compareByTarget orders references by To, by From, and then by the rest, so that only equal ones tie.
func compareByTarget(a, b Reference) int {
	if a.To != b.To {
		return a.To.Compare(b.To)
	}
	rest := func(r Reference) int {
		n := int(r.Kind) << 3
		if r.Table {
			n += 4
		}
		if r.Access {
			n += 2
		}
		if r.Guess {
			n++
		}
		return n
	}
	return cmp.Or(a.From.Compare(b.From), rest(a)-rest(b))
}

// finishRoots adds what lies in the roots that have a size and what they refer to, and sorts the roots.
func (c *collector) finishRoots() {
	var tables []interval.Span // ID is the kind
	for _, root := range c.listed.Roots {
		if root.Size > 0 && root.Space == objfile.InMemory {
			tables = append(tables, interval.Span{Lo: root.Address, Hi: root.Address + root.Size, ID: int32(root.Kind)})
		}
	}
	tables = interval.Flatten(nil, tables)
	for _, table := range tables {
		for _, span := range interval.From(c.addresses.spans, table.Lo) {
			if span.Lo >= table.Hi {
				break
			}
			if to, ok := c.resolve(max(span.Lo, table.Lo)); ok {
				c.Roots = append(c.Roots, Root{to.Place, format.RootKind(table.ID)})
			}
		}
	}
	if len(tables) > 0 {
		for reference := range c.All() {
			// A symbol in the table is a root itself, so its references stay edges.
			if !c.IsGap(reference.From.Node) {
				continue
			}
			if table, ok := interval.At(tables, c.keyOf(reference.From)); ok {
				c.Roots = append(c.Roots, Root{reference.To, format.RootKind(table.ID)})
			}
		}
	}
	slices.SortFunc(c.Roots, func(a, b Root) int { return cmp.Or(a.Compare(b.Place), cmp.Compare(a.Kind, b.Kind)) })
	c.Roots = slices.Compact(c.Roots)
}
