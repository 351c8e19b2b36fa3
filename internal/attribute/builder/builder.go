// Package builder assembles a profile from rows that a source of sizes adds.
//
// The source may add the same function or frame many times, and rows that no
// range ends up using. It passes names as the compiler mangled them. [Builder.Finish]
// then demangles the names, merges equal rows, drops unused ones, assigns the
// final ids and computes the totals. The ids depend only on what the ranges hold,
// so the profile is the same for any number of threads.
//
// The builder knows nothing of addresses or file formats: a section is just a
// number of bytes that ranges cover from its start.
//
// The ids that the builder returns are valid only in calls to the same builder.
// The strings that it is given may point into a mapped file, and must stay valid
// until Finish returns. The profile has its own copies.
package builder

import (
	"strings"
	"unicode/utf8"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/intern"
	"github.com/binsize/binsize/internal/base/memory"
	"github.com/binsize/binsize/internal/base/parallel"
)

const none = format.None

// Options configure a [Builder].
type Options struct {
	// LinkageNames keeps the mangled name of each symbol in the profile.
	LinkageNames bool
	// MaxNameBytes limits the total size of the demangled names. Zero means no limit.
	MaxNameBytes int64
}

// Builder collects the rows of one profile. It is not safe for concurrent use.
type Builder struct {
	// A source may read these tables by id. It adds to them through the methods.
	Functions []Function
	Frames    []Frame
	Symbols   []Symbol // a source may still change a symbol's Unit

	opts           Options
	profile        *format.Profile // has the modules, sections and regions, which are final when added
	firstFunctions []int           // for each module, the id of the first function that was added after it
	ranges         *rangeTable
	aliases        []alias
	instances      []Instance
	references     [][]Reference
	roots          []root
	keptSymbols    []int32
	inputSections  []inputSection
	sketches       []Sketch
	duplicates     map[int32]int32    // from a symbol to the first one with the same contents
	firstFiles     map[contents]int32 // the first module that has some bytes
	units          intern.Table[format.Unit]
	paths          intern.Table[string]
	languages      intern.Table[string]

	texts         *textTable
	functionNames idMap // the texts of the first Functions, as far as they have been demangled
}

// Function is a function, a data object, a string literal or an import.
type Function struct {
	Name     string // mangled or not; for a literal, its quoted text
	Path     int32  // from [Builder.PathID], or None
	Language int32  // from [Builder.LanguageID], or 0 if it is unknown
	Kind     format.FunctionKind
}

// Frame is a function as it is inlined into its parent frame, which must have been added before it.
type Frame struct {
	Parent   int32 // None for an outermost function
	Function int32
	CallPath int32 // from [Builder.PathID], or None
	CallLine int32 // or 0
}

// Symbol is the body of a function or a data object.
type Symbol struct {
	Section     int32
	Frame       int32  // the outermost frame of its ranges
	Unit        int32  // or None; only for the source's use, since each range has its own
	Start, Size uint64 // within the section
	LinkageName string
}

type alias struct {
	symbol int32
	name   string
}

// New returns an empty builder.
func New(opts Options) *Builder {
	b := &Builder{
		opts:       opts,
		profile:    &format.Profile{},
		ranges:     newRangeTable(),
		duplicates: map[int32]int32{},
		firstFiles: map[contents]int32{},
		texts:      &textTable{maxSize: opts.MaxNameBytes},
	}
	b.languages.ID("") // so that 0 is the unknown language
	return b
}

// AddModule adds a module and its memory regions, and returns the module's id.
func (b *Builder) AddModule(m format.Module, regions ...format.Region) int32 {
	id := int32(len(b.profile.Modules))
	cloneStrings(&m.Name, &m.Arch, &m.BuildID, &m.Path, &m.CodeID, &m.DebugID, &m.DebugName, &m.DebugPath)
	b.profile.Modules = append(b.profile.Modules, m)
	b.firstFunctions = append(b.firstFunctions, len(b.Functions))
	for _, r := range regions {
		r.ModuleID = id
		cloneStrings(&r.Name)
		b.profile.Regions = append(b.profile.Regions, r)
	}
	return id
}

// DeclareDependencies adds the crates or Go modules that a module names in its own data.
func (b *Builder) DeclareDependencies(module int32, declared []format.Dependency) {
	for _, d := range declared {
		d.ModuleID = module
		cloneStrings(&d.Name, &d.Version, &d.ImportPath)
		b.profile.Dependencies = append(b.profile.Dependencies, d)
	}
}

// AddSection adds a section and returns its id. The ids are consecutive.
func (b *Builder) AddSection(s format.Section) int32 {
	cloneStrings(&s.Name, &s.Segment, &s.Region, &s.LoadRegion)
	b.profile.Sections = append(b.profile.Sections, s)
	return int32(len(b.profile.Sections) - 1)
}

// PathID returns the id of a source path. The ids are consecutive, starting at 0.
func (b *Builder) PathID(path string) int32 { return b.paths.ID(validUTF8(path)) }

// Path returns the source path that has an id.
func (b *Builder) Path(id int32) string { return b.paths.Values[id] }

// LanguageID returns the id of a language, such as "c++".
func (b *Builder) LanguageID(language string) int32 { return b.languages.ID(language) }

// Language returns the language that has an id.
func (b *Builder) Language(id int32) string { return b.languages.Values[id] }

// UnitID returns the id of a compile unit.
func (b *Builder) UnitID(u format.Unit) int32 { return b.units.ID(u) }

// Unit returns the compile unit that has an id.
func (b *Builder) Unit(id int32) format.Unit { return b.units.Values[id] }

// SetObject records the object file of a unit, and the static library that held it, if any.
func (b *Builder) SetObject(unit int32, object, library string) {
	u := &b.units.Values[unit]
	u.Object, u.Archive = object, library
}

// ReserveFrames makes room for more functions and frames. Like the other
// methods that reserve, it only saves time and memory.
func (b *Builder) ReserveFrames(functions, frames int) {
	b.Functions = memory.Grow(b.Functions, functions)
	b.Frames = memory.Grow(b.Frames, frames)
}

// AddFunction adds a function and returns its id. The ids are consecutive.
func (b *Builder) AddFunction(f Function) int32 {
	b.Functions = append(b.Functions, f)
	return int32(len(b.Functions) - 1)
}

// AddFrame adds a frame and returns its id. The ids are consecutive.
func (b *Builder) AddFrame(f Frame) int32 {
	b.Frames = append(b.Frames, f)
	return int32(len(b.Frames) - 1)
}

// AddFrameFor adds a function and a frame for it that has no call site. It returns the frame's id.
func (b *Builder) AddFrameFor(f Function, parent int32) int32 {
	return b.AddFrame(Frame{Parent: parent, Function: b.AddFunction(f), CallPath: none})
}

// FunctionOf returns the function of a frame.
func (b *Builder) FunctionOf(frame int32) *Function { return &b.Functions[b.Frames[frame].Function] }

// ReserveSymbols makes room for n more symbols.
func (b *Builder) ReserveSymbols(n int) { b.Symbols = memory.Grow(b.Symbols, n) }

// AddSymbol adds a symbol and returns its id. The ids are consecutive.
func (b *Builder) AddSymbol(s Symbol) int32 {
	b.Symbols = append(b.Symbols, s)
	return int32(len(b.Symbols) - 1)
}

// AddAlias gives a symbol a further name.
func (b *Builder) AddAlias(symbol int32, name string) {
	b.aliases = append(b.aliases, alias{symbol, name})
}

// MarkDuplicate records that a symbol has the same contents as one that lies before it.
func (b *Builder) MarkDuplicate(symbol, original int32) { b.duplicates[symbol] = original }

// ReserveRanges makes room for n more ranges.
func (b *Builder) ReserveRanges(n int) { b.ranges.reserve(n) }

// AddRange attributes the next size bytes of a section. A source must cover the
// sections in the order of their ids, and each from its start to its end.
func (b *Builder) AddRange(size int64, r Range) { b.ranges.add(size, r) }

// StartDemangling demangles the functions added so far on other cores, which
// leaves less work for Finish. Until it has waited for the task, the source must
// not change those functions, or call StartDemangling or Finish.
func (b *Builder) StartDemangling() *parallel.Task {
	functions := b.Functions
	return parallel.Go(func() { b.demangleFunctions(functions) })
}

// validUTF8 returns s as valid UTF-8, which Parquet's strings must be.
func validUTF8(s string) string {
	if utf8.ValidString(s) { // many times faster than ToValidUTF8
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

// cloneStrings replaces each string with a valid copy that does not point into a mapped file.
func cloneStrings(texts ...*string) {
	for _, s := range texts {
		*s = strings.Clone(validUTF8(*s))
	}
}
