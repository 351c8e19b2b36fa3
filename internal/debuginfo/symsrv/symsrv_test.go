package symsrv

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/testenv"
)

const (
	guid     = "0123456789ABCDEF0123456789ABCDEF"
	pdbName  = "xul.pdb/" + guid + "1/xul.pdb"
	contents = "the debug info of this very build"
)

var (
	dll = Module{Name: "xul.dll", Convention: objfile.MicrosoftConvention, PDBName: "xul.pdb", DebugID: guid + "1"}
	elf = Module{Name: "libc++ 1.so", Convention: objfile.GNUConvention, BuildID: "abcdef01", DebugID: guid + "0"}
)

func check(data []byte) error {
	if string(data) != contents {
		return errors.New("is from another build")
	}
	return nil
}

// site is a loopback server that notes what it is asked for.
type site struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
}

// serve answers for one name, with the number of the request for it, and 404 for all else.
func serve(t *testing.T, name string, answer func(w http.ResponseWriter, r *http.Request, attempt int)) *site {
	s, attempt := &site{}, 0
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.asked = append(s.asked, r.RequestURI)
		if r.URL.Path == "/"+name {
			attempt++
		}
		n := attempt
		s.mu.Unlock()
		if r.URL.Path == "/"+name {
			answer(w, r, n)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

func send(body string) func(http.ResponseWriter, *http.Request, int) {
	return func(w http.ResponseWriter, _ *http.Request, _ int) { _, _ = io.WriteString(w, body) }
}

func status(code int) func(http.ResponseWriter, *http.Request, int) {
	return func(w http.ResponseWriter, _ *http.Request, _ int) { w.WriteHeader(code) }
}

func sendHalf(w http.ResponseWriter, _ *http.Request, _ int) {
	w.Header().Set("Content-Length", fmt.Sprint(len(contents)))
	_, _ = io.WriteString(w, contents[:10])
	w.(http.Flusher).Flush()
}

func newClient(t *testing.T, opts Options) *Client {
	t.Helper()
	opts.CacheDir = filepath.Join(t.TempDir(), "cache")
	c, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	c.backoff = time.Millisecond
	return c
}

// cached lists the files and the empty folders in and beside the cache.
func cached(t *testing.T, c *Client) (names []string) {
	t.Helper()
	err := filepath.WalkDir(filepath.Dir(string(c.cache)), func(path string, _ fs.DirEntry, err error) error {
		name, _ := filepath.Rel(string(c.cache), path)
		if entries, _ := os.ReadDir(path); len(entries) == 0 && name != "." && name != ".." {
			names = append(names, filepath.ToSlash(name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, filepath.FromSlash(name))
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

func expectFound(t *testing.T, r Result) {
	t.Helper()
	if data, err := os.ReadFile(r.Path); err != nil || string(data) != contents || len(r.Problems) > 0 {
		t.Fatalf("found %q (%v); tried %q; problems %q", data, err, r.Tried, r.Problems)
	}
}

func TestFailuresLeaveAMessageAndACleanCache(t *testing.T) {
	for name, test := range map[string]struct {
		answer   func(http.ResponseWriter, *http.Request, int)
		message  string
		attempts int
	}{
		"404": {status(404), "", 1},
		"401": {status(401), "the server answered 401 Unauthorized", 1},
		"500": {status(500), "the server answered 500 Internal Server Error (tried 3 times)", 3},
		"stall before the headers": {func(_ http.ResponseWriter, r *http.Request, _ int) {
			<-r.Context().Done()
		}, "timed out: the server sent nothing for 300ms (tried 3 times)", 3},
		"stall in the body": {func(w http.ResponseWriter, r *http.Request, _ int) {
			sendHalf(w, r, 0)
			<-r.Context().Done()
		}, "timed out: the server sent nothing for 300ms (tried 3 times)", 3},
		"cut body":     {sendHalf, "the download was cut off after 10 bytes (tried 3 times)", 3},
		"cut gzip":     {send(testenv.Gzipped(contents)[:20]), "unexpected EOF", 1},
		"cut cabinet":  {send("MSCF...."), "cabinet: at 0x10: data ends too soon", 1},
		"empty body":   {send(""), "file is empty", 1},
		"another file": {send("<html>"), "is from another build", 1},
		"redirect loop": {func(w http.ResponseWriter, r *http.Request, _ int) {
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		}, "too many redirects", maxRedirects},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, pdbName, test.answer)
			c := newClient(t, Options{Servers: []string{s.URL}})
			if strings.HasPrefix(name, "stall") {
				c.timeout = 300 * time.Millisecond
			}
			r := c.Find(t.Context(), dll, check)
			want := "[]"
			if test.message != "" {
				want = "[" + s.URL + "/" + pdbName + ": " + test.message + "]"
			}
			testenv.Equal(t, "problems", fmt.Sprint(r.Problems), want)
			testenv.Equal(t, "path", r.Path, "")
			testenv.Equal(t, "cache", cached(t, c), []string(nil))
			others := func(uri string) bool { return uri != "/"+pdbName }
			testenv.Equal(t, "attempts", len(slices.DeleteFunc(s.requests(), others)), test.attempts)
		})
	}
}

func TestDownloads(t *testing.T) {
	storage := serve(t, "blob", send(contents))
	for name, answer := range map[string]func(http.ResponseWriter, *http.Request, int){
		"plain": send(contents),
		"redirect": func(w http.ResponseWriter, r *http.Request, _ int) {
			http.Redirect(w, r, storage.URL+"/blob", http.StatusFound)
		},
		"gzip encoding": func(w http.ResponseWriter, r *http.Request, _ int) {
			w.Header().Set("Content-Encoding", "gzip")
			send(testenv.Gzipped(contents))(w, r, 0)
		},
		"third time": func(w http.ResponseWriter, r *http.Request, attempt int) {
			[]func(http.ResponseWriter, *http.Request, int){status(503), sendHalf, send(contents)}[attempt-1](w, r, 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, pdbName, answer)
			var progress string
			c := newClient(t, Options{Servers: []string{s.URL}, Progress: func(what string, done, total int64) {
				progress = fmt.Sprint(what, " ", done > 0 && done == total)
			}})
			expectFound(t, c.Find(t.Context(), dll, check))
			testenv.Equal(t, "cache", cached(t, c), []string{pdbName})
			testenv.Equal(t, "last progress", progress, "xul.pdb true")

			before := s.requests()
			expectFound(t, c.Find(t.Context(), dll, check))
			testenv.Equal(t, "requests after a second search", s.requests(), before)
		})
	}
}

func TestLayouts(t *testing.T) {
	aged := dll
	aged.DebugID = guid + "a"
	for _, test := range []struct {
		module Module
		want   []string
	}{
		{dll, []string{
			"/s/" + pdbName, "/s/xul.pdb/id1/xul.pdb", "/s/xul.pdb/ID1/xul.pd_", "/s/xul.pdb/id1/xul.pd_", "/s/index2.txt",
			"/s/xul.pdb/ID1/xul.sym", "/s/xul.pdb/ID1/xul.sym.gz",
		}},
		{aged, []string{
			"/s/xul.pdb/IDa/xul.pdb", "/s/xul.pdb/IDA/xul.pdb", "/s/xul.pdb/ida/xul.pdb",
			"/s/xul.pdb/IDa/xul.pd_", "/s/xul.pdb/IDA/xul.pd_", "/s/xul.pdb/ida/xul.pd_", "/s/index2.txt",
			"/s/xul.pdb/IDa/xul.sym", "/s/xul.pdb/IDA/xul.sym", "/s/xul.pdb/IDa/xul.sym.gz", "/s/xul.pdb/IDA/xul.sym.gz",
		}},
		{elf, []string{
			"/s/buildid/abcdef01/debuginfo", "/s/_.debug/elf-buildid-sym-abcdef0100000000000000000000000000000000/_.debug",
			"/s/libc%2B%2B%201.so/ID0/libc%2B%2B%201.so.dbg.gz",
			"/s/libc%2B%2B%201.so/ID0/libc%2B%2B%201.so.sym", "/s/libc%2B%2B%201.so/ID0/libc%2B%2B%201.so.sym.gz",
		}},
		{Module{Name: "XUL", Convention: objfile.AppleConvention, BuildID: "ab12", DebugID: guid + "0"}, []string{
			"/s/_.dwarf/mach-uuid-sym-ab12/_.dwarf", "/s/XUL/ID0/XUL.sym", "/s/XUL/ID0/XUL.sym.gz",
		}},
	} {
		s := serve(t, "", nil)
		r := newClient(t, Options{Servers: []string{s.URL + "/s/"}}).Find(t.Context(), test.module, check)
		for i, uri := range test.want {
			test.want[i] = strings.NewReplacer("/ID", "/"+guid, "/id", "/"+strings.ToLower(guid)).Replace(uri)
		}
		testenv.Equal(t, "requests", s.requests(), test.want)
		testenv.Equal(t, "tried", r.Tried, []string{s.URL + "/s"})
	}
}

func TestCabinets(t *testing.T) {
	folder := t.TempDir()
	cabinet := write(t, folder, strings.TrimSuffix(pdbName, "b")+"_", "")
	testenv.Run(t, "gcab", "-cnz", cabinet, write(t, t.TempDir(), "xul.pdb", contents))
	s := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer s.Close()
	for _, location := range []string{s.URL, folder} {
		c := newClient(t, Options{Servers: []string{location}})
		expectFound(t, c.Find(t.Context(), dll, check))
		testenv.Equal(t, "cache", cached(t, c), []string{pdbName})
	}
}

func TestFoldersAreReadInPlace(t *testing.T) {
	for _, name := range []string{pdbName, "xul.pdb/" + guid + "1/xul.sym", "xu/" + pdbName} {
		folder := t.TempDir()
		path := write(t, folder, name, contents)
		if strings.HasPrefix(name, "xu/") {
			write(t, folder, "index2.txt", "")
		}
		for _, location := range []string{folder, "file:///" + strings.TrimPrefix(filepath.ToSlash(folder), "/")} {
			c := newClient(t, Options{Servers: []string{location}, Offline: true})
			testenv.Equal(t, "path", c.Find(t.Context(), dll, check).Path, path)
			testenv.Equal(t, "cache", cached(t, c), []string(nil))
		}
	}
}

func TestLaterServersAreAskedAfterAFailure(t *testing.T) {
	down, stale, good := serve(t, pdbName, sendHalf), serve(t, pdbName, send("old")), serve(t, pdbName, send(contents))
	r := newClient(t, Options{Servers: []string{down.URL, stale.URL, good.URL}}).Find(t.Context(), dll, check)
	if r.Path == "" || len(r.Problems) != 2 {
		t.Errorf("got %+v, want the file and two problems", r)
	}
	testenv.Equal(t, "requests to the server that broke off", down.requests(), slices.Repeat([]string{"/" + pdbName}, attempts))
}

func TestObjectStoreThatForbidsWhatItLacks(t *testing.T) {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, ".dbg.gz") {
			w.WriteHeader(http.StatusForbidden)
		}
		send(testenv.Gzipped(contents))(w, r, 0)
	}))
	defer s.Close()
	c := newClient(t, Options{Servers: []string{s.URL}})
	expectFound(t, c.Find(t.Context(), elf, check))
	testenv.Equal(t, "cache", cached(t, c), []string{"libc++ 1.so/" + guid + "0/libc++ 1.so.dbg"})
	testenv.Equal(t, "problems with a file that it lacks", len(c.Find(t.Context(), dll, check).Problems), 1)
}

func TestSymbolPathAndDebuginfodURLs(t *testing.T) {
	microsoft, debuginfod := serve(t, "", nil), serve(t, "buildid/abcdef01/debuginfo", send(contents))
	flat, store := t.TempDir(), t.TempDir()
	c := newClient(t, Options{
		SymbolPath:     "cache*;SRV*" + store + "*" + microsoft.URL + ";symsrv*symsrv.dll*" + microsoft.URL + "/b; " + flat,
		DebuginfodURLs: []string{"ima:ignore", strings.TrimPrefix(debuginfod.URL, "http://") + "/"},
	})

	path := write(t, flat, "xul.pdb", contents)
	testenv.Equal(t, "path", c.Find(t.Context(), dll, check).Path, path)
	path = write(t, store, pdbName, contents)
	testenv.Equal(t, "path", c.Find(t.Context(), dll, check).Path, path)
	expectFound(t, c.Find(t.Context(), elf, check))

	packed := strings.TrimSuffix(pdbName, "b") + "_"
	var want []string
	for _, root := range []string{"/", "/b/"} {
		want = append(want, root+pdbName, root+strings.ToLower(pdbName), root+packed, root+strings.ToLower(packed), root+"index2.txt")
	}
	testenv.Equal(t, "requests for PDBs", microsoft.requests(), want)
	testenv.Equal(t, "requests by build ID", debuginfod.requests(), []string{"/buildid/abcdef01/debuginfo"})
}

func TestOffline(t *testing.T) {
	s := serve(t, pdbName, send(contents))
	c := newClient(t, Options{Servers: []string{s.URL}, SymbolPath: "srv*" + s.URL, DebuginfodURLs: []string{s.URL}, Offline: true})
	testenv.Equal(t, "paths", c.Find(t.Context(), dll, check).Path+c.Find(t.Context(), elf, check).Path, "")
	write(t, string(c.cache), pdbName, contents)
	expectFound(t, c.Find(t.Context(), dll, check))
	testenv.Equal(t, "requests", s.requests(), []string(nil))
}

func TestCacheHeals(t *testing.T) {
	c := newClient(t, Options{Servers: []string{serve(t, pdbName, send(contents)).URL}})
	write(t, string(c.cache), pdbName, "damaged")
	expectFound(t, c.Find(t.Context(), dll, check))
	testenv.Equal(t, "cache", cached(t, c), []string{pdbName})
}

func TestNamesStayInsideTheServerAndTheCache(t *testing.T) {
	other := serve(t, "", nil)
	var asked []string
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.URL.Path+r.URL.RawQuery)
		send(contents)(w, r, 0)
	}))
	defer s.Close()
	for name, want := range map[string]string{
		"..": "", ".": "", ". .": "", "a/..": "", "C:a.pdb": "", "a\r\nb.pdb": "", "a\x00.pdb": "", "\xff.pdb": "",
		"../../a.pdb": "a.pdb", `..\..\a.pdb`: "a.pdb", other.URL + "/a.pdb": "a.pdb",
		"%2e%2e%2fa.pdb": "%2e%2e%2fa.pdb", "@a#b.pdb": "@a#b.pdb",
	} {
		c, m := newClient(t, Options{Servers: []string{s.URL + "/s"}}), dll
		m.PDBName, asked = name, nil
		c.Find(t.Context(), m, check)
		var files, requests []string
		if want != "" {
			files = []string{want + "/" + m.DebugID + "/" + want}
			requests = []string{"/s/" + files[0]}
		}
		testenv.Equal(t, fmt.Sprintf("requests for %q", name), asked, requests)
		testenv.Equal(t, fmt.Sprintf("cache for %q", name), cached(t, c), files)
	}
	testenv.Equal(t, "requests to another host", other.requests(), []string(nil))
	testenv.Equal(t, "files for IDs that are paths", len(filesOf(Module{Name: "a", Convention: objfile.GNUConvention, BuildID: "a/../b", DebugID: "../0"})), 0)
}

func TestSecretsAreSentButNotShown(t *testing.T) {
	s := serve(t, pdbName, func(w http.ResponseWriter, r *http.Request, _ int) {
		if _, password, _ := r.BasicAuth(); password != "secret" || r.URL.RawQuery != "token=secret" {
			t.Errorf("got password %q and query %q", password, r.URL.RawQuery)
		}
		http.Redirect(w, r, r.RequestURI, http.StatusFound)
	})
	r := newClient(t, Options{Servers: []string{strings.Replace(s.URL, "//", "//me:secret@", 1) + "?token=secret"}}).Find(t.Context(), dll, check)
	if shown := fmt.Sprint(r); len(r.Problems) != 1 || strings.Contains(shown, "secret") {
		t.Errorf("got %s", shown)
	}
}

func TestNoRedirectFromHTTPSToHTTP(t *testing.T) {
	plain := serve(t, pdbName, send(contents))
	secure := httptest.NewTLSServer(http.RedirectHandler(plain.URL+"/"+pdbName, http.StatusFound))
	defer secure.Close()
	c := newClient(t, Options{Servers: []string{secure.URL}})
	c.transport = secure.Client().Transport
	if r := c.Find(t.Context(), dll, check); len(r.Problems) != 1 || !errors.Is(r.Problems[0], errDowngrade) || len(plain.requests()) > 0 {
		t.Errorf("got %+v after requests for %q", r, plain.requests())
	}
}

func TestBadAddresses(t *testing.T) {
	for location, want := range map[string]string{
		"symbols.example":    "no such folder; a URL starts with https://",
		"ftp://127.0.0.1/":   "not an http, https or file URL",
		"http://127.0.0.1:x": "URL is malformed",
	} {
		if _, err := New(Options{Servers: []string{location}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", location, err, want)
		}
	}
}
