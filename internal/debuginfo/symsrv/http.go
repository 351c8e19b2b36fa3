package symsrv

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	attempts      = 3
	maxRedirects  = 10
	maxRetryAfter = 30 * time.Second
)

// statusError is an answer other than the file or its absence.
type statusError struct {
	code       int
	retryAfter time.Duration
}

func (e *statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the server answered %d %s", e.code, http.StatusText(e.code)))
}

func isClientError(err error) bool {
	e, ok := errors.AsType[*statusError](err)
	return ok && e.code < 500
}

// networkError means that a server could not be reached, or that the connection broke.
type networkError struct{ error }

func (e *networkError) Unwrap() error { return e.error }

var (
	errRedirectLoop = errors.New("too many redirects")
	errDowngrade    = errors.New("refused a redirect from https to http")
)

// checkRedirect is the [http.Client.CheckRedirect] for requests to s.
func (s server) checkRedirect(to *http.Request, via []*http.Request) error {
	to.Header.Del("Referer") // it would pass on a token in the server's query
	elsewhere := func(r *http.Request) bool { return r.URL.Host != s.url.Host }
	if elsewhere(to) || slices.ContainsFunc(via, elsewhere) {
		for name := range s.headers {
			to.Header.Del(name)
		}
	}
	switch {
	case len(via) >= maxRedirects:
		return errRedirectLoop
	case via[len(via)-1].URL.Scheme == "https" && to.URL.Scheme != "https":
		return errDowngrade
	}
	return nil
}

// download puts a file in the cache. It retries after a failure that may be temporary.
func (c *Client) download(ctx context.Context, s server, name string, f file, check func([]byte) error) (string, error) {
	for attempt := 1; ; attempt++ {
		path, err := c.get(ctx, s, name, f, check)
		pause, retry := transient(err)
		if !retry {
			return path, err
		}
		if attempt == attempts {
			return "", fmt.Errorf("%w (tried %d times)", err, attempts)
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(max(pause, c.backoff<<(attempt-1))):
		}
	}
}

// transient reports whether to try again, and how long the server asks to wait.
func transient(err error) (time.Duration, bool) {
	if e, ok := errors.AsType[*statusError](err); ok {
		return e.retryAfter, e.code == http.StatusRequestTimeout || e.code == http.StatusTooManyRequests ||
			e.code >= 500 && e.code != http.StatusNotImplemented
	}
	if e, ok := errors.AsType[*net.DNSError](err); ok {
		return 0, !e.IsNotFound
	}
	_, network := errors.AsType[*networkError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return 0, network && !untrusted && !errors.Is(err, errRedirectLoop) && !errors.Is(err, errDowngrade)
}

// request asks a server for a name. The caller must close the body of the response.
func (c *Client) request(ctx context.Context, s server, name string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url.JoinPath(escaped(name)...).String(), nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header.Set("User-Agent", "binsize")
	request.Header.Set("Accept-Encoding", "gzip") // set here, so that net/http leaves the length known
	if s.maxSize > 0 {
		request.Header.Set("X-Debuginfod-Maxsize", strconv.FormatInt(s.maxSize, 10))
	}
	maps.Copy(request.Header, s.headers)
	client := http.Client{Transport: c.transport, CheckRedirect: s.checkRedirect}
	response, err := client.Do(request)
	if err != nil {
		return nil, &networkError{withoutURL(err)}
	}
	return response, nil
}

// get makes one attempt at a download.
func (c *Client) get(ctx context.Context, s server, name string, f file, check func([]byte) error) (string, error) {
	// A large file may take any time, as long as it keeps coming.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.timeout, func() { cancel(fmt.Errorf("timed out: the server sent nothing for %v", c.timeout)) })
	defer watchdog.Stop()

	response, err := c.request(ctx, s, name)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	limit := s.limit()
	switch {
	case response.StatusCode == http.StatusNotAcceptable && s.maxSize > 0: // debuginfod's answer to the limit
		return "", &tooLargeError{limit}
	case response.StatusCode != http.StatusOK:
		return "", refusal(response)
	case response.ContentLength > limit:
		return "", &tooLargeError{limit}
	}

	body := &watchedBody{body: response.Body, total: max(0, response.ContentLength)}
	body.arrived = func() {
		watchdog.Reset(c.timeout)
		if body.done != body.total {
			c.opts.Progress(f.label, body.done, body.total)
		}
	}
	path, err := c.cache.store(f, body, limit, check)
	c.opts.Progress(f.label, body.done, body.done)
	if body.err != nil {
		return "", &networkError{body.err}
	}
	return path, err
}

// withoutURL unwraps an error of net/http, which shows the URL's query.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

func refusal(response *http.Response) error {
	switch response.StatusCode {
	case http.StatusNotFound, http.StatusGone:
		return errAbsent
	case http.StatusServiceUnavailable:
		// This is how debuginfod answers a name from another layout.
		text, _ := io.ReadAll(io.LimitReader(response.Body, 64))
		if bytes.HasPrefix(text, []byte("webapi error")) {
			return errAbsent
		}
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // a date counts as 0
	return &statusError{response.StatusCode, min(time.Duration(seconds)*time.Second, maxRetryAfter)}
}

// watchedBody counts the bytes of a download, and keeps its error apart from
// those of unpacking and writing.
type watchedBody struct {
	body        io.Reader
	done, total int64
	arrived     func()
	err         error
}

func (b *watchedBody) Read(p []byte) (int, error) {
	n, err := b.body.Read(p)
	b.done += int64(n)
	if n > 0 {
		b.arrived()
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		b.err = fmt.Errorf("the download was cut off after %d bytes", b.done)
	} else if err != nil && !errors.Is(err, io.EOF) {
		b.err = err
	}
	return n, err
}
