package explain

import (
	"github.com/binsize/binsize/format"
)

// strip finds what the strip command would remove, and takes it out of the analysis.
func (a *analysis) strip() Finding {
	const debug, symbols = 0, 1
	var bytes [2]int64
	linked := make([]bool, len(a.Modules)) // an object file needs its symbols
	for _, s := range a.Sections {
		linked[s.ModuleID] = linked[s.ModuleID] || s.Segment != "" || s.Pseudo && s.Loaded || a.Modules[s.ModuleID].Format == "wasm"
	}
	removed := make([]int64, len(a.Sections))
	for i, n := range a.bytes {
		switch s := a.section(i); {
		case s.Kind == format.SectionDebug && !s.Loaded:
			bytes[debug] += n
		case linked[s.ModuleID] && a.isStrippedSymbol(i, s):
			bytes[symbols] += n
		default:
			continue
		}
		a.bytes[i], removed[a.Ranges.SectionID[i]] = 0, removed[a.Ranges.SectionID[i]]+n
	}
	rows := named([]string{"debug info", "symbol table", "their section headers"}, append(bytes[:], a.stripHeaders(removed)))
	f := sum(Finding{Topic: Strip, Title: "What stripping removes", More: "--by section", Advice: a.build.strip}, rows)
	a.total -= f.Bytes
	return f
}

func (a *analysis) isStrippedSymbol(i int, s *format.Section) bool {
	switch a.Modules[s.ModuleID].Format {
	case "wasm":
		return s.Name == "name"
	case "macho": // the loader maps the one symbol table, and needs its imports
		symbol := a.Ranges.SymbolID[i]
		return (s.Name == "[symbol table]" || s.Name == "[string table]") &&
			(symbol == format.None || a.Functions.Kind[a.Symbols.FunctionID[symbol]] != format.FunctionImport)
	}
	return !s.Loaded && (s.Kind == format.SectionSymbols || s.Kind == format.SectionRelocations)
}

// stripHeaders takes out the header and the name of each ELF section that goes whole.
func (a *analysis) stripHeaders(removed []int64) (total int64) {
	type table struct {
		module int32
		name   string
	}
	saved := map[table]int64{}
	entrySize := map[int32]int64{}
	for id, s := range a.Sections {
		if s.Name == "[ELF header]" {
			entrySize[s.ModuleID] = map[int64]int64{52: 40, 64: 64}[s.Size]
		}
		if removed[id] == s.Size && s.Size > 0 && !s.Pseudo {
			saved[table{s.ModuleID, "[section headers]"}] += entrySize[s.ModuleID]
			saved[table{s.ModuleID, ".shstrtab"}] += int64(len(s.Name)) + 1
		}
	}
	for i, n := range a.bytes {
		if s := a.section(i); s.Kind == format.SectionHeaders {
			key := table{s.ModuleID, s.Name}
			n = min(n, saved[key])
			a.bytes[i], saved[key], total = a.bytes[i]-n, saved[key]-n, total+n
		}
	}
	return total
}
