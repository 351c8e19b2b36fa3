package references

import (
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/literal"
	"github.com/binsize/binsize/internal/base/interval"
)

// Position-independent code has tables of 32-bit distances in place of tables of
// pointers, which would need relocations. Nothing marks them, and any numbers look
// like distances, so a table counts only if its entries lead to the right kind of place.

const (
	entrySize = 4
	// maxLookahead is the length at which text counts as a string without looking for its terminator.
	maxLookahead = 64
)

// table is some data that may be a table of distances.
type table struct {
	start Place
	data  []byte
	// proven says that code reads it as such a table.
	proven bool
}

// readTables collects the references of jump tables and of LLVM's relative lookup tables.
func (c *collector) readTables() {
	if c.bin.SeparateCode || c.meta.Unlinked {
		return
	}
	var found []Reference
	var tables []interval.Span
	keep := func(t table, entries []Reference, size int) {
		if size > 0 {
			found = append(found, entries...)
			tables = append(tables, interval.Span{Lo: t.start.key(), Hi: t.start.plus(size).key()})
		}
	}
	proven := map[Place]bool{}
	for r := range c.All() {
		if r.Table {
			proven[r.To] = true
		}
	}
	for _, span := range c.addresses.spans {
		if span.Rank == rankSymbol && !c.Nodes[span.ID].Code {
			start, data := c.spanContents(span)
			t := table{start, data, proven[start]}
			entries := c.lookupTable(t)
			keep(t, entries, len(entries)*entrySize)
		}
	}
	for rest := c.certainGapTargets(); len(rest) > 0; {
		t, uses := c.nextTable(rest)
		t.proven, rest = proven[t.start], rest[len(uses):]
		i := slices.IndexFunc(uses, func(r Reference) bool { return r.Kind == format.ReferenceAddress && !r.Access })
		if i < 0 {
			continue
		}
		entries, size := c.jumpTable(t, uses[i].From.Node)
		if size > 0 {
			c.JumpTables = append(c.JumpTables, t.start)
		} else {
			entries = c.lookupTable(t)
			size = len(entries) * entrySize
		}
		keep(t, entries, size)
	}
	c.addTableEntries(found, interval.Flatten(nil, tables))
}

// isInexact reports whether a reference is from a relocation that may be that of a table's entry.
func isInexact(r Reference) bool { return r.Kind == format.ReferenceOffset && r.Guess }

func (c *collector) certainGapTargets() []Reference {
	if len(c.relocations) == 0 {
		return c.IntoGaps
	}
	return slices.DeleteFunc(slices.Clone(c.IntoGaps), isInexact)
}

// nextTable returns the data from the target of the first reference up to the next target, and the references to it.
func (c *collector) nextTable(sorted []Reference) (table, []Reference) {
	t := table{start: sorted[0].To, data: c.Contents(sorted[0].To)}
	n := 1
	for n < len(sorted) && sorted[n].To == t.start {
		n++
	}
	if n < len(sorted) && sorted[n].To.Node == t.start.Node {
		t.data = t.data[:sorted[n].To.Offset-t.start.Offset]
	}
	return t, sorted[:n]
}

// addTableEntries adds the references of tables, in place of those that relocations gave for them.
func (c *collector) addTableEntries(entries []Reference, tables []interval.Span) {
	replaced := func(r Reference) bool {
		if !isInexact(r) {
			return false
		}
		_, inTable := interval.At(tables, r.From.key())
		return inTable
	}
	if len(c.relocations) > 0 {
		c.IntoGaps = slices.DeleteFunc(c.IntoGaps, replaced)
		for i := range c.batches {
			c.batches[i] = slices.DeleteFunc(c.batches[i], replaced)
		}
	}
	c.addLate(entries)
}

// addLate adds a few references after the others have been sorted.
func (c *collector) addLate(references []Reference) {
	var intoGaps, others []Reference
	for _, r := range references {
		if c.IsGap(r.To.Node) {
			intoGaps = append(intoGaps, r)
		} else {
			others = append(others, r)
		}
	}
	slices.SortFunc(intoGaps, compareByTarget)
	c.IntoGaps, c.batches = merge(c.IntoGaps, intoGaps), append(c.batches, others)
}

// merge merges a short sorted list into a long one, in place.
func merge(many, few []Reference) []Reference {
	i := len(many) - 1
	many = append(many, few...)
	for j := len(few) - 1; j >= 0; {
		if i >= 0 && compareByTarget(many[i], few[j]) > 0 {
			many[i+j+1] = many[i]
			i--
		} else {
			many[i+j+1] = few[j]
			j--
		}
	}
	return many
}

// entry returns where the entry at an offset of a table leads, counted from a base address.
func (c *collector) entry(t table, at int, base uint64) (Place, bool) {
	address := base + uint64(int32(c.bin.ByteOrder.Uint32(t.data[at:])))
	to, ok := c.resolve(c.key(c.Nodes[t.start.Node].Section, address))
	return to.Place, ok && to.slotOffset < 0
}

// jumpTable returns the size of the jump table of a function's switch statement,
// and its references to other functions, such as the function's cold part.
// Its entries count from the table, or from the address in the anchor register.
func (c *collector) jumpTable(t table, function int32) (entries []Reference, size int) {
	bases := []uint64{c.Address(t.start), c.target.Anchor}
	if c.target.Anchor == 0 {
		bases = bases[:1]
	}
	for _, base := range bases {
		entries, size = entries[:0], 0
		own := 0
		for ; size+entrySize <= len(t.data); size += entrySize {
			to, ok := c.entry(t, size, base)
			if !ok || !c.Nodes[to.Node].Code || to.Node == t.start.Node {
				break
			}
			if to.Node == function {
				own++
			} else if !c.IsGap(to.Node) && !c.isEndOf(function, to) {
				entries = append(entries, Reference{From: t.start.plus(size), To: to, Kind: format.ReferenceOffset})
			}
		}
		if own > 0 {
			return entries, size
		}
	}
	return nil, 0
}

// isEndOf reports whether a place is just after a function. Compilers send a switch's impossible cases there.
func (c *collector) isEndOf(function int32, p Place) bool {
	return c.Address(p) == c.Nodes[function].Address+c.Nodes[function].Size
}

// lookupTable returns the references of a relative lookup table, or nil if the data is not one.
// Each entry of such a table is the distance from the table to a string or a constant.
func (c *collector) lookupTable(t table) []Reference {
	base := c.Address(t.start)
	if base%entrySize != 0 {
		return nil
	}
	var entries []Reference
	for at := 0; at+entrySize <= len(t.data); at += entrySize {
		to, ok := c.entry(t, at, base)
		if ok && c.Nodes[to.Node].Code && t.proven {
			return nil // It is a jump table after all.
		}
		if !ok || c.Nodes[to.Node].Code || to == t.start || !c.startsLiteral(to, t.proven) {
			break
		}
		if distance := c.Address(to) - base; distance < uint64(len(t.data)) { // The table ends before its targets.
			t.data = t.data[:distance]
		}
		entries = append(entries, Reference{From: t.start.plus(at), To: to, Kind: format.ReferenceOffset})
	}
	if t.proven || len(entries) == 0 {
		return entries
	}
	// Numbers hit the start of a string now and then, above all a short one, and a table may repeat
	// one number. So count the distinct targets, and ask for more if other data follows.
	const minWhole, minPartial, minText = 2, 8, 3
	targets := map[Place]bool{}
	for _, entry := range entries {
		if text := c.Contents(entry.To); c.IsGap(entry.To.Node) && literal.Length(text[:min(len(text), minText)]) == minText {
			targets[entry.To] = true
		}
	}
	whole := len(t.data)-len(entries)*entrySize < entrySize || c.IsGap(t.start.Node) && isPaddingOrText(t.data[len(entries)*entrySize:])
	if len(targets) < minWhole || !whole && len(targets) < minPartial {
		return nil
	}
	return entries
}

// isPaddingOrText reports whether the data after a table is zeros, or a string that nothing refers to directly.
func isPaddingOrText(data []byte) bool {
	const maxAlignment = 64
	zeros := 0
	for zeros < len(data) && zeros < maxAlignment && data[zeros] == 0 {
		zeros++
	}
	return zeros == len(data) || startsWithString(data[zeros:])
}

func startsWithString(data []byte) bool {
	n := literal.Length(data[:min(len(data), maxLookahead)])
	return n == maxLookahead || n > 0 && n < len(data) && data[n] == 0
}

// startsLiteral reports whether a place is the start of a variable or of a terminated string.
// In a proven table, any anonymous data will do, such as an array or one of Rust's strings, which have no terminator.
func (c *collector) startsLiteral(p Place, proven bool) bool {
	if !c.IsGap(p.Node) {
		return p.Offset == 0
	}
	return proven || startsWithString(c.Contents(p)) && (p.Offset == 0 || c.Contents(p.plus(-1))[0] == 0)
}
