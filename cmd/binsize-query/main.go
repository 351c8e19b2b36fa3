// Command binsize-query answers questions about size profiles and compares builds.
package main

import (
	"github.com/binsize/binsize/internal/cli"
	"github.com/binsize/binsize/internal/cli/querycmd"
)

func main() {
	cli.Main("binsize-query", querycmd.Run)
}
