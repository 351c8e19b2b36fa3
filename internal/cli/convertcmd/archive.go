package convertcmd

import (
	"fmt"
	"slices"

	"github.com/binsize/binsize/convert"
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/store/archive"
)

// pickRelease makes a PROFILE that is an archive stand for one of its releases,
// and returns a name for the output. It returns "" for any other PROFILE.
func (r *request) pickRelease() (string, error) {
	if r.profile == "" || !archive.Is(r.profile) {
		if r.product != "" || r.release != "" {
			return "", cli.Usagef("--product and --release need an archive as PROFILE")
		}
		return "", nil
	}
	releases, err := archive.List(r.profile, r.product)
	if err != nil {
		return "", err
	}
	first, shown := releases[0], releases[len(releases)-1]
	if first.Product != shown.Product {
		return "", cli.Usagef("%s has several products, such as %q and %q; choose one with --product", r.profile, first.Product, shown.Product)
	}
	find := func(name string) int {
		return slices.IndexFunc(releases, func(release archive.Release) bool { return release.Name == name })
	}
	if i := find(r.release); i >= 0 {
		shown = releases[i]
	} else if r.release != "" {
		return "", fmt.Errorf("%s: no release is called %q; binsize-query history lists them", r.profile, r.release)
	}
	if i := find(r.base); i >= 0 {
		r.base = releases[i].Dir
	}
	for _, release := range releases {
		r.Releases = append(r.Releases, convert.Release{Name: release.Name, Path: release.Dir, Shown: release == shown})
	}
	r.profile = shown.Dir
	return unsafeInName.ReplaceAllString(shown.Product+"-"+shown.Name, "-"), nil
}
