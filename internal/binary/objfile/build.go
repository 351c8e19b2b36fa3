package objfile

import "github.com/binsize/binsize/format"

// BuildFacts is what the tables of a linked binary show about how it was built.
type BuildFacts struct {
	// LTO says whether it was built with link-time optimisation, if the linker recorded that.
	LTO format.Optional[bool]
	// HidesSymbols says whether the build chose which of its global symbols to export.
	HidesSymbols format.Optional[bool]
	// RELRSaving is by how many bytes its relocations would shrink in ELF's RELR form.
	RELRSaving int64
	// Unwinders lists the functions that have code which runs only during unwinding.
	Unwinders []Unwinder
}

// Unwinder is a function, or a cold part of one, that ends with such code.
type Unwinder struct {
	Function uint64
	// FirstLandingPad is the offset at which that code starts.
	FirstLandingPad uint64
}
