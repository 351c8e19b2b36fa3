package debuginfo

import (
	"fmt"
	"sync/atomic"
)

// A step is a byte of a table that is read, or a run that is made. Real debug
// info takes less than one for each of its bytes.
const (
	freeSteps    = 1 << 21
	stepsPerByte = 8
)

// Budget keeps a reader's time and memory in proportion to its input. Any
// number of records can point to one long table, or describe the same code, so
// without it both could grow with the square. The zero value is ready for use,
// by several goroutines at once.
type Budget struct {
	spent, granted atomic.Int64
	exceeded       atomic.Bool
}

// Grant allows for size more bytes of debug info.
func (b *Budget) Grant(size int64) { b.granted.Add(stepsPerByte * size) }

// Spend counts steps, and reports whether the work may go on.
func (b *Budget) Spend(steps int) bool {
	if b.spent.Add(int64(steps)) > freeSteps+b.granted.Load() {
		b.exceeded.Store(true)
	}
	return !b.exceeded.Load()
}

// Err says whether the budget was exceeded. Then the reader must return nothing,
// since how far it got depends on timing.
func (b *Budget) Err() error {
	if !b.exceeded.Load() {
		return nil
	}
	return fmt.Errorf("its records overlap or repeat beyond the limit of %d steps for each byte", stepsPerByte)
}

// Spend is [Budget.Spend] for the builder's budget, in batches, so that workers seldom contend for it.
func (b *Builder) Spend(steps int) bool {
	const batch = 1 << 12
	if b.steps += steps; b.steps >= batch && b.Budget != nil {
		b.exhausted, b.steps = !b.Budget.Spend(b.steps), 0
	}
	return !b.exhausted
}
