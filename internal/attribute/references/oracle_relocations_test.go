package references_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"sort"
	"strconv"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// This file computes what each relocation refers to, by the formulas of the psABIs.
// It shares no code with the package under test.

// relocation is an entry of SHT_REL or SHT_RELA, with the section that it patches.
type relocation struct {
	at      uint64
	kind    uint32
	symbol  elf.Symbol
	addend  uint64
	section *elf.Section
	word    uint64 // the 32 bits at the address, as the linker left them
}

func readRelocations(t *testing.T, file *elf.File) []relocation {
	symbols, err := file.Symbols()
	testenv.Must(t, err)
	size := map[elf.Class]int{elf.ELFCLASS32: 4, elf.ELFCLASS64: 8}[file.Class]
	var all []relocation
	for _, table := range file.Sections {
		if table.Type != elf.SHT_REL && table.Type != elf.SHT_RELA || table.Flags&elf.SHF_ALLOC != 0 {
			continue
		}
		patched := file.Sections[table.Info]
		if patched.Flags&elf.SHF_ALLOC == 0 || patched.Type == elf.SHT_NOBITS {
			continue
		}
		entries, err := table.Data()
		testenv.Must(t, err)
		contents, err := patched.Data()
		testenv.Must(t, err)
		for c := cursor.New(entries, file.ByteOrder); c.Len() > 0; {
			r := relocation{at: c.Uint(size), section: patched}
			info := c.Uint(size)
			index := info >> 32
			r.kind = uint32(info)
			if size == 4 {
				index, r.kind = info>>8, uint32(info&0xff)
			}
			if table.Type == elf.SHT_RELA {
				r.addend = c.Uint(size)
			}
			if offset := r.at - patched.Addr; offset+4 <= patched.Size {
				r.word = uint64(int32(file.ByteOrder.Uint32(contents[offset:])))
			}
			if index != 0 && r.kind != 0 {
				r.symbol = symbols[index-1]
				all = append(all, r)
			}
		}
	}
	return all
}

// instruction is a line of llvm-objdump's listing.
type instruction struct {
	at     uint64
	target uint64 // of a branch or a PC-relative operand, or 0
}

// disassemble returns the instructions in order. RISC-V and Xtensa need none, since
// their assemblers leave even the branches within a section to the linker.
func disassemble(t *testing.T, file *elf.File, path string) []instruction {
	if file.Machine == elf.EM_RISCV || file.Machine == elf.EM_XTENSA {
		return nil
	}
	var all []instruction
	for line := range strings.Lines(testenv.Run(t, "llvm-objdump", "-d", "--no-show-raw-insn", path)) {
		address, text, ok := strings.Cut(line, ":")
		at, err := strconv.ParseUint(strings.TrimSpace(address), 16, 64)
		if !ok || err != nil {
			continue
		}
		in := instruction{at: at}
		if operands, _, ok := strings.Cut(text, " <"); ok && !strings.Contains(text, "adrp") {
			in.target, _ = strconv.ParseUint(operands[strings.LastIndex(operands, "0x")+2:], 16, 64)
		}
		all = append(all, in)
	}
	return all
}

// elfOracle is the state of one call of elfRelocations.
type elfOracle struct {
	*program
	file         *elf.File
	instructions []instruction
	relocated    map[uint64]bool // the instructions whose target a relocation has given
	uses         []use
	distances    []use // entries of tables, whose to is a distance from the table
}

// elfRelocations returns the references that the linker resolved. It adds the
// branches within one section, which the assembler resolved, from llvm-objdump.
// It leaves out thread-local variables.
func elfRelocations(t *testing.T, p *program, path string) []use {
	file, err := elf.NewFile(bytes.NewReader(p.bin.Data))
	testenv.Must(t, err)
	o := &elfOracle{program: p, file: file, instructions: disassemble(t, file, path), relocated: map[uint64]bool{}}
	dynamic, _ := file.DynamicSymbols() // A static program has none.
	p.dynamic = map[string]bool{}
	for _, s := range dynamic {
		p.dynamic[s.Name] = true
	}
	functionOf := exceptionTableOwners(p)
	for _, r := range readRelocations(t, file) {
		switch {
		case r.section.Name == ".gcc_except_table":
			if function, ok := functionOf(r); ok && !o.isCode(r.symbol) {
				o.uses = append(o.uses, use{from: function, to: r.symbol.Value + r.addend})
			}
		case !o.ignores(r):
			o.add(r)
		}
	}
	for _, in := range o.instructions {
		if in.target != 0 && !o.relocated[in.at] {
			o.uses = append(o.uses, use{from: in.at, to: in.target})
		}
	}
	// A table starts at the last address before its entry that something else refers to.
	var starts []uint64
	for _, u := range o.uses {
		starts = append(starts, u.to)
	}
	slices.Sort(starts)
	for _, u := range o.distances {
		if i := sort.Search(len(starts), func(i int) bool { return starts[i] > u.from }); i > 0 {
			o.uses = append(o.uses, use{from: u.from, to: starts[i-1] + u.to})
		}
	}
	return o.uses
}

// exceptionTableOwners returns a function that finds the function whose exception table a relocation patches.
func exceptionTableOwners(p *program) func(relocation) (uint64, bool) {
	entries := slices.SortedFunc(slices.Values(p.meta.Entries), func(a, b objfile.Entry) int { return int(a.FileOffset - b.FileOffset) })
	return func(r relocation) (uint64, bool) {
		offset := int64(r.at - r.section.Addr + r.section.Offset)
		i := sort.Search(len(entries), func(i int) bool { return entries[i].FileOffset > offset }) - 1
		return entries[max(i, 0)].Owner, i >= 0 && offset < entries[i].FileOffset+entries[i].Size && entries[i].Kind == format.RangeContent
	}
}

func (o *elfOracle) isCode(s elf.Symbol) bool {
	return int(s.Section) < len(o.file.Sections) && o.file.Sections[s.Section].Flags&elf.SHF_EXECINSTR != 0
}

// ignores reports whether a relocation is not a reference to code or data.
func (o *elfOracle) ignores(r relocation) bool {
	threadLocal := int(r.symbol.Section) < len(o.file.Sections) && o.file.Sections[r.symbol.Section].Flags&elf.SHF_TLS != 0
	if threadLocal || elf.ST_TYPE(r.symbol.Info) == elf.STT_TLS || r.symbol.Name == "_GLOBAL_OFFSET_TABLE_" || strings.Contains(r.symbol.Name, "__tls_get_addr") {
		o.markRelocated(r)
		return true
	}
	if o.file.Machine == elf.EM_RISCV {
		return strings.Contains(elf.R_RISCV(r.kind).String(), "_SUB")
	}
	return false
}

// markRelocated marks the instruction that a relocation patches, and returns where it ends.
func (o *elfOracle) markRelocated(r relocation) uint64 {
	next := sort.Search(len(o.instructions), func(i int) bool { return o.instructions[i].at > r.at })
	if next == 0 || r.section.Flags&elf.SHF_EXECINSTR == 0 {
		return 0
	}
	o.relocated[o.instructions[next-1].at] = true
	if next == len(o.instructions) {
		return r.at + 4
	}
	return o.instructions[next].at
}

// x86Relative has the relocations of x86-64 that count from the end of the instruction.
var x86Relative = []elf.R_X86_64{elf.R_X86_64_PC32, elf.R_X86_64_PLT32, elf.R_X86_64_GOTPCREL, elf.R_X86_64_GOTPCRELX, elf.R_X86_64_REX_GOTPCRELX}

func (o *elfOracle) add(r relocation) {
	s := r.symbol
	u := use{from: r.at, to: s.Value + r.addend}
	inCode := r.section.Flags&elf.SHF_EXECINSTR != 0
	switch machine := o.file.Machine; {
	case s.Section == elf.SHN_UNDEF:
		u.imported, _, _ = strings.Cut(s.Name, "@")
		if !o.isCompared(u.imported) {
			o.markRelocated(r)
			return
		}
	case s.Section == elf.SHN_ABS:
		return
	case elf.ST_TYPE(s.Info) != elf.STT_SECTION && (s.Size > 0 || elf.ST_TYPE(s.Info) == elf.STT_FUNC):
		u.to = s.Value
	case machine == elf.EM_X86_64 && slices.Contains(x86Relative, elf.R_X86_64(r.kind)):
		if !inCode {
			o.distances = append(o.distances, use{from: r.at, to: r.word})
			return
		}
		u.to += o.markRelocated(r) - r.at
	case machine == elf.EM_386 && r.kind == uint32(elf.R_386_GOTOFF):
		u.to = o.meta.Anchor + r.word
	case machine == elf.EM_386 && r.kind == uint32(elf.R_386_PC32) && !inCode:
		o.distances = append(o.distances, use{from: r.at, to: r.word})
		return
	case machine == elf.EM_386 && r.kind == uint32(elf.R_386_32),
		machine == elf.EM_ARM && r.kind == uint32(elf.R_ARM_ABS32),
		machine == elf.EM_XTENSA && r.kind == 1: // R_XTENSA_32
		u.to = r.word
	case machine == elf.EM_XTENSA: // GNU ld does not update the addend, so read the instruction that it has patched.
		switch in := int32(r.word << 8); {
		case r.word&15 == 1: // L32R
			u.to = (r.at+3)&^3 + uint64(in>>16|-1<<16)*4
		case r.word&15 == 5: // CALLn
			u.to = r.at&^3 + 4 + uint64(in>>14)*4
		case r.word&63 == 6: // J
			u.to = r.at + 4 + uint64(in>>14)
		default:
			return
		}
	case (machine == elf.EM_386 || machine == elf.EM_ARM) && elf.ST_TYPE(s.Info) == elf.STT_SECTION:
		return // It is a branch, whose addend the linker has overwritten. The listing has its target.
	}
	if o.file.Class == elf.ELFCLASS32 {
		u.to = uint64(uint32(u.to))
	}
	o.markRelocated(r)
	o.uses = append(o.uses, u)
}

// wasmRelocations reads the sections "reloc.CODE" and "reloc.DATA" of the tool conventions' Linking.md.
// The linker has stored each relocation's value in place. It leaves out indexes in the table of functions.
func wasmRelocations(t *testing.T, p *program) []use {
	const functionIndex, addressLEB, addressSLEB, address32 = 0, 3, 4, 5
	hasAddend := map[byte]bool{3: true, 4: true, 5: true, 8: true, 9: true, 11: true, 21: true}
	// Offsets count from the section's contents, which start with the number of entries.
	sectionStart := map[string]int64{}
	for _, s := range p.bin.Sections {
		if s.Name == "[section headers]" {
			sectionStart[s.Segment] = s.FileOffset + s.Size
		}
	}
	var uses []use
	for _, name := range []string{"CODE", "DATA"} {
		table := p.bin.Section("reloc." + name)
		if table == nil {
			t.Fatalf("there is no section reloc.%s", name)
		}
		c := cursor.Little(p.bin.Contents(table))
		c.ULEB() // the index of the section
		for range c.ULEB() {
			kind, offset := c.U8(), sectionStart[name]+int64(c.ULEB())
			c.ULEB() // the symbol
			if hasAddend[kind] {
				c.SLEB()
			}
			u := use{from: wasmAddress(p.bin, offset)}
			value := cursor.Little(p.bin.Data[offset:])
			switch kind {
			case functionIndex:
				function := p.meta.Graph.Functions[value.ULEB()]
				u.to = function.Address + inCode
				if function.Space == objfile.InImports {
					u.imported = p.meta.Imports[function.Address]
				}
			case addressLEB, addressSLEB:
				u.to = uint64(uint32(value.ULEB()))
			case address32:
				u.to = uint64(binary.LittleEndian.Uint32(value.Rest()))
			default:
				continue
			}
			uses = append(uses, u)
		}
		testenv.Must(t, c.Err())
	}
	return uses
}

func wasmAddress(b *objfile.Binary, offset int64) uint64 {
	for _, s := range b.Sections {
		if s.Loaded && s.FileOffset <= offset && offset < s.FileOffset+s.Size {
			if s.Kind == format.SectionCode {
				return uint64(offset-s.FileOffset) + inCode
			}
			return s.Address + uint64(offset-s.FileOffset)
		}
	}
	return 0
}
