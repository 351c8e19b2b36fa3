package format

import "strconv"

// RangeKind tells content from the bytes that no one owner accounts for.
type RangeKind uint8

// The kinds of range.
const (
	RangeContent RangeKind = iota
	RangePadding           // fill between owners
	RangeHeaders           // the structure of the file or of a table
	RangeShared            // used by several owners
)

// Evidence says how a range's owner was found.
type Evidence uint8

// The kinds of evidence.
const (
	EvidenceNone         Evidence = iota
	EvidenceDWARF                 // debug info describes the bytes, or they are a unit's debug info
	EvidencePDB                   // the same, from a PDB
	EvidenceBreakpad              // the same, from a Breakpad symbol file
	EvidencePclntab               // the same, from Go's runtime tables
	EvidenceSymbol                // a symbol or an export covers them
	EvidenceBounds                // unwind tables or function starts mark a function without a name
	EvidenceMetadata              // a table entry that says what it serves
	EvidenceReference             // the owner's code or data refers to them
	EvidenceText                  // they read as a string literal
	EvidenceContribution          // the linker recorded the input that they came from
	EvidenceMap                   // a linker map says so
	EvidenceNeighbours            // they lie between bytes of one unit
	EvidenceProportion            // a unit's share of a compressed section
	EvidenceOther                 // a value that this version does not know
)

// SectionKind says what a section holds.
type SectionKind uint8

// The kinds of section.
const (
	SectionOther SectionKind = iota
	SectionCode
	SectionData
	SectionUnwind
	SectionRelocations
	SectionSymbols  // symbol, string and hash tables, imports and exports
	SectionMetadata // the rest of what loaders and runtimes read
	SectionDebug
	SectionHeaders
	SectionPadding
)

// FunctionKind says what a row of the functions table names.
type FunctionKind uint8

// The kinds of function.
const (
	FunctionCode   FunctionKind = iota
	FunctionObject              // a variable, vtable or other data
	FunctionString              // a literal, named by its text
	FunctionImport              // defined in another module
)

var (
	rangeKinds    = []string{"content", "padding", "headers", "shared"}
	sectionKinds  = []string{"other", "code", "data", "unwind", "relocations", "symbols", "metadata", "debug", "headers", "padding"}
	functionKinds = []string{"function", "object", "string", "import"}
	evidences     = []string{
		"none", "dwarf", "pdb", "breakpad", "pclntab", "symbol", "bounds", "metadata",
		"reference", "text", "contribution", "map", "neighbours", "proportion", "other",
	}
)

// String returns the text that the tables store.
func (k RangeKind) String() string { return word(rangeKinds, k) }

// String returns the text that the tables store.
func (e Evidence) String() string { return word(evidences, e) }

// String returns the text that the tables store.
func (k SectionKind) String() string { return word(sectionKinds, k) }

// String returns the text that the tables store.
func (k FunctionKind) String() string { return word(functionKinds, k) }

// ParseRangeKind is the inverse of [RangeKind.String]. An unknown value is content.
func ParseRangeKind(s string) RangeKind { return parseWord(rangeKinds, s, RangeContent) }

// ParseEvidence is the inverse of [Evidence.String]. An unknown value is [EvidenceOther].
func ParseEvidence(s string) Evidence { return parseWord(evidences, s, EvidenceOther) }

// ParseSectionKind is the inverse of [SectionKind.String]. An unknown value is [SectionOther].
func ParseSectionKind(s string) SectionKind { return parseWord(sectionKinds, s, SectionOther) }

// ParseFunctionKind is the inverse of [FunctionKind.String]. An unknown value is [FunctionObject].
func ParseFunctionKind(s string) FunctionKind { return parseWord(functionKinds, s, FunctionObject) }

// count returns how many values an enum has.
func (RangeKind) count() int    { return len(rangeKinds) }
func (Evidence) count() int     { return len(evidences) }
func (SectionKind) count() int  { return len(sectionKinds) }
func (FunctionKind) count() int { return len(functionKinds) }

func word[T ~uint8](words []string, v T) string {
	if int(v) < len(words) {
		return words[v]
	}
	return strconv.Itoa(int(v))
}

func parseWord[T ~uint8](words []string, s string, unknown T) T {
	for i, w := range words {
		if w == s {
			return T(i)
		}
	}
	return unknown
}
