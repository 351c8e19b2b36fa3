// Package costs measures what each part of a file adds to a download.
//
// DEFLATE gives exact costs, because each literal and each match in a stream
// produces known bytes. A member of a zip file brings its own stream. Any other file is
// compressed here first, with a faster compressor than gzip's. Its output is 2 to 10% larger
// than that of gzip -6.
//
// Debug sections can be many times as large as the rest of a binary, and seldom ship. Only
// samples of the large ones are compressed, and all the bytes of such a section cost the same.
package costs

import (
	"cmp"
	"context"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/inflate"
	"github.com/binsize/binsize/internal/base/share"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// File is some bytes, and how a package holds them if one does.
type File struct {
	Data     []byte
	Deflated []byte // the raw DEFLATE stream that gives exactly Data, if it has its own
	Stored   bool   // whether it lies uncompressed in a package; Data is then not read
}

// Curve gives the cost of any part of a file. It keeps none of the file's memory.
type Curve struct {
	stored bool
	exact  bool
	parts  []part // consecutive
}

// part is a stretch of the file whose cost is known as a whole.
type part struct {
	offset, size int64
	before, cost int64          // the cost of the parts before it, and its own
	bits         *inflate.Costs // how the cost is distributed; nil if evenly
	totalBits    int64
}

// Measure returns the curve of a whole file.
func Measure(f File) *Curve {
	return measure(context.Background(), f, span{0, int64(len(f.Data))}, nil)
}

// MeasureBinary returns a curve that covers a binary's part of its file. The curve is incomplete if ctx ends.
func MeasureBinary(ctx context.Context, f File, bin *objfile.Binary) *Curve {
	var sampled []span
	for i := range bin.Sections {
		if s := &bin.Sections[i]; s.Kind == format.SectionDebug && s.Size > maxUnsampled {
			sampled = append(sampled, span{s.FileOffset, s.FileOffset + s.Size})
		}
	}
	slices.SortFunc(sampled, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return measure(ctx, f, span{bin.FileOffset, bin.FileOffset + bin.FileSize}, sampled)
}

// span is a range of file offsets.
type span struct{ start, end int64 }

func measure(ctx context.Context, f File, whole span, sampled []span) *Curve {
	if f.Stored {
		return &Curve{stored: true, exact: true}
	}
	curve := new(Curve)
	if f.Deflated != nil {
		// If this decoder refuses a stream that the package's reader took, the file is compressed like any other.
		if bits, err := inflate.Measure(f.Deflated, len(f.Data)); err == nil {
			curve.exact = true
			curve.add(span{0, int64(len(f.Data))}, int64(len(f.Deflated)), bits)
			return curve
		}
	}
	c := compressors.Get().(*compressor)
	defer compressors.Put(c)
	next := whole.start
	for _, section := range sampled {
		if section.start < next || section.end > whole.end {
			continue // it overlaps another
		}
		c.addExactly(ctx, curve, f.Data, span{next, section.start})
		curve.add(section, c.sample(ctx, f.Data, section), nil)
		next = section.end
	}
	c.addExactly(ctx, curve, f.Data, span{next, whole.end})
	return curve
}

func (c *Curve) add(s span, cost int64, bits *inflate.Costs) {
	p := part{offset: s.start, size: s.end - s.start, cost: cost, bits: bits}
	if n := len(c.parts); n > 0 {
		p.before = c.parts[n-1].before + c.parts[n-1].cost
	}
	if bits != nil {
		p.totalBits = bits.Before(int(p.size))
	}
	c.parts = append(c.parts, p)
}

// Exact reports whether the costs are from a package, as opposed to an estimate.
func (c *Curve) Exact() bool { return c.exact }

// Before returns the cost of the bytes before a file offset. It never falls as the
// offset rises, so the costs of consecutive stretches add up to the whole exactly.
func (c *Curve) Before(offset int64) int64 {
	if c.stored {
		return offset
	}
	after, _ := slices.BinarySearchFunc(c.parts, offset, func(p part, offset int64) int { return cmp.Compare(p.offset, offset) })
	if after == 0 {
		return 0
	}
	p := &c.parts[after-1]
	within := min(offset-p.offset, p.size)
	if p.bits == nil {
		return p.before + share.Of(p.cost, within, p.size)
	}
	return p.before + share.Of(p.cost, p.bits.Before(int(within)), p.totalBits)
}
