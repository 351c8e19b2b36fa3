package costs

import (
	"bytes"
	"context"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/binsize/binsize/internal/base/inflate"
	"github.com/binsize/binsize/internal/base/share"
)

const (
	// level is the fastest at which real binaries come within 10% of gzip -6.
	level = 6
	// window is how far back a match can reach.
	window = 32 << 10
	// chunkSize is how much is compressed at a time. It bounds the memory for the stream.
	chunkSize = 2 << 20

	// A debug section above maxUnsampled gets a sample for each sampleSpacing of its bytes, within the two limits.
	maxUnsampled           = 1 << 20
	sampleSize             = 64 << 10
	sampleSpacing          = 2 << 20
	minSamples, maxSamples = 8, 48
)

// compressor is reused, because its tables are larger than most members of a package.
type compressor struct {
	writer *flate.Writer
	stream bytes.Buffer
}

var compressors = sync.Pool{New: func() any {
	writer, _ := flate.NewWriter(nil, level) // it fails only for an unknown level
	return &compressor{writer: writer}
}}

// deflate returns the stream for a span of data, which may refer to the bytes
// before the span. The stream is valid until the next call.
func (c *compressor) deflate(data []byte, s span) []byte {
	c.stream.Reset()
	// The writer keeps its dictionary, which must not keep the file's memory alive.
	c.writer.ResetDict(&c.stream, bytes.Clone(data[max(0, s.start-window):s.start]))
	_, _ = c.writer.Write(data[s.start:s.end]) // writing to a buffer cannot fail
	_ = c.writer.Close()
	return c.stream.Bytes()
}

// addExactly compresses all of a span, and adds its costs to the curve.
func (c *compressor) addExactly(ctx context.Context, curve *Curve, data []byte, s span) {
	for start := s.start; start < s.end && ctx.Err() == nil; start += chunkSize {
		chunk := span{start, min(start+chunkSize, s.end)}
		stream := c.deflate(data, chunk)
		bits, _ := inflate.Measure(stream, int(chunk.end-chunk.start)) // the stream is valid
		curve.add(chunk, int64(len(stream)), bits)
	}
}

// sample estimates the cost of a span from the middles of equal parts of it.
func (c *compressor) sample(ctx context.Context, data []byte, s span) int64 {
	size := s.end - s.start
	samples := min(max(size/sampleSpacing, minSamples), maxSamples)
	var cost int64
	for i := int64(0); i < samples && ctx.Err() == nil; i++ {
		start := s.start + share.Of(size, 2*i+1, 2*samples) - sampleSize/2
		cost += int64(len(c.deflate(data, span{start, start + sampleSize})))
	}
	return share.Of(size, cost, samples*sampleSize)
}
