package querycmd

import (
	"github.com/binsize/binsize/internal/analysis/selection"
	"github.com/binsize/binsize/internal/cli/load"
)

// The commands that still open a [load.Source] must load all that selectors read.
func init() { load.IndexColumns = selection.Columns }
