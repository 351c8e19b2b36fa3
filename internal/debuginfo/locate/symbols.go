package locate

import (
	"fmt"

	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// symbolsOf returns the symbols of a debug file, as symbols of the binary.
func (s *search) symbolsOf(d *objfile.Binary, path string) []objfile.Symbol {
	type key struct {
		member, name string
		address      uint64
	}
	index := map[key]int32{}
	for i, section := range s.binary.Sections {
		index[key{section.Member, section.Name, section.Address}] = int32(i)
	}
	twins := make([]int32, len(d.Sections))
	for i, section := range d.Sections {
		twin, ok := index[key{section.Member, section.Name, section.Address}]
		if !ok {
			twin = -1
		}
		twins[i] = twin
	}
	holding := s.binary.SectionFinder()
	all := d.Symbols(func(err error) { s.Warn(fmt.Errorf("%s: %w", path, err)) })
	symbols := make([]objfile.Symbol, 0, len(all))
	for _, symbol := range all {
		symbol.Section = twins[symbol.Section]
		if s.binary.MergedSections { // the two files need not name their sections alike
			if section := holding(symbol.Address); section != nil {
				symbol.Section = index[key{section.Member, section.Name, section.Address}]
			}
		}
		if symbol.Section >= 0 {
			symbols = append(symbols, symbol)
		}
	}
	return symbols
}

// miniSymbols returns the symbols in .gnu_debugdata, which is an ELF file
// compressed with xz. See "MiniDebugInfo" in the GDB manual.
func (s *search) miniSymbols() []objfile.Symbol {
	packed := s.binary.Links.MiniDebugInfo
	if packed == nil {
		return nil
	}
	d, err := openMini(packed)
	if err != nil {
		s.Warn(fmt.Errorf("%s: .gnu_debugdata: %w", s.self.path, err))
		return nil
	}
	return s.symbolsOf(d, s.self.path+": .gnu_debugdata")
}

func openMini(packed []byte) (*objfile.Binary, error) {
	data, err := unxz(packed)
	if err != nil {
		return nil, err
	}
	binaries, err := container.Open(data)
	if err != nil {
		return nil, err
	}
	return binaries[0], nil
}
