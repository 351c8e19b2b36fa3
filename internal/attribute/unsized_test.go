package attribute_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// assembled describes how to build x86-64 assembly for one container. In the
// sources, "@" stands for the prefix of a C name, and CONSTANTS for the directive that starts read-only data.
type assembled struct {
	target, prefix, constants string
	link                      []string
}

var (
	elfProgram   = assembled{"x86_64-linux-gnu", "", ".section .rodata", []string{"ld.lld", "-pie", "-e", "entry", "a.o", "-o", "out"}}
	machoProgram = assembled{"x86_64-apple-macos11", "_", ".const", []string{"ld64.lld", "-arch", "x86_64", "-platform_version", "macos", "11", "11", "-e", "_entry", "a.o", "-o", "out"}}
	peProgram    = assembled{"x86_64-windows-gnu", "", `.section .rdata,"dr"`, []string{"lld-link", "/entry:entry", "/subsystem:console", "/debug:symtab", "a.o", "/out:out"}}

	containers = map[string]assembled{"ELF": elfProgram, "Mach-O": machoProgram, "PE": peProgram}
)

// build assembles and links a source, and extracts the result.
func (a assembled) build(t *testing.T, source string, linkFlags ...string) owned {
	t.Helper()
	dir := t.TempDir()
	local := ".L"
	if a.prefix != "" {
		local = "L"
	}
	source = strings.NewReplacer("@", a.prefix, "CONSTANTS", a.constants, ".L", local).Replace(source)
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "a.s"), []byte(source+"\n"), 0o644))
	testenv.RunIn(t, dir, "clang", "--target="+a.target, "-c", "a.s")
	testenv.RunIn(t, dir, a.link[0], slices.Concat(a.link[1:], linkFlags)...)
	return extractOwned(t, filepath.Join(dir, "out"))
}

// checkSizes compares the sizes of some symbols. The size 0 means that there must be no such symbol.
func checkSizes(t *testing.T, p owned, want map[string]int64) {
	t.Helper()
	got := map[string]int64{}
	for name := range maps.Keys(want) {
		got[name] = 0
	}
	for i, function := range p.Symbols.FunctionID {
		name := p.Text(p.Functions.NameID[function])
		if strings.HasPrefix(name, "sub_") {
			name = "sub_"
		}
		if _, ok := want[name]; ok {
			got[name] += p.Symbols.Size[i]
		}
	}
	testenv.Equal(t, "sizes", got, want)
}

func TestFunctionDoesNotEndAtItsLabels(t *testing.T) {
	const source = `
	.globl @entry
@entry:	call helper           # 5 bytes
	leaq handler(%rip), %rax  # 7
again:	decl %edi             # 2
	{disp32} jne again        # 6
	{disp32} js negative      # 6
	ret                       # 1
negative: negl %edi           # 2
	ret                       # 1
unused:	ret                   # 1
helper:	incl %eax             # 2
inner:	ret                   # 1
handler: xorl %eax, %eax      # 2
	ret                       # 1`
	for name, container := range containers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkSizes(t, container.build(t, source), map[string]int64{
				"entry": 31, "helper": 3, "handler": 3, "again": 0, "negative": 0, "unused": 0, "inner": 0, "sub_": 0,
			})
		})
	}
}

func TestExportEndsAtTheNextFunction(t *testing.T) {
	const source = `
	.globl entry, shown
entry:	ret
shown:	call .Lcalled         # 5 bytes
	ret                       # 1
.Lcalled: incl %eax           # 2
	ret                       # 1
.Lpointed: decl %eax          # 2
	ret                       # 1
	.data
	.quad .Lpointed`
	p := peProgram.build(t, source, "/dll", "/export:shown", "/debug:none")
	checkSizes(t, p, map[string]int64{"shown": 6, "sub_": 1 + 3 + 3})
}

func TestRelroPaddingIsPadding(t *testing.T) {
	p := elfProgram.build(t, ".globl entry\nentry: ret")
	var kinds []format.RangeKind
	for i, section := range p.Ranges.SectionID {
		if p.Sections[section].Name == ".relro_padding" {
			kinds = append(kinds, p.Ranges.Kind[i])
		}
	}
	testenv.Equal(t, "kinds", kinds, []format.RangeKind{format.RangePadding})
}

func TestThumbAddressesInWindows(t *testing.T) {
	const source = `
	.globl entry, table
	.thumb_func
entry:	movw r0, :lower16:.Lanonymous
	movt r0, :upper16:.Lanonymous
	bx lr
	CONSTANTS
table:	.fill 0xbac, 1, 1
.Lanonymous: .fill 1000, 1, 2`
	thumb := peProgram
	thumb.target = "thumbv7-windows-gnu"
	checkSizes(t, thumb.build(t, source, "/dll", "/base:0x1fed0000", "/export:table,DATA", "/debug:none"), map[string]int64{"table": 0xbac})
}

func TestVariableEndsAtTheNextDatum(t *testing.T) {
	const source = `
	.globl @entry, @table
@entry:	leaq @table(%rip), %rax
	movl @table+8(%rip), %ecx
	call other
	ret
other:	leaq .Lanonymous(%rip), %rax
	ret
	CONSTANTS
@table:	.fill 40, 1, 1
.Lanonymous: .fill 1000, 1, 2`
	for name, container := range containers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkSizes(t, container.build(t, source), map[string]int64{"table": 40})
		})
	}
	t.Run("PE export", func(t *testing.T) {
		checkSizes(t, peProgram.build(t, source, "/dll", "/export:table,DATA", "/debug:none"), map[string]int64{"table": 40})
	})
	t.Run("PDB public", func(t *testing.T) {
		checkSizes(t, peProgram.build(t, source, "/debug:full", "/pdb:out.pdb"), map[string]int64{"table": 40})
	})
}

func TestVtableDoesNotEndAtItsAddressPoints(t *testing.T) {
	const source = `
	.globl @entry
@entry:	leaq @_ZTV1A+16(%rip), %rax
	leaq @_ZTV1A+40(%rip), %rax
	leaq .Lanonymous(%rip), %rax
	ret
	CONSTANTS
@_ZTV1A: .quad 0, 0, 1, -8, 0, 2
.Lanonymous: .fill 100, 1, 2`
	checkSizes(t, machoProgram.build(t, source), map[string]int64{"vtable for A": 48})
}

func TestPairOfSymbolsBoundsBlob(t *testing.T) {
	const source = `
	.globl @entry, @_binary_logo_start, @_binary_logo_end, @font_start, @font_end, @sound, @sound_end
@entry:	movb @_binary_logo_start+3(%rip), %al
	leaq @_binary_logo_start+100(%rip), %rax
	movb @font_start+5(%rip), %al
	leaq @sound+8(%rip), %rax
	ret
	CONSTANTS
@font_start: .fill 300, 1, 2
@font_end: .fill 20, 1, 3
@sound:	.fill 400, 1, 4
@sound_end:
	.data
@_binary_logo_start: .fill 500, 1, 1
@_binary_logo_end:`
	for name, container := range containers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkSizes(t, container.build(t, source), map[string]int64{
				"_binary_logo_start": 500, "font_start": 300, "sound": 400, "_binary_logo_end": 0, "font_end": 0, "sound_end": 0,
			})
		})
	}
}

func TestBlobAmongCode(t *testing.T) {
	const source = `
	.globl entry, font_start, font_end
entry:	leaq font_start+50(%rip), %rax # 7 bytes
loop_start: decl %edi         # 2
	jne loop_start            # 2
loop_end: ret                 # 1
font_start: .fill 300, 1, 0xc3
font_end: .fill 20, 1, 0xc3`
	checkSizes(t, elfProgram.build(t, source), map[string]int64{"entry": 12, "font_start": 300, "font_end": 0, "loop_start": 0})
}

func TestMarkersOwnNothing(t *testing.T) {
	const source = `
	.globl entry, _stext, _sdata, __rodata_start, __rodata_end, messages_start, messages_end, hooks_start, hooks_end
_stext:
entry:	leaq __start_plugins(%rip), %rax
	leaq __stop_plugins(%rip), %rax
	leaq .Lsecond(%rip), %rax
	leaq .Lthird(%rip), %rax
	ret
	.section .rodata
__rodata_start: .fill 100, 1, 1
__rodata_end:
messages_start: .asciz "the first message"
.Lsecond: .asciz "the second message"
.Lthird: .asciz "the third message"
messages_end:
	.section plugins, "a"
	.fill 100, 1, 2
	.data
_sdata:	.fill 96, 1, 3
hooks_start: .quad entry, entry
hooks_end:`
	p := elfProgram.build(t, source)
	for _, function := range p.Symbols.FunctionID {
		name := p.Text(p.Functions.NameID[function])
		if p.Functions.Kind[function] != format.FunctionString && name != "entry" && !strings.HasPrefix(name, "[") {
			t.Errorf("%s is a symbol", name)
		}
	}
	checkSizes(t, p, map[string]int64{"entry": 4*7 + 1})
}

// The indexes are those that wasm-objdump and browsers show: imported functions count first.
func TestNamelessWasmFunctionShowsItsIndex(t *testing.T) {
	const module = "\x00asm\x01\x00\x00\x00" +
		"\x01\x04\x01\x60\x00\x00" + // one type
		"\x02\x07\x01\x01m\x01f\x00\x00" + // one imported function
		"\x03\x03\x02\x00\x00" + // two functions
		"\x0a\x09\x02" + "\x02\x00\x0b" + "\x04\x00\x10\x01\x0b" // their bodies, of 2 and 4 bytes
	path := filepath.Join(t.TempDir(), "bare.wasm")
	testenv.Must(t, os.WriteFile(path, []byte(module), 0o644))
	checkSizes(t, extractOwned(t, path), map[string]int64{"func[0]": 0, "func[1]": 2, "func[2]": 4})
}
