// Command binsize-convert writes a size profile, or a part of one, in the formats of other tools.
package main

import (
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/converter"
	"github.com/binsize/binsize/internal/stage"
)

func main() {
	stage.CleanOnSignal()
	cli.Main("binsize-convert", converter.Run)
}
