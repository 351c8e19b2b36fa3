package intern_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/binsize/binsize/internal/base/intern"
)

func TestAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	var table intern.Table[string]
	ids := map[string]int32{}
	for i := range 10_000 {
		if i == 100 {
			table.Reserve(1000)
		}
		value := strconv.Itoa(random.IntN(3000))
		if _, ok := ids[value]; !ok {
			ids[value] = int32(len(ids))
		}
		if id := table.ID(value); id != ids[value] || table.Values[id] != value {
			t.Fatalf("%s has the id %d, want %d", value, id, ids[value])
		}
	}
}
