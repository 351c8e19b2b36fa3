// Package packtest makes packages for tests, with the standard library's writers.
package packtest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// File is a member of a package.
type File struct {
	Name string
	Data []byte
	Link string // the target, if it is a symbolic link
}

// Zip returns a zip file whose members are compressed by a method such as [zip.Deflate].
func Zip(t testing.TB, method uint16, files ...File) []byte {
	t.Helper()
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for _, f := range files {
		w, err := z.CreateHeader(&zip.FileHeader{Name: f.Name, Method: method})
		testenv.Must(t, err)
		_, err = w.Write(f.Data)
		testenv.Must(t, err)
	}
	testenv.Must(t, z.Close())
	return out.Bytes()
}

// Tar returns a tar file.
func Tar(t testing.TB, files ...File) []byte {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, f := range files {
		header := &tar.Header{Name: f.Name, Size: int64(len(f.Data)), Mode: 0o644}
		if f.Link != "" {
			header.Typeflag, header.Linkname = tar.TypeSymlink, f.Link
		}
		testenv.Must(t, w.WriteHeader(header))
		_, err := w.Write(f.Data)
		testenv.Must(t, err)
	}
	testenv.Must(t, w.Close())
	return out.Bytes()
}

// Compress returns data as a file with the extension "gz", "xz" or "zst" has it.
func Compress(t testing.TB, extension string, data []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	var w io.WriteCloser
	var err error
	switch extension {
	case "gz":
		w = gzip.NewWriter(&out)
	case "xz":
		w, err = xz.NewWriter(&out)
	case "zst":
		w, err = zstd.NewWriter(&out)
	default:
		t.Fatalf("unknown extension %q", extension)
	}
	testenv.Must(t, err)
	_, err = w.Write(data)
	testenv.Must(t, err)
	testenv.Must(t, w.Close())
	return out.Bytes()
}

// Deb returns a Debian package that installs some files. Its control file has 13 bytes.
func Deb(t testing.TB, files ...File) []byte {
	t.Helper()
	out := []byte("!<arch>\n")
	for _, part := range []File{
		{Name: "debian-binary", Data: []byte("2.0\n")},
		{Name: "control.tar.gz", Data: Compress(t, "gz", Tar(t, File{Name: "./control", Data: []byte("Package: app\n")}))},
		{Name: "data.tar.zst", Data: Compress(t, "zst", Tar(t, files...))},
	} {
		out = fmt.Appendf(out, "%-16s%-12d%-6d%-6d%-8o%-10d`\n%s", part.Name, 0, 0, 0, 0o644, len(part.Data), part.Data)
		if len(out)%2 == 1 {
			out = append(out, '\n')
		}
	}
	return out
}

// Folder writes files into a new folder named "app", and returns its path.
func Folder(t testing.TB, files ...File) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "app")
	for _, f := range files {
		path := filepath.Join(dir, f.Name)
		testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		if f.Link == "" {
			testenv.Must(t, os.WriteFile(path, f.Data, 0o666))
		} else if err := os.Symlink(f.Link, path); err != nil {
			t.Skipf("cannot make a link: %v", err)
		}
	}
	return dir
}

// Write writes data to a file of the given name in a new folder, and returns its path.
func Write(t testing.TB, name string, data []byte) string {
	t.Helper()
	return filepath.Join(Folder(t, File{Name: name, Data: data}), name)
}
