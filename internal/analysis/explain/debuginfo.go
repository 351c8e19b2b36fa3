package explain

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
)

// missingDebugInfo measures the bytes without a source file, if most of the code has none
// and they are a tenth of the whole. In a package, binaries may be a small part.
func (a *analysis) missingDebugInfo() Finding {
	fileOf := group.Namer(a.Profile, group.File, a.groupOptions())
	var code, codeWithoutSource, restWithoutSource int64
	for i, n := range a.bytes {
		isCode := a.section(i).Kind == format.SectionCode
		if isCode {
			code += n
		}
		switch {
		case fileOf(i) != group.NoSource:
		case isCode:
			codeWithoutSource += n
		default:
			restWithoutSource += n
		}
	}
	if 2*codeWithoutSource <= code || 10*(codeWithoutSource+restWithoutSource) < a.total {
		return Finding{}
	}
	f := Finding{Topic: DebugInfo, Title: "Debug info is missing, so this has no known source file", Details: Details{By: group.File}}
	f.Advice = a.main.debugInfoAdvice()
	return f.withRows([]Row{{Name: codeRow, Bytes: codeWithoutSource}, {Name: "data and metadata", Bytes: restWithoutSource}})
}

func (b *build) debugInfoAdvice() string {
	const again = "extract it again with its debug info"
	setting := b.advice().debugInfo
	// It is then the static libraries that lack debug info.
	isStaticWithSome := b.toolchain == gnu && b.linked && !b.has(hasImports) && b.byLanguage["c"]+b.byLanguage["c++"] > 0
	switch {
	case setting == "":
		return again
	case isStaticWithSome && b.has(namesArchives):
		return "link static libraries that have debug info"
	case isStaticWithSome:
		return "link with -Wl,-Map=FILE and extract with --map FILE, which names the static libraries that have no debug info"
	}
	return again + ", or build with " + setting
}
