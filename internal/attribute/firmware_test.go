package attribute_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// sizeReport is what the toolchain's size said when it built the firmware.
type sizeReport struct {
	text, data, bss int64
	sections        map[string]int64
}

func readSizeReport(t *testing.T, name string) sizeReport {
	t.Helper()
	r := sizeReport{sections: map[string]int64{}}
	lines := strings.Split(string(testenv.ReadFixture(t, "firmware/"+name+".size")), "\n")
	if _, err := fmt.Sscan(lines[1], &r.text, &r.data, &r.bss); err != nil {
		t.Fatal(err)
	}
	for _, line := range lines[2:] {
		var section string
		var size int64
		if _, err := fmt.Sscan(line, &section, &size); err == nil {
			r.sections[section] = size
		}
	}
	return r
}

func eachFirmware(t *testing.T, check func(*testing.T, owned, sizeReport)) {
	t.Helper()
	for _, name := range []string{"cortex-m", "riscv", "xtensa"} {
		t.Run(name, func(t *testing.T) { check(t, ownedFixture(t, "firmware/"+name+".elf"), readSizeReport(t, name)) })
	}
}

func TestFlashAndRAMEqualSize(t *testing.T) {
	for _, name := range []string{"cortex-m-plain", "riscv-plain", "xtensa-plain"} {
		p, size := ownedFixture(t, "firmware/"+name+".elf"), readSizeReport(t, name)
		if flash, ram := p.Total(format.DomainFlash), p.Total(format.DomainRAM); flash != size.text+size.data || ram != size.data+size.bss {
			t.Errorf("%s: flash is %d and RAM %d, but size says %+v", name, flash, ram, size)
		}
	}
}

func TestCopiedCodeCountsInFlashAndRAM(t *testing.T) {
	eachFirmware(t, func(t *testing.T, p owned, size sizeReport) {
		copied := size.sections[".ramfunc"] + max(size.sections[".overlay_a"], size.sections[".overlay_b"])
		alignment := -size.sections[".ramfunc"] & 3 // of .data, which follows it
		flash, ram := p.Total(format.DomainFlash), p.Total(format.DomainRAM)
		if flash != size.text+size.data || ram != size.data+size.bss+copied+alignment {
			t.Errorf("flash is %d and RAM %d, but size says %+v", flash, ram, size)
		}
		for domain, want := range map[format.Domain]map[string]int64{
			format.DomainFlash: {"pattern": 12 * 4, "samples": 0, "gamma_table": 64 * 2},
			format.DomainRAM:   {"pattern": 12 * 4, "samples": 100 * 4, "gamma_table": 0},
		} {
			got := map[string]int64{}
			for _, r := range group.By(p.Profile, group.Symbol, p.RangeBytes(domain), group.Options{}) {
				got[r.Name] = r.Bytes
			}
			for name, n := range want {
				if got[name] != n {
					t.Errorf("%s takes %d bytes of %v, want %d", name, got[name], domain, n)
				}
			}
		}
	})
}

func TestOverlaysKeepTheirOwnBytes(t *testing.T) {
	eachFirmware(t, func(t *testing.T, p owned, size sizeReport) {
		for section, function := range map[string]string{".overlay_a": "calibrate", ".overlay_b": "self_test"} {
			own, all := p.row(group.Symbol, function, section), p.row(group.Symbol, function, ".overlay_a", ".overlay_b")
			if own != all || own != size.sections[section] {
				t.Errorf("%s has %d bytes of %s's %d, and %d in both overlays", function, own, section, size.sections[section], all)
			}
		}
		for _, s := range p.Sections {
			if want, ok := map[string]uint64{".overlay_a": 0x1000, ".overlay_b": 0x1000 + uint64(size.sections[".overlay_a"])}[s.Name]; ok &&
				(!s.Copied || s.LoadAddress != want || s.Address != 0x23000) {
				t.Errorf("%s runs at %#x and loads at %#x, want 0x23000 and %#x", s.Name, s.Address, s.LoadAddress, want)
			}
		}
	})
}

func TestCodeAtAddressZeroIsCounted(t *testing.T) {
	eachFirmware(t, func(t *testing.T, p owned, _ sizeReport) {
		for i, id := range p.Ranges.SectionID {
			if s := p.Sections[id]; s.Name == ".text" && p.Ranges.Start[i] == 0 {
				symbol := p.Ranges.SymbolID[i]
				if s.Address != 0 || symbol == format.None || p.Text(p.Functions.NameID[p.Symbols.FunctionID[symbol]]) != "reset" {
					t.Errorf("address %#x has symbol %d, want reset at 0", s.Address, symbol)
				}
			}
		}
		if live, dead := p.row(group.Function, "reset"), p.row(group.Function, "never_called"); live == 0 || dead != 0 {
			t.Errorf("reset has %d bytes, and the discarded function %d", live, dead)
		}
		p.checkOwners(t, map[string]string{`"blink is starting"`: "reset in blink.c", `"self test passed"`: "self_test in blink.c"})
	})
}
