package regions

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// memoryKind is the domain in which a bank counts.
type memoryKind int

const (
	unknown memoryKind = iota
	flash
	ram
	otherMemory // EEPROM, fuses and the like
)

// nearby is the distance within which two banks are taken to be the same kind of
// memory. Chips put their flash and their RAM much further apart.
const nearby = 16 << 20

// classify sets the kind of each bank: from its own evidence, or else from the banks near it.
func classify(banks []*bank, chip chip) {
	for _, b := range banks {
		b.kind = b.ownKind(chip)
	}

	// Code and constants are in flash, unless the whole image is loaded into RAM.
	// The sign of that is initialized variables that nothing copies.
	loaded := banksWhere(banks, func(b *bank) bool { return b.kind == ram && b.has(isUncopiedData) })
	for _, b := range banks {
		if b.kind == unknown && b.has(isReadOnly) {
			b.kind = cmp.Or(nearestKind(loaded, b), flash)
		}
	}

	// The rest are writable or empty: buffers in RAM, or pages of flash that hold settings.
	known := banksWhere(banks, func(b *bank) bool { return (b.kind == flash || b.kind == ram) && b.has(isAny) })
	for _, b := range banks {
		if b.kind == unknown {
			b.kind = cmp.Or(nearestKind(known, b), ram)
		}
	}
}

// ownKind applies the strongest evidence first.
func (b *bank) ownKind(chip chip) memoryKind {
	switch {
	case chip == avr:
		return avrMemoryAt(b.Origin)
	case chip == espressif && b.has(isEspressifFlash): // one such region is called iram0_2_seg
		return flash
	case kindByName(b.Name) != unknown:
		return kindByName(b.Name)
	case b.has(isVariables):
		return ram
	case b.has(func(e extent) bool { return e.stored }):
		return flash
	case b.has(func(e extent) bool { return e.section.Copied }):
		return ram
	case b.isDeclaredReadOnly():
		return flash
	}
	first := slices.IndexFunc(b.extents, func(e extent) bool { return e.size() > 0 })
	if first < 0 {
		return unknown
	}
	name := b.extents[first].section.Name
	if chip == espressif && strings.HasPrefix(name, ".rtc") {
		return ram
	}
	return kindByName(name)
}

// avrMemoryAt uses the offsets with which AVR's toolchain puts all memories into one address space.
func avrMemoryAt(address uint64) memoryKind {
	const ramStart, eepromStart, signaturesEnd = 0x800000, 0x810000, 0x860000
	switch {
	case address < ramStart || address >= signaturesEnd:
		return flash
	case address < eepromStart:
		return ram
	}
	return otherMemory
}

// kindByName reads the name of a region or a section. One that suggests two kinds tells nothing.
func kindByName(name string) memoryKind {
	kind := unknown
	for _, word := range words(name) {
		k := kindByWord(word)
		if k != unknown && kind != unknown && k != kind {
			return unknown
		}
		kind = cmp.Or(kind, k)
	}
	return kind
}

func kindByWord(word string) memoryKind {
	switch word {
	case "eeprom", "fuse", "fuses":
		return otherMemory
	case "program", "param", "fram", "mram", "rram", "nvram", "from":
		return unknown // these only look like the words below
	case "ccm", "ddr", "noinit", "uninit", "stack", "heap":
		return ram
	}
	switch {
	case strings.Contains(word, "flash"), strings.HasSuffix(word, "rom"):
		return flash
	case strings.HasPrefix(word, "ram"), strings.HasSuffix(word, "ram"), strings.HasSuffix(word, "tcm"):
		return ram
	}
	return unknown
}

// words returns the runs of letters in a name, in lower case.
func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// isDeclaredReadOnly reads attributes such as "xr" and "rx!w". Those after "!" are excluded.
func (b *bank) isDeclaredReadOnly() bool {
	allowed, _, _ := strings.Cut(b.Attributes, "!")
	return allowed != "" && !strings.Contains(allowed, "w")
}

// has reports whether a test holds for any extent that is not empty.
func (b *bank) has(test func(extent) bool) bool {
	return slices.ContainsFunc(b.extents, func(e extent) bool { return e.size() > 0 && test(e) })
}

func isAny(extent) bool { return true }

func isReadOnly(e extent) bool {
	return e.section.Size > 0 && !strings.Contains(e.section.Permissions, "w")
}

// isVariables reports whether a program's ordinary variables live in e. The write
// flag does not show that: .init_array has it in flash, and lld's stacks can lack it.
func isVariables(e extent) bool {
	switch strings.TrimPrefix(e.section.Name, ".") {
	case "data", "datas", "sdata", "bss", "sbss", "dram0.data", "dram0.bss":
		return !e.stored
	}
	return false
}

func isUncopiedData(e extent) bool { return isVariables(e) && e.section.Size > 0 && !e.section.Copied }

func isEspressifFlash(e extent) bool { return hasAnyPrefix(e.section.Name, ".flash.", ".irom0.") }

// banksWhere returns the banks that pass a test, by address.
func banksWhere(banks []*bank, test func(*bank) bool) []*bank {
	passed := slices.DeleteFunc(slices.Clone(banks), func(b *bank) bool { return !test(b) })
	slices.SortStableFunc(passed, func(a, b *bank) int { return cmp.Compare(a.Origin, b.Origin) })
	return passed
}

// nearestKind returns the kind of the candidate that is nearest to b, or unknown if none is nearby.
func nearestKind(candidates []*bank, b *bank) memoryKind {
	after, _ := slices.BinarySearchFunc(candidates, b.Origin, func(c *bank, origin uint64) int { return cmp.Compare(c.Origin, origin) })
	kind, shortest := unknown, uint64(nearby)
	for _, c := range candidates[max(after-1, 0):min(after+1, len(candidates))] {
		if d := distance(c.Origin, b.Origin); d < shortest {
			kind, shortest = c.kind, d
		}
	}
	return kind
}
