package costs

import (
	"github.com/klauspost/compress/flate"
)

// Whole returns the curve of a file that is not divided, which is quicker to get. All its bytes cost the same.
func Whole(data []byte) *Curve {
	c := compressors.Get().(*compressor)
	defer compressors.Put(c)
	var cost int64
	for start := int64(0); start < int64(len(data)); start += chunkSize {
		cost += int64(len(c.deflate(data, span{start, min(start+chunkSize, int64(len(data)))})))
	}
	return Even(int64(len(data)), cost)
}

// Even returns the curve of a file whose bytes share a cost evenly.
func Even(size, cost int64) *Curve {
	curve := new(Curve)
	curve.add(span{0, size}, cost, nil)
	return curve
}

// Stream measures files that are compressed one after another, as those of a .tar.gz file are.
// A small file then costs less than it would alone. The zero value is ready for use.
type Stream struct {
	writer  *flate.Writer
	written counter
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// Next is [Whole] for the next file of the stream.
func (s *Stream) Next(data []byte) *Curve {
	if s.writer == nil {
		s.writer, _ = flate.NewWriter(&s.written, level) // it fails only for an unknown level
	}
	s.written = 0
	_, _ = s.writer.Write(data) // counting cannot fail
	_ = s.writer.Flush()
	const flushSize = 4 // the marker that a real stream would not have
	return Even(int64(len(data)), max(int64(s.written)-flushSize, 1))
}
