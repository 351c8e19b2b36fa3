package locate

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/binsize/binsize/internal/debuginfo/symsrv"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// startDebuginfod serves the files in a folder, and returns once it has all the IDs.
func startDebuginfod(t *testing.T, dir string, ids ...string) string {
	t.Helper()
	tool := testenv.Tool(t, "debuginfod")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().(*net.TCPAddr)
	listener.Close()
	cmd := exec.CommandContext(t.Context(), tool, "-F", "-p", fmt.Sprint(address.Port), "-d", filepath.Join(t.TempDir(), "index"), dir)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the context's end has killed it

	url := "http://" + address.String()
	for deadline := time.Now().Add(time.Minute); len(ids) > 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("debuginfod does not serve %s", ids[0])
		}
		if response, err := http.Get(url + "/buildid/" + ids[0] + "/debuginfo"); err == nil {
			if response.Body.Close(); response.StatusCode == http.StatusOK {
				ids = ids[1:]
			}
		}
	}
	return url
}

func TestDebuginfod(t *testing.T) {
	enter(t, files{"walk": "walk", "walk.exe": "walk.exe", "served/a": "dwz.debug", "served/b": "common.debug"})
	id, shared := openFixture(t, "walk").BuildID, openFixture(t, "common.debug").BuildID
	url, cached := startDebuginfod(t, "served", id, shared), "cache/buildid/"+id+"/debuginfo"

	if o := find(t, "walk.exe", Options{Symbols: symsrv.Options{Servers: []string{url}}}); o.err != nil || o.Readers != nil || o.warnings != nil {
		t.Errorf("for a file that it lacks: got %+v", o)
	}
	online := Options{Symbols: symsrv.Options{DebuginfodURLs: []string{url}}}
	offline := Options{Symbols: symsrv.Options{DebuginfodURLs: []string{url}, Offline: true}}
	o := find(t, "walk", offline)
	if left, _ := os.ReadDir("cache"); o.Readers != nil || len(left) > 0 {
		t.Errorf("offline: got %+v", o)
	}
	find(t, "walk", online).expectWalk(t, cached)
	find(t, "walk", offline).expectWalk(t, cached)

	named := Options{Symbols: symsrv.Options{Servers: []string{url}, CacheDir: "second"}}
	find(t, "walk", named).expectWalk(t, "second/buildid/"+id+"/debuginfo")
}

func TestServerWithTheWrongFile(t *testing.T) {
	walk, stale := openFixture(t, "walk"), openFixture(t, "stale.debug")
	enter(t, files{"walk": "walk", "served/buildid/" + walk.BuildID + "/debuginfo": "stale.debug"})
	server := httptest.NewServer(http.FileServer(http.Dir("served")))
	defer server.Close()

	err := find(t, "walk", Options{Symbols: symsrv.Options{Servers: []string{server.URL}}}).err
	if _, ok := errors.AsType[*MismatchError](err); !ok {
		t.Fatalf("got %v", err)
	}
	expectMention(t, err.Error(), server.URL, walk.BuildID, stale.BuildID)

	o := find(t, "walk", Options{Symbols: symsrv.Options{DebuginfodURLs: []string{server.URL}}})
	if o.err != nil || len(o.warnings) != 1 || o.warnings[0] != err.Error() {
		t.Errorf("from a debuginfod server: got %+v", o)
	}
	if left, _ := os.ReadDir("cache"); len(left) > 0 {
		t.Errorf("the cache holds %v", left)
	}
}

func TestServerWithACutFile(t *testing.T) {
	for _, test := range []struct{ binary, suffix, fixture string }{
		{"walk", "/debuginfo", "walk.debug"}, {"walk", ".sym", "walk.sym"}, {"walk.exe", ".pdb", "program.pdb"},
	} {
		t.Run(test.fixture, func(t *testing.T) {
			enter(t, files{test.binary: test.binary})
			data := testenv.ReadFixture(t, "locate/"+test.fixture)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if !strings.HasSuffix(r.URL.Path, test.suffix) {
					w.WriteHeader(http.StatusNotFound)
				}
				_, _ = w.Write(data[:len(data)-100])
			}))
			defer server.Close()
			o := find(t, test.binary, Options{Symbols: symsrv.Options{Servers: []string{server.URL}}})
			if left, _ := os.ReadDir("cache"); o.err != nil || o.Readers != nil || len(o.warnings) != 1 || len(left) > 0 {
				t.Errorf("got %v and warnings %q; the cache holds %v", o.err, o.warnings, left)
			}
		})
	}
}

func TestPDBInACabinetOverHTTP(t *testing.T) {
	enter(t, files{"bin/walk.exe": "walk.exe", "program.pdb": "program.pdb", "served/program.pdb/DEBUGID/program.sym": "program.sym"})
	testenv.Run(t, "gcab", "-cz", expand(t, "served/program.pdb/DEBUGID/program.pd_"), "program.pdb")
	server := httptest.NewServer(http.FileServer(http.Dir("served")))
	defer server.Close()
	find(t, "bin/walk.exe", Options{Symbols: symsrv.Options{SymbolPath: "srv*" + server.URL}}).expectWalk(t, "cache/program.pdb/DEBUGID/program.pdb")
}
