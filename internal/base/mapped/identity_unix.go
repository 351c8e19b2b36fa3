//go:build unix

package mapped

import (
	"io/fs"
	"syscall"
)

// Fingerprint returns a number that is the same for two paths of one file, and
// rarely for two files. [os.SameFile] then has few candidates to compare.
func Fingerprint(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return uint64(info.Size())
}
