package attribute_test

import (
	"crypto/md5"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
)

const program = "int main(int n, char **v) { return n * 7; }\n"

func md5Source(path, text string) format.Source {
	return format.Source{Path: path, Algorithm: "md5", Checksum: fmt.Sprintf("%x", md5.Sum([]byte(text)))}
}

// compile writes program to a.c in a new folder, and builds it there as app.
func compile(t *testing.T, compiler string) (source, binary string) {
	t.Helper()
	testenv.Linux(t)
	dir := t.TempDir()
	source, binary = filepath.Join(dir, "a.c"), filepath.Join(dir, "app")
	testenv.Must(t, os.WriteFile(source, []byte(program), 0o644))
	testenv.Run(t, compiler, "-g", "-gdwarf-5", source, "-o", binary)
	return source, binary
}

// edit changes a source file, and dates it an hour after the binary.
func edit(t *testing.T, source string) {
	t.Helper()
	testenv.Must(t, os.WriteFile(source, []byte("// edited\n"+program), 0o644))
	testenv.Must(t, os.Chtimes(source, time.Time{}, time.Now().Add(time.Hour)))
}

func TestCompilersChecksumOutlastsAnEdit(t *testing.T) {
	source, binary := compile(t, "clang")
	edit(t, source)
	testenv.Equal(t, "sources", profileOf(t, binary).Sources, []format.Source{md5Source(source, program)})
}

func TestLocalFileGivesChecksumUnlessNewer(t *testing.T) {
	source, binary := compile(t, "gcc")
	got, _ := profileOf(t, binary).Source(source)
	testenv.Equal(t, "checksum", got, md5Source(source, program))

	edit(t, source)
	if got, ok := profileOf(t, binary).Source(source); ok {
		t.Errorf("an edited file has the checksum %v", got)
	}

	// Stripping the binary after the edit does not make the edit part of the build.
	testenv.Run(t, "objcopy", "--only-keep-debug", binary, binary+".debug")
	testenv.Run(t, "strip", binary)
	testenv.Must(t, os.Chtimes(binary, time.Time{}, time.Now().Add(2*time.Hour)))
	if got, ok := profileOf(t, binary).Source(source); ok {
		t.Errorf("after strip, an edited file has the checksum %v", got)
	}
}

func TestSourceThatIsAPipeIsNotRead(t *testing.T) {
	source, binary := compile(t, "gcc")
	testenv.Must(t, os.Remove(source))
	testenv.Run(t, "mkfifo", source)
	testenv.Must(t, os.Chtimes(source, time.Time{}, time.Unix(1, 0)))
	if got, ok := profileOf(t, binary).Source(source); ok {
		t.Errorf("a pipe has the checksum %v", got)
	}
}

func TestPathOfTwoVersionsHasNoChecksum(t *testing.T) {
	source, binary := compile(t, "clang")
	testenv.Run(t, "clang", "-g", "-gdwarf-5", "-c", "-Dmain=first", source, "-o", binary+".o")
	edit(t, source)
	testenv.Run(t, "clang", "-g", "-gdwarf-5", source, binary+".o", "-o", binary)
	if got, ok := profileOf(t, binary).Source(source); ok {
		t.Errorf("got the checksum %v, which is wrong for one of the units", got)
	}
}

func TestEachSliceHasItsChecksum(t *testing.T) {
	data := testenv.ReadFixture(t, "macho/zoo-universal")
	for _, m := range profileOf(t, testenv.Fixture(t, "macho/zoo-universal")).Modules {
		testenv.Equal(t, m.Arch, m.Checksum, fmt.Sprintf("%08x", crc32.ChecksumIEEE(data[m.FileOffset:][:m.FileSize])))
	}
}
