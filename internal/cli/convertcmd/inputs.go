package convertcmd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/load"
	"github.com/binsize/binsize/internal/store/archive"
	"github.com/binsize/binsize/query"
)

// inputs has the paths of the profiles to convert.
type inputs struct {
	profile     string // "" for the only profile in the current folder
	base        string // "" if there is none
	baseRelease string // the name of the base, if it is a release

	// These are set if the PROFILE argument is an archive.
	archive  string
	name     string // the product and release, for naming the output
	releases []convert.Release
}

// baseName returns what to call the base in an output, which should not reveal this machine's folders.
func (in inputs) baseName() string {
	switch {
	case in.baseRelease != "":
		return "release " + in.baseRelease
	case filepath.IsAbs(in.base):
		return filepath.Base(in.base)
	}
	return filepath.ToSlash(filepath.Clean(in.base))
}

func findInputs(call cli.Call, f *flags) (inputs, error) {
	path := ""
	if len(call.Args) > 0 {
		path = call.Args[0]
	}
	if path != "" && archive.Is(path) {
		return findReleases(path, f)
	}
	if f.product != "" || f.release != "" {
		return inputs{}, cli.Usagef("--product and --release need an archive as PROFILE")
	}
	return inputs{profile: path, base: f.base}, nil
}

// findReleases picks the releases of an archive that the flags name.
func findReleases(dir string, f *flags) (inputs, error) {
	releases, err := query.Releases(dir, f.product)
	if err != nil {
		return inputs{}, err
	}
	first, shown := releases[0], releases[len(releases)-1]
	if first.Product != shown.Product {
		return inputs{}, cli.Usagef("%s has several products, such as %q and %q; choose one with --product", dir, first.Product, shown.Product)
	}
	find := func(name string) (query.Release, error) {
		i := slices.IndexFunc(releases, func(r query.Release) bool { return r.Name == name })
		if i < 0 {
			return query.Release{}, fmt.Errorf("%s: no release is called %q; binsize-query history lists them", dir, name)
		}
		return releases[i], nil
	}
	if f.release != "" {
		shown, err = find(f.release)
		if err != nil {
			return inputs{}, err
		}
	}

	in := inputs{profile: shown.Path, base: f.base, archive: dir, name: safeName(shown.Product + "-" + shown.Name)}
	if f.base != "" {
		// A base that is not a release may be a profile outside the archive.
		base, notRelease := find(f.base)
		if notRelease == nil {
			in.base, in.baseRelease = base.Path, base.Name
		} else if _, err := os.Stat(f.base); errors.Is(err, fs.ErrNotExist) {
			return inputs{}, notRelease
		}
	}
	for _, r := range releases {
		in.releases = append(in.releases, convert.Release{Name: r.Name, Path: r.Path, Shown: r == shown})
	}
	return in, nil
}

// load reads the profile and any base. It returns the profile's name, without a folder or an extension.
func (j *job) load(opener *load.Opener, in inputs) (name string, err error) {
	var path string
	j.profile, path, err = j.loadProfile(opener, in.profile)
	if err != nil {
		return "", err
	}
	if in.base != "" {
		j.options.Base, _, err = j.loadProfile(opener, in.base)
		if err != nil {
			return "", err
		}
		j.options.BaseName = in.baseName()
	}
	j.options.Releases = in.releases
	name = strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".zip"), ".binsize")
	return cmp.Or(in.name, name), nil
}

// loadProfile returns the profile that an argument stands for, and its path.
func (j *job) loadProfile(opener *load.Opener, argument string) (*format.Profile, string, error) {
	p, err := opener.Open(j.Context, argument, j.Stderr)
	if err != nil {
		return nil, "", err
	}
	tables, err := p.Tables(j.Context)
	return tables, p.Name, err
}
