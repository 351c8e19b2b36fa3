package attribute_test

import (
	"debug/pe"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/stacktest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func windowsProfile(t *testing.T, path string) *format.Profile {
	t.Helper()
	return extracttest.Profile(t, path, attribute.Options{LinkageNames: true, Warn: func(err error) { t.Log(err) }})
}

// windowsBytes sums the file bytes of a symbol by section.
func windowsBytes(p *format.Profile, symbol string) map[string]int64 {
	bytes := map[string]int64{}
	for i, id := range p.Ranges.SymbolID {
		if id != format.None && p.Text(p.Functions.NameID[p.Symbols.FunctionID[id]]) == symbol {
			bytes[p.Sections[p.Ranges.SectionID[i]].Name] += p.Ranges.Size[i]
		}
	}
	return bytes
}

func isWindowsPadding(p *format.Profile, address uint64) bool {
	for i, kind := range p.Ranges.Kind {
		s := &p.Sections[p.Ranges.SectionID[i]]
		if s.Loaded && address-p.Modules[0].BaseAddress-s.Address-uint64(p.Ranges.Start[i]) < uint64(p.Ranges.Size[i]) {
			return kind == format.RangePadding
		}
	}
	return false
}

// windowsSymbolize returns llvm-symbolizer's stacks, without the container's spelling of names.
func windowsSymbolize(t *testing.T, p *format.Profile, path string, addresses []uint64) []stacktest.Stack {
	t.Helper()
	stacks := stacktest.Wanted(t, path, addresses)
	for i, stack := range stacks {
		if !slices.ContainsFunc(stack, func(f stacktest.Frame) bool { return f.Line != 0 }) {
			stacks[i] = nil // with no line, it names the nearest symbol, however far that is
		}
		for j, f := range stack {
			if p.Modules[0].Arch == "x86" && !strings.HasPrefix(f.Function, "_Z") {
				f.Function = strings.TrimSuffix(strings.TrimPrefix(f.Function, "_"), "@8")
			}
			stack[j].Function = strings.Replace(f.Function, "`anonymous namespace'", "(anonymous namespace)", 1)
		}
	}
	return stacks
}

func TestWindowsStacksMatchLLVM(t *testing.T) {
	for _, name := range []string{"x86.dll", "x64.dll", "x64-8k.dll", "arm64.dll", "mingw32.dll", "mingw64.dll"} {
		t.Run(name, func(t *testing.T) {
			path := testenv.Fixture(t, "pe/"+name)
			p := windowsProfile(t, path)
			addresses := stacktest.Addresses(p, 10_000)
			want := windowsSymbolize(t, p, path, addresses)
			result := stacktest.Compare(p, addresses, want)
			if result.Known < 350 {
				t.Errorf("llvm-symbolizer knows only %d addresses", result.Known)
			}
			for _, d := range result.Differences {
				next := want[min(slices.Index(addresses, d.Address)+1, len(want)-1)]
				switch {
				case len(d.Got) == 0 && isWindowsPadding(p, d.Address):
				case len(d.Got) == 1 && d.Got[0].Function == "twin_a(int)" && strings.Contains(d.Want[0].Function, "twin_b"):
				case len(d.Got) == 1 && len(next) == 1 && next[0].Line == d.Got[0].Line && d.Want[0].Line != d.Got[0].Line:
					// Of two rows at one address, it gives the empty one the first byte of the instruction.
				case name == "mingw32.dll" && len(d.Got) == 1 && "_"+d.Got[0].Function == d.Want[0].Function && d.Got[0].Line == d.Want[0].Line:
					// gcc's name for a __stdcall function lacks the prefix, so an underscore of its own is taken for that.
				default:
					t.Error(d)
				}
			}
		})
	}
}

// Each section is rounded up in the file, .data is longer in memory, and a signature follows the last.
func TestWindowsPaddingZerofillAndCertificate(t *testing.T) {
	data := testenv.ReadFixture(t, "pe/x64.dll")
	const certificate = 0x200
	directory := int(data[0x3c]) + 24 + 144
	copy(data[directory:], []byte{0, byte(len(data) >> 8), 0, 0, 0, certificate >> 8})
	path := filepath.Join(t.TempDir(), "signed.dll")
	if err := os.WriteFile(path, append(data, strings.Repeat("0", certificate)...), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := pe.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	headers := int64(directory - 144 + int(file.SizeOfOptionalHeader) + 40*len(file.Sections))
	padding, zerofill, flash := int64(file.Sections[0].Offset)-headers, int64(0), int64(0)
	for _, s := range file.Sections {
		stored := int64(min(s.Size, s.VirtualSize))
		padding, zerofill, flash = padding+int64(s.Size)-stored, zerofill+int64(s.VirtualSize)-stored, flash+stored
	}

	p := windowsProfile(t, path)
	got := map[string]int64{"flash": p.Total(format.DomainFlash), "file": p.Total(format.DomainFile)}
	for _, s := range p.Sections {
		got[s.Name] += s.Size
		got["zero-fill of "+s.Name] += s.Zerofill
	}
	for name, want := range map[string]int64{
		"[PE headers]": headers, "[padding]": padding, "zero-fill of .data": zerofill, "[certificate]": certificate,
		"flash": flash, "file": int64(len(data) + certificate),
	} {
		if got[name] != want || want == 0 {
			t.Errorf("%s: %d bytes, want %d", name, got[name], want)
		}
	}
}

func TestWindowsFunctionOwnsItsMetadata(t *testing.T) {
	p := windowsProfile(t, testenv.Fixture(t, "pe/x64.dll"))
	run := windowsBytes(p, "run")
	if run[".pdata"] != 12 || run[".xdata"] == 0 || run[".edata"] != 14 || run[".rdata"] != int64(len("a literal that only run uses")+1) {
		t.Errorf("run has %v", run)
	}
	if steps := windowsBytes(p, "steps"); steps[".data"] != 16 || steps[".reloc"] != 4 {
		t.Errorf("a table of two pointers has %v", steps)
	}
}

func TestWindowsNames(t *testing.T) {
	p := windowsProfile(t, testenv.Fixture(t, "pe/x64.dll"))
	var aliases []string
	for _, id := range p.Aliases.NameID {
		aliases = append(aliases, p.Text(id))
	}
	if !slices.Equal(aliases, []string{"twin_b(int)"}) {
		t.Errorf("aliases are %q, want only the folded function", aliases)
	}
	if !slices.ContainsFunc(p.Symbols.LinkageNameID, func(id int32) bool { return p.Text(id) == "?scale@Point@geo@@QEAAHH@Z" }) {
		t.Error("the decorated name of Point::scale is lost")
	}
}

func TestWindowsObjectsAddUp(t *testing.T) {
	for _, name := range []string{"util.lib", "mingw64.o"} {
		p := windowsProfile(t, testenv.Fixture(t, "pe/"+name))
		if got, want := p.Total(format.DomainFile), len(testenv.ReadFixture(t, "pe/"+name)); got != int64(want) {
			t.Errorf("%s: %d bytes, want %d", name, got, want)
		}
		if got := windowsBytes(p, "weights")[".rdata"]; got != 256 {
			t.Errorf("%s: weights has %d bytes of .rdata", name, got)
		}
	}
}
