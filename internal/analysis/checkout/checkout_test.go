package checkout

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestRead(t *testing.T) {
	// The checksums are from md5sum, of "a\nb\n" and of "\xef\xbb\xbfa\r\nb\r\n".
	sources := []format.Source{
		{Path: "/build/unix.c", Algorithm: "md5", Checksum: "dd8c6a395b5dd36c56d23275028f526c"},
		{Path: "/build/windows.c", Algorithm: "md5", Checksum: "1bba0074ce0028e5ee328e2f4331f9bb"},
	}
	for _, c := range []struct {
		name, content string
		state         State
		text          string
	}{
		{"unix.c", "a\nb\n", Current, "a\nb\n"},
		{"unix.c", "a\r\nb\r\n", Current, "a\r\nb\r\n"},
		{"unix.c", "\ufeffa\nb\n", Current, "a\nb\n"},
		{"windows.c", "a\nb\n", Current, "a\nb\n"},
		{"unix.c", "\na\nb\n", Changed, ""},
		{"windows.c", "a\r\nc\r\n", Changed, ""},
		{"other.c", "a\n", Unchecked, "a\n"},
		{"other.c", "\xff\xfea\x00\n\x00", Unchecked, "a\n"},
		{"other.c", "\x7fELF\x00", Missing, ""},
	} {
		dir := filepath.ToSlash(t.TempDir())
		testenv.Must(t, os.WriteFile(filepath.Join(dir, c.name), []byte(c.content), 0o600))
		got := Read(&format.Profile{Sources: sources}, []Mapping{{"/build", dir}}, "/build/"+c.name)
		testenv.Equal(t, c.name+" with "+c.content, got, File{Path: dir + "/" + c.name, State: c.state, Text: c.text})
	}
}

func TestOnlyRegularFilesAreRead(t *testing.T) {
	for _, path := range []string{"", t.TempDir(), os.DevNull, "no/such/file.c"} {
		testenv.Equal(t, path, Read(new(format.Profile), nil, path).State, Missing)
	}
}

func TestPath(t *testing.T) {
	mappings := []Mapping{{"/builds/app/", "src"}, {`c:\work`, "/home/me"}, {".", "root"}}
	for path, want := range map[string]string{
		"/builds/app/a.c":   "src/a.c",
		"/builds/apple/a.c": "/builds/apple/a.c",
		"C:/work/lib/b.c":   "/home/me/lib/b.c",
		"lib/c.c":           "root/lib/c.c",
		"":                  "",
	} {
		testenv.Equal(t, path, Path(mappings, path), want)
	}
}
