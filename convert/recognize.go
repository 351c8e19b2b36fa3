package convert

import (
	"io"
	"os"

	"github.com/binsize/binsize/format"
)

// IsOutput reports whether the file at path is one that this package wrote in
// format f, in this or an earlier release. Use it before replacing a file whose
// name the user did not choose.
//
// Folded stacks have no header, so they are recognised by the names of the
// modules and sections in p.
func IsOutput(path string, f Format, p *format.Profile) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || !f.valid() {
		return false
	}
	e, err := readExcerpt(path, info.Size())
	return err == nil && formats[f].recognize(e, p)
}

// An excerpt is the start and the end of a file.
type excerpt struct{ head, tail []byte }

// excerptSize allows for the list of thousands of modules with which Firefox output may start.
const excerptSize = 8 << 20

func readExcerpt(path string, size int64) (excerpt, error) {
	file, err := os.Open(path)
	if err != nil {
		return excerpt{}, err
	}
	defer file.Close()
	length := min(size, excerptSize)
	head, err := io.ReadAll(io.NewSectionReader(file, 0, length))
	if err != nil {
		return excerpt{}, err
	}
	tail, err := io.ReadAll(io.NewSectionReader(file, size-length, length))
	return excerpt{head, tail}, err
}

// byHead adapts a function that needs only the start of a file.
func byHead(recognize func(head []byte) bool) func(excerpt, *format.Profile) bool {
	return func(e excerpt, _ *format.Profile) bool { return recognize(e.head) }
}
