package partition

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// refineByRounds is the textbook algorithm, which renumbers all nodes until nothing changes.
func refineByRounds(keys []uint64, edges [][]int32) []int32 {
	blocks := make([]int32, len(keys))
	for range len(keys) + 1 {
		numbers := map[string]int32{}
		next := make([]int32, len(keys))
		for node, key := range keys {
			signature := fmt.Sprint(key)
			for _, to := range edges[node] {
				signature += fmt.Sprint(" ", blocks[to])
			}
			if _, ok := numbers[signature]; !ok {
				numbers[signature] = int32(len(numbers))
			}
			next[node] = numbers[signature]
		}
		blocks = next
	}
	return blocks
}

func TestAgreesWithTheTextbook(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(rapid.Uint64Range(0, 3), 0, 40).Draw(t, "keys")
		edges := make([][]int32, len(keys))
		for node, key := range keys {
			count := int(key+1) / 2
			edges[node] = rapid.SliceOfN(rapid.Int32Range(0, int32(len(keys))-1), count, count).Draw(t, "edges")
		}
		got := Refine(keys, func(node int32) []int32 { return edges[node] })
		if want := refineByRounds(keys, edges); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// Refining by rounds would take one round for each link, and so would never end.
func TestLongChain(t *testing.T) {
	const length = 100_000
	keys := make([]uint64, length)
	keys[length-1] = 1
	blocks := Refine(keys, func(node int32) []int32 { return []int32{min(node+1, length-1)} })
	if last := blocks[length-1]; last != length-1 {
		t.Errorf("the last link is in block %d, so some links share a block", last)
	}
}
