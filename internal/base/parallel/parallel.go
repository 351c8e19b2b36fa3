// Package parallel spreads numbered jobs over the cores that GOMAXPROCS allows.
// A panic in a job is raised again in the goroutine that waits for it.
package parallel

import (
	"runtime"
	"sync/atomic"
)

// For calls job for each i below n, starting them in order, and waits for all.
func For(n int, job func(i int)) {
	Workers(n, func() func(int) { return job })
}

// Workers is For with state: each worker calls start once, and then the
// function that it returns for each of its jobs, so those can share buffers.
func Workers(n int, start func() func(i int)) {
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		worker := Go(func() {
			defer next.Store(int64(n)) // after a panic, no more jobs start
			job := start()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				job(i)
			}
		})
		defer worker.Wait() // deferred, so that all the workers end even if one panics
	}
}

// Batches splits the numbers below n into ranges of at most the given size, and calls job for each range.
func Batches(n, size int, job func(lo, hi int)) {
	For((n+size-1)/size, func(i int) { job(i*size, min(n, (i+1)*size)) })
}
