package regions

import (
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/linkmap"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// zeros returns a section that has no contents in the file.
func zeros(name string, address uint64, size int64) objfile.Section {
	return objfile.Section{Section: format.Section{Name: name, Loaded: true, Permissions: "rw-", Address: address, Zerofill: size}}
}

func firmware(sections ...objfile.Section) *objfile.Binary {
	return &objfile.Binary{Standalone: true, Sections: sections}
}

func TestKindByName(t *testing.T) {
	for kind, names := range map[memoryKind][]string{
		flash:       {"FLASH", "rom", "PROGRAM_FLASH", "QSPIFLASH", "drom0_0_seg"},
		ram:         {"RAM", "SRAM2", "RAM_D1", "DTCM", "ITCMRAM", "CCM", "ddr", ".noinit", ".iram0.text"},
		otherMemory: {"EEPROM", ".fuse"},
		unknown:     {"", "m_text", "PROGRAM", "PARAMS", "FRAM", "MRAM", "FLASH_OR_RAM", "SCRATCH_X"},
	} {
		for _, name := range names {
			testenv.Equal(t, name, kindByName(name), kind)
		}
	}
}

func TestSectionStaysInTheRegionThatItContinues(t *testing.T) {
	declared := []linkmap.Region{{Name: "RAM", Origin: 0x1000, Size: 0x1000}, {Name: "RAM_TOP", Origin: 0x1c00, Size: 0x400}}
	_, used := Assign(firmware(zeros(".bss", 0x1000, 0x100), zeros(".shared", 0x1c00, 0x10)), declared)
	testenv.Equal(t, "used with a section in each", []int64{used[0].Used, used[1].Used}, []int64{0x100, 0x10})
	_, used = Assign(firmware(zeros(".bss", 0x1000, 0xd00), zeros(".more", 0x1d00, 0x10)), declared)
	testenv.Equal(t, "used with both in the first", []int64{used[0].Used, used[1].Used}, []int64{0xd10, 0})
}

func TestSectionAtAFixedAddressDoesNotFillItsRegion(t *testing.T) {
	sections, used := Assign(firmware(zeros(".mailbox", 0x1f00, 0x10), zeros(".bss", 0x1000, 0x100)), []linkmap.Region{{Name: "RAM", Origin: 0x1000, Size: 0x1000}})
	testenv.Equal(t, "used", used[0].Used, int64(0x100))
	testenv.Equal(t, "the mailbox is in RAM", sections[0].InRAM, format.Some(true))
}

func TestReservedLeavesOutSymbols(t *testing.T) {
	bin := firmware(zeros(".heap", 0x1000, 0x100), zeros("._user_heap_stack", 0x1100, 0x200))
	bin.Sections, _ = Assign(bin, nil)
	testenv.Equal(t, "reserved", Reserved(bin, []objfile.Symbol{{Name: "pool", Address: 0x1000, Size: 0x40}}), []objfile.Symbol{
		{Name: "[heap]", Address: 0x1040, Size: 0xc0, Data: true},
		{Name: "[heap and stack]", Address: 0x1100, Size: 0x200, Section: 1, Data: true},
	})
}

// However sections overlap, those that are charged to a region add up to its used bytes.
func FuzzAssign(f *testing.F) {
	f.Add([]byte{16, 8, 16, 30, 20, 40, 200, 0, 100, 5})
	f.Fuzz(func(t *testing.T, data []byte) {
		bin := firmware()
		for ; len(data) >= 2; data = data[2:] {
			bin.Sections = append(bin.Sections, zeros(".bss", 8*uint64(data[0]), int64(data[1])))
		}
		sections, used := Assign(bin, []linkmap.Region{{Name: "RAM", Origin: 100, Size: 1500}})
		var sum int64
		for _, s := range sections {
			if s.Zerofill < 0 {
				t.Fatalf("%+v has a negative size", s)
			}
			if s.Region == "RAM" {
				sum += format.DomainRAM.Count(&s.Section, s.Size, s.Zerofill)
			}
		}
		testenv.Equal(t, "bytes in the region", sum, used[0].Used)
	})
}
