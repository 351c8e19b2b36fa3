package parallel

import (
	"fmt"
	"runtime/debug"
)

// Task is a function that runs beside its caller.
type Task struct {
	done     chan struct{}
	panicked *handedPanic
}

// Go starts a task. In it, a fault in mapped memory is a panic like any other.
func Go(work func()) *Task {
	t := &Task{done: make(chan struct{})}
	go func() {
		defer close(t.done)
		defer func() {
			switch value := recover().(type) {
			case nil:
			case *handedPanic:
				t.panicked = value
			default:
				t.panicked = &handedPanic{value, debug.Stack()}
			}
		}()
		debug.SetPanicOnFault(true)
		work()
	}()
	return t
}

// Wait returns once the task has, or panics if it has. Deferred, it also keeps
// the task from outliving a caller that panics.
func (t *Task) Wait() {
	if <-t.done; t.panicked != nil {
		panic(t.panicked)
	}
}

// handedPanic keeps the stack of the goroutine that a panic began in.
type handedPanic struct {
	value any
	stack []byte
}

func (p *handedPanic) Error() string { return fmt.Sprintf("%v\n\n%s", p.value, p.stack) }

func (p *handedPanic) Unwrap() error {
	err, _ := p.value.(error)
	return err
}
