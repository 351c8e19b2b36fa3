package convertcmd

import (
	"strings"
	"testing"
)

func TestOpenSaysHowToInstallSamply(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	err := new(job).openInSamply("app.json", true, nil)
	if err == nil || !strings.Contains(err.Error(), "cargo install --locked samply") {
		t.Errorf("got %v", err)
	}
}
