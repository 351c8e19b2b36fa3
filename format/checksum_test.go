package format_test

import (
	"testing"

	"github.com/binsize/binsize/format"
)

// The digests of "abc" are those of RFC 1321 and FIPS 180.
func TestSourceChecksums(t *testing.T) {
	p := &format.Profile{Sources: []format.Source{
		{Path: "a", Algorithm: "md5", Checksum: "900150983cd24fb0d6963f7d28e17f72"},
		{Path: "b", Algorithm: "md5", Checksum: "727fe1287d3f96d6b04fd23c98500190"}, // from GNU as
		{Path: "c", Algorithm: "sha1", Checksum: "a9993e364706816aba3e25717850c26c9cd0d89d"},
		{Path: "d", Algorithm: "sha256", Checksum: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
		{Path: "e", Algorithm: "future", Checksum: "00"},
	}}
	for _, path := range []string{"a", "b", "c", "d"} {
		if s, ok := p.Source(path); !ok || !s.Matches([]byte("abc")) || s.Matches([]byte("abd")) {
			t.Errorf("%s: %+v does not tell abc from abd", path, s)
		}
	}
	for _, path := range []string{"e", "f"} {
		if s, ok := p.Source(path); ok {
			t.Errorf("%s has the checksum %+v", path, s)
		}
	}
	if got := format.NewSource("a", []byte("abc")); got != p.Sources[0] {
		t.Errorf("got %+v", got)
	}
	if got := format.ModuleChecksum([]byte("123456789")); got != "cbf43926" { // the check value of CRC-32
		t.Errorf("got %s", got)
	}
}
