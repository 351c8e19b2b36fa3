//go:build !unix

package mapped

import "io/fs"

// Fingerprint returns a number that is the same for two paths of one file, and
// rarely for two files. [os.SameFile] then has few candidates to compare.
func Fingerprint(info fs.FileInfo) uint64 { return uint64(info.ModTime().UnixNano() + info.Size()) }
