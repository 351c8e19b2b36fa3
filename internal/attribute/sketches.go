package attribute

import (
	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/base/sketch"
	"github.com/binsize/binsize/internal/binary/xref"
	"github.com/binsize/binsize/internal/names"
)

// minSketched is the size of the smallest function that gets a sketch. Smaller ones are
// many and look alike, and a diff pairs them by their neighbours, callers and callees.
const minSketched = 128

// startSketching sums up the instructions of each function that has no name, so that a diff
// can find the function in another build. It works on other cores. The function that it
// returns waits for that, and returns the sketches.
func startSketching(b *builder.Builder, m *module) func() []builder.Sketch {
	var sketches []builder.Sketch
	var bodies [][]byte
	for id, s := range m.symbols(b) {
		if s.Size < minSketched {
			continue
		}
		f := b.FunctionOf(s.Frame)
		if f.Kind == format.FunctionCode && (names.IsNameless(f.Name) || m.bin.NumberedFunctions && names.MayBeMinified(f.Name)) {
			pos := m.positionOf(s)
			sketches = append(sketches, builder.Sketch{Symbol: id})
			bodies = append(bodies, m.contents(m.sectionOf(s), pos, pos+s.Size))
		}
	}
	task := parallel.Go(func() {
		const functionsPerBatch = 1024
		parallel.Batches(len(bodies), functionsPerBatch, func(lo, hi int) {
			scanner := xref.NewScanner(xref.Target{Set: m.instructions})
			var opcodes []uint16
			for i := lo; i < hi; i++ {
				opcodes = scanner.Opcodes(opcodes[:0], bodies[i])
				sketches[i].Value = sketch.Of(opcodes)
			}
		})
	})
	return func() []builder.Sketch {
		task.Wait()
		return sketches
	}
}
