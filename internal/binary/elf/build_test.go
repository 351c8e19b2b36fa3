package elf

import "testing"

// The lengths are worked out from the gABI's description of SHT_RELR.
func TestRELRWords(t *testing.T) {
	consecutive := func(count, word uint64) (addresses []uint64) {
		for i := range count {
			addresses = append(addresses, 0x1000+i*word)
		}
		return addresses
	}
	for _, c := range []struct {
		addresses []uint64
		word      uint64
		want      int64
	}{
		{nil, 8, 0},
		{consecutive(1, 8), 8, 1},
		{consecutive(64, 8), 8, 2},
		{consecutive(65, 8), 8, 3},
		{consecutive(33, 4), 4, 3},
		{[]uint64{0, 63 * 8}, 8, 2},
		{[]uint64{0, 64 * 8, 1 << 20}, 8, 3},
	} {
		if got := relrWords(c.addresses, c.word); got != c.want {
			t.Errorf("%d addresses of %d bytes take %d words, want %d", len(c.addresses), c.word, got, c.want)
		}
	}
}
