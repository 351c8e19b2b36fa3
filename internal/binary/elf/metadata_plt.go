package elf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/binsize/binsize/internal/binary/objfile"
)

// pltLayout is the size of a PLT's header, of each entry, and of what follows them.
type pltLayout struct{ header, entry, trailer int }

// pltLayouts has what GNU ld and lld write for each processor.
var pltLayouts = map[elf.Machine][]pltLayout{
	elf.EM_AARCH64:   {{32, 16, 0}, {32, 24, 0}, {32, 16, 32}, {32, 24, 32}, {0, 16, 0}, {0, 24, 0}},
	elf.EM_ARM:       {{20, 12, 0}, {32, 16, 0}, {20, 16, 0}, {0, 12, 0}, {0, 16, 0}},
	elf.EM_RISCV:     {{32, 16, 0}, {0, 16, 0}},
	elf.EM_LOONGARCH: {{32, 16, 0}},
	elf.EM_MIPS:      {{32, 16, 0}},
	elf.EM_S390:      {{32, 32, 0}},
}

// plt gives each entry to the owner of the word of the GOT that it jumps through.
// Entries are in the order of those words.
func (t *tableReader) plt(s *objfile.Section, entrySize int) {
	slices.Sort(t.lazySlots)
	if t.file.Machine == elf.EM_X86_64 || t.file.Machine == elf.EM_386 {
		t.x86PLT(s, entrySize)
		return
	}
	for _, layout := range pltLayouts[t.file.Machine] {
		room := int(s.Size) - layout.header - layout.trailer
		n := room / layout.entry
		// A layout with a trailer is for TLS descriptors, whose words come last and have no entries.
		fits := n == len(t.lazySlots) || layout.trailer > 0 && n >= 0 && n < len(t.lazySlots)
		if room%layout.entry != 0 || !fits {
			continue
		}
		t.add(s, 0, layout.header, objfile.HeaderEntry)
		for i, slot := range t.lazySlots[:n] {
			t.add(s, layout.header+i*layout.entry, layout.entry, t.slots[slot])
		}
		t.add(s, layout.header+room, layout.trailer, objfile.HeaderEntry)
		return
	}
}

// x86PLT reads the jumps themselves, since x86 has several kinds of PLT. With
// indirect branch tracking, the entries of .plt leave the jump to those of .plt.sec.
func (t *tableReader) x86PLT(s *objfile.Section, entrySize int) {
	code := t.bin.Contents(s)
	if entrySize != 8 {
		entrySize = 16
	}
	if len(code) >= 8 && code[0] == 0xff && code[6] == 0x66 && code[7] == 0x90 { // a jump and a NOP
		entrySize = 8
	}
	for offset := 0; offset+entrySize <= len(code); offset += entrySize {
		owner, ok := t.slots[t.x86Slot(code[offset:offset+entrySize], s.Address+uint64(offset))]
		index := offset/entrySize - 1 // the PLT starts with a header of the same size
		switch {
		case ok:
		case s.Name == ".plt" && index >= 0 && index < len(t.lazySlots):
			owner = t.slots[t.lazySlots[index]]
		default:
			owner = objfile.HeaderEntry
		}
		t.add(s, offset, entrySize, owner)
	}
}

// x86Slot returns the address of the word that an entry starts by jumping through, or 0.
func (t *tableReader) x86Slot(entry []byte, address uint64) uint64 {
	jump := entry
	for _, prefix := range []string{"\xf3\x0f\x1e\xfa", "\xf3\x0f\x1e\xfb", "\xf2"} { // ENDBR64, ENDBR32, BND
		jump = bytes.TrimPrefix(jump, []byte(prefix))
	}
	if len(jump) < 6 || jump[0] != 0xff {
		return 0
	}
	operand := binary.LittleEndian.Uint32(jump[2:])
	switch {
	case jump[1] == 0xa3: // from EBX
		return uint64(uint32(t.to.Anchor) + operand)
	case jump[1] != 0x25:
		return 0
	case t.file.Machine == elf.EM_386:
		return uint64(operand)
	}
	return address + uint64(len(entry)-len(jump)+6) + uint64(int32(operand))
}
