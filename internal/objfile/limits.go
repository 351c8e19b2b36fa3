package objfile

import "fmt"

const (
	// maxZerofill bounds the memory size of a section or segment, so that no sum of sizes overflows.
	maxZerofill = 1 << 42
	// maxSegments bounds the search for each section's segment.
	maxSegments = 4096
	// maxOverlap bounds how many times over the sections may cover the file, since each is read on its own.
	maxOverlap = 8
)

// checkLimits refuses headers that would make a small file slow to read.
func (b *Binary) checkLimits() error {
	if len(b.Segments) > maxSegments {
		return fmt.Errorf("has %d segments, over the limit of %d", len(b.Segments), maxSegments)
	}
	var covered int64
	for i := range b.Sections {
		if covered += b.Sections[i].Size; covered > maxOverlap*int64(len(b.Data)) {
			return fmt.Errorf("its sections overlap beyond the limit of %d times the file's size", maxOverlap)
		}
	}
	return nil
}

// checkMemory refuses a section or a segment that no machine could load.
func checkMemory(address, size uint64) error {
	if size > maxZerofill {
		return fmt.Errorf("has %d bytes, over the limit of %d TiB", size, maxZerofill>>40)
	} else if address+size < address {
		return fmt.Errorf("has %d bytes at %#x, which is past the last address", size, address)
	}
	return nil
}
