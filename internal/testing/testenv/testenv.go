// Package testenv has what the tests of all packages need: fixtures, outside tools and common checks.
package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// startDir is taken before any test can change the working folder.
var startDir, _ = os.Getwd()

// No test may reach the symbol servers of whoever runs it, or build its inputs with flags such as -race.
func init() {
	os.Unsetenv("GOFLAGS")
	os.Unsetenv("DEBUGINFOD_URLS")
	os.Unsetenv("_NT_SYMBOL_PATH")
}

// Path returns the absolute form of a slash-separated path below the module's root.
func Path(t testing.TB, name string) string {
	t.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, filepath.FromSlash(name))
		}
	}
	t.Fatalf("no go.mod above %s", startDir)
	return ""
}

// Fixture returns the path of a file below the module's testdata folder.
func Fixture(t testing.TB, name string) string {
	t.Helper()
	return Path(t, "testdata/"+name)
}

// ReadFixture returns the contents of a file below the module's testdata folder.
func ReadFixture(t testing.TB, name string) []byte {
	t.Helper()
	return ReadFile(t, Fixture(t, name))
}

// Missing skips a test for want of something outside Go, or fails it if CI is "true".
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is missing; .ci/run installs it", what)
	}
	t.Skipf("%s is missing", what)
}

// Tool returns the path of a program, preferring Debian's name for LLVM 19's.
func Tool(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{name + "-19", name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, name)
	return ""
}

// Python returns the path of a python3 that can import the given modules.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	python := Tool(t, "python3")
	for _, module := range modules {
		const probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
		if exec.CommandContext(t.Context(), python, "-c", probe, module).Run() != nil {
			Missing(t, "the Python package "+module)
		}
	}
	return python
}

// Linux skips a test that builds or inspects programs for the host, unless that is x86-64 Linux.
func Linux(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("needs x86-64 Linux")
	}
}

// Race reports whether the race detector is on.
func Race() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Run runs a tool and returns its standard output.
func Run(t testing.TB, tool string, args ...string) string {
	t.Helper()
	return RunIn(t, "", tool, args...)
}

// RunIn is [Run] in a folder.
func RunIn(t testing.TB, dir, tool string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Tool(t, tool), args...)
	cmd.Dir = dir
	return Output(t, cmd)
}

// DuckDB answers a query on the views of a profile or an archive, in a style such as "-csv".
func DuckDB(t testing.TB, dir, style, query string) string {
	t.Helper()
	return RunIn(t, dir, "duckdb", "-bail", "-init", "views.sql", style, "-noheader", "-c", query)
}

// Output runs a prepared command and returns its standard output.
func Output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(cmd.Args, " "), err, out, &stderr)
	}
	return string(out)
}
