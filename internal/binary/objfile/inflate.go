package objfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"

	"github.com/binsize/binsize/internal/base/inflate"
	"github.com/binsize/binsize/internal/base/memory"
)

// maxInflation is just above the most that deflate can achieve. Debug info shrinks about fivefold.
const maxInflation = 1100

// inflater returns the size bytes that data inflates to. See [DebugSection.Load] for ready.
type inflater func(data []byte, size int, ready func(prefix []byte)) ([]byte, error)

// InflateZstd decompresses a section that is compressed with Zstandard.
func InflateZstd(data []byte, size int, ready func([]byte)) ([]byte, error) {
	const step = 1 << 20
	const longWindow = 1 << 27 // the window of zstd --long
	r, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(max(uint64(size), longWindow)))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	out := memory.Zeros[byte](size)
	for done := 0; done < size; done += step {
		if _, err := io.ReadFull(r, out[done:min(size, done+step)]); err != nil {
			return nil, err
		}
		if ready != nil {
			ready(out[:min(size, done+step)])
		}
	}
	return out, nil
}

// gnuCompressed returns a .zdebug section: "ZLIB", a big-endian size and a zlib
// stream. Without that header the section is stored as it is.
func gnuCompressed(data []byte) DebugSection {
	if len(data) < 12 || string(data[:4]) != "ZLIB" {
		return Stored(data)
	}
	return Compressed(data[12:], binary.BigEndian.Uint64(data[4:]), inflate.Zlib)
}

// Compressed returns a debug section that inflates to size bytes when it is loaded.
func Compressed(data []byte, size uint64, expand inflater) DebugSection {
	if size > maxInflation*uint64(len(data)) || size > math.MaxInt/2 {
		return Unreadable(fmt.Errorf("%d bytes claim to inflate to %d, over the limit of %d times", len(data), size, maxInflation))
	}
	return DebugSection{Size: int64(size), Load: func(ready func([]byte)) ([]byte, error) {
		out, err := expand(data, int(size), ready)
		if err != nil {
			return nil, fmt.Errorf("inflating: %w", err)
		}
		return out, nil
	}}
}

// Unreadable returns a debug section that fails with err when it is loaded.
func Unreadable(err error) DebugSection {
	return DebugSection{Load: func(func([]byte)) ([]byte, error) { return nil, err }}
}
