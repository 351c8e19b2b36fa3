package lookup

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/dataset"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// find returns the address and innermost function of each location, and then the failures.
func find(t testing.TB, p *format.Profile, lines ...string) string {
	t.Helper()
	locator, err := New(dataset.New(p), "", "")
	testenv.Must(t, err)
	locations, failures, err := locator.Find(lines)
	testenv.Must(t, err)
	var parts []string
	for _, l := range locations {
		function := "nothing"
		if len(l.Frames) > 0 {
			function = l.Frames[0].Function
		}
		parts = append(parts, fmt.Sprintf("%x %s", l.Address, function))
	}
	for _, failure := range failures {
		parts = append(parts, "failed: "+failure.Input)
	}
	return strings.Join(parts, "; ")
}

// In profiletest.Small, main starts at 0x401000 and net::Socket::send at 0x4010c8.
var pasted = map[string][]string{
	"401010 main": {
		"401010", "0x401010", "0X401010,", " 401010h ", "0x401010:", "00000000`00401010", "[<0000000000401010>]", "\ufeff401010",
		"main+0x10", "main + 16", "main+10h,", "app+0x1010", "app+0x401010", ".text+0x10", "_main+0x10",
		"  401010:\t48 01 d8             \tadd    %rbx,%rax",
		"  401010:\te8 1b fe ff ff       \tcall   400e30 <puts@plt>",
		"=> 0x0000000000401010 <main+16>:\tmov    %edi,-0x4(%rbp)",
		"   0x0000000000401010 <+16>:\tmov    %edi,-0x4(%rbp)",
		"rip            0x555555555010      0x555555555010 <main+16>",
		"#1  0x0000000000401010 in main (argc=1, argv=0x7fffffffe0a8) at main.cpp:10",
		"#1  0x0000555555555010 in main () at main.cpp:10",
		"main + 16 in section .text",
		"    #0 0x55d0c1a5b010 in main /src/app/main.cpp:10:3",
		"    #2 0x55d0c1a5b010  (/usr/bin/app+0x1010) (BuildId: 0123456789abcdef)",
		"./app(main+0x10) [0x55d0c1a5b010]", "./app(+0x1010)[0x55d0c1a5b010]",
		"      #00 pc 0000000000001010  /data/app (main+16) (BuildId: 0123456789abcdef)",
		"[   12.345678]  ? main+0x10/0x70 [app]", "RIP: 0010:main+0x10/0x70",
		"app!main+0x10", "02 000000e1`5d8ff7a0 00007ff6`12341010     app!main+0x10 [C:\\src\\main.cpp @ 10] ",
		"00007ff6`12341010 app+0x1010",
		"1   app                           \t0x0000000100001010 main + 16 (main.cpp:10)",
		"fault at pc=0x401010",
	},
	"4010c8 net::Socket::send(char const*)": {
		"net::Socket::send(char const*)", "Socket::send", "send", "Socket::write", "_ZN3net6Socket4sendEPKc", "_ZN3net6Socket4sendEPKc.part.0",
		"00000000004010c8 T _ZN3net6Socket4sendEPKc", "00000000004010c8 00000000000000c8 T net::Socket::send(char const*)",
		"00000000004010c8 <_ZN3net6Socket4sendEPKc>:",
		"00000000004010c8 g     F .text\t00000000000000c8              _ZN3net6Socket4sendEPKc",
		"    12: 00000000004010c8   200 FUNC    GLOBAL DEFAULT   14 _ZN3net6Socket4sendEPKc",
		"#0  net::Socket::send (this=0x0, data=0x402000 \"\") at socket.cpp:9",
		"$1 = {void (const char *)} 0x4010c8 <net::Socket::send(char const*)>",
	},
	"401000 main; 401010 main": {"401000 401010", "0x401000, 0x401010,", "[0x401000,0x401010]", "401000: 401010:"},
	"10 nothing":               {"0x10"},
	"":                         {"", " \t", "# a comment", ",", "                 U puts", "main.o:"},
}

func TestAsPeoplePasteIt(t *testing.T) {
	p := profiletest.Small()
	for want, lines := range pasted {
		for _, line := range lines {
			testenv.Equal(t, line, find(t, p, line), want)
		}
	}
}

func TestBadLinesDoNotLoseTheRest(t *testing.T) {
	lines := []string{"Call Trace:", "401000", "libc.so.6+0x1010", "#3 0x7f0000001010 (/lib/libc.so.6+0x1010)", "1234567890abcdef01", "main"}
	want := "401000 main; 401000 main; failed: " + strings.Join([]string{lines[0], lines[2], lines[3], lines[4]}, "; failed: ")
	testenv.Equal(t, "locations", find(t, profiletest.Small(), lines...), want)
}

func TestNamesThatLookLikeSomethingElse(t *testing.T) {
	var b profiletest.Builder
	b.Module(format.Module{Name: "libface.so", Format: "elf"})
	b.Section(format.Section{Name: ".text", Segment: "LOAD", Kind: format.SectionCode, Loaded: true})
	b.Bytes(0x1000, profiletest.Frame{Name: "first"})
	for _, name := range []string{"add", "face", "V::operator+(int)", `"at 0x10"`, "max<int>(int, int)", "max<long>(long, long)"} {
		b.Bytes(0x10, profiletest.Frame{Name: name})
	}
	b.Bytes(0x10, profiletest.Frame{Name: "last"}, profiletest.Frame{Name: "max<char>(char, char)"})
	p := b.Profile()
	for input, want := range map[string]string{
		"add":                   "1000 add",
		"0xadd":                 "add first",
		"abc":                   "abc first",
		"face+0x4":              "1014 face",
		"face+0x100":            "100 first", // too far for the function, so it is the module
		"V::operator+(int)":     "1020 V::operator+(int)",
		"V::operator+(int)+0x2": "1022 V::operator+(int)",
		`"at 0x10"`:             `1030 "at 0x10"`,
		"max<char>":             "1060 max<char>(char, char)",
		"max":                   "1040 max<int>(int, int); 1050 max<long>(long, long)",
	} {
		testenv.Equal(t, input, find(t, p, input), want)
	}
}

func FuzzFind(f *testing.F) {
	for _, lines := range pasted {
		for _, line := range lines {
			f.Add(line)
		}
	}
	locator, err := New(dataset.New(profiletest.Small()), "", "")
	testenv.Must(f, err)
	f.Fuzz(func(t *testing.T, line string) {
		locations, failures, err := locator.Find([]string{line})
		testenv.Must(t, err)
		if len(locations)+len(failures) < len(parse(line)) {
			t.Errorf("part of %q is neither answered nor reported", line)
		}
	})
}
