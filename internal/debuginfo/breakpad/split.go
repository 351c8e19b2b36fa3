package breakpad

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	chunkSize = 1 << 20
	// maxChunk bounds the memory that a small gzipped file can ask for at once.
	maxChunk = 1 << 28
)

// splitter cuts text into chunks of whole lines, never inside a function. The
// cuts depend on the text alone.
type splitter struct {
	text io.Reader
	size int
	rest []byte // read, but after the last cut
	err  error
}

// next returns the next chunk, reusing buffer, or nothing at the end.
func (s *splitter) next(buffer []byte) []byte {
	buffer = append(buffer[:0], s.rest...)
	s.rest = s.rest[:0]
	for s.err == nil {
		buffer = s.fill(buffer, max(s.size, 2*len(buffer)))
		if s.err != nil {
			break
		}
		if cut := lastCut(buffer); cut > 0 {
			s.rest = append(s.rest, buffer[cut:]...)
			return buffer[:cut]
		}
		if len(buffer) >= maxChunk {
			s.err = fmt.Errorf("one function's records are longer than the limit of %d MiB", maxChunk>>20)
		}
	}
	switch {
	case s.failure() != nil:
		return buffer[:bytes.LastIndexByte(buffer, '\n')+1]
	case len(buffer) > 0 && buffer[len(buffer)-1] != '\n':
		return append(buffer, '\n')
	}
	return buffer
}

// fill reads until buffer has size bytes. It avoids io.ReadFull, which returns the
// same error for a truncated gzip stream as for the end of the text.
func (s *splitter) fill(buffer []byte, size int) []byte {
	buffer = slices.Grow(buffer, size-len(buffer))
	for len(buffer) < size && s.err == nil {
		var n int
		n, s.err = s.text.Read(buffer[len(buffer):size])
		buffer = buffer[:len(buffer)+n]
	}
	return buffer
}

// failure says why the text ended early, if it did.
func (s *splitter) failure() error {
	if s.err == nil || errors.Is(s.err, io.EOF) {
		return nil
	}
	return fmt.Errorf("cannot be read to its end: %w", s.err)
}

// lastCut returns the start of the last function in text if it may be incomplete, and
// otherwise the start of the last line.
func lastCut(text []byte) int {
	function := []byte("\nFUNC ")
	lastLine := bytes.LastIndexByte(text, '\n') + 1
	start := 0
	if bytes.Contains(text, function) { // far faster than LastIndex where there is none
		start = bytes.LastIndex(text, function) + 1
	} else if !bytes.HasPrefix(text, function[1:]) {
		return lastLine
	}
	if bytes.Contains(text[start:], []byte("\nPUBLIC ")) || bytes.Contains(text[start:], []byte("\nSTACK ")) {
		return lastLine
	}
	return start
}
