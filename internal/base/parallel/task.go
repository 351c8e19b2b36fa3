package parallel

import (
	"fmt"
	"runtime/debug"
)

// Task is a function that runs concurrently with its caller.
type Task struct {
	done     chan struct{}
	panicked *taskPanic
}

// Go starts a task. In it, a fault in mapped memory is a panic like any other.
func Go(work func()) *Task {
	t := &Task{done: make(chan struct{})}
	go func() {
		defer close(t.done)
		defer func() {
			switch value := recover().(type) {
			case nil:
			case *taskPanic:
				t.panicked = value
			default:
				t.panicked = &taskPanic{value, debug.Stack()}
			}
		}()
		debug.SetPanicOnFault(true)
		work()
	}()
	return t
}

// Wait waits for the task to finish, and panics if the task did. It may be called more
// than once. Defer it to keep the task from outliving a caller that panics.
func (t *Task) Wait() {
	<-t.done
	if t.panicked != nil {
		panic(t.panicked)
	}
}

// taskPanic keeps the stack of the goroutine that a panic began in.
type taskPanic struct {
	value any
	stack []byte
}

func (p *taskPanic) Error() string { return fmt.Sprintf("%v\n\n%s", p.value, p.stack) }

func (p *taskPanic) Unwrap() error {
	err, _ := p.value.(error)
	return err
}
