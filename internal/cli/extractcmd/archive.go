package extractcmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/store/archive"
)

// archiving holds the flags that add the profile to an archive.
type archiving struct {
	dir, product, release string
	force                 bool
}

func (a *archiving) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.dir, "archive", "", "add the profile to the archive in `FOLDER`; BINARY may then be a profile")
	flags.StringVar(&a.product, "product", "", "the product's `NAME` in the archive")
	flags.StringVar(&a.release, "release", "", "the release's `NAME` in the archive, such as 1.10")
	flags.BoolVar(&a.force, "force", false, "replace the release if the archive has it")
}

// check fails before any work is done if the release could not be added.
func (a *archiving) check(flags *pflag.FlagSet) error {
	switch {
	case !slices.ContainsFunc([]string{"archive", "product", "release", "force"}, flags.Changed):
		return nil
	case a.dir == "" || a.product == "" || a.release == "":
		return cli.Usagef("adding to an archive needs all of --archive, --product and --release")
	}
	_, err := archive.Slot(a.dir, a.product, a.release, a.force)
	return suggestForce(err)
}

func suggestForce(err error) error {
	if errors.Is(err, archive.ErrReleaseExists) {
		return fmt.Errorf("%w; --force replaces it", err)
	}
	return err
}
