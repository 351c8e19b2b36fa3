package attribute_test

import (
	"archive/zip"
	"encoding/binary"
	"maps"
	"slices"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/extracttest"
	"github.com/binsize/binsize/internal/testing/packtest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestAppendedPackageOrBinaryBecomesModules(t *testing.T) {
	outer, inner := testenv.ReadFixture(t, "elf/shapes-gcc-dwarf5"), fixtureFile(t, "bin/wordcount", "elf/wordcount")
	alone, _ := unpack(t, attribute.Options{}, testenv.Fixture(t, "elf/wordcount"))
	dartTrailer := []byte("\x00\x00\x01\x00\x00\x00\x00\x00\xdc\xdc\xf6\xf6\x00\x00\x00\x00")
	for _, test := range []struct {
		kind, member string
		payload      []byte
	}{
		{format.PayloadZip, inner.Name, packtest.Zip(t, zip.Deflate, inner)},
		{format.PayloadTar, inner.Name, packtest.Compress(t, "gz", packtest.Tar(t, inner))},
		{format.PayloadBinary, "binary", inner.Data},
		{format.PayloadDart, "dart", slices.Concat(inner.Data, dartTrailer)},
	} {
		const padding = 100
		data := slices.Concat(outer, make([]byte, padding), test.payload)
		p, _ := unpack(t, attribute.Options{}, packtest.Write(t, "app", data))
		offset, member := int64(len(outer)+padding), "app[payload]/"+test.member
		testenv.Equal(t, test.kind, p.Payloads, []format.Payload{{Kind: test.kind, FileOffset: offset, Size: int64(len(test.payload)), Folder: "app[payload]/"}})
		testenv.Equal(t, "outer size", p.Modules[0].FileSize, offset)
		testenv.Equal(t, "checksum", p.Modules[0].Checksum, format.ModuleChecksum(data))
		got := rowsOfModule(p, member)
		if test.kind == format.PayloadDart {
			testenv.Equal(t, "size", memberSizes(p, format.DomainFile)[member], int64(len(test.payload)))
		} else {
			testenv.Equal(t, test.kind, got, rowsOfModule(alone, "wordcount"))
		}

		packed := packtest.Zip(t, zip.Deflate, packtest.File{Name: "app", Data: data})
		p, _ = unpack(t, attribute.Options{}, packtest.Write(t, "app.zip", packed))
		testenv.Equal(t, "in a package", rowsOfModule(p, member), got)
		testenv.Equal(t, "download", p.Total(format.DomainCompressed), int64(len(packed)))
	}
}

// filesInPayload returns the symbols of a section with their sizes.
func filesInPayload(p *format.Profile, section string) map[string]int64 {
	sizes := slices.Clone(p.Ranges.Size)
	for i, id := range p.Ranges.SectionID {
		if p.Sections[id].Name != section {
			sizes[i] = 0
		}
	}
	files := map[string]int64{}
	for _, row := range group.By(p, group.Symbol, sizes, group.Options{}) {
		files[row.Name] = row.Bytes
	}
	return files
}

// signed gives a PE32+ file a certificate table, which must come last.
func signed(file []byte) []byte {
	const certificateEntry, certificateSize = 24 + 112 + 4*8, 1000
	entry := file[binary.LittleEndian.Uint32(file[0x3c:])+certificateEntry:]
	binary.LittleEndian.PutUint32(entry, uint32(len(file)))
	binary.LittleEndian.PutUint32(entry[4:], certificateSize)
	return append(file, randomBytes(certificateSize)...)
}

func TestZipBeforeASignatureBecomesSymbols(t *testing.T) {
	files := []packtest.File{{Name: "a.txt", Data: []byte("text")}, {Name: "res/b.png", Data: randomBytes(5000)}}
	payload := packtest.Zip(t, zip.Store, files...)
	p := extracttest.Profile(t, packtest.Write(t, "setup.exe", signed(slices.Concat(testenv.ReadFixture(t, "pe/x64.dll"), payload))), attribute.Options{})
	want := sizesOf("", files...)
	maps.Copy(want, map[string]int64{group.Headers: int64(len(payload) - 5004)})
	testenv.Equal(t, "files", filesInPayload(p, p.Payloads[0].Section), want)
}

func TestUnknownPayload(t *testing.T) {
	outer := testenv.ReadFixture(t, "elf/shapes-gcc-dwarf5")
	extract := func(appended []byte) []format.Payload {
		return extracttest.Profile(t, packtest.Write(t, "app", slices.Concat(outer, appended)), attribute.Options{}).Payloads
	}
	testenv.Equal(t, "a large one", extract(randomBytes(9000)),
		[]format.Payload{{Kind: format.PayloadUnknown, FileOffset: int64(len(outer)), Size: 9000, Section: "[payload]"}})
	testenv.Equal(t, "a signature", extract(randomBytes(700)), []format.Payload(nil))
	testenv.Equal(t, "padding", extract(make([]byte, 9000)), []format.Payload(nil))
}

func TestPyInstaller(t *testing.T) {
	archive := testenv.ReadFixture(t, "payload/pyinstaller.pkg")
	for _, outer := range []string{"elf/shapes-gcc-dwarf5", "pe/x64.dll"} {
		p := extracttest.Profile(t, packtest.Write(t, "app", slices.Concat(testenv.ReadFixture(t, outer), archive)), attribute.Options{})
		testenv.Equal(t, "kind", p.Payloads[0].Kind, format.PayloadPyInstaller)
		files := filesInPayload(p, "[payload]")
		delete(files, group.Headers)
		// The sizes are those that pyi-archive_viewer lists.
		testenv.Equal(t, "files", files, map[string]int64{"data/notes.txt": 24, "shop/__init__.pyc": 100, "shop/cart.pyc": 168, "util.pyc": 217})
		packages := group.By(p, group.Package, p.Ranges.Size, group.Options{})
		if !slices.ContainsFunc(packages, func(r group.Row) bool { return r.Name == "shop" && r.Bytes == 100+168 }) {
			t.Errorf("the package shop is not among %v", packages)
		}
	}
}
