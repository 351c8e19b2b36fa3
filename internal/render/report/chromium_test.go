//go:build unix

package report_test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// browser drives headless Chromium over a pipe, with the DevTools protocol.
type browser struct {
	page
	commands *os.File
	pipe     *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	context  any      // the frame to evaluate in, or nil for the top one
	problems []string // errors, console messages and requests for anything but the page
}

func startChromium(t testing.TB) *browser {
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
		"--disable-features=IsolateSandboxedIframes", // so that this session can see into one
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

	b := &browser{commands: commands, pipe: replies, replies: bufio.NewReader(replies)}
	b.page = page{t: t, eval: b.evaluate}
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
		_ = b.pipe.SetReadDeadline(time.Now().Add(patience))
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
			if !strings.HasPrefix(url, "data:") && (!strings.HasPrefix(url, "file:") || !strings.HasSuffix(url, ".html")) {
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

func (b *browser) evaluate(expression string) any {
	b.t.Helper()
	params := object{"expression": expression, "returnByValue": true, "awaitPromise": true}
	if b.context != nil {
		params["contextId"] = b.context
	}
	return b.call("Runtime.evaluate", params)["result"].(object)["value"]
}

// navigate opens a file. The test fails if the page reports an error or asks for another file.
func (b *browser) navigate(t testing.TB, path string) {
	t.Helper()
	b.t, b.problems, b.context = t, nil, nil
	b.call("Page.navigate", object{"url": "file://" + path})
	b.want("document.readyState === 'complete' && decodeURI(location.pathname)", path)
	t.Cleanup(func() {
		b.eval("0") // a round trip collects the events so far
		if len(b.problems) > 0 {
			t.Errorf("the browser reported %s", b.problems)
		}
	})
}

func (b *browser) openFile(t testing.TB, path string) *page {
	t.Helper()
	b.navigate(t, path)
	b.want(isDrawn, true)
	return &b.page
}

// openInFrame shows a file as CI systems show an artifact. The page then has no origin, and so no storage.
func (b *browser) openInFrame(t testing.TB, path string) *page {
	t.Helper()
	outer := filepath.Join(filepath.Dir(path), "frame.html")
	testenv.Must(t, os.WriteFile(outer, []byte(`<!doctype html><iframe sandbox="allow-scripts" width=1200 height=900 src="report.html"></iframe>`), 0o666))
	b.navigate(t, outer)
	frame := b.call("Page.getFrameTree", nil)["frameTree"].(object)["childFrames"].([]any)[0].(object)["frame"].(object)
	b.context = b.call("Page.createIsolatedWorld", object{"frameId": frame["id"]})["executionContextId"]
	b.want("origin", "null")
	b.want(isDrawn, true)
	return &b.page
}

func (b *browser) open(t *testing.T, p *format.Profile, opts convert.Options) {
	t.Helper()
	b.openFile(t, writeReport(t, p, opts))
}

// point moves the mouse to just inside an element's corner, and may click there.
func (b *browser) point(element string, click bool) {
	b.t.Helper()
	at, ok := b.eval("(e => (e.scrollIntoView({block: 'nearest'}), e.getBoundingClientRect().toJSON()))(" + element + ")").(object)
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
