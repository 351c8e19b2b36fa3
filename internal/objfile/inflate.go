package objfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	// maxInflation is just above the most that deflate can achieve. Debug info shrinks about fivefold.
	maxInflation = 1100
	// inflateStep is how much is inflated before readers hear of it.
	inflateStep = 1 << 20
)

func openZlib(data []byte) (io.ReadCloser, error) { return zlib.NewReader(bytes.NewReader(data)) }

func openZstd(data []byte) (io.ReadCloser, error) {
	d, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return d.IOReadCloser(), nil
}

// gnuCompressed returns a .zdebug section: "ZLIB", a big-endian size and a zlib
// stream. Without that header the section is stored as it is.
func gnuCompressed(data []byte) DebugSection {
	if len(data) < 12 || string(data[:4]) != "ZLIB" {
		return Stored(data)
	}
	return compressed(data[12:], binary.BigEndian.Uint64(data[4:]), openZlib)
}

func compressed(data []byte, size uint64, open func([]byte) (io.ReadCloser, error)) DebugSection {
	if size > maxInflation*uint64(len(data)) || size > math.MaxInt {
		return unreadable(fmt.Errorf("%d bytes claim to inflate to %d, over the limit of %d times", len(data), size, maxInflation))
	}
	return DebugSection{Size: int64(size), Load: func(ready func([]byte)) ([]byte, error) {
		r, err := open(data)
		if err != nil {
			return nil, fmt.Errorf("inflating: %w", err)
		}
		defer r.Close()
		out := make([]byte, size)
		for done := 0; done < len(out); {
			n, err := io.ReadFull(r, out[done:min(len(out), done+inflateStep)])
			if done += n; err != nil {
				return nil, fmt.Errorf("inflating at %#x: %w", done, err)
			}
			if ready != nil {
				ready(out[:done])
			}
		}
		// Reading on to the end checks the checksum.
		if _, err := r.Read(make([]byte, 1)); err != nil && err != io.EOF {
			return nil, fmt.Errorf("inflating: %w", err)
		}
		return out, nil
	}}
}

func unreadable(err error) DebugSection {
	return DebugSection{Load: func(func([]byte)) ([]byte, error) { return nil, err }}
}
