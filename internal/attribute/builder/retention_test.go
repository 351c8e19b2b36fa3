package builder

import (
	"testing"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/testing/testenv"
)

func TestLinkedWith(t *testing.T) {
	symbols := &format.Symbols{SectionID: []int32{0, 0, 0, 0, 0, 1, 1}, Start: []int64{0, 10, 20, 30, 40, 0, 10}}
	inputs := []inputSection{{1, 0, 20}, {0, 10, 40}, {0, 0, 10}, {0, 10, 40}}
	testenv.Equal(t, "the column", linkedWith(symbols, inputs), []int32{none, none, 1, 1, none, none, 5})
}

func TestReferencesHaveTheirFirstAndLastOffsets(t *testing.T) {
	references := []Reference{
		{To: 1, Offset: 8}, {To: 1, Offset: 20}, {To: 1, Offset: 4}, {To: 1, Offset: none},
		{To: 2, Offset: 12}, {To: 2, Offset: 12},
	}
	table := referenceTable([][]Reference{references}, idMap{0, 1, 2}, 3)
	testenv.Equal(t, "offsets", [][]int32{table.Offset, table.LastOffset}, [][]int32{{4, 12}, {20, none}})
}
