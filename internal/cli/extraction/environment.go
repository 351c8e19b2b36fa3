package extraction

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/binsize/binsize/extract"
	"github.com/binsize/binsize/internal/base/patherr"
	"github.com/binsize/binsize/internal/debuginfo/symsrv"
)

// withEnvironment adds the settings that debuggers also take from environment
// variables. It reports a variable that it cannot use to warn, and ignores it.
func withEnvironment(s extract.Servers, warn func(error)) extract.Servers {
	s.CacheDir = cacheDir()
	s.SymbolPath = os.Getenv("_NT_SYMBOL_PATH")
	s.DebuginfodURLs = strings.Fields(os.Getenv("DEBUGINFOD_URLS"))
	s.DebuginfodMaxSize = number("DEBUGINFOD_MAXSIZE", "bytes", warn)
	s.Timeout = time.Duration(min(number("DEBUGINFOD_TIMEOUT", "seconds", warn), math.MaxInt32)) * time.Second

	if path := os.Getenv("DEBUGINFOD_HEADERS_FILE"); path != "" && len(s.DebuginfodURLs) > 0 && !s.Offline {
		headers, err := readHeaders(path)
		if err != nil {
			warn(fmt.Errorf("DEBUGINFOD_HEADERS_FILE is ignored: %s: %w", path, patherr.Cause(err)))
		}
		s.DebuginfodHeaders = headers
	}
	return s
}

// cacheDir returns the folder for downloads, or "" if the system has no place for one.
func cacheDir() string {
	if dir := os.Getenv("BINSIZE_CACHE_DIR"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "binsize", "symbols")
}

// number returns the value of a variable that counts the given unit, or 0 if it is unset or negative.
func number(variable, unit string, warn func(error)) int64 {
	text := strings.TrimSpace(os.Getenv(variable))
	if text == "" {
		return 0
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		warn(fmt.Errorf("%s is ignored: %q is not a number of %s", variable, text, unit))
		return 0
	}
	return max(n, 0)
}

func readHeaders(path string) (http.Header, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return symsrv.ParseHeaders(string(text))
}
