// Package cli holds what the commands share: flag parsing, help, shell completion,
// progress, messages and exit codes. Only this package and those below it know of a command line.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/binsize/binsize/internal/base/atomicfile"
	"github.com/binsize/binsize/internal/cli/heap"
)

// The exit codes.
const (
	exitDone       = 0
	exitFailed     = 1
	exitUsage      = 2
	exitOverBudget = 3
)

// ErrOverBudget makes a command exit with code 3, also when it is wrapped.
var ErrOverBudget = errors.New("over budget")

// Run is a whole command. Its arguments do not include the program's name.
type Run func(args []string, stdin io.Reader, stdout, stderr io.Writer) error

// Main runs a command on the process's arguments and streams, and exits.
func Main(name string, run Run) {
	atomicfile.CleanOnSignal()
	heap.Tune()
	os.Exit(Report(name, run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr), os.Stderr))
}

// Report prints the error that a command returned, if any, and returns its exit code.
func Report(name string, err error, stderr io.Writer) int {
	if err == nil {
		return exitDone
	}
	fmt.Fprintf(stderr, "%s: %s\n", name, safeLines(err.Error()))
	if _, ok := errors.AsType[usageError](err); ok {
		return exitUsage
	}
	if errors.Is(err, ErrOverBudget) {
		return exitOverBudget
	}
	return exitFailed
}

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usagef returns an error that makes a command exit with code 2. It formats as [fmt.Errorf] does.
func Usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// Warnf prints a warning, made safe for a terminal.
func Warnf(stderr io.Writer, format string, args ...any) {
	Notef(stderr, "warning: %s", fmt.Sprintf(format, args...))
}

// Notef prints a message and a newline, made safe for a terminal.
func Notef(stderr io.Writer, format string, args ...any) {
	fmt.Fprintln(stderr, safeLines(fmt.Sprintf(format, args...)))
}
