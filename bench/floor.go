//go:build linux

package main

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/container"
)

// needed are the DWARF sections that no reader of stacks can do without, largest first.
var needed = []string{"info", "str", "line", "rnglists", "ranges", "abbrev", "str_offsets", "addr", "line_str"}

// floor returns how long it takes just to inflate a file's DWARF, or 0 if it has none that is compressed.
func (b *bench) floor(debugFile string) (time.Duration, error) {
	if debugFile == "" || filepath.Ext(debugFile) == ".pdb" || filepath.Ext(debugFile) == ".sym" {
		return 0, nil
	}
	var files mapped.Files
	defer files.Close()
	data, err := files.Open(debugFile)
	if err != nil {
		return 0, err
	}
	binaries, err := container.Open(data)
	if err != nil {
		return 0, err
	}
	if info := binaries[0].Section(".debug_info"); info == nil || info.InflatedSize == 0 {
		return 0, nil
	}
	sections, errs := binaries[0].DWARF()[0].ByName, make([]error, len(needed))
	var best time.Duration
	for range b.runs {
		start := time.Now()
		parallel.For(len(needed), func(i int) {
			if section, ok := sections[needed[i]]; ok {
				_, errs[i] = section.Load(nil)
			}
		})
		if took := time.Since(start); best == 0 || took < best {
			best = took
		}
	}
	return best, cmp.Or(errs...)
}
