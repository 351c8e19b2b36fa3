package references

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/interval"
)

// A linker assembles some tables from the entries that many object files put in
// one section. The program finds such a table by symbols that the linker defines,
// such as __start_NAME and __stop_NAME. The function that walks the table is not its owner.
//
// A registry lists functions to call, and so keeps them alive. Other tables only
// describe places in functions, as those of the Linux kernel do for unwinding and patching.

// Entry is an entry of a table that the linker assembled, and the function that it is about.
type Entry struct {
	Place
	Size     uint32
	Function int32 // a node
}

// maxEntrySize is the size of the largest entries that are recognised.
const maxEntrySize = 256

// linkerTable is some anonymous data that may be such a table.
type linkerTable struct {
	start Place
	data  []byte
	// marker is the name of the linker's symbol for its start. It is empty if the data
	// just starts a section, or follows another table.
	marker string
	// targets has where the known references from the data lead, by their offset in it.
	targets map[uint32]Place
}

// readLinkerTables sets Marked and Entries, and keeps the tables that describe functions from keeping them alive.
func (c *collector) readLinkerTables() {
	tables := c.findLinkerTables()
	if len(tables) == 0 {
		return
	}
	spans := make([]interval.Span, len(tables))
	for i, t := range tables {
		spans[i] = interval.Span{Lo: t.start.key(), Hi: t.start.plus(len(t.data)).key(), ID: int32(i)}
	}
	users := map[Place][]int32{}
	for r := range c.All() {
		if c.IsGap(r.From.Node) {
			if span, ok := interval.At(spans, r.From.key()); ok && r.Kind != format.ReferenceAddress {
				tables[span.ID].targets[r.From.Offset-tables[span.ID].start.Offset] = r.To
			}
		} else if c.IsGap(r.To.Node) {
			if span, ok := interval.At(spans, r.To.key()); ok && span.Lo == r.To.key() {
				users[r.To] = append(users[r.To], r.From.Node)
			}
		}
	}

	var describing []Entry
	var registered []Reference
	for _, t := range tables {
		entries, targets := c.splitEntries(t)
		describes := describesPlaces(t, targets)
		// A function that uses a table of places in itself has a jump table.
		isJumpTable := len(entries) > 0 && slices.Contains(users[t.start], entries[0].Function) && entries[1].Function == entries[0].Function
		if t.marker == "" && (!describes || isJumpTable) {
			continue
		}
		c.Marked[t.start] = true
		c.Entries = append(c.Entries, entries...)
		if describes {
			describing = append(describing, entries...)
			continue
		}
		for i, entry := range entries {
			if _, known := t.targets[entry.Offset-t.start.Offset]; !known {
				registered = append(registered, Reference{From: entry.Place, To: targets[i], Kind: format.ReferenceOffset})
			}
		}
	}
	c.moveToFunctions(describing)
	c.addLate(registered)
}

// findLinkerTables returns, in order, the anonymous data that follows each marker and
// each start of a section. It ends at the next of those, or at the next symbol.
func (c *collector) findLinkerTables() []linkerTable {
	if c.bin.SeparateCode {
		return nil
	}
	markers := map[Place]string{}
	add := func(key uint64, name string) {
		p, ok := c.holder(key)
		if !ok || !c.IsGap(p.Node) || c.Nodes[p.Node].Code {
			return
		}
		markers[p] = max(markers[p], name)
	}
	for i := range c.bin.Sections {
		if s := &c.bin.Sections[i]; s.Loaded && s.Kind == format.SectionData {
			add(s.Address+c.addresses.shift[i], "")
		}
	}
	if c.bin.Markers != nil {
		all := c.bin.Markers()
		for name, address := range all {
			_, hasEnd := all[name+"_end"]
			if hasEnd || isStartMarker(name) {
				add(address, name)
			} else if isEndMarker(name) {
				add(address, "")
			}
		}
	}

	starts := slices.SortedFunc(maps.Keys(markers), Place.Compare)
	var tables []linkerTable
	for i, start := range starts {
		t := linkerTable{start: start, data: c.Contents(start), marker: markers[start], targets: map[uint32]Place{}}
		if i+1 < len(starts) && starts[i+1].Node == start.Node {
			t.data = t.data[:min(len(t.data), int(starts[i+1].Offset-start.Offset))]
		}
		if len(t.data) > 0 {
			tables = append(tables, t)
		}
	}
	return tables
}

func isStartMarker(name string) bool {
	const ofOrdinaryData = "data_start" // as in __data_start and __rodata_start
	isStart := strings.HasPrefix(name, "__start") || strings.HasSuffix(name, "_start") || strings.HasSuffix(name, "_begin")
	return isStart && !strings.HasSuffix(name, ofOrdinaryData)
}

func isEndMarker(name string) bool {
	return strings.HasPrefix(name, "__stop") || strings.HasPrefix(name, "__end") || strings.HasSuffix(name, "_end")
}

// splitEntries divides a table into entries of one size that each start with a reference
// to code, and returns where those lead. It returns nothing if no size fits.
func (c *collector) splitEntries(t linkerTable) ([]Entry, []Place) {
	const minEntries = 4
	used := len(bytes.TrimRight(t.data, "\x00"))
	for size := entrySize; size <= maxEntrySize && size*minEntries <= len(t.data); size++ {
		if entries, targets := c.entriesOfSize(t, size, used); len(entries) >= minEntries {
			return entries, targets
		}
	}
	return nil, nil
}

// entriesOfSize is splitEntries for one size. Only zeros follow the first used bytes of the table.
func (c *collector) entriesOfSize(t linkerTable, size, used int) (entries []Entry, targets []Place) {
	for at, misses := 0, 0; at+size <= len(t.data); at += size {
		to, ok := c.entryTarget(t, at)
		switch {
		case ok && c.Nodes[to.Node].Code && !c.IsGap(to.Node):
			entries, targets = append(entries, Entry{t.start.plus(at), uint32(size), to.Node}), append(targets, to)
		case ok && c.Nodes[to.Node].Code:
			// It describes padding, or code that is in no function.
		case at >= used:
			return entries, targets
		default:
			misses++
			if misses > at/size/16 {
				return nil, nil
			}
		}
	}
	return entries, targets
}

// entryTarget returns where the first field of an entry leads. Without a known reference, it is read as the distance from itself.
func (c *collector) entryTarget(t linkerTable, at int) (Place, bool) {
	if to, ok := t.targets[uint32(at)]; ok || c.meta.Unlinked {
		return to, ok
	}
	return c.entry(table{start: t.start, data: t.data}, at, c.Address(t.start)+uint64(at))
}

// describesPlaces reports whether a table describes places in functions, as opposed to listing functions to call.
func describesPlaces(t linkerTable, targets []Place) bool {
	inside, functions := 0, 0
	for i, to := range targets {
		if to.Offset != 0 {
			inside++
		}
		if i == 0 || to.Node != targets[i-1].Node {
			functions++
		}
	}
	// The places at which a tracer can patch a function are often its start.
	patchesEntries := strings.Contains(t.marker, "mcount_loc") || strings.Contains(t.marker, "patchable_function")
	return functions > 1 && (4*inside > len(targets) || patchesEntries)
}

// moveToFunctions makes the references of some entries, which are in order, those of their functions.
func (c *collector) moveToFunctions(entries []Entry) {
	if len(entries) == 0 {
		return
	}
	spans := make([]interval.Span, len(entries))
	for i, e := range entries {
		spans[i] = interval.Span{Lo: e.key(), Hi: e.plus(int(e.Size)).key(), ID: e.Function}
	}
	var moved []Reference
	move := func(r Reference) bool {
		if !c.IsGap(r.From.Node) {
			return false
		}
		span, ok := interval.At(spans, r.From.key())
		if ok && r.To.Node != span.ID {
			moved = append(moved, Reference{From: Place{Node: span.ID}, To: r.To, Kind: format.ReferenceOther})
		}
		return ok
	}
	c.IntoGaps = slices.DeleteFunc(c.IntoGaps, move)
	for i := range c.batches {
		c.batches[i] = slices.DeleteFunc(c.batches[i], move)
	}
	c.addLate(moved)
}
