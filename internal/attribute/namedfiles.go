package attribute

import (
	"context"
	"errors"
	"fmt"

	"github.com/binsize/binsize/internal/base/mapped"
	"github.com/binsize/binsize/internal/debuginfo/linkmap"
	"github.com/binsize/binsize/internal/debuginfo/locate"
)

// namedFiles has the debug files, linker maps and linker scripts that the options
// name. Each is offered to the binaries as they are opened, and must suit at least one.
type namedFiles struct {
	debugFiles []namedFile
	maps       []namedMap
}

type namedFile struct {
	path      string
	used      bool
	whyUnused error // from the last binary that it was offered to
}

// namedMap is a linker map or, if it has no sections, a linker script.
type namedMap struct {
	namedFile
	linkmap.Map
}

// pendingBinary is a binary with those of the named files that suit it.
type pendingBinary struct {
	moduleInput
	hasDebugFile bool // otherwise its debug info is still to be looked for
}

func readNamedFiles(disk mapped.FS, opts Options) (*namedFiles, error) {
	named := new(namedFiles)
	for _, path := range opts.DebugFiles {
		whyUnused := fmt.Errorf("%s: no binary is left that needs a debug file", path)
		named.debugFiles = append(named.debugFiles, namedFile{path: path, whyUnused: whyUnused})
	}
	for _, path := range opts.Maps {
		data, err := disk.Open(path)
		if err != nil {
			return nil, err
		}
		m, err := linkmap.Read(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		whyUnused := fmt.Errorf("%s: there is no binary for it to describe", path)
		named.maps = append(named.maps, namedMap{namedFile{path: path, whyUnused: whyUnused}, m})
	}
	return named, nil
}

// match offers the files to a binary.
func (named *namedFiles) match(ctx context.Context, bin binary, disk mapped.FS, opts Options) (pendingBinary, error) {
	pending := pendingBinary{moduleInput: moduleInput{bin: bin, linked: named.matchMaps(bin)}}
	for i := range named.debugFiles {
		f := &named.debugFiles[i]
		found, err := findDebugInfo(ctx, bin, f.path, disk, opts)
		if _, ok := errors.AsType[*locate.MismatchError](err); ok {
			f.whyUnused = err
			continue
		}
		if err != nil {
			return pendingBinary{}, err
		}
		f.used = true
		pending.debug, pending.hasDebugFile = found, true
		break
	}
	return pending, nil
}

// matchMaps returns what the maps and scripts say about a binary. A map describes
// only one binary, and a script any number.
func (named *namedFiles) matchMaps(bin binary) linkerOutput {
	var linked linkerOutput
	for i := range named.maps {
		m := &named.maps[i]
		var err error
		switch {
		case len(m.Sections) == 0:
			err = linked.useScript(bin, m.Regions)
		case !m.used:
			err = linked.useMap(bin, m.Map)
		}
		if err != nil {
			m.whyUnused = fmt.Errorf("%s: %w", m.path, err)
		} else {
			m.used = true
		}
	}
	return linked
}

// checkUsed returns an error if a file has suited no binary.
func (named *namedFiles) checkUsed() error {
	for _, m := range named.maps {
		if !m.used {
			return m.whyUnused
		}
	}
	for _, f := range named.debugFiles {
		if !f.used {
			return f.whyUnused
		}
	}
	return nil
}
