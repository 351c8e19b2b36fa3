// Package symsrv gets debug files from symbol servers, over HTTP or from a
// folder, and keeps downloads in a cache. It knows the layouts of Microsoft,
// Breakpad and debuginfod, and the address of no server.
package symsrv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Options configure a [Client]. The zero value names no server.
type Options struct {
	// Servers are URLs and folders that are asked for files in every layout.
	Servers []string
	// SymbolPath names servers of PDBs, in the syntax of Windows debuggers.
	SymbolPath string
	// DebuginfodURLs names debuginfod servers.
	DebuginfodURLs []string
	// DebuginfodHeaders are sent to those servers and to no others.
	DebuginfodHeaders http.Header
	// DebuginfodMaxSize is the size of the largest file to take from them, or 0 for any.
	DebuginfodMaxSize int64

	// Offline restricts the search to the cache and local folders.
	Offline bool
	// CacheDir is the folder for downloads. If it is empty, nothing can be downloaded.
	CacheDir string
	// Timeout is how long a server may be silent. The default is a minute.
	Timeout time.Duration
	// Progress, if not nil, reports the bytes of a download. The total is 0 if
	// it is unknown. However a download ends, the last call has done equal to total.
	Progress func(what string, done, total int64)
}

// Client asks a list of servers.
type Client struct {
	opts      Options
	servers   []server
	cache     cache
	transport http.RoundTripper // nil for the default
	timeout   time.Duration
	backoff   time.Duration // the pause before the first retry
}

// New returns a client that asks opts.Servers, then those of the symbol path,
// and then the debuginfod servers.
func New(opts Options) (*Client, error) {
	if opts.Progress == nil {
		opts.Progress = func(string, int64, int64) {}
	}
	named, err := namedServers(opts.Servers)
	if err != nil {
		return nil, err
	}
	return &Client{
		opts:    opts,
		servers: slices.Concat(named, symbolPathServers(opts.SymbolPath), debuginfodServers(opts)),
		cache:   cache(opts.CacheDir),
		timeout: cmp.Or(opts.Timeout, time.Minute),
		backoff: 500 * time.Millisecond,
	}, nil
}

// Result is the outcome of a search.
type Result struct {
	Path     string   // a local file that passed the check; empty if there is none
	Tried    []string // the servers, without passwords or queries
	Problems []error  // all that went wrong, other than a file's being absent
}

// errAbsent means that a server works but does not have the file.
var errAbsent = errors.New("not found")

// Find returns the first debug file of a module that check accepts. Only such a
// file enters the cache. The bytes that check gets are valid until it returns.
//
// If ctx is canceled, Find returns early, and the caller should ignore its problems.
func (c *Client) Find(ctx context.Context, m Module, check func(data []byte) error) Result {
	files := filesOf(m)
	servers := slices.DeleteFunc(slices.Clone(c.servers), func(s server) bool { return len(s.serves(files)) == 0 })
	if len(servers) == 0 && !c.opts.Offline {
		return Result{}
	}
	for _, f := range files {
		if path := c.cache.lookup(f, check); path != "" {
			return Result{Path: path}
		}
	}
	var r Result
	for _, s := range servers {
		switch {
		case r.Path != "" || ctx.Err() != nil:
			return r
		case c.opts.Offline && s.remote():
			r.Tried = append(r.Tried, "the cache of "+s.String()+" (offline)")
		case s.err != nil:
			r.Problems = append(r.Problems, s.err)
		default:
			path, problems := c.ask(ctx, s, s.serves(files), check)
			r = Result{Path: path, Tried: append(r.Tried, s.String()), Problems: append(r.Problems, problems...)}
		}
	}
	return r
}

// ask asks one server for each of the files in turn, until it has one.
func (c *Client) ask(ctx context.Context, s server, files []file, check func([]byte) error) (path string, problems []error) {
	reported := map[int]bool{} // by status: a server that is down says the same of every file
	for _, f := range files {
		var rejected string // a server that ignores case has the same bad file under each spelling
		for name := range s.names(f, func() bool { return c.isTwoTier(ctx, s) }) {
			if strings.EqualFold(name, rejected) {
				continue
			}
			path, err := c.fetch(ctx, s, name, f, check)
			if err == nil {
				// Object stores answer 403, and others 400, for a name that they lack.
				return path, slices.DeleteFunc(problems, isClientError)
			}
			status, isStatus := errors.AsType[*statusError](err)
			if errors.Is(err, errAbsent) || isStatus && reported[status.code] {
				continue
			}
			if isStatus {
				reported[status.code] = true
			} else {
				rejected = name
			}
			problems = append(problems, fmt.Errorf("%s: %w", s.describe(name), err))
			if _, unreachable := errors.AsType[*networkError](err); unreachable || ctx.Err() != nil {
				return "", problems
			}
		}
	}
	return "", problems
}

// fetch returns the local path of what a server has under one of a file's names.
func (c *Client) fetch(ctx context.Context, s server, name string, f file, check func([]byte) error) (string, error) {
	if s.url != nil {
		return c.download(ctx, s, name, f, check)
	}
	return c.fromFolder(s.describe(name), f, check)
}

// isTwoTier reports whether a server has [TwoTierMarker].
func (c *Client) isTwoTier(ctx context.Context, s server) bool {
	if s.url == nil {
		_, err := os.Stat(filepath.Join(s.dir, TwoTierMarker))
		return err == nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	response, err := c.request(ctx, s, TwoTierMarker)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// fromFolder uses a file where it is, unless it must be unpacked.
func (c *Client) fromFolder(path string, f file, check func([]byte) error) (string, error) {
	var packed bool
	err := withFile(path, func(data []byte) error {
		packed = isCabinet(data) || f.layout == layoutMozilla
		if packed {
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
	return c.cache.store(f, source, maxFileSize, check)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
