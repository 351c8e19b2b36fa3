package constants

import (
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/internal/binary/objfile"
)

func TestStandaloneConstants(t *testing.T) {
	uses := func(offsets ...int) function { return function{offsets: offsets} }
	named := func(contents string) string {
		return fmt.Sprintf("constant#%08x", crc32.ChecksumIEEE([]byte(contents)))
	}
	small, large := "\x01\x02\x03\x04\x05\x06\x07\x08", strings.Repeat("\x01\x82", largeSize/2)
	pointer := func(from, to int) objfile.Metadata {
		return objfile.Metadata{Pointers: []objfile.Pointer{{From: uint64(dataAddress + from), To: uint64(dataAddress + to)}}}
	}
	for name, c := range map[string]struct {
		data      string
		meta      objfile.Metadata
		functions []function
		want      []string // for each constant: its name, "in" and its holder's index, or "of" and its user
	}{
		"small with one user": {data: small, functions: []function{uses(0)}, want: []string{"of 0"}},
		"small with two":      {data: small, functions: []function{uses(0), uses(0)}, want: []string{named(small)}},
		"large with one":      {data: large, functions: []function{uses(0)}, want: []string{named(large)}},
		"padding is not part of the name": {
			data: large + "\x00\x00\x00\x00", functions: []function{uses(0)}, want: []string{named(large)},
		},
		"a shared table holds its string, and is named by the text and not the address": {
			data: word(dataAddress+16) + small + "a message\x00", meta: pointer(0, 16),
			functions: []function{uses(0), uses(0)}, want: []string{named(`"a message"` + small), "in 0"},
		},
		"a string that is also used directly stands alone": {
			data: word(0) + small + "a message\x00", meta: pointer(0, 16),
			functions: []function{uses(0), uses(0, 16)}, want: []string{named(`"a message"` + small), `"a message"`},
		},
		"a large jump table stays with its function": {
			data: large, meta: pointer(0, codeAddress+1-dataAddress), functions: []function{uses(0)}, want: []string{"of 0"},
		},
	} {
		var got []string
		for _, k := range find(c.data, c.meta, c.functions...).Constants {
			switch {
			case k.Standalone:
				got = append(got, k.Name+k.Text)
			case k.Holder != None:
				got = append(got, fmt.Sprint("in ", k.Holder))
			default:
				got = append(got, fmt.Sprint("of ", k.User))
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
