// Package lookup finds what is at an address. It accepts addresses as debuggers,
// crash reports and binutils print them, and the names of symbols.
package lookup

import (
	"cmp"
	"slices"
	"sort"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dataset"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/store/column"
	"github.com/binsize/binsize/reader"
)

// Location is what is known of one address. What is unknown is empty.
type Location struct {
	Input    string
	Address  uint64
	Module   string
	Section  string
	Kind     format.RangeKind
	Evidence format.Evidence
	Unit     string
	Frames   []Frame // innermost first
	Aliases  []string
	// Bytes is set if the input was just a name: it is the size of what has that name.
	Bytes format.Optional[int64]
}

// Frame is a function, and the source line in it.
type Frame struct {
	Function string
	File     string
	Line     int32
}

// hit is a place that an input refers to. Its section is [format.None] for an address in no section.
type hit struct {
	reader.Place
	input   string
	address uint64
	bytes   format.Optional[int64]
	// pastSymbol says that it is an offset from a symbol, and lies beyond the end of that symbol.
	pastSymbol bool
}

// Locator looks up inputs in one profile. It is not safe for concurrent use.
type Locator struct {
	data   *dataset.Dataset
	layout *layout
	index  *symbolIndex // nil until a name is looked up
	used   bool         // whether Find has been called
}

// New returns a locator that looks only in the modules and sections with the
// given names, unless those are empty. A module may also be named by its
// architecture, and a member of a static library counts as a module.
func New(data *dataset.Dataset, module, section string) (*Locator, error) {
	layout, err := newLayout(data)
	if err != nil {
		return nil, err
	}
	if layout.searched, err = layout.narrow(module, section); err != nil {
		return nil, err
	}
	return &Locator{data: data, layout: layout}, nil
}

// Find returns the locations that some lines of input refer to, in order, and an
// [*InputError] for each input that refers to none.
func (l *Locator) Find(lines []string) (locations []Location, failures []*InputError, err error) {
	var hits []hit
	for _, line := range lines {
		for _, ref := range parse(line) {
			if !ref.onlyAddress {
				if err := l.loadIndex(); err != nil {
					return nil, nil, err
				}
			}
			found, failure := l.resolve(ref)
			if failure != nil {
				failure.Input = ref.text
				failures = append(failures, failure)
			}
			for _, h := range found {
				h.input = ref.text
				hits = append(hits, h)
			}
		}
	}
	p, err := l.load(hits)
	if err != nil {
		return nil, nil, err
	}
	for _, h := range hits {
		locations = append(locations, describe(p, l.layout.moduleNames, h))
	}
	return locations, failures, nil
}

// stackColumns is what describe reads.
var stackColumns = []column.Name{column.Strings, column.Units, column.Aliases, column.Ranges, column.Stacks, column.FunctionName}

// load returns a profile that has the ranges of the hits. The first call reads only
// the row groups that it needs. Later calls would decode the same groups again
// and again, so they load the whole tables, once.
func (l *Locator) load(hits []hit) (*format.Profile, error) {
	if l.used || l.index != nil {
		return l.data.Load(stackColumns...)
	}
	l.used = true
	var places []reader.Place
	for _, h := range hits {
		if h.SectionID != format.None {
			places = append(places, h.Place)
		}
	}
	return l.data.LoadAt(places...)
}

func describe(p *format.Profile, moduleNames []string, h hit) Location {
	l := Location{Input: h.input, Address: h.address, Bytes: h.bytes}
	r := &p.Ranges
	i := sort.Search(r.Len(), func(i int) bool {
		return cmp.Or(cmp.Compare(r.SectionID[i], h.SectionID), cmp.Compare(r.Start[i], h.Offset)) > 0
	}) - 1
	if i < 0 || r.SectionID[i] != h.SectionID {
		return l
	}
	section := &p.Sections[h.SectionID]
	l.Module, l.Section = moduleNames[section.ModuleID], section.Name
	l.Kind, l.Evidence = r.Kind[i], r.Evidence[i]
	if unit := r.UnitID[i]; unit != format.None {
		l.Unit = group.UnitName(&p.Units[unit])
	}
	path, line := r.PathID[i], r.Line[i]
	for stack := r.StackID[i]; stack != format.None; stack = p.Stacks.ParentID[stack] {
		l.Frames = append(l.Frames, Frame{p.Text(p.Functions.NameID[p.Stacks.FunctionID[stack]]), p.Text(path), line})
		path, line = p.Stacks.CallPathID[stack], p.Stacks.CallLine[stack]
	}
	first, _ := slices.BinarySearch(p.Aliases.SymbolID, r.SymbolID[i])
	for a := first; a < p.Aliases.Len() && p.Aliases.SymbolID[a] == r.SymbolID[i]; a++ {
		l.Aliases = append(l.Aliases, p.Text(p.Aliases.NameID[a]))
	}
	return l
}
