// Command binsize-convert writes a size profile, or a part of one, in the formats of other tools.
package main

import (
	"os"
	"runtime/debug"

	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/convertcmd"
)

func main() {
	// The heap is mostly columns of integers, which cost a collection nothing, so collect early.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
	cli.Main("binsize-convert", convertcmd.Run)
}
