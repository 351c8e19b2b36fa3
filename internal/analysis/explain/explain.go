// Package explain answers "why is it so large?" with a few findings. Each has
// measured bytes, the query that shows more and, if there is one, a build setting that helps.
package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
)

// Columns is what [Explain] reads of a profile, besides the modules and sections.
var Columns = []string{
	"strings", "units", "functions", "symbols", "aliases", "stacks.parent_id", "stacks.function_id",
	"ranges.stack_id", "ranges.symbol_id", "ranges.unit_id", "ranges.kind",
}

// Report is the answer.
type Report struct {
	Total    int64
	Stripped int64 // what would remain of Total; all findings but the first are about these bytes
	Findings []Finding
}

// Finding is one cause of size.
type Finding struct {
	Topic  string // one word that programs can rely on
	Title  string
	Bytes  int64
	Rows   []Row  // largest first
	More   string // flags of the top subcommand
	Advice string

	list bool // the rows are names from the binary, of which there may be any number
}

// Strip is the topic of the finding about what stripping removes.
const Strip = "strip"

// Keep shortens a list of names to n rows, unless n is 0. Where the rows added
// up to the finding's bytes, a last one stands for the rest.
func (f *Finding) Keep(n int) {
	if !f.list || n == 0 || len(f.Rows) <= n {
		return
	}
	other := Row{Name: group.Other}
	for _, row := range f.Rows[n:] {
		other.Bytes += row.Bytes
	}
	if f.Rows = f.Rows[:n]; f.Topic != "inlining" {
		f.Rows = append(f.Rows, other)
	}
}

// Row is a part of a finding.
type Row struct {
	Name  string
	Bytes int64
	Count int64  // of Unit, or 0
	Unit  string // what Count counts, in the plural
	Parts []Row  // notable parts of it
}

// negligible is the fraction, one in so many, below which a finding is not worth its lines.
const negligible = 1000

// analysis is a profile and the bytes of each range that stripping leaves.
type analysis struct {
	*format.Profile
	bytes []int64
	total int64
	build toolchain
}

// Explain looks at the given bytes of each range, which are in a domain. It leaves out negligible findings.
func Explain(p *format.Profile, bytes []int64, domain format.Domain) Report {
	removed, left := strip(p, bytes, domain)
	a := &analysis{Profile: p, bytes: left, build: toolchainOf(p, bytes)}
	removed.Advice = a.build.strip
	for _, n := range left {
		a.total += n
	}
	report := Report{Total: a.total + removed.Bytes, Stripped: a.total}
	for _, f := range []Finding{removed, a.contents(), a.origins(), a.generics(), a.inlining(), a.data(), a.duplicates()} {
		if f.Bytes > 0 && f.Bytes >= a.total/negligible {
			report.Findings = append(report.Findings, f)
		}
	}
	return report
}

func (a *analysis) section(i int) *format.Section { return &a.Sections[a.Ranges.SectionID[i]] }

// sum completes a finding whose rows are all of it.
func sum(f Finding, rows []Row) Finding {
	f.Rows = ordered(rows)
	for _, row := range f.Rows {
		f.Bytes += row.Bytes
	}
	return f
}

func ordered(rows []Row) []Row {
	rows = slices.DeleteFunc(rows, func(r Row) bool { return r.Bytes == 0 })
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name)) })
	return rows
}

// named returns a row for each name, with its bytes.
func named(names []string, bytes []int64) []Row {
	rows := make([]Row, len(names))
	for i, name := range names {
		rows[i] = Row{Name: name, Bytes: bytes[i]}
	}
	return rows
}

func (a *analysis) contents() Finding {
	const code, data, unwind, relocations, symbols, goTable, rest = 0, 1, 2, 3, 4, 5, 6
	var bytes [rest + 1]int64
	for i, n := range a.bytes {
		switch kind := a.section(i).Kind; {
		case a.Ranges.Kind[i] == format.RangePadding:
			bytes[rest] += n
		case kind == format.SectionCode:
			bytes[code] += n
		case kind == format.SectionData:
			bytes[data] += n
		case kind == format.SectionUnwind:
			bytes[unwind] += n
		case kind == format.SectionRelocations:
			bytes[relocations] += n
		case kind == format.SectionSymbols:
			bytes[symbols] += n
		case strings.HasSuffix(a.section(i).Name, "gopclntab"):
			bytes[goTable] += n
		default:
			bytes[rest] += n
		}
	}
	f := Finding{Topic: "contents", Title: "Code, data and metadata", More: "--by section"}
	notable := func(n int64) bool { return n > a.total/20 }
	var advice []string
	if bytes[code] > 0 {
		advice = append(advice, a.build.small)
	}
	if notable(bytes[relocations]) && !slices.ContainsFunc(a.Sections, func(s format.Section) bool { return s.Name == ".relr.dyn" }) {
		advice = append(advice, a.build.relocations)
	}
	if notable(bytes[symbols]) {
		advice = append(advice, a.build.exports)
	}
	if notable(bytes[unwind]) {
		advice = append(advice, a.build.unwind)
	}
	f.Advice = strings.Join(slices.DeleteFunc(advice, func(s string) bool { return s == "" }), "; ")
	return sum(f, named([]string{
		"code", "data", "unwind tables", "relocations", "imports and exports", "Go's function table", "other metadata, headers and padding",
	}, bytes[:]))
}

func (a *analysis) generics() Finding {
	var rows []Row
	for _, r := range group.By(a.Profile, group.Generic, a.bytes, group.Options{}) {
		// Functions of one name in several files also have several instances.
		if r.Instances > 1 && !strings.HasPrefix(r.Name, `"`) && (strings.Contains(r.Name, "...") || a.build.plainGenerics) {
			rows = append(rows, Row{Name: r.Name, Bytes: r.Bytes, Count: r.Instances, Unit: "instances"})
		}
	}
	return sum(Finding{Topic: "generics", list: true, Title: "Generics with several instances", More: "--by generic", Advice: a.build.generics}, rows)
}

// inlining has rows that overlap, since inlined functions call others.
func (a *analysis) inlining() Finding {
	f := Finding{Topic: "inlining", list: true, Title: "Inlined code", More: "--by function --sort inlined", Advice: a.build.inlining}
	for i, stack := range a.Ranges.StackID {
		if stack != format.None && a.Stacks.ParentID[stack] != format.None && a.Functions.Kind[a.Stacks.FunctionID[stack]] == format.FunctionCode {
			f.Bytes += a.bytes[i]
		}
	}
	for _, r := range group.By(a.Profile, group.Function, a.bytes, group.Options{}) {
		if r.CallSites > 1 {
			f.Rows = append(f.Rows, Row{Name: r.Name, Bytes: r.InlinedBytes, Count: r.CallSites, Unit: "call sites"})
		}
	}
	f.Rows = ordered(f.Rows)
	return f
}

func (a *analysis) data() Finding {
	bytes := make([]int64, a.Functions.Len())
	largest := map[int32]int64{}
	for i, stack := range a.Ranges.StackID {
		if stack != format.None && a.section(i).Kind == format.SectionData && !a.isReserved(a.Stacks.FunctionID[stack]) {
			bytes[a.Stacks.FunctionID[stack]] += a.bytes[i]
			largest[a.Ranges.SectionID[i]] += a.bytes[i]
		}
	}
	var rows []Row
	for function, n := range bytes {
		if name := a.Text(a.Functions.NameID[function]); n > 0 && a.Functions.Kind[function] == format.FunctionCode {
			rows = append(rows, Row{Name: "constants of " + name, Bytes: n})
		} else if n > 0 {
			rows = append(rows, Row{Name: name, Bytes: n})
		}
	}
	return sum(Finding{Topic: "data", list: true, Title: "Strings and tables", More: "--by function" + a.within(largest)}, rows)
}

// within returns the flag that selects the section with the most bytes, unless its name would need quoting.
func (a *analysis) within(bytes map[int32]int64) string {
	best := int32(format.None)
	for section := range int32(len(a.Sections)) {
		if bytes[section] > bytes[best] {
			best = section
		}
	}
	if best == format.None || strings.Trim(strings.ToLower(a.Sections[best].Name), "abcdefghijklmnopqrstuvwxyz0123456789._,") != "" {
		return ""
	}
	return " --subtree section:" + a.Sections[best].Name
}

// duplicates counts all copies but the first.
func (a *analysis) duplicates() Finding {
	copies := make([]int64, a.Symbols.Len())
	largest := map[int32]int64{}
	for i, symbol := range a.Ranges.SymbolID {
		if symbol != format.None && a.Symbols.DuplicateOf[symbol] != format.None && a.Ranges.SectionID[i] == a.Symbols.SectionID[symbol] {
			copies[symbol] += a.bytes[i]
			largest[a.Ranges.SectionID[i]] += a.bytes[i]
		}
	}
	var rows []Row
	rowOf := map[int32]int{}
	for symbol, n := range copies {
		if n == 0 {
			continue
		}
		first := a.Symbols.DuplicateOf[symbol]
		if _, ok := rowOf[first]; !ok {
			rowOf[first] = len(rows)
			rows = append(rows, Row{Name: a.Text(a.Functions.NameID[a.Symbols.FunctionID[first]]), Count: 1, Unit: "copies"})
		}
		rows[rowOf[first]].Bytes += n
		rows[rowOf[first]].Count++
	}
	return sum(Finding{Topic: "duplicates", list: true, Title: "Duplicated data", More: "--by symbol" + a.within(largest), Advice: a.build.duplicates}, rows)
}
