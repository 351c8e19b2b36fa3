package macho

import (
	"cmp"
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/base/cursor"
	"github.com/binsize/binsize/internal/binary/objfile"
)

// Thin returns the slice for an architecture if data is a universal file that has one, and otherwise data.
func Thin(data []byte, arch string) []byte {
	images, _ := fatSlices(data)
	for _, image := range images {
		if image.arch == arch {
			return image.Data
		}
	}
	return data
}

// fatSlice is an entry of a universal file's header.
type fatSlice struct {
	objfile.Extent
	arch      string
	headerEnd int64 // of all the entries
}

// fatSlices lists the slices of a universal file, in the order of their offsets.
func fatSlices(data []byte) ([]fatSlice, error) {
	c := cursor.New(data, binary.BigEndian)
	magic, count := c.U32(), c.U32()
	// A Java class has the same magic number, and then a version of at least 45.
	if magic != macho.MagicFat && magic != magicFat64 || count == 0 || count >= 45 {
		return nil, objfile.ErrUnknownFormat
	}
	width := 4
	if magic == magicFat64 {
		width = 8
	}
	images := make([]fatSlice, count)
	for i := range images {
		arch := archName(macho.Cpu(c.U32()), c.U32())
		offset, size := c.Uint(width), c.Uint(width)
		c.Skip(uint64(width)) // alignment
		image, ok := objfile.WholeFile(data).Part(offset, size)
		if !ok || c.Err() != nil {
			return nil, fmt.Errorf("universal binary is truncated: a slice of %d bytes at %#x, but the file has %d", size, offset, len(data))
		}
		images[i] = fatSlice{image, arch, int64(8 + int(count)*(8+3*width))}
	}
	slices.SortStableFunc(images, func(a, b fatSlice) int { return cmp.Compare(a.Offset, b.Offset) })
	return images, nil
}

// openUniversal gives each slice the bytes before it, and the last one those after it too.
func openUniversal(data []byte, images []fatSlice, openOther SliceOpener) ([]*objfile.Binary, error) {
	var binaries []*objfile.Binary
	from, used := int64(0), images[0].headerEnd
	for _, image := range images {
		if image.Offset < used {
			return nil, fmt.Errorf("the %s slice overlaps what comes before it", image.arch)
		}
		b, err := openSlice(data, image.Extent, openOther)
		if err != nil {
			return nil, fmt.Errorf("%s slice: %w", image.arch, err)
		}
		used = image.Offset + image.Size()
		b.FileOffset, b.FileSize = from, used-from
		binaries, from = append(binaries, b), used
	}
	binaries[len(binaries)-1].FileSize += int64(len(data)) - used
	binaries[0].Sections = append(binaries[0].Sections, objfile.Pseudo("universal header", format.SectionHeaders, 0, images[0].headerEnd))
	return binaries, nil
}

func openSlice(data []byte, image objfile.Extent, openOther SliceOpener) (*objfile.Binary, error) {
	if byteOrder(image.Data) != nil {
		return openThin(data, image, 0)
	}
	b, err := openOther(data, image)
	if errors.Is(err, objfile.ErrUnknownFormat) {
		return nil, errors.New("is neither Mach-O nor a static library")
	}
	return b, err
}
