//go:build unix

package report_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/binsize/binsize/internal/testing/testenv"
)

// browser drives headless Chromium over a pipe, with the DevTools protocol.
type browser struct {
	t        *testing.T
	commands *os.File
	pipe     *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	problems []string // errors, console messages and requests for anything but the page
}

type object = map[string]any

func startBrowser(t *testing.T) *browser {
	t.Helper()
	chromium := testenv.Tool(t, "chromium")
	theirIn, commands, err := os.Pipe()
	testenv.Must(t, err)
	replies, theirOut, err := os.Pipe()
	testenv.Must(t, err)
	home, err := os.MkdirTemp("", "chromium") //nolint:usetesting // its helpers may write here a moment after it ends
	testenv.Must(t, err)
	cmd := exec.Command(chromium, "--headless", "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server",
		"--force-prefers-reduced-motion", "--window-size=1280,1400", "--user-data-dir="+home, "about:blank")
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	testenv.Must(t, cmd.Start())
	theirIn.Close()
	theirOut.Close()
	t.Cleanup(func() {
		commands.Close() // which ends it
		replies.Close()
		defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
		os.RemoveAll(home)
	})

	b := &browser{t: t, commands: commands, pipe: replies, replies: bufio.NewReader(replies)}
	target := b.call("Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = b.call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"].(string)
	for _, domain := range []string{"Runtime", "Log", "Network", "Page"} {
		b.call(domain+".enable", nil)
	}
	return b
}

func (b *browser) call(method string, params object) object {
	b.t.Helper()
	b.lastID++
	request, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  object `json:"params,omitempty"`
		Session string `json:"sessionId,omitempty"`
	}{b.lastID, method, params, b.session})
	testenv.Must(b.t, err)
	_, err = b.commands.Write(append(request, 0))
	testenv.Must(b.t, err)
	for {
		_ = b.pipe.SetReadDeadline(time.Now().Add(2 * time.Minute))
		line, err := b.replies.ReadBytes(0)
		testenv.Must(b.t, err)
		var reply struct {
			ID            int
			Method        string
			Result, Error object
			Params        struct{ Request struct{ URL string } }
		}
		testenv.Must(b.t, json.Unmarshal(line[:len(line)-1], &reply))
		switch url := reply.Params.Request.URL; reply.Method {
		case "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening":
			b.problems = append(b.problems, string(line))
		case "Network.requestWillBeSent":
			if !strings.HasPrefix(url, "data:") && (!strings.HasPrefix(url, "file:") || !strings.HasSuffix(url, "/report.html")) {
				b.problems = append(b.problems, "request for "+url)
			}
		}
		if reply.ID == b.lastID {
			if reply.Error != nil {
				b.t.Fatalf("%s: %v", method, reply.Error)
			}
			return reply.Result
		}
	}
}

func (b *browser) eval(expression string) any {
	b.t.Helper()
	return b.call("Runtime.evaluate", object{"expression": expression, "returnByValue": true})["result"].(object)["value"]
}

// want waits until an expression has a value.
func (b *browser) want(expression string, want any) {
	b.t.Helper()
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		got := b.eval(expression)
		if fmt.Sprint(got) == fmt.Sprint(want) {
			return
		}
		if time.Since(start) > 20*time.Second {
			b.t.Fatalf("%s\n got %v\nwant %v\n%s", expression, got, want, b.problems)
		}
	}
}

// wantTexts waits until the elements that a selector finds have these texts.
func (b *browser) wantTexts(selector string, texts ...string) {
	b.t.Helper()
	b.want(fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent).join('|')", selector), strings.Join(texts, "|"))
}

// find returns an expression for the first element of a selector whose text starts in some way.
func find(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.textContent.startsWith(%q))", selector, text)
}

// point moves the mouse to just inside an element's corner, and may click there.
func (b *browser) point(element string, click bool) {
	b.t.Helper()
	at, ok := b.eval("(" + element + ").getBoundingClientRect().toJSON()").(object)
	if !ok || at["x"] == nil {
		b.t.Fatalf("there is no %s", element)
	}
	for _, kind := range []string{"mouseMoved", "mousePressed", "mouseReleased"} {
		if kind == "mouseMoved" || click {
			x, y := at["x"].(float64)+8, at["y"].(float64)+8
			b.call("Input.dispatchMouseEvent", object{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})
		}
	}
}

func (b *browser) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.call("Input.dispatchKeyEvent", object{"type": "keyDown", "key": key})
		b.call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key})
	}
}
