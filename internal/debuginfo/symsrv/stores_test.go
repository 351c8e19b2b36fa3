package symsrv

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/testing/testenv"
)

const buildIDName = "buildid/abcdef01/debuginfo"

func TestStoreConventions(t *testing.T) {
	mixedCase := dll
	mixedCase.PDBName = "Xul.PDB"
	library := elf
	library.Name, library.Soname = "libz.so.1.3", "libz.so.1"
	mingw := Module{Convention: objfile.MicrosoftConvention, Name: "app.exe", DebugID: guid + "0", CodeID: "5F0000003000"}
	for name, test := range map[string]struct {
		module  Module
		key     string
		twoTier bool
	}{
		"lower case":           {mixedCase, strings.ToLower(pdbName), false},
		"two tiers":            {mixedCase, "Xu/Xul.PDB/" + guid + "1/Xul.PDB", true},
		"lower-case two tiers": {mixedCase, "xu/" + strings.ToLower(pdbName), true},
		"SONAME":               {library, "libz.so.1/" + guid + "0/libz.so.1.sym", false},
		"zero ID":              {mingw, "app.exe/000000000000000000000000000000000/app.sym", false},
		"code ID":              {mingw, "app.exe/5F0000003000/app.sym", false},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			write(t, folder, test.key, contents)
			if test.twoTier {
				write(t, folder, "index2.txt", "")
			}
			s := httptest.NewServer(http.FileServer(http.Dir(folder)))
			defer s.Close()
			for _, location := range []string{s.URL, folder} {
				expectFound(t, newClient(t, Options{Servers: []string{location}}).Find(t.Context(), test.module, check))
			}
		})
	}
}

func TestHeadersGoOnlyToDebuginfodServers(t *testing.T) {
	expectToken := func(r *http.Request, want string) {
		if got := r.Header.Get("X-Token"); got != want {
			t.Errorf("%s%s got the token %q, want %q", r.Host, r.URL, got, want)
		}
	}
	storage := serve(t, "blob", func(w http.ResponseWriter, r *http.Request, _ int) {
		expectToken(r, "")
		send(contents)(w, r, 0)
	})
	debuginfod := serve(t, buildIDName, func(w http.ResponseWriter, r *http.Request, attempt int) {
		expectToken(r, "secret")
		if attempt == 1 {
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		} else {
			http.Redirect(w, r, storage.URL+"/blob", http.StatusFound)
		}
	})
	other := serve(t, buildIDName, func(w http.ResponseWriter, r *http.Request, _ int) {
		expectToken(r, "")
		http.NotFound(w, r)
	})
	c := newClient(t, Options{
		Servers: []string{other.URL}, DebuginfodURLs: []string{debuginfod.URL}, DebuginfodHeaders: http.Header{"X-Token": {"secret"}},
	})
	expectFound(t, c.Find(t.Context(), elf, check))
	testenv.Equal(t, "first request to the other server", other.requests()[0], "/"+buildIDName)
}

func TestParseHeaders(t *testing.T) {
	headers, err := ParseHeaders("\uFEFFauthorization: Bearer a:b\r\n \n X-Two:1\nX-Two: 2")
	testenv.Must(t, err)
	testenv.Equal(t, "headers", headers, http.Header{"Authorization": {"Bearer a:b"}, "X-Two": {"1", "2"}})
	for _, line := range []string{"secret", ": secret", "Bearer secret: x", "A: secret\x00"} {
		_, err := ParseHeaders("A: b\n" + line)
		if err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func TestMaxSize(t *testing.T) {
	const size = int64(len(contents))
	for name, answer := range map[string]func(http.ResponseWriter, *http.Request, int){
		"the server refuses": func(w http.ResponseWriter, r *http.Request, _ int) {
			if r.Header.Get("X-DEBUGINFOD-MAXSIZE") == "32" {
				w.WriteHeader(http.StatusNotAcceptable)
				return
			}
			testenv.Equal(t, "limit", r.Header.Get("X-DEBUGINFOD-MAXSIZE"), "33")
			send(contents)(w, r, 0)
		},
		"stated length": send(contents),
		"no length": func(w http.ResponseWriter, r *http.Request, _ int) {
			w.(http.Flusher).Flush()
			send(contents)(w, r, 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			urls := []string{serve(t, buildIDName, answer).URL}
			expectFound(t, newClient(t, Options{DebuginfodURLs: urls, DebuginfodMaxSize: size}).Find(t.Context(), elf, check))

			c := newClient(t, Options{DebuginfodURLs: urls, DebuginfodMaxSize: size - 1})
			r := c.Find(t.Context(), elf, check)
			if _, tooLarge := errors.AsType[*tooLargeError](errors.Join(r.Problems...)); !tooLarge || r.Path != "" {
				t.Errorf("got %+v", r)
			}
			testenv.Equal(t, "cache", cached(t, c), []string(nil))
		})
	}
}

func TestCancelingStopsADownload(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stalled := serve(t, pdbName, func(w http.ResponseWriter, r *http.Request, _ int) {
		sendHalf(w, r, 0)
		cancel()
		<-r.Context().Done()
	})
	next := serve(t, pdbName, send(contents))
	c := newClient(t, Options{Servers: []string{stalled.URL, next.URL}})
	testenv.Equal(t, "path", c.Find(ctx, dll, check).Path, "")
	testenv.Equal(t, "requests", append(stalled.requests(), next.requests()...), []string{"/" + pdbName})
	testenv.Equal(t, "cache", cached(t, c), []string(nil))
}

func TestDownloadWithoutACache(t *testing.T) {
	c, err := New(Options{Servers: []string{serve(t, pdbName, send(contents)).URL}})
	testenv.Must(t, err)
	if r := c.Find(t.Context(), dll, check); !errors.Is(errors.Join(r.Problems...), ErrCacheUnwritable) {
		t.Errorf("got %+v", r)
	}
}
