package memory

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

const firstCollection, growth = 128 << 20, 35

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
