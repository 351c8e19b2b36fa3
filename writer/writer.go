// Package writer stores a profile as the folder of Parquet tables that SPEC.md defines.
package writer

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/store/schema"
)

// Write stores p in the folder dir, if it passes [format.Profile.Validate].
// The same profile always gives the same bytes.
//
// The folder appears whole or not at all. It replaces an earlier profile or an
// empty folder, and nothing else; after an error, what was at dir is still there.
// Writers of one folder take turns, also across processes.
func Write(dir string, p *format.Profile) error {
	return schema.Store(dir, p, schema.Replaceable)
}
