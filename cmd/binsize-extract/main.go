// Command binsize-extract turns binaries and their debug info into a size profile.
package main

import (
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/extractcmd"
)

func main() {
	cli.Main("binsize-extract", extractcmd.Run)
}
