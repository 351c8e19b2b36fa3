package breakpad

import (
	"os"
	"testing"

	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// BenchmarkRead reads the file that BINSIZE_BENCH_SYM names, or a small fixture.
func BenchmarkRead(b *testing.B) {
	data := testenv.ReadFixture(b, "locate/walk.sym")
	var err error
	if path := os.Getenv("BINSIZE_BENCH_SYM"); path != "" {
		if data, err = os.ReadFile(path); err != nil {
			b.Fatal(err)
		}
	}
	f, err := Open(data)
	if err != nil {
		b.Fatal(err)
	}
	job := &debuginfo.Job{
		IsCode:   func(uint64) bool { return true },
		Warn:     func(err error) { b.Error(err) },
		Progress: func(_, _ int64) {},
	}
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := f.Reader(0)(job); err != nil {
			b.Fatal(err)
		}
	}
}
