package explain

import (
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
)

// contents divides the bytes into code, data and each kind of metadata.
func (a *analysis) contents() Finding {
	var (
		code        = Row{Name: "code", Advice: a.advice.code}
		data        = Row{Name: "data"}
		unwind      = Row{Name: "unwind tables"}
		relocations = Row{Name: "relocations"}
		symbols     = Row{Name: "imports and exports"}
		goTable     = Row{Name: "Go's function table"}
		rest        = Row{Name: "other metadata, headers and padding"}
	)
	for i, n := range a.bytes {
		switch section := a.section(i); {
		case a.Ranges.Kind[i] == format.RangePadding:
			rest.Bytes += n
		case section.Kind == format.SectionCode:
			code.Bytes += n
		case section.Kind == format.SectionData:
			data.Bytes += n
		case section.Kind == format.SectionUnwind:
			unwind.Bytes += n
		case section.Kind == format.SectionRelocations:
			relocations.Bytes += n
		case section.Kind == format.SectionSymbols:
			symbols.Bytes += n
		case strings.HasSuffix(section.Name, "gopclntab"):
			goTable.Bytes += n
		default:
			rest.Bytes += n
		}
	}

	// Metadata is worth a build setting only above 5%.
	threshold := a.total / 20
	alreadyPacked := slices.ContainsFunc(a.Sections, func(s format.Section) bool { return s.Name == a.advice.packedRelocations })
	if relocations.Bytes > threshold && !alreadyPacked {
		relocations.Advice = a.advice.relocations
	}
	if symbols.Bytes > threshold {
		symbols.Advice = a.advice.exports
	}
	if unwind.Bytes > threshold {
		unwind.Advice = a.advice.unwind
	}
	var settings []string
	for _, row := range []Row{code, relocations, symbols, unwind} {
		if row.Bytes > 0 && row.Advice != "" {
			settings = append(settings, row.Advice)
		}
	}
	return newFinding(Contents, []Row{code, data, unwind, relocations, symbols, goTable, rest}, strings.Join(settings, "; "))
}
