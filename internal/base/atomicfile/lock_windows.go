package atomicfile

import (
	"os"

	"golang.org/x/sys/windows"
)

func lock(file *os.File, wait bool) error {
	flags := uint32(windows.LOCKFILE_EXCLUSIVE_LOCK)
	if !wait {
		flags |= windows.LOCKFILE_FAIL_IMMEDIATELY
	}
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped))
}

// unlock removes the file unless a waiter has it open, which Windows does not allow.
func unlock(file *os.File) {
	file.Close()
	_ = os.Remove(file.Name())
}
