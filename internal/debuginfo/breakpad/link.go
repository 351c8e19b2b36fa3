package breakpad

import (
	"errors"
	"strings"
	"sync/atomic"

	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/names/srcpath"
)

// unnamed is the name of an inlined function that no INLINE_ORIGIN defines.
const unnamed = "<name omitted>"

// vote finds the file that most of a function is in, since the format does not
// say which file defines it. It is Boyer and Moore's majority vote, with weights.
type vote struct {
	file int32
	lead int64 // 0 if there were no votes
}

// The weights of votes. Each byte of a line has a weight of 1. A call weighs more
// because it is certainly in its caller's source, whereas lines can spill over the
// edges of an inlined call. A file that an INLINE_ORIGIN states outweighs all else.
const (
	callWeight   = 1 << 16
	statedWeight = 1 << 60
)

func (v *vote) add(file int32, weight int64) {
	switch {
	case file < 0 || weight == 0:
	case file == v.file:
		v.lead += weight
	case weight < v.lead:
		v.lead -= weight
	default:
		v.file, v.lead = file, max(1, weight-v.lead)
	}
}

func (v vote) winner() int32 {
	if v.lead == 0 {
		return debuginfo.None
	}
	return v.file
}

func (c *chunk) voteForFiles() {
	u := c.unit
	for _, frame := range u.Frames {
		if frame.Parent != debuginfo.None {
			c.functions[u.Frames[frame.Parent].Function].file.add(frame.CallPath, callWeight)
		}
	}
	for _, body := range u.Bodies {
		end := int64(body.Size)
		for i := body.EndRun - 1; i >= body.FirstRun && body.Frame != debuginfo.None; i-- {
			run := u.Runs[i]
			c.functions[u.Frames[run.Frame].Function].file.add(run.Path, end-int64(run.Offset))
			end = int64(run.Offset)
		}
	}
}

// linker has the definitions of all chunks. Of two with one number, the first wins.
type linker struct {
	files, origins numbering
	paths          []string // parallel to files
	inlined        []origin // parallel to origins
	undefined      atomic.Bool
}

type origin struct {
	name string
	file vote // for a FILE number; all copies get one file, and so are one function
}

// link completes the units of the chunks that describe anything. Its error is
// only a warning.
func link(chunks []*chunk) ([]*debuginfo.Unit, error) {
	var l linker
	for _, c := range chunks {
		l.define(c)
	}
	var units []*debuginfo.Unit
	for _, c := range chunks {
		for _, f := range c.functions {
			if i := l.origins.find(f.origin); i >= 0 && f.file.lead > 0 {
				l.inlined[i].file.add(c.pathIDs[f.file.file], f.file.lead)
			}
		}
		if len(c.unit.Bodies) > 0 {
			units = append(units, c.unit)
		}
	}
	parallel.Workers(len(chunks), func() func(int) {
		var paths numbering
		return func(i int) { l.complete(chunks[i], &paths) }
	})
	if l.undefined.Load() {
		return units, errors.New("some records refer to a FILE or an INLINE_ORIGIN that is missing")
	}
	return units, nil
}

func (l *linker) define(c *chunk) {
	for _, d := range c.files {
		if int(l.files.add(d.id)) == len(l.paths) {
			l.paths = append(l.paths, srcpath.Clean(sourcePath(d.name)))
		}
	}
	for _, d := range c.origins {
		if int(l.origins.add(d.id)) == len(l.inlined) {
			o := origin{name: d.name}
			o.file.add(d.file, statedWeight)
			l.inlined = append(l.inlined, o)
		}
	}
}

func (l *linker) complete(c *chunk, paths *numbering) {
	u := c.unit
	paths.reset()
	for _, id := range c.pathIDs {
		paths.add(id)
	}
	for i, f := range c.functions {
		if f.origin == debuginfo.None {
			u.Functions[i].Path = f.file.winner()
		} else if o := l.origins.find(f.origin); o >= 0 {
			u.Functions[i] = debuginfo.Function{Name: l.inlined[o].name, Path: paths.add(l.inlined[o].file.winner())}
		} else {
			u.Functions[i].Name = unnamed
			l.undefined.Store(true)
		}
	}
	for i, frame := range u.Frames {
		if frame.CallPath == callersPath {
			u.Frames[i].CallPath = u.Functions[u.Frames[frame.Parent].Function].Path
		}
	}
	u.Paths = make([]string, len(paths.ids))
	for i, id := range paths.ids {
		if file := l.files.find(id); file >= 0 {
			u.Paths[i] = l.paths[file]
		} else {
			l.undefined.Store(true)
		}
	}
}

// sourcePath returns the path within its repository of a file that Mozilla's
// build names by where to download it. Any other name is a path already.
//
//	hg:REPOSITORY:PATH:REVISION    s3:BUCKET:DIGEST/PATH:
//	git:REPOSITORY:PATH:REVISION   cargo:REGISTRY:CRATE:PATH
func sourcePath(name string) string {
	scheme, rest, _ := strings.Cut(name, ":")
	_, rest, _ = strings.Cut(rest, ":")
	path, last, ok := strings.Cut(rest, ":")
	switch {
	case !ok || path == "":
	case scheme == "hg", scheme == "git":
		return path
	case scheme == "s3":
		return path[strings.IndexByte(path, '/')+1:]
	case scheme == "cargo":
		return path + "/" + last
	}
	return name
}
