// Package symsrv gets debug files from symbol servers, over HTTP or from a
// folder, and keeps downloads in a cache. It knows the layouts of Microsoft,
// Breakpad and debuginfod, and the address of no server.
package symsrv

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/binsize/binsize/format"
)

// Options configure a [Client]. The environment adds to them.
type Options struct {
	Servers []string // URLs and folders
	Offline bool     // read only the cache and local folders
	// Progress, if not nil, reports the bytes of a download. The total is 0 if
	// it is unknown. However a download ends, the last call has done equal to total.
	Progress func(what string, done, total int64)
}

// Client asks a list of servers.
type Client struct {
	opts    Options
	servers []server
	cache   cache
	http    *http.Client
	timeout time.Duration // how long a server may be silent
	backoff time.Duration // the pause before the first retry
}

// New returns a client of the servers in opts, then of those in _NT_SYMBOL_PATH
// and DEBUGINFOD_URLS.
func New(opts Options) (*Client, error) {
	c := &Client{
		opts: opts, cache: defaultCache(), http: &http.Client{CheckRedirect: checkRedirect},
		timeout: time.Minute, backoff: 500 * time.Millisecond,
	}
	if c.opts.Progress == nil {
		c.opts.Progress = func(string, int64, int64) {}
	}
	if seconds, err := strconv.ParseInt(os.Getenv("DEBUGINFOD_TIMEOUT"), 10, 32); err == nil && seconds > 0 {
		c.timeout = time.Duration(seconds) * time.Second
	}
	named, err := namedServers(opts.Servers)
	if err != nil {
		return nil, err
	}
	c.servers = slices.Concat(named, symbolPathServers(os.Getenv("_NT_SYMBOL_PATH")), debuginfodServers(os.Getenv("DEBUGINFOD_URLS")))
	return c, nil
}

// Result is the outcome of a search.
type Result struct {
	Path     string   // a local file that passed the check; empty if there is none
	Tried    []string // the servers, without passwords or queries
	Problems []error  // all that went wrong, other than a file's being absent
}

// errAbsent means that a server is well, and lacks the file.
var errAbsent = errors.New("not found")

// Find returns the first debug file of a module that check accepts. Only such a
// file enters the cache. The bytes that check gets are valid until it returns.
func (c *Client) Find(m format.Module, check func(data []byte) error) Result {
	var r Result
	files := filesOf(m)
	servers := slices.DeleteFunc(slices.Clone(c.servers), func(s server) bool { return len(s.serves(files)) == 0 })
	if len(servers) == 0 && !c.opts.Offline {
		return r
	}
	for _, f := range files {
		if r.Path = c.cache.lookup(f, check); r.Path != "" {
			return r
		}
	}
	for _, s := range servers {
		if c.opts.Offline && s.remote() {
			r.Tried = append(r.Tried, "the cache of "+s.String()+" (offline)")
		} else if c.ask(s, files, check, &r); r.Path != "" {
			break
		}
	}
	return r
}

// ask asks one server for each of the files in turn.
func (c *Client) ask(s server, files []file, check func([]byte) error, r *Result) {
	if s.err != nil {
		r.Problems = append(r.Problems, s.err)
		return
	}
	r.Tried = append(r.Tried, s.String())
	known := len(r.Problems)
	var reported []int // statuses: a server that is down says the same of every file
	for _, f := range s.serves(files) {
		for _, name := range s.names(f) {
			where := s.describe(name)
			var err error
			if s.url != nil {
				r.Path, err = c.download(s.url.JoinPath(escaped(name)...), f, check)
			} else {
				r.Path, err = c.fromFolder(where, f, check)
			}
			if err == nil {
				// Object stores answer 403, and others 400, for a name that they lack.
				r.Problems = r.Problems[:known+len(slices.DeleteFunc(r.Problems[known:], isClientError))]
				return
			}
			status, isStatus := errors.AsType[*statusError](err)
			if errors.Is(err, errAbsent) || isStatus && slices.Contains(reported, status.code) {
				continue
			}
			r.Problems = append(r.Problems, fmt.Errorf("%s: %w", where, err))
			if isStatus {
				reported = append(reported, status.code)
			} else if _, silent := errors.AsType[*networkError](err); silent {
				return
			}
		}
	}
}

// fromFolder uses a file where it is, unless it must be unpacked.
func (c *Client) fromFolder(path string, f file, check func([]byte) error) (string, error) {
	var packed bool
	err := withFile(path, func(data []byte) error {
		if packed = isPacked(data) || f.layout == layoutMozilla; packed {
			return nil
		}
		return check(data)
	})
	switch {
	case errors.Is(err, fs.ErrNotExist) || err != nil && !isFolder(filepath.Dir(path)):
		return "", errAbsent
	case err != nil:
		return "", err
	case !packed:
		return path, nil
	}
	source, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer source.Close()
	return c.cache.store(f, source, check)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
