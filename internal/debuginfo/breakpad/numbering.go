package breakpad

import "github.com/binsize/binsize/internal/debuginfo"

// maxDense bounds the table that one large number can ask for.
const maxDense = 1 << 22

// numbering gives the numbers of a file consecutive indexes, in order of first
// use. It is a map, but for the small numbers of real files a faster one.
type numbering struct {
	ids    []int32
	dense  []int32 // by number: the index plus one
	sparse map[int32]int32
}

// find returns the index of a number, or None.
func (n *numbering) find(id int32) int32 {
	if uint(id) < uint(len(n.dense)) {
		return n.dense[id] - 1
	}
	return n.sparse[id] - 1
}

// add returns the index of a number. That of a negative one is None.
func (n *numbering) add(id int32) int32 {
	if uint(id) < uint(len(n.dense)) && n.dense[id] != 0 {
		return n.dense[id] - 1
	}
	return n.insert(id)
}

func (n *numbering) insert(id int32) int32 {
	if index := n.find(id); id < 0 || index != debuginfo.None {
		return index
	}
	n.ids = append(n.ids, id)
	if id < maxDense {
		n.dense = append(n.dense, make([]int32, max(0, int(id)+1-len(n.dense)))...)
		n.dense[id] = int32(len(n.ids))
	} else {
		if n.sparse == nil {
			n.sparse = map[int32]int32{}
		}
		n.sparse[id] = int32(len(n.ids))
	}
	return int32(len(n.ids) - 1)
}

func (n *numbering) reset() {
	for _, id := range n.ids {
		if id < maxDense {
			n.dense[id] = 0
		}
	}
	clear(n.sparse)
	n.ids = n.ids[:0]
}
