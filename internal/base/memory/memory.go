// Package memory allocates the very large arrays that profiles consist of.
package memory

import (
	"os"
	"unsafe"
)

// hugePage is the size of a huge page on most systems.
const hugePage = 2 << 20

// Make is make([]T, length, capacity). It asks for huge pages, since faulting
// a large array in page by page can take as long as filling it.
func Make[T any](length, capacity int) []T {
	s := make([]T, length, capacity)
	if size := uintptr(capacity) * unsafe.Sizeof(*new(T)); size >= 2*hugePage {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	}
	return s
}

// Zeros is make([]T, length), with huge pages.
func Zeros[T any](length int) []T { return Make[T](length, length) }

// Clone is slices.Clone, with huge pages.
func Clone[T any](s []T) []T { return append(Make[T](0, len(s)), s...) }

// Grow is slices.Grow, but does not touch the new memory, so that a generous estimate costs nothing.
func Grow[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(Make[T](0, max(len(s)+n, len(s)*5/4)), s...)
}

// Prefault makes the system back an unused slice with memory. Other cores can do
// that in advance; otherwise page faults are most of the work of filling the slice.
func Prefault[T any](s []T) {
	var zero T
	perPage := os.Getpagesize() / int(unsafe.Sizeof(zero))
	for i := 0; i < len(s); i += perPage {
		s[i] = zero
	}
}
