package code

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/binary/pack"
)

// openPackage is a package on the disk, and those of its nested packages that have been needed so far.
type openPackage struct {
	path      string
	folder    string // what the names of its modules start with
	unpacker  *pack.Unpacker
	outermost *pack.Package
	nested    map[*pack.Member]*pack.Package
}

// readMember returns the contents of a module that is in a package, and the path of that package.
func (o *Opener) readMember(ctx context.Context, m *format.Module) (data []byte, path string, err error) {
	p := o.packages[m.MemberOf]
	if p == nil {
		if p, err = o.openPackageOf(ctx, m); err != nil {
			return nil, "", err
		}
		o.packages[m.MemberOf] = p
	}
	name := strings.TrimPrefix(m.Name, p.folder)
	data, err = p.read(p.outermost, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, "", fmt.Errorf("%s has no file %s", p.path, name)
	case err != nil:
		return nil, "", fmt.Errorf("%s: %s: %w", p.path, name, err)
	}
	return data, p.path, nil
}

func (o *Opener) openPackageOf(ctx context.Context, m *format.Module) (*openPackage, error) {
	// Only the structure of the outermost package has a path.
	i := slices.IndexFunc(o.profile.Modules, func(other format.Module) bool {
		return other.MemberOf == m.MemberOf && other.IsStructure() && other.Path != ""
	})
	if i < 0 {
		return nil, fmt.Errorf("%s must be unpacked from %s", m.Name, m.MemberOf)
	}
	structure := &o.profile.Modules[i]
	p := &openPackage{path: o.localPath(structure.Path), nested: map[*pack.Member]*pack.Package{}}
	p.folder, _ = path.Split(structure.Name)
	data, err := o.files.Open(p.path)
	if err != nil {
		return nil, err
	}
	p.unpacker = pack.NewUnpacker(ctx, o.files, int64(len(data)))
	if p.outermost, err = p.unpacker.Open(data, ""); err != nil {
		return nil, fmt.Errorf("%s: %w", p.path, err)
	}
	return p, nil
}

// read returns the contents of a file at any depth in a package, or [fs.ErrNotExist].
func (p *openPackage) read(in *pack.Package, name string) ([]byte, error) {
	for i := range in.Members {
		m := &in.Members[i]
		if m.Name == name {
			return p.unpacker.Read(in, m)
		}
		rest, isBelow := strings.CutPrefix(name, m.Folder)
		if !isBelow {
			continue
		}
		nested, err := p.openNested(in, m)
		if err != nil {
			return nil, err
		}
		if data, err := p.read(nested, rest); !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
	}
	return nil, fs.ErrNotExist
}

// openNested opens a member as a package. Any other file gives a package without members.
func (p *openPackage) openNested(in *pack.Package, m *pack.Member) (*pack.Package, error) {
	if nested := p.nested[m]; nested != nil {
		return nested, nil
	}
	data, err := p.unpacker.Read(in, m)
	if err != nil {
		return nil, err
	}
	nested := new(pack.Package)
	if pack.IsNested(m.Name, data) {
		if nested, err = p.unpacker.Open(data, ""); err != nil {
			return nil, err
		}
	}
	p.nested[m] = nested
	return nested, nil
}
