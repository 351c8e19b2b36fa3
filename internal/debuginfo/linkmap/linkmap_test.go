package linkmap

import (
	"bytes"
	"debug/elf"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/binsize/binsize/internal/testing/testenv"
)

var fixtures = []string{"shop-fixed.map", "shop-x86_64.map", "shop-msvc.map", "shop-lldmap.map"}

func mustParse(t *testing.T, data []byte) []Section {
	t.Helper()
	m, err := Read(data)
	if err != nil {
		t.Fatal(err)
	}
	return m.Sections
}

func fileAt(sections []Section, address uint64) string {
	for _, s := range sections {
		for _, in := range s.Inputs {
			if !strings.HasPrefix(s.Name, ".debug") && address-s.Address-in.Offset < in.Size {
				return in.Archive + "|" + in.Object
			}
		}
	}
	return ""
}

func TestSymbolsLieInTheObjectsThatDefineThem(t *testing.T) {
	want := map[string]string{
		"greet": "|shop.o", "fruit": "|shop.o", "till": "|till.o", "till_rates": "|till.o",
		"vendor_checksum": "libvendor.a|vendor.o", "vendor_table": "libvendor.a|vendor.o",
	}
	for binary, linkMap := range map[string]string{"shop-fixed": "shop-fixed.map", "shop-x86_64.so": "shop-x86_64.map"} {
		sections := mustParse(t, testenv.ReadFixture(t, "owners/"+linkMap))
		file, err := elf.NewFile(bytes.NewReader(testenv.ReadFixture(t, "owners/"+binary)))
		if err != nil {
			t.Fatal(err)
		}
		symbols, _ := file.Symbols()
		got := map[string]string{}
		for _, s := range symbols {
			if first := fileAt(sections, s.Value); want[s.Name] != "" && first == fileAt(sections, s.Value+s.Size-1) {
				got[s.Name] = first
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", linkMap, diff)
		}
	}
}

// Both maps are of one PE file, and lld's own has the true sizes.
func TestMSVCMapAgreesWithLLDs(t *testing.T) {
	const imageBase = 0x140000000
	msvc := mustParse(t, testenv.ReadFixture(t, "owners/shop-msvc.map"))
	code := mustParse(t, testenv.ReadFixture(t, "owners/shop-lldmap.map"))[0]
	if len(code.Inputs) != 4 {
		t.Fatalf(".text has inputs %v, want four", code.Inputs)
	}
	for _, in := range code.Inputs {
		want := map[bool]string{true: "libvendor|", false: "|"}[in.Object == "vendor.o"] + in.Object
		for _, offset := range []uint64{in.Offset, in.Offset + in.Size - 1} {
			if got := fileAt(msvc, imageBase+code.Address+offset); got != want {
				t.Errorf(".text+%#x is from %q, want %q", offset, got, want)
			}
		}
	}
}

func TestLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []Section
	}{
		"GNU ld in French, with long names, spaces in paths and discarded code at 0": {`
Sections d'entrée rejetées

 .text.dead     0x00000000       0x40 main.o

Configuration de la mémoire

FLASH            0x00000000         0x00010000         xr

.a_very_long_output_name
                0x00000000       0x30 adresse de chargement 0x00001000
 *(.text .text.*)
 .text.a_long_input_name
                0x00000000       0x10 C:/Program Files (x86)/sdk/libhal.a(gpio.o)
                0x00000000                gpio_init
 *fill*         0x00000010        0x4 
                0x00000014        0x4 LONG 0x0
 COMMON         0x00000018       0x18 my objects/main.o
`, []Section{{".a_very_long_output_name", 0, 0x30, []Input{
			{0, 0x10, "gpio.o", "C:/Program Files (x86)/sdk/libhal.a"}, {0x18, 0x18, "my objects/main.o", ""},
		}}}},
		"MSVC, with flags, imports and the linker's own symbols": {`
 0001:00000000 00000040H .text$mn                CODE
 0001:00000040 00000010H .text$x                 CODE
 0000:00000000       __guard_flags              0000000000000000     <absolute>
 0001:00000020       ?f@@YAXXZ                  0000000140001020 f i LIBCMT:f.obj
 0001:00000030       __guard_table              0000000140001030     <linker-defined>
 0001:00000000       main                       0000000140001000 f   my main.obj
`, []Section{{"", 0x140001000, 0x50, []Input{{0, 0x20, "my main.obj", ""}, {0x20, 0x10, "f.obj", "LIBCMT"}}}}},
	} {
		if diff := cmp.Diff(c.want, mustParse(t, []byte(c.text))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestRegionsOfGNUMap(t *testing.T) {
	m, err := Read([]byte(`
 .text.dead     0x00000000       0x40 main.o
Configuration de la mémoire

Nom              Origine            Longueur           Attributs
FLASH            0x08000000         0x00010000         xr
a_region_with_a_long_name 0x0000000020000000 0x0000000000004000 rw !x
BARE             0x30000000         0x00000100
*default*        0x00000000         0xffffffff

.text           0x08000000       0x10
 .text          0x08000000       0x10 main.o
`))
	testenv.Must(t, err)
	testenv.Equal(t, "regions", m.Regions, []Region{
		{"FLASH", 0x8000000, 64 << 10, "xr"}, {"a_region_with_a_long_name", 0x20000000, 16 << 10, "rw!x"}, {"BARE", 0x30000000, 256, ""},
	})
}

const linkerScript = `
# 1 "left by the preprocessor"
/* MEMORY { OLD : ORIGIN = 0, LENGTH = 1 } */
BOOT = 16K + 2 * 0x100;
PROVIDE(PAGE = 1 << 10);
MEMORY
{
  FLASH (RX) : ORIGIN = 0x08000000 + BOOT, LENGTH = 1M - BOOT - PAGE /* the rest */
  PAGE0(r!w):org=ORIGIN(FLASH)+LENGTH(FLASH) len=(PAGE)
}
SECTIONS { .text : { *(.text*) } > FLASH }
MEMORY { RAM : o = 0x20000000, l = 64k / 2 }
`

func TestRegionsOfScript(t *testing.T) {
	m, err := Read([]byte(linkerScript))
	testenv.Must(t, err)
	testenv.Equal(t, "regions", m.Regions, []Region{
		{"FLASH", 0x8004200, 0xfba00, "rx"}, {"PAGE0", 0x80ffc00, 1024, "r!w"}, {"RAM", 0x20000000, 32 << 10, ""},
	})
}

func TestScriptErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"MEMORY { A : ORIGIN = START, LENGTH = 1 }":                   `at "A": cannot evaluate "START"`,
		"X = X + 1; MEMORY { A : ORIGIN = X, LENGTH = 1 }":            "defined by itself",
		"MEMORY { A : ORIGIN = 1 / 0, LENGTH = 1 }":                   "division by zero",
		"MEMORY { A : ORIGIN = ORIGIN(B), LENGTH = 1 }":               `no region "B"`,
		"MEMORY { A : ORIGIN = 0, LENGTH = 1":                         "the file ends",
		"MEMORY { INCLUDE regions.ld }":                               "in another file",
		"X = 1; X = 2; MEMORY { A : ORIGIN = X, LENGTH = 1 }":         "more than once",
		"X = Y ? 1 : 2; Y = 1; MEMORY { A : ORIGIN = X, LENGTH = 1 }": `found "?"`,
	} {
		if _, err := Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestMapsSavedOnWindows(t *testing.T) {
	for _, name := range fixtures {
		data := testenv.ReadFixture(t, "owners/"+name)
		saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(mustParse(t, data), mustParse(t, saved)); diff != "" {
			t.Errorf("%s (-plain +saved):\n%s", name, diff)
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for _, data := range [][]byte{nil, []byte(`{"version":3,"mappings":"AAAA"}`), testenv.ReadFixture(t, "owners/shop-fixed")} {
		if _, err := Read(data); !errors.Is(err, ErrUnknownFormat) {
			t.Errorf("%.20q: got %v", data, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range fixtures {
		f.Add(testenv.ReadFixture(f, "owners/"+name))
	}
	f.Add([]byte(linkerScript))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, _ := Read(data)
		for _, s := range m.Sections {
			var end uint64
			for _, in := range s.Inputs {
				if in.Offset < end || in.Size > s.Size-in.Offset {
					t.Fatalf("input %+v overlaps another or leaves its section", in)
				}
				end = in.Offset + in.Size
			}
		}
	})
}
