package explain

import (
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
)

// generics lists the templates and generic functions that have several instances.
func (a *analysis) generics() Finding {
	var rows []Row
	for _, r := range group.By(a.Profile, group.Generic, a.bytes, group.Options{}) {
		// Literals, and plain functions of one name in several files, have several instances too.
		isGeneric := !strings.HasPrefix(r.Name, `"`) && (strings.Contains(r.Name, "...") || a.advice.instancesShareName)
		if isGeneric && r.Instances > 1 {
			rows = append(rows, Row{Name: r.Name, Bytes: r.Bytes, Count: r.Instances})
		}
	}
	return newFinding(Generics, rows, a.advice.generics)
}

// inlining measures all inlined code, and lists the functions that are inlined more than once.
func (a *analysis) inlining() Finding {
	f := Finding{Topic: Inlining, Advice: a.advice.inlining}
	for i, stack := range a.Ranges.StackID {
		isInlined := stack != format.None && a.Stacks.ParentID[stack] != format.None
		if isInlined && a.Functions.Kind[a.Stacks.FunctionID[stack]] == format.FunctionCode {
			f.Bytes += a.bytes[i]
		}
	}
	for _, r := range group.By(a.Profile, group.Function, a.bytes, group.Options{}) {
		if r.CallSites > 1 {
			f.Rows = append(f.Rows, Row{Name: r.Name, Bytes: r.InlinedBytes, Count: r.CallSites})
		}
	}
	f.Rows = largestFirst(f.Rows)
	return f
}

// data lists the strings, tables and variables in data sections.
func (a *analysis) data() Finding {
	byFunction := make([]int64, a.Functions.Len())
	bySection := make([]int64, len(a.Sections))
	for i, stack := range a.Ranges.StackID {
		if stack == format.None || a.section(i).Kind != format.SectionData {
			continue
		}
		if function := a.Stacks.FunctionID[stack]; !a.isReserved(function) {
			byFunction[function] += a.bytes[i]
			bySection[a.Ranges.SectionID[i]] += a.bytes[i]
		}
	}
	var rows []Row
	for function, n := range byFunction {
		if n == 0 {
			continue
		}
		name := a.Text(a.Functions.NameID[function])
		if a.Functions.Kind[function] == format.FunctionCode {
			name = "constants of " + name
		}
		rows = append(rows, Row{Name: name, Bytes: n})
	}
	f := newFinding(Data, rows, "")
	f.Section = a.largestSection(bySection)
	return f
}

// duplicates lists the data objects that have identical copies. The first copy's bytes do not count.
func (a *analysis) duplicates() Finding {
	bySymbol := make([]int64, a.Symbols.Len())
	bySection := make([]int64, len(a.Sections))
	for i, symbol := range a.Ranges.SymbolID {
		isCopy := symbol != format.None && a.Symbols.DuplicateOf[symbol] != format.None
		if section := a.Ranges.SectionID[i]; isCopy && section == a.Symbols.SectionID[symbol] {
			bySymbol[symbol] += a.bytes[i]
			bySection[section] += a.bytes[i]
		}
	}
	var rows []Row
	rowOf := map[int32]int{} // by the symbol of the first copy
	for symbol, n := range bySymbol {
		if n == 0 {
			continue
		}
		first := a.Symbols.DuplicateOf[symbol]
		if _, ok := rowOf[first]; !ok {
			rowOf[first] = len(rows)
			rows = append(rows, Row{Name: a.Text(a.Functions.NameID[a.Symbols.FunctionID[first]]), Count: 1})
		}
		rows[rowOf[first]].Bytes += n
		rows[rowOf[first]].Count++
	}
	f := newFinding(Duplicates, rows, a.advice.duplicates)
	f.Section = a.largestSection(bySection)
	return f
}

// largestSection returns the name of the section with the most bytes, or "" if none has any.
func (a *analysis) largestSection(bytes []int64) string {
	name, most := "", int64(0)
	for section, n := range bytes {
		if n > most {
			name, most = a.Sections[section].Name, n
		}
	}
	return name
}
