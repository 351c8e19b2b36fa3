package query

import (
	"context"
	"sync"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/lookup"
)

// LookupOptions narrow a lookup where addresses overlap. The zero value looks everywhere.
type LookupOptions struct {
	Module  string // a module's name or architecture, or a member of a static library
	Section string // a section's name
}

// Locator finds what is at the addresses of one profile. It keeps its indexes
// from one lookup to the next, and is safe for concurrent use.
type Locator struct {
	mu      sync.Mutex
	locator *lookup.Locator
}

// LookupResult is the answer to [Locator.Lookup].
type LookupResult struct {
	Locations []Location    // in the order of the inputs
	Failures  []*InputError // for the inputs that have no location
}

// Location is what is known of one address. What is unknown is empty.
type Location struct {
	Input string // the text that led here
	// Address is the one that objdump shows. In an object file, a static library or a
	// kernel module, it counts from the start of the section.
	Address  uint64
	Module   string
	Section  string // empty if the address is in no section
	Kind     format.RangeKind
	Evidence format.Evidence
	Unit     string
	Frames   []Frame  // the inline stack, innermost first
	Aliases  []string // further names of the symbol
	// Bytes is set if the input was just a name. It is the size in the file of the symbol,
	// with all that serves it, or else of the section, or of all copies of an inlined function.
	Bytes format.Optional[int64]
}

// Frame is a function, and the source line in it.
type Frame struct {
	Function string
	File     string
	Line     int
}

// InputError reports an input that names nothing, or an address that is ambiguous.
type InputError struct {
	Input    string
	Modules  []string // the modules or library members that have the address, if there are several
	Sections []string // likewise the sections of one object file
}

func (e *InputError) Error() string { return (*lookup.InputError)(e).Error() }

// Locator returns a locator for the profile. It fails if the options name a
// module or section that the profile lacks.
func (p *Profile) Locator(ctx context.Context, opts LookupOptions) (*Locator, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	locator, err := lookup.New(p.data, opts.Module, opts.Section)
	if err != nil {
		return nil, err
	}
	return &Locator{locator: locator}, nil
}

// Lookup finds the locations that the inputs refer to. An input is a list of
// hexadecimal addresses, a name, an offset from a name as in "foo+0x10", or a line
// that nm, objdump, a debugger or a crash report printed. A name that several
// symbols share gives a location for each.
func (l *Locator) Lookup(ctx context.Context, inputs ...string) (*LookupResult, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	locations, failures, err := l.locator.Find(inputs)
	if err != nil {
		return nil, err
	}
	result := new(LookupResult)
	for _, location := range locations {
		result.Locations = append(result.Locations, publicLocation(location))
	}
	for _, failure := range failures {
		result.Failures = append(result.Failures, (*InputError)(failure))
	}
	return result, nil
}

func publicLocation(l lookup.Location) Location {
	public := Location{
		Input: l.Input, Address: l.Address, Module: l.Module, Section: l.Section,
		Kind: l.Kind, Evidence: l.Evidence, Unit: l.Unit, Aliases: l.Aliases, Bytes: l.Bytes,
	}
	for _, f := range l.Frames {
		public.Frames = append(public.Frames, Frame{Function: f.Function, File: f.File, Line: int(f.Line)})
	}
	return public
}
