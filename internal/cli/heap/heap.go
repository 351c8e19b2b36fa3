// Package heap tunes the garbage collector for the commands, whose heap is a few
// huge arrays without pointers. The libraries leave the collector alone, because
// it belongs to the program that imports them.
package heap

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/binsize/binsize/internal/base/memory"
)

const (
	// firstCollection is the heap size below which collecting is not worth the time.
	firstCollection = 128 << 20
	// growthPercent is how far the heap may grow between collections. They are cheap,
	// since there is little to mark, and the default of 100 would double the peak.
	growthPercent = 35
)

// Tune sets up the garbage collector, unless the user has done so.
func Tune() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	// Once it is freed, this block becomes the start of the heap, which then has huge pages.
	runtime.KeepAlive(memory.Make[byte](0, firstCollection))
	runtime.GC()

	// Only the memory limit can start the first collection. That frees the object
	// below, whose cleanup then switches to the settings for a large heap.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollection)
	runtime.AddCleanup(new(*int), func(struct{}) {
		debug.SetGCPercent(growthPercent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, struct{}{})
}

// Collect runs the collector if the heap is large. Between two stages of work,
// it lets the second reuse the memory that the first has left behind.
func Collect() {
	size := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(size)
	if size[0].Value.Uint64() > 2*firstCollection {
		runtime.GC()
	}
}
