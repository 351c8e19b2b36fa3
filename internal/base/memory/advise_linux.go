package memory

import "golang.org/x/sys/unix"

// Both are hints, so an error changes nothing.

func adviseHuge(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }

// Evict takes the pages of a mapped file out of the process's memory until they are read again.
func Evict(mapping []byte) { _ = unix.Madvise(mapping, unix.MADV_DONTNEED) }
