package pack

import "fmt"

// The limits on one input, with all that is nested in it. docs/limits.md lists them too.
const (
	MaxMembers = 500_000
	MaxNesting = 8

	maxPathBytes    = 4096
	maxAllPathBytes = 64 << 20

	// Real packages expand about fourfold. The base allows for a small one with a mostly empty disk image.
	baseUnpackedBytes     = 512 << 20
	unpackedBytesPerInput = 100
)

// LimitError means that a package is larger, or more deeply nested, than real ones are.
type LimitError struct{ problem string }

func (e *LimitError) Error() string { return e.problem }

func limitError(problem string, args ...any) error { return &LimitError{fmt.Sprintf(problem, args...)} }

var (
	// ErrTooDeep is the error for packages that are nested deeper than [MaxNesting].
	ErrTooDeep = limitError("has packages nested deeper than the limit of %d", MaxNesting)

	errTooManyMembers = limitError("has more than the limit of %d files", MaxMembers)
)

// limits counts what an input has expanded to so far.
type limits struct {
	maxUnpacked int64
	unpacked    int64
	members     int
	pathBytes   int
}

func newLimits(inputSize int64) limits {
	return limits{maxUnpacked: baseUnpackedBytes + unpackedBytesPerInput*inputSize}
}

// CountMember counts a member whose whole path has the given length.
func (l *limits) CountMember(pathBytes int) error {
	l.members++
	l.pathBytes += pathBytes
	switch {
	case l.members > MaxMembers:
		return errTooManyMembers
	case l.pathBytes > maxAllPathBytes:
		return limitError("has paths that come to more than the limit of %d MiB", maxAllPathBytes>>20)
	}
	return checkPathLength(pathBytes)
}

func checkPathLength(pathBytes int) error {
	if pathBytes > maxPathBytes {
		return limitError("has a path of %d bytes, over the limit of %d", pathBytes, maxPathBytes)
	}
	return nil
}

// countUnpacked counts bytes that decompression yields, or is stated to yield.
func (l *limits) countUnpacked(size uint64) error {
	if size > uint64(l.remaining()) {
		return limitError("unpacks to more than the limit of %d MiB for an input of its size, as a decompression bomb does", l.maxUnpacked>>20)
	}
	l.unpacked += int64(size)
	return nil
}

func (l *limits) remaining() int64 { return l.maxUnpacked - l.unpacked }

// AddInputSize raises the limits for an input whose size was not known at first, as that of a folder is not.
func (l *limits) AddInputSize(size int64) { l.maxUnpacked += unpackedBytesPerInput * size }
