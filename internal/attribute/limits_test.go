package attribute_test

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/attribute"
)

func encode(values ...any) (data []byte) {
	for _, v := range values {
		data, _ = binary.Append(data, binary.LittleEndian, v)
	}
	return data
}

// craftedELF returns a file whose contents start at offset 64. Its one section name is ".debug_info", at 1.
func craftedELF(contents []byte, segments []elf.Prog64, sections ...elf.Section64) []byte {
	names := elf.Section64{Type: uint32(elf.SHT_STRTAB), Off: uint64(64 + len(contents)), Size: 13}
	sections = slices.Concat([]elf.Section64{{}}, sections, []elf.Section64{names})
	header := elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_X86_64), Version: 1,
		Phoff: names.Off + names.Size, Phentsize: 56, Phnum: uint16(len(segments)),
		Shoff: names.Off + names.Size + 56*uint64(len(segments)), Shentsize: 64, Shnum: uint16(len(sections)), Shstrndx: uint16(len(sections) - 1),
	}
	return encode(header, contents, []byte("\x00.debug_info\x00"), segments, sections)
}

// namedByFirst makes the first section the table of section names.
func namedByFirst(file []byte) []byte {
	const shstrndx = 62
	binary.LittleEndian.PutUint16(file[shstrndx:], 1)
	return file
}

// withMiniDebugInfo has an xz stream whose first block asks for a dictionary of 4 GiB.
func withMiniDebugInfo() []byte {
	checked := func(data ...byte) []byte { return encode(data, crc32.ChecksumIEEE(data)) }
	const names = "\x00.gnu_debugdata\x00"
	stream := encode([]byte("\xfd7zXZ\x00"), checked(0, 1), checked(2, 0, 0x21, 1, 40, 0, 0, 0))
	return namedByFirst(craftedELF(encode([]byte(names), stream), nil,
		elf.Section64{Type: uint32(elf.SHT_STRTAB), Off: 64, Size: uint64(len(names))},
		elf.Section64{Name: 1, Type: uint32(elf.SHT_PROGBITS), Off: uint64(64 + len(names)), Size: uint64(len(stream))}))
}

// sharingOneName has functions whose names are all ends of one long string.
func sharingOneName(count int, name string) []byte {
	symbols := make([]elf.Sym64, count)
	for i := range symbols {
		symbols[i] = elf.Sym64{Name: uint32(i), Info: uint8(elf.STT_FUNC), Shndx: 1, Value: uint64(0x1000 + i), Size: 1}
	}
	return craftedELF(encode(symbols, []byte(name), byte(0)), nil,
		elf.Section64{Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR), Addr: 0x1000, Off: 64, Size: uint64(count)},
		elf.Section64{Type: uint32(elf.SHT_SYMTAB), Link: 3, Off: 64, Size: uint64(24 * count)},
		elf.Section64{Type: uint32(elf.SHT_STRTAB), Off: uint64(64 + 24*count), Size: uint64(len(name) + 1)})
}

// coffSharingOneName is [sharingOneName] for a Windows object file without sections.
func coffSharingOneName(count uint32, name string) []byte {
	const headerSize = 20
	data := encode(pe.FileHeader{Machine: pe.IMAGE_FILE_MACHINE_AMD64, PointerToSymbolTable: headerSize, NumberOfSymbols: count})
	for i := range count {
		data = append(data, encode(uint32(0), 4+i, [10]byte{})...)
	}
	return encode(data, uint32(4+len(name)+1), []byte(name), byte(0))
}

// machoSharingOneName is [sharingOneName] for a Mach-O file without sections.
func machoSharingOneName(count uint32, name string) []byte {
	const headerSize, commandSize, symbolSize = 32, 24, 16
	symbols := make([]macho.Nlist64, count)
	for i := range symbols {
		symbols[i].Name = uint32(i)
	}
	return encode(
		macho.FileHeader{Magic: macho.Magic64, Cpu: macho.CpuAmd64, Type: macho.TypeObj, Ncmd: 1, Cmdsz: commandSize}, uint32(0),
		macho.SymtabCmd{
			Cmd: macho.LoadCmdSymtab, Len: commandSize, Symoff: headerSize + commandSize, Nsyms: count,
			Stroff: headerSize + commandSize + symbolSize*count, Strsize: uint32(len(name) + 1),
		},
		symbols, []byte(name), byte(0))
}

// The time for each section should not grow with their number.
func BenchmarkManySections(b *testing.B) {
	for _, count := range []int{4000, 40_000} {
		// Each table of relocations has one entry. They all use the first section's symbols, and patch the second.
		const entrySize = 24
		sections := []elf.Section64{
			{Type: uint32(elf.SHT_SYMTAB), Off: 64, Size: entrySize},
			{Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR), Addr: 0x1000, Off: 64 + entrySize, Size: entrySize},
		}
		for i := range uint64(count) {
			sections = append(sections, elf.Section64{Type: uint32(elf.SHT_RELA), Link: 1, Info: 2, Off: 64 + entrySize*(2+i), Size: entrySize})
		}
		path := filepath.Join(b.TempDir(), "input")
		if err := os.WriteFile(path, craftedELF(make([]byte, entrySize*(2+count)), nil, sections...), 0o666); err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := attribute.Files(b.Context(), []string{path}, attribute.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestLimits(t *testing.T) {
	// Without code, a file would be taken for a separate debug file.
	code := elf.Section64{Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR), Size: 1}
	zerofill := func(size uint64) []byte {
		return craftedELF(nil, nil, code, elf.Section64{Type: uint32(elf.SHT_NOBITS), Flags: uint64(elf.SHF_ALLOC), Size: size})
	}
	for want, data := range map[string][]byte{
		"limit of 8 times": craftedELF(make([]byte, 1<<16), nil,
			slices.Repeat([]elf.Section64{{Type: uint32(elf.SHT_RELA), Off: 64, Size: 1 << 16}}, 1000)...),
		"limit of 4096": craftedELF(nil, slices.Repeat([]elf.Prog64{{Type: uint32(elf.PT_LOAD)}}, 5000)),
		"limit of 1100 times": craftedELF(encode(elf.Chdr64{Type: uint32(elf.COMPRESS_ZLIB), Size: 1 << 40}, uint64(0)), nil, code,
			elf.Section64{Name: 1, Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_COMPRESSED), Off: 64, Size: 32}),
		"names come to more than the limit of 64 MiB":         sharingOneName(2000, strings.Repeat("n", 100_000)),
		"(1) stay mangled: they are past the limit of 64 KiB": sharingOneName(1, "_Z1f"+strings.Repeat("i", 1<<16)),
		"its names come to more":                              coffSharingOneName(2000, strings.Repeat("n", 100_000)),
		"Mach-O file: its names come to more":                 machoSharingOneName(2000, strings.Repeat("n", 100_000)),
		"or too complex":                                      sharingOneName(1, "?x@@3"+strings.Repeat("PA", 200)+"HA"),
		"their names overlap": namedByFirst(craftedELF(append(bytes.Repeat([]byte("n"), 1<<20), 0), nil,
			append([]elf.Section64{{Type: uint32(elf.SHT_STRTAB), Off: 64, Size: 1<<20 + 1}}, make([]elf.Section64, 60_000)...)...)),
		"names of the sections are compressed": namedByFirst(craftedELF(encode(elf.Chdr64{Type: uint32(elf.COMPRESS_ZLIB), Size: 1 << 40}), nil,
			elf.Section64{Type: uint32(elf.SHT_STRTAB), Flags: uint64(elf.SHF_COMPRESSED), Off: 64, Size: 24})),
		"dictionaries are beyond the limit": withMiniDebugInfo(),
		"limit of 4 TiB":                    zerofill(1 << 43),
		"<nil>":                             zerofill(1 << 42),
	} {
		path := filepath.Join(t.TempDir(), "input")
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		var warnings []error
		_, err := attribute.Files(t.Context(), []string{path}, attribute.Options{Warn: func(err error) { warnings = append(warnings, err) }})
		if got := fmt.Sprint(err, warnings); !strings.Contains(got, want) {
			t.Errorf("got %s, want %q", got, want)
		}
	}
}
