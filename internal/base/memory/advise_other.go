//go:build !linux

package memory

func adviseHuge([]byte) {}

// Evict does nothing on this system, which drops the pages of mapped files when it needs them.
func Evict([]byte) {}
