package objfile

import (
	"fmt"
)

const (
	// MaxZerofill bounds the memory size of a section or segment, so that no sum of sizes overflows.
	MaxZerofill = 1 << 42
	// maxSegments bounds the search for each section's segment.
	maxSegments = 4096
	// MaxOverlap bounds the total size of the sections, as a multiple of the file's size.
	// Each section is read separately, so overlapping ones could make a small file slow to read.
	MaxOverlap = 8
)

// ErrOverlap means that a file exceeds [MaxOverlap].
var ErrOverlap = fmt.Errorf("its sections or their names overlap beyond the limit of %d times the file's size", MaxOverlap)

// CheckLimits refuses headers that would make a small file slow to read.
func (b *Binary) CheckLimits() error {
	if len(b.Segments) > maxSegments {
		return fmt.Errorf("has %d segments, over the limit of %d", len(b.Segments), maxSegments)
	}
	var covered int64
	for i := range b.Sections {
		covered += b.Sections[i].Size + int64(len(b.Sections[i].Name))
		if covered > MaxOverlap*int64(len(b.Data)) {
			return ErrOverlap
		}
	}
	return nil
}

// CheckMemory refuses a section or a segment that no machine could load.
func CheckMemory(address, size uint64) error {
	if size > MaxZerofill {
		return fmt.Errorf("has %d bytes, over the limit of %d TiB", size, MaxZerofill>>40)
	}
	if address+size < address {
		return fmt.Errorf("has %d bytes at %#x, which is past the last address", size, address)
	}
	return nil
}
