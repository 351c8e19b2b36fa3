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
	"sync/atomic"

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

// allocatedAtCollect is how much the program had allocated in all when Collect last ran the collector.
var allocatedAtCollect atomic.Uint64

// Collect runs the collector if the heap is large. Between two stages of work, it lets the second
// reuse the memory that the first has left behind. It skips stages that allocated
// little, or else thousands of small binaries would take quadratic time.
func Collect() {
	const worthCollecting = 16 // as a fraction of the heap
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	size, allocated := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	if size > 2*firstCollection && allocated-allocatedAtCollect.Load() > size/worthCollecting {
		allocatedAtCollect.Store(allocated)
		runtime.GC()
	}
}
