package querycmd

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/table"
	"github.com/binsize/binsize/reader"
)

var lookupCommand = cli.Command{
	Args: "[PROFILE] [ADDRESS...] [flags]",
	About: `Show the inline stack at each address, innermost frame first, and the evidence
by which those bytes got their owner.

Addresses are hexadecimal, as objdump shows them. Without any, they are read from
standard input.`,
	Examples: []cli.Example{
		{What: "One address", Line: "binsize-query lookup app.binsize 0x401a2c"},
		{What: "Many, in one of several modules", Line: "binsize-query lookup --module libxul --format json < addresses.txt"},
	},
}

// location is what is known of one address.
type location struct {
	Address  string   `json:"address"`
	Module   string   `json:"module"`
	Section  string   `json:"section"`
	Kind     string   `json:"kind"`
	Evidence string   `json:"evidence"`
	Unit     string   `json:"unit"`
	Frames   []frame  `json:"frames"`
	Aliases  []string `json:"aliases"`
}

type frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int32  `json:"line"`
}

func runLookup(c *call) error {
	flags := c.flags(lookupCommand)
	module := flags.String("module", "", "look in the module with this `NAME` or architecture, where addresses overlap")
	section := flags.String("section", "", "look in the section with this `NAME`, for overlays and object files")
	if err := c.parse(0, many); err != nil {
		return err
	}
	path, addresses, err := c.addresses()
	if err != nil {
		return err
	}
	source, err := c.open(path)
	if err != nil {
		return err
	}
	p, err := source.Load("modules", "sections")
	if err != nil {
		return err
	}
	sections, err := searchedSections(p, *module, *section)
	if err != nil {
		return err
	}
	places := make([]reader.Place, len(addresses))
	for i, address := range addresses {
		if places[i], err = placeOf(p, sections, address); err != nil {
			return err
		}
	}
	nowhere := func(place reader.Place) bool { return place.SectionID == format.None }
	if p, err = source.LoadAt(slices.DeleteFunc(slices.Clone(places), nowhere)...); err != nil {
		return err
	}
	locations := make([]location, len(addresses))
	for i, address := range addresses {
		locations[i] = locate(p, address, places[i])
	}
	return c.write(locationTable(locations, c.forPeople()))
}

// addresses returns the PROFILE argument, if there is one, and the addresses.
func (c *call) addresses() (path string, addresses []uint64, err error) {
	words := c.args
	if len(words) > 0 {
		_, missing := os.Stat(words[0])
		if _, err := parseAddress(words[0]); err != nil || missing == nil {
			path, words = words[0], words[1:]
		}
	}
	if len(words) == 0 {
		if cli.IsTerminal(c.stdin) {
			cli.Notef(c.stderr, "reading addresses until the end of input")
		}
		scanner := bufio.NewScanner(c.stdin)
		for scanner.Split(bufio.ScanWords); scanner.Scan(); {
			words = append(words, strings.TrimPrefix(scanner.Text(), "\ufeff"))
		}
		if err := scanner.Err(); err != nil {
			return "", nil, fmt.Errorf("standard input: %w", err)
		}
	}
	for _, word := range words {
		address, err := parseAddress(word)
		if err != nil {
			return "", nil, cli.Usagef("%q is not a hexadecimal address, such as 0x401a2c", word)
		}
		addresses = append(addresses, address)
	}
	return path, addresses, nil
}

func parseAddress(word string) (uint64, error) {
	return strconv.ParseUint(strings.TrimPrefix(strings.ToLower(strings.TrimSuffix(word, ":")), "0x"), 16, 64)
}

// searchedSections returns the sections to look in. Where they overlap, the
// first counts: code before data, and bytes in the file before thread-local zeros.
func searchedSections(p *format.Profile, module, section string) ([]int32, error) {
	modules := slices.Repeat([]bool{true}, len(p.Modules))
	if module != "" {
		modules = selection.Modules(p, module)
		for id := range modules {
			modules[id] = modules[id] || p.Modules[id].Arch == module
		}
		if !slices.Contains(modules, true) {
			return nil, fmt.Errorf("no module is called %s; there are %s", module, moduleList(p))
		}
	}
	var ids []int32
	for id, s := range p.Sections {
		if modules[s.ModuleID] && (section == "" && s.Loaded || section == s.Name) {
			ids = append(ids, int32(id))
		}
	}
	if len(ids) == 0 && section != "" {
		return nil, fmt.Errorf("no section is called %s; see binsize-query top --by section", section)
	}
	rank := func(id int32) int {
		s := &p.Sections[id]
		return slices.Index([]bool{s.Kind == format.SectionCode, !s.Pseudo && s.Size > 0, !s.Pseudo && s.Name != ".tbss", true}, true)
	}
	slices.SortStableFunc(ids, func(a, b int32) int { return cmp.Compare(rank(a), rank(b)) })
	return ids, nil
}

func moduleList(p *format.Profile) string {
	names := group.ModuleNames(p)
	for id, name := range names {
		names[id] = escape.Shell(name)
	}
	return strings.Join(names, ", ")
}

func placeOf(p *format.Profile, sections []int32, address uint64) (reader.Place, error) {
	place := reader.Place{SectionID: format.None}
	for _, id := range sections {
		s := &p.Sections[id]
		offset := address
		if s.Loaded {
			offset -= p.Modules[s.ModuleID].BaseAddress + s.Address
		}
		switch {
		case offset >= uint64(s.Size+s.Zerofill):
		case place.SectionID == format.None:
			place = reader.Place{SectionID: id, Offset: int64(offset)}
		case p.Sections[place.SectionID].ModuleID != s.ModuleID:
			return place, cli.Usagef("%#x is in several modules; use --module with one of %s", address, moduleList(p))
		}
	}
	return place, nil
}

func locate(p *format.Profile, address uint64, place reader.Place) location {
	l := location{Address: fmt.Sprintf("%#x", address), Frames: []frame{}, Aliases: []string{}}
	r := &p.Ranges
	i := sort.Search(r.Len(), func(i int) bool {
		return cmp.Or(cmp.Compare(r.SectionID[i], place.SectionID), cmp.Compare(r.Start[i], place.Offset)) > 0
	}) - 1
	if i < 0 || r.SectionID[i] != place.SectionID {
		return l
	}
	section := &p.Sections[place.SectionID]
	l.Module, l.Section = group.ModuleName(p, section.ModuleID), section.Name
	l.Kind, l.Evidence = r.Kind[i].String(), r.Evidence[i].String()
	if unit := r.UnitID[i]; unit != format.None {
		l.Unit = group.UnitName(&p.Units[unit])
	}
	path, line := r.PathID[i], r.Line[i]
	for stack := r.StackID[i]; stack != format.None; stack = p.Stacks.ParentID[stack] {
		l.Frames = append(l.Frames, frame{p.Text(p.Functions.NameID[p.Stacks.FunctionID[stack]]), p.Text(path), line})
		path, line = p.Stacks.CallPathID[stack], p.Stacks.CallLine[stack]
	}
	first, _ := slices.BinarySearch(p.Aliases.SymbolID, r.SymbolID[i])
	for a := first; a < p.Aliases.Len() && p.Aliases.SymbolID[a] == r.SymbolID[i]; a++ {
		l.Aliases = append(l.Aliases, p.Text(p.Aliases.NameID[a]))
	}
	return l
}

// locationTable has a row for each frame. People see an address only once, and its aliases below it.
func locationTable(locations []location, forPeople bool) *table.Table {
	t := &table.Table{Value: locations, Columns: []table.Column{
		{Key: "address", Title: "Address", Kind: table.Word},
		{Key: "section", Title: "Section", Kind: table.Name},
		{Key: "evidence", Title: "Evidence", Kind: table.Word},
		{Key: "function", Title: "Function", Kind: table.Name},
		{Key: "file"}, {Key: "line"}, {Title: "Source", Kind: table.Path},
	}}
	for _, l := range locations {
		if len(l.Frames) == 0 {
			t.Add(l.Address, l.Section, l.Evidence, table.Shown{As: l.remainder()}, nil, nil, l.Unit)
		}
		for i, f := range l.Frames {
			source := f.File
			if f.Line > 0 {
				source += ":" + strconv.Itoa(int(f.Line))
			}
			if i > 0 && forPeople {
				t.Add(nil, nil, nil, table.Indented{Prefix: "in ", Name: f.Function}, nil, nil, source)
			} else {
				t.Add(l.Address, l.Section, l.Evidence, f.Function, f.File, f.Line, source)
			}
		}
		if forPeople {
			for _, alias := range l.Aliases {
				t.Add(nil, nil, nil, table.Indented{Prefix: "= ", Name: alias}, nil, nil, nil)
			}
		}
	}
	return t
}

// remainder says why an address has no frames.
func (l *location) remainder() string {
	switch {
	case l.Section == "":
		return "[in no section]"
	case l.Kind != format.RangeContent.String():
		return "[" + l.Kind + "]"
	case l.Unit != "":
		return "[no symbol]"
	}
	return group.Unowned
}
