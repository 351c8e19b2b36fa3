package payload_test

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/container"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/payload"
	"github.com/binsize/binsize/internal/testing/packtest"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestLinkersLeaveNoPayload(t *testing.T) {
	err := filepath.WalkDir(testenv.Path(t, "testdata"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		binaries, _ := container.OpenBinary(data) // many files are no binaries
		for _, bin := range binaries {
			if found := payload.Find(bin); found.Kind != "" {
				t.Errorf("%s has a payload of the kind %s at %#x", path, found.Kind, found.Offset)
			}
		}
		return err
	})
	testenv.Must(t, err)
}

// withSection returns a binary that has only a section of the given name, with the given contents, after its header.
func withSection(section format.Section, contents []byte) *objfile.Binary {
	const headerSize = 64
	bin := &objfile.Binary{Data: slices.Concat(make([]byte, headerSize), contents)}
	section.FileOffset, section.Size, bin.FileSize = headerSize, int64(len(contents)), int64(len(bin.Data))
	bin.Sections = []objfile.Section{{Section: section}}
	return bin
}

func TestPayloadsInSections(t *testing.T) {
	archive, program := testenv.ReadFixture(t, "payload/pyinstaller.pkg"), testenv.ReadFixture(t, "elf/shapes-symbols")
	for _, test := range []struct {
		section       format.Section
		before, found []byte
		kind          string
	}{
		{format.Section{Name: "pydata"}, nil, archive, format.PayloadPyInstaller},
		{format.Section{Name: "[string table]", Pseudo: true, Loaded: true}, []byte("_main\x00"), archive, format.PayloadPyInstaller},
		{format.Section{Name: "snapshot", Loaded: true}, nil, program, format.PayloadDart},
		{format.Section{Name: "snapshot", Loaded: true}, []byte("no program"), nil, ""},
		{format.Section{Name: ".rodata", Loaded: true}, program, nil, ""},
	} {
		got := payload.Find(withSection(test.section, slices.Concat(test.before, test.found)))
		if got.Kind != test.kind || !slices.Equal(got.Data, test.found) {
			t.Errorf("in %s: %d bytes of the kind %q", test.section.Name, got.Size(), got.Kind)
		}
	}
}

func FuzzPayload(f *testing.F) {
	f.Add(testenv.ReadFixture(f, "payload/pyinstaller.pkg"))
	f.Add(packtest.Zip(f, zip.Deflate, packtest.File{Name: "a", Data: []byte("text")}))
	f.Fuzz(func(t *testing.T, data []byte) {
		bin := &objfile.Binary{Data: data}
		bin.FileSize = int64(len(data))
		found := payload.Find(bin)
		for _, file := range found.Files() {
			if file.Offset < 0 || file.Size < 0 || file.Offset+file.Size > found.Size() {
				t.Errorf("%+v is outside the payload's %d bytes", file, found.Size())
			}
		}
	})
}
