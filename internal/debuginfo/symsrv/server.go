package symsrv

import (
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// server is a URL or a folder.
type server struct {
	url     *url.URL
	dir     string
	layouts layout
	flat    bool        // the folder may also have files at its top
	headers http.Header // to send with each request
	maxSize int64       // of a download, or 0
	err     error       // its address is unusable
}

func newServer(location string, layouts layout) server {
	s := server{layouts: layouts}
	if !strings.Contains(location, "://") {
		s.dir = location
		return s
	}
	switch u, err := url.Parse(location); {
	case err != nil:
		s.err = fmt.Errorf("a symbol server's URL is malformed: %w", errors.Unwrap(err)) // without its password
	case u.Scheme == "file":
		s.dir = fileURLPath(u)
	case u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		s.err = fmt.Errorf("symbol server %s: not an http, https or file URL", public(u))
	default:
		s.url = u
	}
	return s
}

func fileURLPath(u *url.URL) string {
	if u.Host != "" && u.Host != "localhost" {
		return filepath.FromSlash("//" + u.Host + u.Path)
	}
	if rest := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(rest) != "" {
		return filepath.FromSlash(rest)
	}
	return filepath.FromSlash(u.Path)
}

// namedServers returns servers that the user asked for, so a mistake in one is an error.
func namedServers(locations []string) ([]server, error) {
	var servers []server
	for _, location := range locations {
		if strings.Contains(strings.ToLower(location), "srv*") {
			servers = append(servers, symbolPathServers(location)...)
			continue
		}
		s := newServer(location, anyLayout)
		if s.err != nil {
			return nil, s.err
		}
		if !s.remote() && !isFolder(s.dir) {
			return nil, fmt.Errorf("symbol server %s: no such folder; a URL starts with https://", location)
		}
		servers = append(servers, s)
	}
	return servers, nil
}

// symbolPathServers parses a symbol path of Windows, such as
// "C:\pdbs;srv*C:\cache*https://example.com". Its caches are only read.
func symbolPathServers(symbolPath string) []server {
	var servers []server
	for element := range strings.SplitSeq(symbolPath, ";") {
		parts := strings.Split(strings.TrimSpace(element), "*")
		flat := len(parts) == 1
		switch keyword := strings.ToLower(parts[0]); {
		case flat:
		case keyword == "srv", keyword == "cache":
			parts = parts[1:]
		case keyword == "symsrv":
			parts = parts[2:] // and the name of a DLL
		}
		for _, location := range parts {
			if location != "" {
				s := newServer(location, layoutPDB)
				s.flat = flat && s.url == nil
				servers = append(servers, s)
			}
		}
	}
	return servers
}

func debuginfodServers(opts Options) []server {
	var servers []server
	for _, location := range opts.DebuginfodURLs {
		if strings.HasPrefix(location, "ima:") { // a signature policy, not a server
			continue
		}
		if !strings.Contains(location, "://") && !filepath.IsAbs(location) {
			location = "http://" + location // as elfutils' client takes it
		}
		s := newServer(location, layoutDebuginfod)
		s.headers, s.maxSize = opts.DebuginfodHeaders, opts.DebuginfodMaxSize
		servers = append(servers, s)
	}
	return servers
}

// remote reports whether asking the server takes the network.
func (s server) remote() bool {
	return s.url != nil || strings.HasPrefix(s.dir, `\\`) || strings.HasPrefix(s.dir, "//")
}

func (s server) serves(files []file) []file {
	return slices.DeleteFunc(slices.Clone(files), func(f file) bool { return f.layout&s.layouts == 0 })
}

// limit returns the size of the largest file to download.
func (s server) limit() int64 {
	if s.maxSize > 0 {
		return min(s.maxSize, maxFileSize)
	}
	return maxFileSize
}

// names yields the names that a file may have on this server. It calls
// isTwoTier, which may take a request, only if the usual names were of no use.
func (s server) names(f file, isTwoTier func() bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		if s.flat && !yield(path.Base(f.names[0])) {
			return
		}
		for _, name := range f.names {
			if !yield(name) {
				return
			}
		}
		if f.layout != layoutPDB || !isTwoTier() {
			return
		}
		for _, name := range inTiers(f.names) {
			if !yield(name) {
				return
			}
		}
	}
}

func (s server) String() string { return s.describe("") }

// describe returns the path of a file, or its URL as it may be shown.
func (s server) describe(name string) string {
	if s.url == nil {
		return filepath.Join(s.dir, filepath.FromSlash(name))
	}
	return public(s.url.JoinPath(escaped(name)...))
}

// public leaves out the parts of a URL that may hold a secret.
func public(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}).String()
}
