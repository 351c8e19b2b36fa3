package explain

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/duplicates"
	"github.com/binsize/binsize/internal/analysis/group"
)

// generics lists the templates and generic functions that have several instances.
func (a *analysis) generics() Finding {
	if a.main.toolchain == dart {
		return Finding{} // it compiles each generic once
	}
	var rows []Row
	for _, r := range a.by(group.Generic) {
		// Literals, and plain functions of one name in several files, have several instances too.
		// But Rust's legacy mangling gives all instances of a generic a plain name.
		isGeneric := !strings.HasPrefix(r.Name, `"`) && (strings.Contains(r.Name, "...") || a.main.toolchain == rust)
		if isGeneric && r.Instances > 1 {
			row := Row{Name: r.Name, Bytes: r.Bytes, Count: r.Instances, Counts: "instances"}
			if r.Copies > r.Instances {
				row.Copies = r.Copies
			}
			rows = append(rows, row)
		}
	}
	f := Finding{Topic: Generics, Title: "Generics with several instances", Advice: a.main.advice().generics, Details: Details{By: group.Generic}}
	return f.withRows(rows).folded(a.limit)
}

// inlining measures all inlined code, and lists the functions that are inlined more
// than once. Inlined functions call each other, so the rows overlap and have no sum.
func (a *analysis) inlining() Finding {
	f := Finding{Topic: Inlining, Title: "Inlined code", Advice: a.main.advice().inlining, Details: Details{By: group.Function}}
	for i, stack := range a.Ranges.StackID {
		isInlined := stack != format.None && a.Stacks.ParentID[stack] != format.None
		if isInlined && a.Functions.Kind[a.Stacks.FunctionID[stack]] == format.FunctionCode {
			f.Bytes += a.bytes[i]
		}
	}
	if f.Bytes == 0 {
		return f
	}
	for _, r := range a.by(group.Function) {
		if r.CallSites > 1 {
			f.Rows = append(f.Rows, Row{Name: r.Name, Bytes: r.InlinedBytes, Count: r.CallSites, Counts: "copies"})
		}
	}
	f.Rows = first(largestFirst(f.Rows), a.limit)
	return f
}

// data lists the strings, tables and variables in the data sections of binaries.
func (a *analysis) data() Finding {
	byFunction := make([]int64, a.Functions.Len())
	bySection := make([]int64, len(a.Sections))
	inData := make([]int64, len(a.bytes))
	for i, stack := range a.Ranges.StackID {
		if stack != format.None && a.section(i).Kind == format.SectionData {
			inData[i] = a.bytes[i]
			byFunction[a.Stacks.FunctionID[stack]] += a.bytes[i]
			bySection[a.Ranges.SectionID[i]] += a.bytes[i]
		}
	}
	isCode := map[string]bool{}
	for function, n := range byFunction {
		if n > 0 && a.Functions.Kind[function] == format.FunctionCode {
			isCode[a.Text(a.Functions.NameID[function])] = true
		}
	}
	var rows []Row
	for _, r := range group.By(a.Profile, group.Function, inData, group.Options{Unordered: true}) {
		switch {
		case r.Remainder(): // a reserved stack or heap
		case isCode[r.Name]:
			rows = append(rows, Row{Name: "constants of " + r.Name, Bytes: r.Bytes})
		default:
			rows = append(rows, Row{Name: r.Name, Bytes: r.Bytes})
		}
	}
	f := Finding{Topic: Data, Title: "Strings and tables", Details: Details{By: group.Function, Subtrees: a.sectionSelectors(bySection)}}
	return f.withRows(rows).folded(a.limit)
}

// sectionSelectors returns a selector for each name of a section that has a notable share
// of some bytes, the largest first. An object file may have thousands, so it takes only a few.
func (a *analysis) sectionSelectors(bySection []int64) []string {
	const most = 6
	byName := map[string]int64{}
	for id, n := range bySection {
		byName[a.Sections[id].Name] += n
	}
	var selectors []string
	total := sum(bySection)
	for _, row := range first(rowsOf(byName), most) {
		if row.Bytes >= total/1000 {
			selectors = append(selectors, "section:"+row.Name)
		}
	}
	return selectors
}

// features measures and counts what the compiler made for some features of the language.
func (a *analysis) features() Finding {
	featureOf := group.Namer(a.Profile, group.Feature, a.groupOptions())
	isCalledAtStart := make([]bool, a.Symbols.Len())
	for i, symbol := range a.Roots.SymbolID {
		isCalledAtStart[symbol] = isCalledAtStart[symbol] || a.Roots.Kind[i] == format.RootInitializer
	}
	// An instance is a symbol, or a literal within one.
	type instance struct{ symbol, literal int32 }
	counted := map[instance]bool{}
	var rows []Row
	for i, n := range a.bytes {
		name := featureOf(i)
		if n == 0 || group.IsRemainder(name) {
			continue
		}
		row := slices.IndexFunc(rows, func(r Row) bool { return r.Name == name })
		if row < 0 {
			row, rows = len(rows), append(rows, Row{Name: name})
		}
		rows[row].Bytes += n
		one := instance{a.Ranges.SymbolID[i], format.None}
		if name == group.FunctionNames || name == group.PanicStrings {
			one.literal = a.Stacks.FunctionID[a.Ranges.StackID[i]]
		}
		// In C++, an initializer may call helpers that the compiler made for it.
		isHelper := name == group.Initializers && !isCalledAtStart[one.symbol] && a.buildOf(i).toolchain != golang && a.buildOf(i).hasGraph()
		if !counted[one] && !isHelper {
			counted[one] = true
			rows[row].Count++
		}
	}
	return Finding{Topic: Features, Title: "Made for features of the language", Details: Details{By: group.Feature}}.withRows(rows)
}

// duplicates lists what is there more than once. One copy of each does not count.
func (a *analysis) duplicates() Finding {
	f := Finding{Topic: Duplicates, Title: "Further copies of functions, data and files", Details: Details{By: group.Symbol}}
	var rows []Row
	for i, class := range duplicates.Find(a.selected) {
		row := Row{Name: class.Copies[0].Name, Bytes: class.Saving, Count: int64(len(class.Copies)), Counts: "copies"}
		if class.Copies[0].Anonymous {
			row.Name = "constants of " + row.Name
		}
		if i == 0 && class.Kind == duplicates.Data {
			f.Advice = a.main.advice().duplicates
		}
		rows = append(rows, row)
	}
	return f.withRows(rows).folded(a.limit)
}
