package debuginfo

import (
	"fmt"
	"sync/atomic"
)

// One step is reading a byte of a table, or making a run. Real debug info takes
// less than one step per byte.
const (
	freeSteps    = 1 << 21
	stepsPerByte = 8
)

// Budget keeps a reader's time and memory in proportion to its input. Any
// number of records can point to one long table, or describe the same code, so
// without a budget both could grow quadratically. The zero value is ready for use,
// by several goroutines at once.
type Budget struct {
	spent, granted atomic.Int64
	exceeded       atomic.Bool
}

// Grant raises the budget for size more bytes of debug info.
func (b *Budget) Grant(size int64) { b.granted.Add(stepsPerByte * size) }

// Spend counts steps, and reports whether the work may go on.
func (b *Budget) Spend(steps int) bool {
	if b.spent.Add(int64(steps)) > freeSteps+b.granted.Load() {
		b.exceeded.Store(true)
	}
	return !b.exceeded.Load()
}

// Err returns an error if the budget was exceeded. Then the reader must return nothing,
// since how far it got depends on timing.
func (b *Budget) Err() error {
	if !b.exceeded.Load() {
		return nil
	}
	return fmt.Errorf("its records overlap or repeat beyond the limit of %d steps for each byte", stepsPerByte)
}

// Exhausted reports whether the builder has found its budget exceeded.
func (b *Builder) Exhausted() bool { return b.exhausted }

// Spend is [Budget.Spend] for the builder's budget. It charges in batches, so that workers seldom contend.
func (b *Builder) Spend(steps int) bool {
	const batch = 1 << 12
	b.steps += steps
	if b.steps >= batch && b.Budget != nil {
		b.exhausted = !b.Budget.Spend(b.steps)
		b.steps = 0
	}
	return !b.exhausted
}
