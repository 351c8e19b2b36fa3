package attribute_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/packtest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestNamesStayInsideThePackage(t *testing.T) {
	text := []byte("text")
	files := []packtest.File{{Name: "../../up", Data: text}, {Name: "/etc/absolute", Data: text}, {Name: "a/../../b/./c", Data: text}, {Name: "..", Data: text}}
	want := map[string]int64{"up": 4, "etc/absolute": 4, "b/c": 4, "[no name]": 4}
	for name, data := range map[string][]byte{"app.zip": packtest.Zip(t, zip.Deflate, files...), "app.tar": packtest.Tar(t, files...)} {
		p, _ := unpack(t, attribute.Options{}, packtest.Write(t, name, data))
		testenv.Equal(t, name, memberSizes(p, format.DomainFile), want)
	}
}

func TestZipNamesInOtherEncodings(t *testing.T) {
	const unicodePath = "\x75\x70\x0d\x00\x01\x1d\x9b\xc7\xd2" + "пр.txt" // for the first name below, which is in code page 866
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for _, name := range []string{"\xaf\xe0.txt", "caf\x82.txt"} {
		_, err := z.CreateHeader(&zip.FileHeader{Name: name, NonUTF8: true, Extra: []byte(unicodePath)})
		testenv.Must(t, err)
	}
	testenv.Must(t, z.Close())
	p, _ := unpack(t, attribute.Options{}, packtest.Write(t, "app.zip", out.Bytes()))
	testenv.Equal(t, "names", memberSizes(p, format.DomainFile), map[string]int64{"пр.txt": 0, "café.txt": 0})
}

func TestLinksAreNotFollowed(t *testing.T) {
	outside := testenv.Fixture(t, "locate/walk.debug")
	binary := fixtureFile(t, "walk", "locate/walk")
	files := []packtest.File{
		binary, {Name: "walk.debug", Link: outside}, {Name: ".debug", Link: filepath.Dir(outside)},
		{Name: "a", Link: "b"}, {Name: "b", Link: "a"}, {Name: "lib/loop", Link: ".."},
	}
	for _, input := range []string{packtest.Folder(t, files...), packtest.Write(t, "app.tar", packtest.Tar(t, files...))} {
		p, _ := unpack(t, attribute.Options{}, input)
		testenv.Equal(t, "sizes", memberSizes(p, format.DomainFile), sizesOf("", binary))
		testenv.Equal(t, "debug file", p.Modules[0].DebugPath, "")
	}
}

func TestDebugFileBesideAPackageIsNotRead(t *testing.T) {
	input := packtest.Write(t, "app.tar", packtest.Tar(t, fixtureFile(t, "../walk", "locate/walk")))
	t.Chdir(filepath.Dir(input))
	testenv.Must(t, os.WriteFile("walk.debug", testenv.ReadFixture(t, "locate/walk.debug"), 0o666))
	p, _ := unpack(t, attribute.Options{}, "app.tar")
	testenv.Equal(t, "debug file", p.Modules[0].DebugPath, "")
}

func TestUnreadableMembersCountAsFiles(t *testing.T) {
	binary := testenv.ReadFixture(t, "elf/wordcount")
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for _, header := range []zip.FileHeader{
		{Name: "secret", Flags: 1, Method: zip.Deflate}, {Name: "garbled", Method: zip.Deflate}, {Name: "exotic", Method: 98},
	} {
		header.CompressedSize64, header.UncompressedSize64 = 100, 1000
		w, err := z.CreateRaw(&header)
		testenv.Must(t, err)
		_, err = w.Write(bytes.Repeat([]byte{0xff}, 100))
		testenv.Must(t, err)
	}
	for name, data := range map[string][]byte{"cut.so": binary[:500], "cut.jar": packtest.Zip(t, zip.Store, packtest.File{Name: "a", Data: binary})[:700]} {
		w, err := z.Create(name)
		testenv.Must(t, err)
		_, err = w.Write(data)
		testenv.Must(t, err)
	}
	testenv.Must(t, z.Close())

	p, warnings := unpack(t, attribute.Options{}, packtest.Write(t, "app.zip", out.Bytes()))
	testenv.Equal(t, "sizes", memberSizes(p, format.DomainFile), map[string]int64{"secret": 1000, "garbled": 1000, "exotic": 1000, "cut.so": 500, "cut.jar": 700})
	testenv.Equal(t, "download", p.Total(format.DomainCompressed), int64(out.Len()))
	all := strings.Join(warnings, "\n")
	for _, want := range []string{"secret: is encrypted", "garbled: is damaged", "exotic: is compressed by a method", "cut.so: ", "cut.jar: is a damaged"} {
		if !strings.Contains(all, want) || strings.Count(all, "counts as a plain file") != 5 {
			t.Errorf("no warning %q in:\n%s", want, all)
		}
	}
}

// TestDamagedPackages flips bytes all over each format. The result must be an error, or a profile that adds up.
func TestDamagedPackages(t *testing.T) {
	files := []packtest.File{fixtureFile(t, "src/walk.c", "locate/walk.c"), {Name: "a.jar", Data: packtest.Zip(t, zip.Deflate, packtest.File{Name: "b", Data: []byte("text")})}}
	for _, whole := range [][]byte{packtest.Zip(t, zip.Deflate, files...), packtest.Tar(t, files...), packtest.Deb(t, files...)} {
		for at := 0; at < len(whole); at += 1 + len(whole)/300 {
			data := bytes.Clone(whole)
			data[at] ^= 0x44
			checkUntrusted(t, data)
		}
	}
}

func checkUntrusted(t *testing.T, data []byte) {
	p, err := attribute.Inputs(t.Context(), []attribute.Input{{Name: "input", Data: data}}, attribute.Options{})
	if err != nil {
		if !strings.HasPrefix(err.Error(), "input: ") {
			t.Errorf("the error does not name the file: %v", err)
		}
		return
	}
	testenv.Must(t, p.Validate())
	if p.Modules[0].MemberOf != "" {
		testenv.Equal(t, "download", p.Total(format.DomainCompressed), int64(len(data)))
	}
}

func FuzzPackage(f *testing.F) {
	files := []packtest.File{{Name: "a/b.txt", Data: []byte("text, text, text")}, {Name: "empty"}}
	inner := packtest.File{Name: "a.jar", Data: packtest.Zip(f, zip.Deflate, files...)}
	f.Add(packtest.Zip(f, zip.Store, inner))
	f.Add(packtest.Tar(f, append(files, inner)...))
	f.Add(packtest.Compress(f, "gz", packtest.Tar(f, files...)))
	f.Add(packtest.Deb(f, files...))
	f.Fuzz(checkUntrusted)
}
