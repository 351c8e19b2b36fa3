package regions_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// board describes a linker script of testdata/firmware/boards.
type board struct {
	name         string
	flash, ram   []string         // its regions of each kind
	reserved     map[string]int64 // the bytes of its stack and heap
	gnuOnly      bool
	needsRegions bool // only its regions reveal its large gaps, or that it runs from RAM
}

var boards = []board{
	{name: "stm32", flash: []string{"FLASH"}, ram: []string{"RAM", "CCMRAM", "RAM_D2"}, reserved: map[string]int64{"[stack]": 0x400, "[heap]": 4 + 0x200}},
	{name: "cortex-m-rt", flash: []string{"FLASH"}, ram: []string{"RAM"}},
	{name: "zephyr", flash: []string{"FLASH"}, ram: []string{"RAM"}},
	{name: "pico", flash: []string{"FLASH"}, ram: []string{"RAM", "SCRATCH_X", "SCRATCH_Y"}, reserved: map[string]int64{"[stack]": 0x400, "[heap]": 0x800}},
	{name: "nrf", flash: []string{"FLASH", "mbr_params_page", "settings_page"}, ram: []string{"RAM", "CODE_RAM"}, reserved: map[string]int64{"[stack]": 0x800, "[heap]": 0x300}},
	{name: "stack-first", flash: []string{"rom"}, ram: []string{"ram"}, reserved: map[string]int64{"[stack]": 8192}},
	{name: "stack-last", flash: []string{"m_text"}, ram: []string{"m_data"}, reserved: map[string]int64{"[stack]": 0x400}, needsRegions: true},
	{name: "ram-only", flash: []string{"FLASH"}, ram: []string{"MAIN"}, needsRegions: true},
	{name: "overlays", flash: []string{"FLASH"}, ram: []string{"RAM"}, gnuOnly: true},
}

// image is a linked program.
type image struct {
	elf    string
	memory string           // the file that lists its regions: GNU ld's map, or for lld the script
	used   map[string]int64 // what --print-memory-usage said of each region
}

func (m image) sum(regions ...string) int64 {
	var sum int64
	for _, name := range regions {
		sum += m.used[name]
	}
	return sum
}

var usageLine = regexp.MustCompile(`(\w+): +(\d+) ([KMG]?B) `)

func compile(t *testing.T) string {
	t.Helper()
	object := filepath.Join(t.TempDir(), "app.o")
	testenv.Run(t, "clang", "--target=thumbv7em-none-eabi", "-Os", "-ffreestanding", "-ffunction-sections", "-fdata-sections",
		"-c", testenv.Fixture(t, "firmware/boards/app.c"), "-o", object)
	return object
}

func link(t *testing.T, linker, object, name string) image {
	t.Helper()
	dir, script := t.TempDir(), testenv.Fixture(t, "firmware/boards/"+name+".ld")
	m := image{elf: filepath.Join(dir, "app.elf"), memory: filepath.Join(dir, "app.map"), used: map[string]int64{}}
	usage := testenv.Run(t, linker, "-T", script, "-e", "reset", "--gc-sections", "--print-memory-usage", "-Map", m.memory, object, "-o", m.elf)
	if linker == "ld.lld" {
		m.memory = script
	}
	for _, line := range usageLine.FindAllStringSubmatch(usage, -1) {
		n, err := strconv.ParseInt(line[2], 10, 64)
		testenv.Must(t, err)
		m.used[line[1]] = n << (10 * slices.Index([]string{"B", "KB", "MB", "GB"}, line[3]))
	}
	return m
}

func profile(t *testing.T, path string, maps ...string) *format.Profile {
	t.Helper()
	return extracttest.Profile(t, path, attribute.Options{Maps: maps})
}

func checkTotals(t *testing.T, p *format.Profile, flash, ram int64) {
	t.Helper()
	what := fmt.Sprintf("with %d regions,", len(p.Regions))
	testenv.Equal(t, what+" flash", p.Total(format.DomainFlash), flash)
	testenv.Equal(t, what+" RAM", p.Total(format.DomainRAM), ram)
}

func usedByRegion(p *format.Profile) map[string]int64 {
	used := map[string]int64{}
	for _, r := range p.Regions {
		used[r.Name] = r.Used
	}
	return used
}

// chargedByRegion sums the sections of each region that has any.
func chargedByRegion(p *format.Profile) map[string]int64 {
	sums := map[string]int64{}
	for _, r := range p.Regions {
		sums[r.Name] = 0
	}
	for i := range p.Sections {
		s := &p.Sections[i]
		if n := format.DomainRAM.Count(s, s.Size, s.Zerofill); n > 0 {
			sums[s.Region] += n
		}
		if n := format.DomainFlash.Count(s, s.Size, s.Zerofill); n > 0 && s.Copied {
			sums[s.LoadRegion] += n
		} else if n > 0 {
			sums[s.Region] += n
		}
	}
	return sums
}

func reservedBytes(p *format.Profile) map[string]int64 {
	var sums map[string]int64
	for i, n := range p.RangeBytes(format.DomainRAM) {
		symbol := p.Ranges.SymbolID[i]
		if symbol == format.None {
			continue
		}
		if name := p.Text(p.Functions.NameID[p.Symbols.FunctionID[symbol]]); strings.HasPrefix(name, "[") {
			if sums == nil {
				sums = map[string]int64{}
			}
			sums[name] += n
		}
	}
	return sums
}

func TestFlashAndRAMEqualTheLinkers(t *testing.T) {
	object := compile(t)
	for _, linker := range []string{"arm-none-eabi-ld", "ld.lld"} {
		for _, b := range boards {
			if b.gnuOnly && linker == "ld.lld" {
				continue
			}
			t.Run(linker+"/"+b.name, func(t *testing.T) {
				m := link(t, linker, object, b.name)
				p, bare := profile(t, m.elf, m.memory), profile(t, m.elf)
				checkTotals(t, p, m.sum(b.flash...), m.sum(b.ram...))
				testenv.Equal(t, "used", usedByRegion(p), m.used)
				testenv.Equal(t, "sections by region", chargedByRegion(p), m.used)
				testenv.Equal(t, "reserved", reservedBytes(bare), b.reserved)
				testenv.Equal(t, "vm", p.Total(format.DomainVM), bare.Total(format.DomainVM))
				if !b.needsRegions {
					checkTotals(t, bare, m.sum(b.flash...), m.sum(b.ram...))
				}
			})
		}
	}
}

func TestWithoutALinkerScriptTheTotalsAreThoseOfSize(t *testing.T) {
	elf := filepath.Join(t.TempDir(), "app.elf")
	testenv.Run(t, "arm-none-eabi-ld", "-e", "reset", "--gc-sections", "--unresolved-symbols=ignore-all", compile(t), "-o", elf)
	var text, data, bss int64
	_, sizes, _ := strings.Cut(testenv.Run(t, "arm-none-eabi-size", elf), "\n")
	_, err := fmt.Sscan(sizes, &text, &data, &bss)
	testenv.Must(t, err)
	checkTotals(t, profile(t, elf), text+data, data+bss)
}

func TestEspressifCountsEachByteOnce(t *testing.T) {
	object := compile(t)
	for _, linker := range []string{"arm-none-eabi-ld", "ld.lld"} {
		t.Run(linker, func(t *testing.T) {
			m := link(t, linker, object, "esp")
			p := profile(t, m.elf, m.memory)
			testenv.Equal(t, "used", usedByRegion(p), m.used)
			// The script pads IRAM to 512 bytes and the data to 64, and skips the first 64 KiB of constants.
			const iram, data, skipped = 512, 64, 0x10000
			flash := m.sum("iram0_2_seg", "drom0_0_seg", "iram0_0_seg", "rtc_iram_seg") - skipped + data
			ram := m.sum("iram0_0_seg", "dram0_0_seg", "rtc_iram_seg") - iram
			checkTotals(t, p, flash, ram)
			checkTotals(t, profile(t, m.elf), flash, ram)
		})
	}
}

func TestAVREqualsAVRSize(t *testing.T) {
	report := string(testenv.ReadFixture(t, "firmware/avr.size"))
	var flash, ram int64
	_, afterProgram, _ := strings.Cut(report, "Program:")
	_, afterData, _ := strings.Cut(report, "Data:")
	_, err := fmt.Sscan(afterProgram, &flash)
	testenv.Must(t, err)
	_, err = fmt.Sscan(afterData, &ram)
	testenv.Must(t, err)
	checkTotals(t, profile(t, testenv.Fixture(t, "firmware/avr.elf")), flash, ram)
}

func TestOtherProgramsAreLeftAlone(t *testing.T) {
	paths := []string{testenv.Fixture(t, "owners/shop-fixed"), testenv.GoProgram(t, "linux/amd64", "-ldflags=-s -w")}
	for _, name := range []string{"elf", "exe", "macho", "wasm"} {
		paths = append(paths, testenv.Fixture(t, "portable/inline."+name))
	}
	for _, path := range paths {
		for _, s := range profile(t, path).Sections {
			if s.InFlash.Valid || s.InRAM.Valid {
				t.Errorf("%s: %s is treated as firmware", path, s.Name)
			}
		}
	}
}

func TestScriptOfAnotherBoardIsRefused(t *testing.T) {
	script := testenv.Fixture(t, "firmware/boards/pico.ld")
	_, err := attribute.Files(t.Context(), []string{testenv.Fixture(t, "firmware/cortex-m.elf")}, attribute.Options{Maps: []string{script}})
	if err == nil || !strings.Contains(err.Error(), "pico.ld: is not the linker script of") {
		t.Errorf("got %v", err)
	}
}
