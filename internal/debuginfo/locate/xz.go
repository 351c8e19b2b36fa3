package locate

import (
	"fmt"
	"io"

	"github.com/binsize/binsize/internal/base/decompress"
)

// unxz inflates a table of symbols.
func unxz(packed []byte) ([]byte, error) {
	r, err := decompress.XZ(packed)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	// Symbol tables shrink about tenfold; page-aligned padding shrinks to nothing.
	limit := 16<<20 + 200*int64(len(packed))
	data, err := io.ReadAll(io.LimitReader(r, limit))
	if int64(len(data)) == limit {
		return nil, fmt.Errorf("inflates beyond the limit of %d bytes for a section of its size", limit)
	}
	return data, err
}
