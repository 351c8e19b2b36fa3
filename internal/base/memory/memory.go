// Package memory adapts allocation to a heap of a few huge arrays without pointers.
package memory

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"unsafe"

	"github.com/binsize/binsize/internal/base/parallel"
)

const (
	// firstCollection is the heap size below which collecting is not worth the time.
	firstCollection = 128 << 20
	// growth is how far, in percent, the heap may grow between collections. They
	// are cheap, since there is little to mark, and the default would double the peak.
	growth = 35
	// hugePage is the size of a huge page on most systems.
	hugePage = 2 << 20
)

// Tune sets up the garbage collector for a command, unless the user has done so.
func Tune() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	// Once freed, this becomes the start of the heap, with huge pages.
	runtime.KeepAlive(Make[byte](0, firstCollection))
	runtime.GC()
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollection)
	runtime.AddCleanup(new(*int), func(struct{}) {
		debug.SetGCPercent(growth)
		debug.SetMemoryLimit(math.MaxInt64)
	}, struct{}{})
}

// Collect frees at once what a stage has left behind, so that the next one reuses its memory.
func Collect() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	if metrics.Read(heap); heap[0].Value.Uint64() > 2*firstCollection {
		runtime.GC()
	}
}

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

// Grow is slices.Grow, but leaves fresh memory untouched, so that a generous estimate costs nothing.
func Grow[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(Make[T](0, max(len(s)+n, len(s)*5/4)), s...)
}

// Prefault has all processors fault in unused slices from an index on. That
// would be most of the work for a single one that fills them.
func Prefault[T int32 | int64](from int, all ...[]T) {
	perPage := os.Getpagesize() / int(unsafe.Sizeof(T(0)))
	parallel.For(len(all), func(s int) {
		for i := from; i < len(all[s]); i += perPage {
			all[s][i] = 0
		}
	})
}
