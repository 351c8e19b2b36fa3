package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// GoProgram compiles a small program for a target such as "linux/amd64". BINSIZE_TEST_GO names another go command.
func GoProgram(t testing.TB, target string, flags ...string) string {
	t.Helper()
	tool := os.Getenv("BINSIZE_TEST_GO")
	if tool == "" {
		tool = Tool(t, "go")
	}
	out := filepath.Join(t.TempDir(), "orchard")
	system, arch, _ := strings.Cut(target, "/")
	cmd := exec.CommandContext(t.Context(), tool, slices.Concat([]string{"build", "-trimpath", "-o", out}, flags)...)
	cmd.Dir = Path(t, "testdata/orchard")
	cmd.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0", "GOWORK=off")
	Output(t, cmd)
	return out
}
