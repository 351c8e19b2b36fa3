package attribute

import (
	"strings"
	"unicode/utf8"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// draft is a profile before its names are read. Its tables have repeats and
// rows that no range uses, and its strings may point into the inputs.
type draft struct {
	profile      *format.Profile // has the modules and sections
	linkageNames bool

	ranges     rangeTable
	frames     []debuginfo.Frame
	functions  []function
	symbols    []symbol
	aliases    []alias
	duplicates map[int32]int32 // the first symbol with the contents of another
	units      intern.Table[format.Unit]
	paths      intern.Table[string]
	languages  intern.Table[string]
	naming     naming

	spellings   srcpath.Spellings
	sourceFiles sourceFiles
}

type function struct {
	name           string // not yet demangled
	path, language int32
	kind           format.FunctionKind
}

type symbol struct {
	section     int32
	frame, unit int32
	start, size uint64
	linkageName string
}

type alias struct {
	symbol int32
	name   string
}

func newDraft(linkageNames bool) *draft {
	return &draft{profile: &format.Profile{}, linkageNames: linkageNames, duplicates: map[int32]int32{}}
}

func (d *draft) reserve(functions, frames int) {
	d.functions, d.frames = memory.Grow(d.functions, functions), memory.Grow(d.frames, frames)
}

// addFrame adds a function and a frame for it, which has no call site.
func (d *draft) addFrame(f function, parent int32) int32 {
	d.functions = append(d.functions, f)
	d.frames = append(d.frames, debuginfo.Frame{Parent: parent, Function: int32(len(d.functions) - 1), CallPath: none})
	return int32(len(d.frames) - 1)
}

// valid returns s as valid UTF-8, which Parquet's strings must be.
func valid(s string) string {
	if utf8.ValidString(s) { // many times faster
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

// own makes strings valid, and independent of the mapped input.
func own(texts ...*string) {
	for _, s := range texts {
		*s = strings.Clone(valid(*s))
	}
}
