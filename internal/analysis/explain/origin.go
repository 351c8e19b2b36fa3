package explain

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dependency"
	"github.com/binsize/binsize/internal/analysis/group"
)

const dependenciesRow = "dependencies"

// origins sums up the rows by dependency.
func (a *analysis) origins() Finding {
	dependencyOf := group.Namer(a.Profile, group.Dependency, a.groupOptions())
	byName := map[string]int64{}
	standard := make([]int64, a.Functions.Len()) // by function, because finding its part is slow
	var files int64
	for i, n := range a.bytes {
		if n == 0 {
			continue
		}
		name, symbol := dependencyOf(i), a.Ranges.SymbolID[i]
		if a.buildOf(i).Format == format.FormatFile {
			files += n
			continue
		}
		byName[name] += n
		if name == dependency.Standard && symbol != format.None {
			standard[a.Symbols.FunctionID[symbol]] += n
		}
	}

	byOrigin := map[string]int64{otherFilesRow: files}
	var dependencies []Row
	for _, row := range rowsOf(byName) {
		origin := originOf(row.Name)
		byOrigin[origin] += row.Bytes
		if origin == dependenciesRow {
			dependencies = append(dependencies, row)
		}
	}
	f := Finding{Topic: Origin, Title: "By who wrote it", Details: Details{By: group.Dependency}}.withRows(rowsOf(byOrigin))
	for i := range f.Rows {
		switch row := &f.Rows[i]; row.Name {
		case dependenciesRow:
			row.Parts = first(dependencies, a.limit)
		case dependency.Standard:
			row.Parts = a.standardParts(standard)
			if 4*row.Bytes > 3*a.total {
				f.Advice = a.main.advice().standard
				row.Advice = f.Advice
			}
		}
	}
	return f
}

// originOf returns the row of the finding that a row by dependency is part of.
func originOf(name string) string {
	switch name {
	case dependency.Own, dependency.Standard, dependency.Runtime:
		return name
	case group.Padding, group.Headers:
		return "headers and padding"
	case group.Shared:
		return "shared by several owners"
	case group.Unowned:
		return "no known owner"
	case group.NoSource, group.DebugInfo:
		return "functions and data of unknown origin"
	}
	if group.IsRemainder(name) {
		return "reserved stack and heap"
	}
	return dependenciesRow
}

// standardParts are the parts of a standard library that are surprisingly large in a
// small program. A function is in the first part that lists its package or a word of its name.
var standardParts = []struct {
	name     string
	packages []string
	words    []string
}{
	{
		"backtraces", []string{"gimli", "addr2line", "rustc_demangle", "miniz_oxide", "adler", "adler2", "object"},
		[]string{"backtrace", "gimli::", "addr2line::", "rustc_demangle::", "d_print_", "__cxa_demangle"},
	},
	{"formatting", []string{"fmt"}, []string{"::fmt", "flt2dec", "std::__format", "std::num_put", "std::basic_ostream"}},
	{"panics", nil, []string{"panic"}},
}

// standardParts takes the bytes that each function has in the standard library.
func (a *analysis) standardParts(byFunction []int64) []Row {
	byPart := map[string]int64{}
	for function, n := range byFunction {
		if n > 0 {
			byPart[standardPart(a.Text(a.Functions.NameID[function]), a.Text(a.Functions.PackageID[function]))] += n
		}
	}
	delete(byPart, "")
	return slices.DeleteFunc(rowsOf(byPart), func(r Row) bool { return a.isNegligible(r.Bytes) })
}

// standardPart returns the name of a function's part, or "".
func standardPart(name, pkg string) string {
	for _, part := range standardParts {
		if slices.Contains(part.packages, pkg) {
			return part.name
		}
	}
	for _, part := range standardParts {
		if slices.ContainsFunc(part.words, func(word string) bool { return strings.Contains(name, word) }) {
			return part.name
		}
	}
	return ""
}
