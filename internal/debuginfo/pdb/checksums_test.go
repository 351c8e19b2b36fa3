package pdb

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"os"
	"testing"

	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestChecksums(t *testing.T) {
	source := []byte("int start(int x) { return x * 3; }\n")
	sumMD5, sumSHA1, sumSHA256 := md5.Sum(source), sha1.Sum(source), sha256.Sum256(source)
	t.Chdir(t.TempDir())
	testenv.Must(t, os.WriteFile("a.c", source, 0o666))
	for algorithm, sum := range map[string][]byte{"md5": sumMD5[:], "sha1": sumSHA1[:], "sha256": sumSHA256[:]} {
		testenv.Run(t, "clang", "--target=x86_64-pc-windows-msvc", "-g", "-gcodeview", "-Xclang", "-gsrc-hash="+algorithm, "-c", "a.c", "-o", "a.obj")
		testenv.Run(t, "lld-link", "/debug", "/entry:start", "/subsystem:console", "/nodefaultlib", "a.obj")
		binaries, err := container.Open(testenv.ReadFile(t, "a.exe"))
		testenv.Must(t, err)
		u := read(t, binaries[0], testenv.ReadFile(t, "a.pdb"))[0]
		testenv.Equal(t, "checksums", u.Checksums, []debuginfo.Checksum{{Path: 0, Algorithm: algorithm, Sum: sum}})
	}
}
