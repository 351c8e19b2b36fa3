package locate

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo/symsrv"
)

// Find is [DebugInfo] with the options of the environment.
func Find(b *objfile.Binary, path string, files *mapped.Files, opts Options) (Found, error) {
	opts.Symbols = symsrv.Options{
		Servers: opts.Servers, Offline: opts.Offline, Progress: opts.Progress, CacheDir: os.Getenv("BINSIZE_CACHE_DIR"),
		SymbolPath: os.Getenv("_NT_SYMBOL_PATH"), DebuginfodURLs: strings.Fields(os.Getenv("DEBUGINFOD_URLS")),
	}
	if dir, err := os.UserCacheDir(); err == nil && opts.Symbols.CacheDir == "" {
		opts.Symbols.CacheDir = filepath.Join(dir, "binsize", "symbols")
	}
	return DebugInfo(context.Background(), Input{b, path, files}, files, opts)
}
