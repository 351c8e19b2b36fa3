package locate

import (
	"bytes"
	"fmt"
	"os/exec"
	"testing"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// Android's build packs symbols with these flags.
func TestXZOfManyBlocks(t *testing.T) {
	var want []byte
	for i := uint32(0); len(want) < 3<<20; i++ {
		want = fmt.Appendf(want, "_ZN7android6Parcel5write%xEv\x00", i*2654435761)
	}
	pack := exec.CommandContext(t.Context(), testenv.Tool(t, "xz"), "--block-size=64k", "--threads=0")
	pack.Stdin = bytes.NewReader(want)
	if got, err := unxz([]byte(testenv.Output(t, pack))); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d of %d bytes: %v", len(got), len(want), err)
	}
}
