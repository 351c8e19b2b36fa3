//go:build unix

package report_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// firefox drives headless Firefox with the Marionette protocol, in which each message is a length, a colon and JSON.
type firefox struct {
	page
	connection net.Conn
	replies    *bufio.Reader
}

// firefoxSettings let Firefox choose a free port, and keep it from looking up any host.
const firefoxSettings = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

func startFirefox(t *testing.T) *firefox {
	t.Helper()
	program := testenv.Tool(t, "firefox-esr")
	home, err := os.MkdirTemp("", "firefox") //nolint:usetesting // its helpers may write here a moment after it ends
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(filepath.Join(home, "user.js"), []byte(firefoxSettings), 0o666))
	cmd := exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", home)
	cmd.Env = append(os.Environ(), "HOME="+home)
	testenv.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		os.RemoveAll(home)
	})

	var port []byte
	for start := time.Now(); len(port) == 0; time.Sleep(100 * time.Millisecond) {
		port, err = os.ReadFile(filepath.Join(home, "MarionetteActivePort"))
		if time.Since(start) > patience {
			t.Fatalf("Firefox has not started: %v", err)
		}
	}
	connection, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
	testenv.Must(t, err)
	t.Cleanup(func() { connection.Close() })

	f := &firefox{connection: connection, replies: bufio.NewReader(connection)}
	f.page = page{t: t, eval: func(expression string) any {
		return f.call("WebDriver:ExecuteScript", object{"script": "return " + expression, "args": []any{}})["value"]
	}}
	f.receive(new(object)) // a greeting
	f.call("WebDriver:NewSession", object{})
	return f
}

func (f *firefox) receive(into any) {
	f.t.Helper()
	_ = f.connection.SetReadDeadline(time.Now().Add(patience))
	var length int64
	_, err := fmt.Fscanf(f.replies, "%d:", &length)
	testenv.Must(f.t, err)
	message := make([]byte, length)
	_, err = io.ReadFull(f.replies, message)
	testenv.Must(f.t, err)
	testenv.Must(f.t, json.Unmarshal(message, into))
}

func (f *firefox) call(command string, params object) object {
	f.t.Helper()
	request, err := json.Marshal([]any{0, 1, command, params})
	testenv.Must(f.t, err)
	_, err = fmt.Fprintf(f.connection, "%d:%s", len(request), request)
	testenv.Must(f.t, err)
	var failure, result object
	f.receive(&[]any{new(int), new(int), &failure, &result})
	if failure != nil {
		f.t.Fatalf("%s %v: %v", command, params, failure["message"])
	}
	return result
}

func (f *firefox) openFile(t testing.TB, path string) *page {
	t.Helper()
	f.t = t
	f.call("WebDriver:Navigate", object{"url": "file://" + path})
	f.want(isDrawn, true)
	return &f.page
}
