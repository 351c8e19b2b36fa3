// Package assembly lists the instructions of a function with their source lines, and
// compares those of two builds. It takes the bytes from the binary, and all names from the profile.
package assembly

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/checkout"
	"github.com/binsize/binsize/internal/analysis/lookup"
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/disasm"
	"github.com/binsize/binsize/internal/render/code"
)

// Function is one body of code: a function, an instance of a template, or a cold part.
type Function struct {
	Name, Path   string
	Module       string
	Size         int64
	Instructions []Instruction
}

// Instruction is an instruction with its origin.
type Instruction struct {
	Address uint64
	Bytes   []byte
	Text    string // empty if the disassembler does not know it
	Target  string // names what it refers to, if anything
	Source  Source

	key string // what it is compared by
}

// Source is the innermost source line of an instruction. What is unknown is empty.
type Source struct {
	Path    string
	Line    int
	Inlined string // the function that the line is in, if that is inlined
	Text    string
}

// Listing is the result of [List].
type Listing struct {
	Functions []Function      // largest first
	Sources   []checkout.File // the source files that were looked for
	Binaries  []string        // the files that were read
}

// BinaryError reports that the binary of a module could not be read.
type BinaryError struct{ Err error }

func (e *BinaryError) Error() string { return e.Err.Error() }
func (e *BinaryError) Unwrap() error { return e.Err }

// ErrNoCode is wrapped by the error for a name that has no instructions of its own.
var ErrNoCode = errors.New("no function with code of its own is called")

// List disassembles the selected functions that have a name. The selection's profile must be whole.
func List(ctx context.Context, s *selection.Selection, name string, mappings []checkout.Mapping) (*Listing, error) {
	p := s.Profile
	functions := functionsCalled(p, name)
	symbols := selectedSymbols(s, functions)
	if len(symbols) == 0 {
		return nil, noCode(p, name, functions)
	}
	r := &reader{
		profile: p, mappings: mappings, files: new(mapped.Files), listing: new(Listing),
		listers: map[int32]*disasm.Lister{}, texts: map[string][]string{},
	}
	r.binaries = code.NewOpener(p, r.files, func(path string) string { return checkout.Path(mappings, path) })
	err := r.files.During(func() error {
		for _, symbol := range symbols {
			if err := r.add(ctx, symbol); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.listing.Functions, func(a, b Function) int { return cmp.Compare(b.Size, a.Size) })
	return r.listing, nil
}

// functionsCalled marks the functions that a name stands for.
func functionsCalled(p *format.Profile, name string) []bool {
	find := (*lookup.Names).Find
	if partial, ok := strings.CutPrefix(name, "fn:"); ok {
		name, find = partial, (*lookup.Names).Partial
	}
	marks := make([]bool, p.Functions.Len())
	for _, function := range find(lookup.NewNames(p), name) {
		marks[function] = p.Functions.Kind[function] == format.FunctionCode
	}
	return marks
}

// selectedSymbols returns the bodies of some functions that have any selected range.
func selectedSymbols(s *selection.Selection, functions []bool) []int32 {
	p, marks := s.Profile, s.Marks()
	var symbols []int32
	for i, symbol := range p.Ranges.SymbolID {
		if symbol != format.None && marks[i] && functions[p.Symbols.FunctionID[symbol]] && p.Symbols.Size[symbol] > 0 {
			symbols = append(symbols, symbol)
		}
	}
	slices.Sort(symbols)
	return slices.Compact(symbols)
}

// noCode returns the error for a name without a body. If it is inlined, the error names a function that has it.
func noCode(p *format.Profile, name string, functions []bool) error {
	err := fmt.Errorf("%w %s", ErrNoCode, escape.Shell(name))
	for stack, function := range p.Stacks.FunctionID {
		if !functions[function] || p.Stacks.ParentID[stack] == format.None {
			continue
		}
		outermost := int32(stack)
		for p.Stacks.ParentID[outermost] != format.None {
			outermost = p.Stacks.ParentID[outermost]
		}
		return fmt.Errorf("%w; it is inlined, for example into %s", err, escape.Shell(functionName(p, p.Stacks.FunctionID[outermost])))
	}
	return err
}

func functionName(p *format.Profile, function int32) string {
	return p.Text(p.Functions.NameID[function])
}

// reader adds functions to a listing. It opens each binary and source file once.
type reader struct {
	profile  *format.Profile
	mappings []checkout.Mapping
	files    *mapped.Files
	binaries *code.Opener
	listing  *Listing
	listers  map[int32]*disasm.Lister // by module
	texts    map[string][]string      // the lines of each source file
}

func (r *reader) lister(ctx context.Context, module int32) (*disasm.Lister, error) {
	if l := r.listers[module]; l != nil {
		return l, nil
	}
	m := &r.profile.Modules[module]
	bin, path, err := r.binaries.Open(ctx, m)
	if err != nil {
		return nil, &BinaryError{err}
	}
	l, err := disasm.NewLister(bin)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Name, err)
	}
	r.listers[module], r.listing.Binaries = l, append(r.listing.Binaries, path)
	return l, nil
}

// add lists one symbol.
func (r *reader) add(ctx context.Context, symbol int32) error {
	p := r.profile
	b := newBody(p, symbol)
	lister, err := r.lister(ctx, b.section.ModuleID)
	if err != nil {
		return err
	}
	function := p.Symbols.FunctionID[symbol]
	f := Function{
		Name: functionName(p, function), Path: p.Text(p.Functions.PathID[function]),
		Module: p.Modules[b.section.ModuleID].Name, Size: b.size,
	}
	decoded, err := lister.List(disasm.Function{FileOffset: b.section.FileOffset + b.start, Size: b.size, Address: b.address}, b.refersTo)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Module, err)
	}
	for _, in := range decoded {
		listed := Instruction{Address: b.address + uint64(in.Offset), Bytes: in.Bytes, Text: in.Text, key: in.Blanked}
		listed.Source = r.source(rangeAt(p, p.Symbols.SectionID[symbol], b.start+int64(in.Offset)))
		if in.HasTarget {
			to := b.describe(in.Target)
			listed.key += "\x00" + to.key
			listed.Target = to.name
			if address := fmt.Sprintf("%#x", in.Target); to.name == "" && !strings.Contains(in.Text, address) {
				listed.Target = address
			}
		}
		f.Instructions = append(f.Instructions, listed)
	}
	r.listing.Functions = append(r.listing.Functions, f)
	return nil
}

// source returns the source line of a range.
func (r *reader) source(i int) Source {
	p := r.profile
	s := Source{Path: p.Text(p.Ranges.PathID[i]), Line: int(p.Ranges.Line[i])}
	if stack := p.Ranges.StackID[i]; stack != format.None && p.Stacks.ParentID[stack] != format.None {
		s.Inlined = functionName(p, p.Stacks.FunctionID[stack])
	}
	if s.Path == "" || s.Line <= 0 {
		return s
	}
	lines, ok := r.texts[s.Path]
	if !ok {
		file := checkout.Read(p, r.mappings, s.Path)
		lines = slices.Collect(strings.Lines(file.Text))
		r.texts[s.Path], r.listing.Sources = lines, append(r.listing.Sources, file)
	}
	if s.Line <= len(lines) {
		s.Text = strings.TrimSpace(lines[s.Line-1])
	}
	return s
}
