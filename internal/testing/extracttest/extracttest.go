// Package extracttest extracts binaries for the tests of other packages.
package extracttest

import (
	"os"
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// Profile extracts a file. The profile must be valid, and have the file's size.
func Profile(t testing.TB, path string, opts attribute.Options) *format.Profile {
	t.Helper()
	p, err := attribute.Files(t.Context(), []string{path}, opts)
	testenv.Must(t, err)
	if err := p.Validate(); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	info, err := os.Stat(path)
	testenv.Must(t, err)
	if total := p.Total(format.DomainFile); total != info.Size() {
		t.Fatalf("%s: the profile has %d bytes, but the file %d", path, total, info.Size())
	}
	return p
}
