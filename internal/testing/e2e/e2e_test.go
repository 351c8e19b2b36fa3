package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/convertcmd"
	"github.com/binsize/binsize/internal/cli/extractcmd"
	"github.com/binsize/binsize/internal/cli/querycmd"
	"github.com/binsize/binsize/internal/testing/profiletest"
	"github.com/binsize/binsize/internal/testing/testenv"
	"github.com/binsize/binsize/writer"
)

var update = flag.Bool("update", false, "rewrite the golden files in the scripts")

var commands = map[string]cli.Run{
	"binsize-query":   querycmd.Run,
	"binsize-extract": extractcmd.Run,
	"binsize-convert": convertcmd.Run,
}

func TestMain(m *testing.M) {
	// Under the race detector each command would sleep for a second as it ends.
	os.Setenv("GORACE", "atexit_sleep_ms=0 "+os.Getenv("GORACE"))
	mains := map[string]func(){}
	for name, run := range commands {
		mains[name] = func() { cli.Main(name, run) }
	}
	testscript.Main(m, mains)
}

func TestScripts(t *testing.T) {
	goVars := goEnvironment(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", testenv.Path(t, "."))
			env.Setenv("TESTDATA", testenv.Path(t, "testdata"))
			if home, err := os.UserHomeDir(); err == nil { // a script has no home in which rustup could find its toolchains
				env.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")))
			}
			env.Setenv("GORACE", os.Getenv("GORACE"))
			env.Vars = append(env.Vars, goVars...)
			env.Values[runner{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"small": small, "status": status, "sums": sums, "changes": changes, "need": need,
			"snippet": manual{t}.snippet, "follow": manual{t}.follow,
		},
	})
}

// goEnvironment lets scripts, which have no home, build with the caches of the test.
func goEnvironment(t *testing.T) (vars []string) {
	t.Helper()
	var values map[string]string
	if err := json.Unmarshal([]byte(testenv.Run(t, "go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOPROXY")), &values); err != nil {
		t.Fatal(err)
	}
	for name, value := range values {
		vars = append(vars, name+"="+value)
	}
	return vars
}

// runner is the key under which a script keeps its test.
type runner struct{}

func small(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: small PATH")
	}
	ts.Check(writer.Write(ts.MkAbs(args[0]), profiletest.Small()))
}

func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N COMMAND ...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

func sums(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 0 {
		ts.Fatalf("usage: sums")
	}
	var result struct {
		Total int64
		Rows  []struct{ Bytes int64 }
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &result))
	var sum int64
	for _, row := range result.Rows {
		sum += row.Bytes
	}
	if sum != result.Total || sum == 0 {
		ts.Fatalf("the rows add up to %d, and the total is %d", sum, result.Total)
	}
}

func changes(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 0 {
		ts.Fatalf("usage: changes")
	}
	type sizes struct{ Old, New, Delta int64 }
	var result struct {
		sizes
		Rows []sizes
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &result))
	var sum sizes
	for _, row := range result.Rows {
		sum = sizes{sum.Old + row.Old, sum.New + row.New, sum.Delta + row.Delta}
	}
	if sum != result.sizes || sum.Delta != sum.New-sum.Old || sum.Delta == 0 {
		ts.Fatalf("the rows add up to %v, and the totals are %v", sum, result.sizes)
	}
}

func need(ts *testscript.TestScript, _ bool, tools []string) {
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err == nil {
			continue
		}
		if os.Getenv("CI") == "true" {
			ts.Fatalf("%s is missing; .ci/run installs it", tool)
		}
		ts.Value(runner{}).(testscript.T).Skip(tool + " is missing")
	}
}
