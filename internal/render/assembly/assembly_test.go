package assembly

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func selectAll(t *testing.T, binary string) *selection.Selection {
	t.Helper()
	s, err := selection.Apply(extracttest.Profile(t, binary, attribute.Options{}), selection.Options{})
	testenv.Must(t, err)
	return s
}

func list(t *testing.T, binary, name string) []Function {
	t.Helper()
	listing, err := List(t.Context(), selectAll(t, binary), name, nil)
	testenv.Must(t, err)
	return listing.Functions
}

func TestInstructionsAgreeWithObjdump(t *testing.T) {
	for _, name := range []string{"shapes-gcc-dwarf5", "shapes-x86", "shapes-arm64", "shapes-thumb", "shapes-riscv"} {
		binary := testenv.Fixture(t, "elf/"+name)
		lengths := testenv.Instructions(t, binary)
		var calls []string
		for _, f := range list(t, binary, "report") {
			var size int64
			for _, in := range f.Instructions {
				size += int64(len(in.Bytes))
				if len(in.Bytes) != lengths[in.Address] || in.Text == "" && name != "shapes-thumb" {
					t.Errorf("%s: %+v should be a known instruction of %d bytes", name, in, lengths[in.Address])
				}
				if in.Target == "complain" {
					calls = append(calls, filepath.Base(in.Source.Path))
				}
			}
			if size != f.Size {
				t.Errorf("%s: the instructions have %d of %d bytes", name, size, f.Size)
			}
		}
		if !slices.Equal(calls, []string{"report.c", "report.c"}) {
			t.Errorf("%s: complain is called from %q", name, calls)
		}
	}
}

// program has a function whose code and data all move with PAD, and whose callee depends on CALLEE.
const program = `
volatile int pad[PAD] = {1}, counter = 1;
const char *volatile text;
void padding(void) { text = PAD > 1 ? "a string that moves the next one" : "x"; __asm__(".fill %c0, 4, 0" :: "i"(PAD)); }
__attribute__((noinline)) void first(int n) { pad[0] = n; }
__attribute__((noinline)) void second(int n) { pad[0] = -n; }
void subject(int n) {
	for (int i = 0; i < n; i += counter) {
		text = "hello";
		CALLEE(i);
	}
	counter = n;
}
void _start(void) { subject(counter); }
`

func TestCompareIgnoresMovedAddresses(t *testing.T) {
	for _, target := range []string{
		"x86_64-linux -fPIE -pie", "i386-linux -fno-pic -static", "aarch64-linux -fPIE -pie",
		"thumbv6m-none-eabi", "armv7a-linux-gnueabi -fPIE -pie", "riscv32-none-elf -mno-relax",
	} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			testenv.Must(t, os.WriteFile(filepath.Join(dir, "a.c"), []byte(program), 0o666))
			build := func(pad, callee string) []Function {
				flags := "-target " + target + " -Os -g -fno-inline -fno-unwind-tables -fuse-ld=lld -nostdlib a.c -DPAD=" + pad + " -DCALLEE=" + callee
				testenv.RunIn(t, dir, "clang", strings.Fields(flags+" -o "+pad+callee)...)
				return list(t, filepath.Join(dir, pad+callee), "subject")
			}
			changed := func(before, after []Function) (rows []string) {
				for _, row := range Compare(before, after)[0].Rows {
					if row.Status != Same {
						rows = append(rows, string(row.Status)+" "+row.Target+" at "+row.Source.Text)
					}
				}
				return rows
			}
			base := build("1", "first")
			if got := changed(base, build("200", "first")); got != nil {
				t.Errorf("moving it changes %q", got)
			}
			want := []string{"removed first at CALLEE(i);", "added second at CALLEE(i);"}
			if got := changed(base, build("200", "second")); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestCompareFunctionsOfOneBuild(t *testing.T) {
	function := func(name string) Function {
		return Function{Name: name, Size: 1, Instructions: []Instruction{{key: "ret"}}}
	}
	var got []string
	for _, change := range Compare([]Function{function("f<A>"), function("f<B>")}, []Function{function("f<C>"), function("f<B>")}) {
		got = append(got, change.Name+" "+string(change.Rows[0].Status))
	}
	if want := []string{"f<C> added", "f<B> same", "f<A> removed"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestInlinedFunctionNamesItsHost(t *testing.T) {
	_, err := List(t.Context(), selectAll(t, testenv.Fixture(t, "elf/shapes-gcc-dwarf5")), "square", nil)
	if !errors.Is(err, ErrNoCode) || !strings.Contains(err.Error(), "inlined, for example into") {
		t.Errorf("got %v", err)
	}
}
