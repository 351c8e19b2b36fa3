package locate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/debuginfo"
	"github.com/binsize/binsize/internal/debuginfo/dwarf"
)

func hasUnits(sections objfile.DebugSections) bool {
	_, ok := sections.ByName["info"]
	return ok
}

func holdsDWARF(b *objfile.Binary) bool { return slices.ContainsFunc(b.DWARF(), hasUnits) }

// dwarfReader returns a reader of the DWARF in d, or nil if it has none.
func (s *search) dwarfReader(ctx context.Context, d *objfile.Binary, at place) debuginfo.Reader {
	shared := sync.OnceValues(func() (objfile.DebugSections, error) { return s.shared(ctx, d.Links, at) })
	split := s.splitFinder(at)
	var members []member
	for _, sections := range d.DWARF() {
		if !hasUnits(sections) {
			continue
		}
		in := dwarf.Input{Sections: sections, ByteOrder: d.ByteOrder, Split: split}
		if d.Links.Shared != "" {
			in.Shared = shared
		}
		members = append(members, member{sections.Member, func(job *debuginfo.Job) ([]*debuginfo.Unit, error) {
			return dwarf.Read(in, job)
		}})
	}
	switch {
	case len(members) == 0:
		return nil
	case len(members) == 1:
		return members[0].read
	}
	return func(job *debuginfo.Job) ([]*debuginfo.Unit, error) { return readMembers(members, job) }
}

// member is one of several object files that each have debug info of their own.
type member struct {
	name string
	read debuginfo.Reader
}

// readMembers reads object files in parallel. It fails only if all do.
func readMembers(members []member, job *debuginfo.Job) ([]*debuginfo.Unit, error) {
	units := make([][]*debuginfo.Unit, len(members))
	errs := make([]error, len(members))
	var done atomic.Int64
	parallel.For(len(members), func(i int) {
		m, part := members[i], *job
		part.Warn = func(err error) { job.Warn(fmt.Errorf("%s: %w", m.name, err)) }
		part.Progress = func(_, _ int64) {}
		var err error
		units[i], err = m.read(&part)
		if err != nil {
			errs[i] = fmt.Errorf("%s: %w", m.name, err)
		}
		job.Progress(done.Add(1), int64(len(members)))
	})
	if err := job.Err(); err != nil {
		return nil, err
	}
	if !slices.Contains(errs, nil) {
		return nil, cmp.Or(errs...)
	}
	for _, err := range errs {
		if err != nil {
			job.Warn(err)
		}
	}
	return slices.Concat(units...), nil
}
