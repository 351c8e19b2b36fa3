package report

// tables is the facts that a plan keeps, as columns. page/data.js declares the same types.
//
// A tree is in preorder, so that its column of depths gives its shape. A column
// of differences has each value minus the one before it, which compresses better.
type tables struct {
	Names    nameTable               `json:"names"`
	Outlines map[string]outlineTable `json:"outlines"` // by level
	Calls    callTable               `json:"calls"`
	Terms    termTable               `json:"terms"`
	Pieces   pieceTable              `json:"pieces"`
	Rows     rowTable                `json:"rows"`
	Steps    stepTable               `json:"steps"`
}

type outlineTable struct {
	Depth []int32  `json:"depth"`
	Name  []int32  `json:"name"`
	Kind  []string `json:"kind"`
	// Retained is the retained size of each file or dependency, and 0 for other nodes.
	Retained measured `json:"retained,omitempty"`
}

type callTable struct {
	Depth []int32 `json:"depth"`
	Name  []int32 `json:"name"` // -1 for [other]
	// The other columns have a value for each call at depth 0.
	MovedFrom []int32  `json:"movedFrom,omitempty"` // the name of its old file, or -1
	Step      []int32  `json:"step,omitempty"`      // the end of the path to it, or -1
	Retained  measured `json:"retained,omitempty"`
}

type termTable struct {
	Name []int32 `json:"name"` // -1 for the end of a complete list
	Next []int32 `json:"next"`
}

type pieceTable struct {
	Nodes   map[string][]int32 `json:"nodes"` // differences, by level
	Call    []int32            `json:"call"`  // differences
	Tone    []int32            `json:"tone"`
	Focuses []uint32           `json:"focuses"`
	Rows    []int32            `json:"rows"` // how many rows it has
	Bare    []int32            `json:"bare"` // only the pieces that are bare
}

// rowTable has the rows of each piece in turn, ordered by call.
type rowTable struct {
	Call  []int32  `json:"call"` // differences, which start again from the call of each piece
	Terms []int32  `json:"terms"`
	Size  measured `json:"size"`
	Old   measured `json:"old,omitempty"` // in the base of a diff
}

type stepTable struct {
	Name []int32  `json:"name"`
	From []int32  `json:"from"`
	Kind []string `json:"kind"`
}

// measured has a column of sizes for each measure. Most sizes are the same in most
// measures, so the columns after the first have only the sizes that differ from it.
type measured []sizeColumn

type sizeColumn struct {
	// Skip has, for each of Sizes, how many values before it are those of the first column. The first has no Skip.
	Skip  []int32 `json:"skip,omitempty"`
	Sizes []int64 `json:"sizes"`
}

// newMeasured encodes columns of the same length.
func newMeasured(columns [][]int64) measured {
	if len(columns) == 0 {
		return nil
	}
	m := measured{{Sizes: columns[0]}}
	for _, column := range columns[1:] {
		encoded := sizeColumn{Sizes: []int64{}}
		var skip int32
		for i, size := range column {
			if size == columns[0][i] {
				skip++
				continue
			}
			encoded.Skip, encoded.Sizes = append(encoded.Skip, skip), append(encoded.Sizes, size)
			skip = 0
		}
		m = append(m, encoded)
	}
	return m
}

// differences replaces each value with itself minus the one before it.
func differences(column []int32) []int32 {
	for i := len(column) - 1; i > 0; i-- {
		column[i] -= column[i-1]
	}
	return column
}
