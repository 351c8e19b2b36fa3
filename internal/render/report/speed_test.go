//go:build unix

package report_test

import (
	"os"
	"strings"
	"testing"
	"time"
)

// BenchmarkInChromium times the report at $BINSIZE_REPORT: from opening it to its first painted frame,
// and from Enter in the search box to the next, for each word of $BINSIZE_SEARCH. It reports the slowest word.
// On a busy machine, the CPU time of the page's main thread says more than the elapsed time.
func BenchmarkInChromium(b *testing.B) {
	path, words := os.Getenv("BINSIZE_REPORT"), strings.Fields(os.Getenv("BINSIZE_SEARCH"))
	if path == "" {
		b.Skip("set BINSIZE_REPORT to the absolute path of a report")
	}
	const painted = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
	chromium := startChromium(b)
	chromium.call("Performance.enable", nil)
	p := chromium.openFile(b, path) // to warm up the browser
	measure := func(action func()) (elapsed, cpu float64) {
		start, startCPU := time.Now(), chromium.threadTime()
		action()
		p.eval(painted)
		return time.Since(start).Seconds(), chromium.threadTime() - startCPU
	}

	sums := map[string]float64{}
	for b.Loop() {
		elapsed, _ := measure(func() { chromium.openFile(b, path) })
		sums["s/open"] += elapsed
		sums["cpu-s/open"] += chromium.threadTime() // each load starts that clock again
		var slowest, slowestCPU float64
		for _, word := range words {
			elapsed, cpu := measure(func() { p.search(word) })
			slowest, slowestCPU = max(slowest, elapsed), max(slowestCPU, cpu)
		}
		sums["s/search"] += slowest
		sums["cpu-s/search"] += slowestCPU
	}
	for unit, sum := range sums {
		b.ReportMetric(sum/float64(b.N), unit)
	}
}

// threadTime returns how many seconds of CPU time the page's main thread has used.
func (b *browser) threadTime() float64 {
	for _, metric := range b.call("Performance.getMetrics", nil)["metrics"].([]any) {
		if m := metric.(object); m["name"] == "ThreadTime" {
			return m["value"].(float64)
		}
	}
	b.t.Fatal("Chromium has no metric ThreadTime")
	return 0
}
