package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
)

// ErrMissing is the error for a profile whose producer did not look for references.
var ErrMissing = errors.New("the profile has no reference graph, so it must be extracted again")

// ErrNoBinary is the error for the profile of a package that has only plain files.
var ErrNoBinary = errors.New("the profile has no reference graph, because none of its files is a binary")

// UnsupportedError is the error for a module in which extraction cannot find references.
type UnsupportedError struct {
	Module string
	Arch   string // empty if unknown
	// Unlinked says that it is an object file or a static library. Otherwise its instruction set has no scanner.
	Unlinked bool
}

func (e *UnsupportedError) Error() string {
	switch {
	case e.Unlinked:
		return fmt.Sprintf("%s has no reference graph, because it is not linked yet; ask about a program or shared library that it is linked into", e.Module)
	case e.Arch == "":
		return fmt.Sprintf("%s has no reference graph, because there is no scanner for its instruction set", e.Module)
	}
	return fmt.Sprintf("%s has no reference graph, because there is no scanner for the instruction set %s", e.Module, e.Arch)
}

// CheckModule returns [ErrMissing] or an [*UnsupportedError] unless a module has
// a graph, or is not a binary and so has nothing to refer to. It reads only the modules and sections.
func CheckModule(p *format.Profile, id int32) error {
	m := &p.Modules[id]
	if !m.IsBinary() {
		return nil
	}
	switch m.Graph {
	case "":
		return ErrMissing
	case format.GraphUnsupported, format.GraphUnlinked:
		return &UnsupportedError{Module: m.Name, Arch: m.Arch, Unlinked: m.Graph == format.GraphUnlinked}
	}
	return nil
}

// Check is [CheckModule] for all modules. It returns [ErrNoBinary] if none is a binary.
func Check(p *format.Profile) error {
	if len(p.Modules) > 0 && !slices.ContainsFunc(p.Modules, func(m format.Module) bool { return m.IsBinary() }) {
		return ErrNoBinary
	}
	for id := range int32(len(p.Modules)) {
		if err := CheckModule(p, id); err != nil {
			return err
		}
	}
	return nil
}

// CheckAny is like [Check], but is content with one module that has a graph.
func CheckAny(p *format.Profile) error {
	for id := range int32(len(p.Modules)) {
		if p.Modules[id].IsBinary() && CheckModule(p, id) == nil {
			return nil
		}
	}
	return Check(p)
}

// CheckRanges is [CheckModule] for the modules that have a range which passes a test.
func CheckRanges(p *format.Profile, wanted func(i int) bool) error {
	if Check(p) == nil {
		return nil
	}
	for i, section := range p.Ranges.SectionID {
		if wanted(i) {
			if err := CheckModule(p, p.Sections[section].ModuleID); err != nil {
				return err
			}
		}
	}
	return nil
}
