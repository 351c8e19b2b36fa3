package locate

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"github.com/binsize/binsize/internal/objfile"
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
	all := d.Symbols(func(err error) { s.Warn(fmt.Errorf("%s: %w", path, err)) })
	symbols := make([]objfile.Symbol, 0, len(all))
	for _, symbol := range all {
		if symbol.Section = twins[symbol.Section]; symbol.Section >= 0 {
			symbols = append(symbols, symbol)
		}
	}
	return symbols
}

// miniSymbols returns the symbols in .gnu_debugdata, which is an ELF file
// compressed with xz. See "MiniDebugInfo" in the GDB manual.
func (s *search) miniSymbols() []objfile.Symbol {
	section := s.binary.Section(".gnu_debugdata")
	if section == nil {
		return nil
	}
	d, err := openMini(s.binary.Contents(section))
	if err != nil {
		s.Warn(fmt.Errorf("%s: .gnu_debugdata: %w", s.path, err))
		return nil
	}
	return s.symbolsOf(d, s.path+": .gnu_debugdata")
}

func openMini(packed []byte) (*objfile.Binary, error) {
	if xzDictionaries(packed) > maxDictionaries {
		return nil, fmt.Errorf("its xz dictionaries are beyond the limit of %d MiB", maxDictionaries>>20)
	}
	r, err := xz.ReaderConfig{DictCap: lzma.MinDictCap}.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	// Symbol tables shrink about tenfold; page-aligned padding shrinks to nothing.
	limit := 16<<20 + 200*int64(len(packed))
	data, err := io.ReadAll(io.LimitReader(r, limit))
	if err != nil {
		return nil, err
	} else if int64(len(data)) == limit {
		return nil, fmt.Errorf("inflates beyond the limit of %d bytes for a section of its size", limit)
	}
	binaries, err := objfile.Open(data)
	if err != nil {
		return nil, err
	}
	return binaries[0], nil
}

// maxDictionaries is four times what xz -9 asks for.
const maxDictionaries = 256 << 20

// xzDictionaries returns how much the decoder would allocate, which it does
// unasked. It finds the block headers by their checksums ("The .xz File Format", 3.1).
func xzDictionaries(packed []byte) (total int64) {
	const lzma2 = "\x21\x01" // the filter's id, and the size of its properties
	for rest := packed; len(rest) > 0; rest = rest[min(4, len(rest)):] {
		size := 4 * int(rest[0])
		if size+4 > len(rest) {
			continue
		}
		header := rest[:size]
		if at := bytes.LastIndex(header, []byte(lzma2)); at >= 0 && crc32.ChecksumIEEE(header) == binary.LittleEndian.Uint32(rest[size:]) {
			dictionary, _ := lzma.DecodeDictCap(rest[at+len(lzma2)]) // the decoder refuses a bad one
			total += dictionary
		}
	}
	return total
}
