package format

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
	"slices"
	"strings"
)

// sourceHashes has the algorithms that compilers use. They detect an edit, not an attack.
var sourceHashes = map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New}

// NewSource returns the row for a source file with the given contents.
func NewSource(path string, text []byte) Source {
	sum := md5.Sum(text)
	return Source{Path: path, Algorithm: "md5", Checksum: hex.EncodeToString(sum[:])}
}

// Matches reports whether text has the source file's checksum.
func (s Source) Matches(text []byte) bool {
	newHash, ok := sourceHashes[s.Algorithm]
	if !ok {
		return false
	}
	h := newHash()
	h.Write(text)
	sum := h.Sum(nil)
	if hex.EncodeToString(sum) == s.Checksum {
		return true
	}
	// GNU as writes an MD5 as a little-endian number, and DWARF doesn't say which assembler ran.
	slices.Reverse(sum)
	return s.Algorithm == "md5" && hex.EncodeToString(sum) == s.Checksum
}

// Source returns the checksum of the source file at path. It returns false if
// the profile has none, or has one whose algorithm this version doesn't know.
func (p *Profile) Source(path string) (Source, bool) {
	i, found := slices.BinarySearchFunc(p.Sources, path, func(s Source, path string) int { return strings.Compare(s.Path, path) })
	if !found || sourceHashes[p.Sources[i].Algorithm] == nil {
		return Source{}, false
	}
	return p.Sources[i], true
}

// ModuleChecksum returns the [Module.Checksum] of a module, given its
// [Module.FileSize] bytes from [Module.FileOffset] on.
func ModuleChecksum(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }
