package convertcmd

import (
	"io"
	"strings"
	"testing"
)

func TestOpenSaysHowToInstallSamply(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := openInSamply("app.json", io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), "cargo install --locked samply") {
		t.Errorf("got %v", err)
	}
}
