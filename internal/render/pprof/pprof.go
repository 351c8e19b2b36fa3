// Package pprof writes the gzipped protocol buffer that pprof reads.
//
// pprof's own encoder needs the whole profile in memory. Protocol buffers allow
// repeated fields to be interleaved, so this one streams: it writes each string,
// function and location when a sample first needs it.
package pprof

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/render/index"
	"github.com/binsize/binsize/internal/render/view"
)

// encoder holds what has been written so far. Ids start at 1, and string indexes at 0.
type encoder struct {
	*view.View
	out *bufio.Writer
	err error // the result of the last write

	strings       index.Table[string]
	functions     index.Table[function]
	callFunctions map[view.FunctionKey]uint64
	nodeLocations []uint64 // the location of each container, or 0
	lastLocation  uint64

	// These are buffers that are reused.
	field, location message
}

// A function is the string indexes of a name and a file.
type function struct{ name, file uint64 }

// Write writes a profile with one sample for each row.
func Write(w *bufio.Writer, v *view.View) error {
	zipped := gzip.NewWriter(w)
	e := &encoder{
		View:          v,
		out:           bufio.NewWriterSize(zipped, 1<<16),
		callFunctions: map[view.FunctionKey]uint64{},
		nodeLocations: make([]uint64, v.Tree.Len()),
	}
	e.writeHeader()
	e.writeMappings()
	if err := e.writeSamples(); err != nil {
		return err
	}
	if err := e.out.Flush(); err != nil {
		return err
	}
	return zipped.Close()
}

// Recognize reports whether a file that starts with head was written by [Write].
// Other encoders write the string table in one piece, so they never start as this one does.
func Recognize(head []byte) bool {
	var want bytes.Buffer
	e := &encoder{out: bufio.NewWriter(&want)}
	e.writeHeader()
	_ = e.out.Flush() // a bytes.Buffer does not fail

	unzipped, err := gzip.NewReader(bytes.NewReader(head))
	if err != nil {
		return false
	}
	got := make([]byte, want.Len())
	_, err = io.ReadFull(unzipped, got)
	return err == nil && bytes.Equal(got, want.Bytes())
}

func (e *encoder) writeHeader() {
	e.stringIndex("") // the format reserves index 0 for the empty string
	e.emit(profileSampleType, message{}.number(valueTypeType, e.stringIndex("size")).number(valueTypeUnit, e.stringIndex("bytes")))
}

func (e *encoder) writeMappings() {
	ends := make([]uint64, len(e.Profile.Modules))
	for _, s := range e.Profile.Sections {
		if s.Loaded {
			ends[s.ModuleID] = max(ends[s.ModuleID], s.Address+uint64(s.Size+s.Zerofill))
		}
	}
	for i, m := range e.Profile.Modules {
		e.emit(profileMapping, message{}.
			number(mappingID, uint64(i+1)).
			number(mappingMemoryStart, m.BaseAddress).
			number(mappingMemoryLimit, m.BaseAddress+ends[i]).
			number(mappingFilename, e.stringIndex(e.LocalPath(m.Path))).
			number(mappingBuildID, e.stringIndex(m.BuildID)).
			number(mappingHasFunctions, 1).
			number(mappingHasFilenames, 1).
			number(mappingHasLineNumbers, 1).
			number(mappingHasInlineFrames, 1))
	}
}

func (e *encoder) writeSamples() error {
	var calls []view.Call
	var sample, stack, label message
	for r := range e.Rows() {
		var container int32
		container, calls = e.Calls(calls, r)
		stack = stack[:0]
		if len(calls) > 0 {
			stack = binary.AppendUvarint(stack, e.callLocation(r, calls))
		}
		for n := container; n != tree.Root; n = e.Tree.Parent[n] {
			stack = binary.AppendUvarint(stack, e.nodeLocation(n))
		}
		sample = sample[:0].bytes(sampleLocationID, stack).number(sampleValue, uint64(r.Size))
		if category := e.CategoryName(r); category != "" {
			label = label[:0].number(labelKey, e.stringIndex("category")).number(labelStr, e.stringIndex(category))
			sample = sample.bytes(sampleLabel, label)
		}
		e.emit(profileSample, sample)
		if e.err != nil {
			return e.err
		}
	}
	return nil
}

// callLocation writes a location for a function and its inlined calls, and returns its id.
func (e *encoder) callLocation(r view.Row, calls []view.Call) uint64 {
	e.lastLocation++
	e.location = e.location[:0].number(locationID, e.lastLocation)
	if address, ok := e.Address(r); ok {
		section, _ := e.Section(r)
		e.location = e.location.number(locationMappingID, uint64(section.ModuleID+1)).number(locationAddress, address)
	}
	for _, c := range slices.Backward(calls) {
		key := e.FunctionKey(c)
		id, ok := e.callFunctions[key]
		if !ok {
			id = e.function(e.Label(c.Node), e.File(c))
			e.callFunctions[key] = id
		}
		var buf [2 * maxNumberField]byte
		line := message(buf[:0]).number(lineFunctionID, id).number(lineLine, uint64(c.Line))
		e.location = e.location.bytes(locationLine, line)
	}
	e.emit(profileLocation, e.location)
	return e.lastLocation
}

// nodeLocation returns the id of the location for a container.
func (e *encoder) nodeLocation(n int32) uint64 {
	if e.nodeLocations[n] == 0 {
		e.lastLocation++
		e.nodeLocations[n] = e.lastLocation
		file := ""
		if e.Tree.Kind[n].IsFunction() {
			file = e.File(e.Definition(n))
		}
		line := message{}.number(lineFunctionID, e.function(e.Label(n), file))
		e.emit(profileLocation, message{}.number(locationID, e.lastLocation).bytes(locationLine, line))
	}
	return e.nodeLocations[n]
}

// function returns the id of a function. It sets no system name, which keeps pprof from shortening the name.
func (e *encoder) function(name, file string) uint64 {
	f := function{e.stringIndex(name), e.stringIndex(file)}
	i, added := e.functions.Add(f)
	id := uint64(i + 1)
	if added {
		e.emit(profileFunction, message{}.number(functionID, id).number(functionName, f.name).number(functionFilename, f.file))
	}
	return id
}

func (e *encoder) stringIndex(s string) uint64 {
	i, added := e.strings.Add(s)
	if added {
		e.emit(profileStringTable, message(s))
	}
	return uint64(i)
}

// emit writes one field of the Profile message.
func (e *encoder) emit(field byte, value message) {
	e.field = e.field[:0].bytes(field, value)
	_, e.err = e.out.Write(e.field)
}
