package atomicfile

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// active holds the workspaces that this process is writing in.
var active struct {
	sync.Mutex
	workspaces map[*workspace]bool
	signals    chan os.Signal // nil until CleanOnSignal
}

// CleanOnSignal makes Ctrl-C and a request to terminate remove what is being
// staged before they end the process. A command calls it once; a library must not.
func CleanOnSignal() {
	active.Lock()
	defer active.Unlock()
	if active.signals != nil {
		return
	}
	active.signals = make(chan os.Signal, 1)
	go func() {
		received := <-active.signals
		active.Lock() // for good: nothing is committed from here on
		for w := range active.workspaces {
			if !w.held {
				continue
			}
			for range 10 { // the writer may still be adding files
				if w.empty() == nil {
					break
				}
			}
			w.release()
		}
		// Ending by the signal itself tells a shell to stop its script.
		signal.Stop(active.signals)
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
			time.Sleep(time.Second)
		}
		os.Exit(130)
	}()
}

// track marks w as in use until untrack. Signals are caught only in that time.
func track(w *workspace) {
	active.Lock()
	defer active.Unlock()
	if active.workspaces == nil {
		active.workspaces = map[*workspace]bool{}
	}
	active.workspaces[w] = true
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if active.signals != nil && !signal.Ignored(s) {
			signal.Notify(active.signals, s)
		}
	}
}

// untrack releases w while signals are still caught.
func untrack(w *workspace) {
	active.Lock()
	defer active.Unlock()
	if w.held {
		w.release()
	}
	delete(active.workspaces, w)
	if len(active.workspaces) == 0 && active.signals != nil {
		signal.Stop(active.signals)
	}
}
