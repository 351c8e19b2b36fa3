package convert

import (
	"bufio"
	"encoding/binary"

	"github.com/klauspost/compress/gzip"

	"github.com/binsize/binsize/internal/analysis/tree"
)

// Fields of the Profile message in pprof's proto/profile.proto. Repeated fields
// may be interleaved, so each string, function and location is written when it
// is first needed. pprof's own encoder would need the whole profile in memory.
const (
	pprofSampleType = 1
	pprofSample     = 2
	pprofMapping    = 3
	pprofLocation   = 4
	pprofFunction   = 5
	pprofString     = 6
)

type pprof struct {
	*view
	out       *bufio.Writer
	strings   index[string]
	functions index[[2]int32] // name and file
	byCall    map[function]uint64
	ofNode    []uint64 // the location of a node that is no function
	locations uint64
	buf       message
	err       error
}

func writePprof(w *bufio.Writer, v *view) error {
	zipped := gzip.NewWriter(w)
	p := &pprof{view: v, out: bufio.NewWriterSize(zipped, 1<<16), byCall: map[function]uint64{}, ofNode: make([]uint64, v.tree.Len())}
	p.text("")
	p.emit(pprofSampleType, message{}.number(1, p.text("size")).number(2, p.text("bytes")))
	p.writeMappings()
	var calls []call
	var sample, stack, scratch message
	for r := range v.rows() {
		var holder int32
		holder, calls = v.calls(calls, r)
		stack = stack[:0]
		if len(calls) > 0 {
			scratch = p.callLocation(scratch[:0], r, calls)
			stack = binary.AppendUvarint(stack, p.locations)
		}
		for n := holder; n != tree.Root; n = v.tree.Parent[n] {
			stack = binary.AppendUvarint(stack, p.nodeLocation(n))
		}
		sample = sample[:0].nested(1, stack).number(2, uint64(r.size))
		if category := v.categoryName(r); category != "" {
			sample = sample.nested(3, scratch[:0].number(1, p.text("category")).number(2, p.text(category)))
		}
		if p.emit(pprofSample, sample); p.err != nil {
			return p.err
		}
	}
	if err := p.out.Flush(); err != nil {
		return err
	}
	return zipped.Close()
}

func (p *pprof) writeMappings() {
	ends := make([]uint64, len(p.profile.Modules))
	for _, s := range p.profile.Sections {
		if s.Loaded {
			ends[s.ModuleID] = max(ends[s.ModuleID], s.Address+uint64(s.Size+s.Zerofill))
		}
	}
	for i, m := range p.profile.Modules {
		mapping := message{}.number(1, uint64(i+1)).number(2, m.BaseAddress).number(3, m.BaseAddress+ends[i]).
			number(5, p.text(p.mapPath(m.Path))).number(6, p.text(m.BuildID))
		for field := 7; field <= 10; field++ { // it has functions, files, lines and inline frames
			mapping = mapping.number(field, 1)
		}
		p.emit(pprofMapping, mapping)
	}
}

// callLocation writes the next location, for a function and its inlined calls, and returns buf for reuse.
func (p *pprof) callLocation(buf message, r row, calls []call) message {
	p.locations++
	buf = buf.number(1, p.locations)
	if address, ok := p.address(r); ok {
		section, _ := p.section(r)
		buf = buf.number(2, uint64(section.ModuleID+1)).number(3, address)
	}
	for i := len(calls) - 1; i >= 0; i-- {
		c := calls[i]
		id, ok := p.byCall[p.function(c)]
		if !ok {
			id = p.functionID(p.label(c.node), p.file(c))
			p.byCall[p.function(c)] = id
		}
		var line [2 + 2*binary.MaxVarintLen64]byte
		buf = buf.nested(4, message(line[:0]).number(1, id).number(2, uint64(c.line)))
	}
	p.emit(pprofLocation, buf)
	return buf
}

func (p *pprof) nodeLocation(n int32) uint64 {
	if p.ofNode[n] == 0 {
		p.locations++
		p.ofNode[n] = p.locations
		p.emit(pprofLocation, message{}.number(1, p.locations).nested(4, message{}.number(1, p.functionID(p.label(n), ""))))
	}
	return p.ofNode[n]
}

// functionID sets no system name, which keeps pprof from shortening the name.
func (p *pprof) functionID(name, file string) uint64 {
	nameID, fileID := p.text(name), p.text(file)
	id, added := p.functions.add([2]int32{int32(nameID), int32(fileID)})
	if added {
		p.emit(pprofFunction, message{}.number(1, uint64(id+1)).number(2, nameID).number(4, fileID))
	}
	return uint64(id + 1)
}

func (p *pprof) text(s string) uint64 {
	id, added := p.strings.add(s)
	if added {
		p.emit(pprofString, message(s))
	}
	return uint64(id)
}

func (p *pprof) emit(field int, m message) {
	p.buf = p.buf[:0].nested(field, m)
	_, p.err = p.out.Write(p.buf)
}

// A message is in the wire format of protocol buffers.
type message []byte

func (m message) number(field int, value uint64) message {
	return binary.AppendUvarint(append(m, byte(field<<3)), value)
}

func (m message) nested(field int, value message) message {
	return append(binary.AppendUvarint(append(m, byte(field<<3|2)), uint64(len(value))), value...)
}
