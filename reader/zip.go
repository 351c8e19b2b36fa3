package reader

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/binsize/binsize/internal/store/schema"
)

const (
	// maxZipped is the largest table that is inflated from a zip file.
	maxZipped = 1 << 30
	// maxCandidates is how many folders of a zip file are looked into.
	maxCandidates = 16
)

// zipFolder has those files of a folder in a zip file that are named like tables.
type zipFolder map[string]*zip.File

// openZip finds the one folder of a zip file that holds tables.
func (r *Reader) openZip() (opener, error) {
	file, size, err := r.openFile(r.name)
	if err != nil {
		return nil, err
	}
	var magic [4]byte
	if _, err := file.ReadAt(magic[:], 0); err != nil || string(magic[:]) != "PK\x03\x04" {
		return nil, ErrNotProfile
	}
	archive, err := zip.NewReader(file, size)
	if archive == nil { // zip.ErrInsecurePath comes with a reader, and is harmless because nothing is unpacked
		return nil, fmt.Errorf("damaged or truncated: %w", err)
	}
	folders := foldersWithTables(archive)
	dirs := slices.Sorted(maps.Keys(folders))
	if len(dirs) > 1 {
		dirs = slices.DeleteFunc(dirs[:min(len(dirs), maxCandidates)], func(dir string) bool { return !hasTable(folders[dir].open) })
	}
	switch {
	case len(dirs) == 0, isPackage(r.name, archive):
		return nil, ErrNotProfile
	case len(dirs) > 1:
		return nil, fmt.Errorf("holds several profiles, such as %q and %q; unzip it first", dirs[0], dirs[1])
	}
	return folders[dirs[0]].open, nil
}

func splitZipName(f *zip.File) (dir, name string) {
	return path.Split(strings.ReplaceAll(f.Name, `\`, "/"))
}

func foldersWithTables(archive *zip.Reader) map[string]zipFolder {
	folders := map[string]zipFolder{}
	for _, f := range archive.File {
		dir, name := splitZipName(f)
		if !slices.ContainsFunc(schema.Tables, func(t *schema.Table) bool { return t.File() == name }) {
			continue
		}
		if folders[dir] == nil {
			folders[dir] = zipFolder{}
		}
		folders[dir][name] = f
	}
	return folders
}

// isPackage reports whether a zip file that has a profile ships it along with other things.
// A plain zip file may have reports and notes beside its profile, as an artifact of CI does.
func isPackage(name string, archive *zip.Reader) bool {
	isPlain := slices.Contains([]string{"", ".zip", ".binsize"}, strings.ToLower(filepath.Ext(name)))
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool {
		_, name := splitZipName(f)
		if name == "" || path.Ext(name) == ".parquet" || path.Ext(name) == ".sql" {
			return false
		}
		return !isPlain || !isReportOrNote(name, f)
	})
}

// isReportOrNote recognises text, the other outputs of binsize-convert, and hidden files such as .DS_Store.
func isReportOrNote(name string, f *zip.File) bool {
	isSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	if strings.HasPrefix(name, ".") || slices.ContainsFunc([]string{".json.gz", ".pb.gz", ".pprof", ".arrow"}, isSuffix) {
		return true
	}
	entry, err := f.Open()
	if err != nil {
		return false
	}
	defer entry.Close()
	const sniffedBytes = 512
	start, err := io.ReadAll(io.LimitReader(entry, sniffedBytes))
	isUTF16 := bytes.HasPrefix(start, []byte("\xff\xfe")) // as PowerShell writes it
	return err == nil && (isUTF16 || !bytes.Contains(start, []byte{0}))
}

func (folder zipFolder) open(name string) (io.ReaderAt, int64, error) {
	f := folder[name]
	if f == nil {
		return nil, 0, fs.ErrNotExist
	}
	if f.UncompressedSize64 > maxZipped {
		return nil, 0, fmt.Errorf("is larger than the limit of %d MiB for a zipped table; unzip it first", maxZipped>>20)
	}
	entry, err := f.Open()
	if err != nil {
		return nil, 0, err
	}
	defer entry.Close()
	data, err := io.ReadAll(entry) // stops at the stated size
	if err != nil {
		return nil, 0, fmt.Errorf("damaged: %w", err)
	}
	return bytes.NewReader(data), int64(len(data)), nil
}
