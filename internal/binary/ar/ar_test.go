package ar_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/binary/ar"
	"github.com/binsize/binsize/internal/testing/objfiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// member returns a header and contents, laid out as in ar(5).
func member(name, contents string) string {
	return fmt.Sprintf("%-16s%-12d%-20s%-10d`\n%s%s", name, 1234, "", len(contents), contents, strings.Repeat("\n", len(contents)%2))
}

func TestMemberNames(t *testing.T) {
	for variant, library := range map[string]string{
		"System V": member("/", "index") + member("//", "a_rather_long_name.o/\n") + member("a.o/", "odd") + member("/0", "even"),
		"Windows":  member("/", "index") + member("//", "a_rather_long_name.o\x00") + member("a.o/", "odd") + member("/0", "even"),
		"BSD":      member("#1/12", "__.SYMDEF\x00\x00\x00index") + member("a.o", "odd") + member("#1/24", "a_rather_long_name.o\x00\x00\x00\x00even"),
	} {
		data := []byte("!<arch>\n" + library)
		members, err := ar.Members(data)
		testenv.Must(t, err)
		got := map[string]string{}
		for _, m := range members {
			if m.Name != "" {
				got[m.Name] = string(data[m.Offset:][:len(m.Data)])
			}
			if m.Modified != 1234 {
				t.Errorf("%s: %q was modified at %d", variant, m.Name, m.Modified)
			}
		}
		testenv.Equal(t, variant, got, map[string]string{"a.o": "odd", "a_rather_long_name.o": "even"})
	}
}

func TestDamagedLibrariesAreRefused(t *testing.T) {
	whole := "!<arch>\n" + member("a.o/", "contents")
	for want, data := range map[string]string{
		"truncated in the header": whole[:40],
		"needs 8 bytes":           whole[:len(whole)-1],
		"damaged header":          strings.Replace(whole, "`", "'", 1),
		"thin archive":            "!<thin>\n",
	} {
		if _, err := ar.Members([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzLibrary(f *testing.F) {
	for _, name := range []string{"elf/libshapes.a", "macho/libchecksum.a", "containers/libmixed.a"} {
		f.Add(testenv.ReadFixture(f, name))
	}
	f.Fuzz(objfiletest.ReadEverything)
}
