//go:build unix

package report_test

import (
	"os"
	"strings"
	"testing"
)

// BenchmarkInChromium times the report at $BINSIZE_REPORT: from opening it to its first painted frame,
// and from Enter in the search box to the next, for each word of $BINSIZE_SEARCH. It reports the slowest word.
func BenchmarkInChromium(b *testing.B) {
	path, words := os.Getenv("BINSIZE_REPORT"), strings.Fields(os.Getenv("BINSIZE_SEARCH"))
	if path == "" {
		b.Skip("set BINSIZE_REPORT to the absolute path of a report")
	}
	const painted = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
	chromium := startChromium(b)
	var opening, searching float64
	for b.Loop() {
		chromium.call("Page.navigate", object{"url": "about:blank"})
		p := chromium.openFile(b, path)
		opening += p.eval(painted).(float64)
		var slowest float64
		for _, word := range words {
			start := p.eval("performance.now()").(float64)
			p.search(word)
			slowest = max(slowest, p.eval(painted).(float64)-start)
		}
		searching += slowest
	}
	b.ReportMetric(opening/float64(b.N), "ms/open")
	b.ReportMetric(searching/float64(b.N), "ms/search")
}
