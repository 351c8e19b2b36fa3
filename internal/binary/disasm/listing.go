package disasm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/binsize/binsize/internal/binary/isa"
	"github.com/binsize/binsize/internal/binary/objfile"
	"github.com/binsize/binsize/internal/binary/xref"
)

// Instruction is one instruction of a function, or a piece of data that lies among them.
type Instruction struct {
	Offset int // within the function
	Bytes  []byte
	// Text is in GNU syntax. It is empty if the disassembler does not know the instruction.
	Text string
	// Blanked is Bytes without the bits that hold an address, so it stays the same when code or data moves.
	Blanked string

	Target    uint64 // the address that it calls, jumps to, loads from or takes
	HasTarget bool
}

// Lister disassembles the functions of one binary. It is not safe for concurrent use.
type Lister struct {
	*Decoder
	bin     *objfile.Binary
	set     isa.Set
	scanner *xref.Scanner
}

// NewLister returns a lister for the instruction sets that [New] takes.
func NewLister(b *objfile.Binary) (*Lister, error) {
	decoder, err := New(b)
	if err != nil {
		return nil, err
	}
	var metadata objfile.Metadata
	b.Metadata(&metadata, func(error) {}) // Extraction has reported any damage.
	set := isa.Lookup(b.Arch)
	target := xref.Target{Set: set, ByteOrder: b.ByteOrder, Fixed: metadata.Fixed, Anchor: metadata.Anchor}
	return &Lister{Decoder: decoder, bin: b, set: set, scanner: xref.NewOutliner(target)}, nil
}

// Function is where a function lies.
type Function struct {
	FileOffset, Size int64
	Address          uint64
}

// List returns instructions that cover a function exactly. isAddress is asked about
// each number in them that may or may not be an address.
func (l *Lister) List(f Function, isAddress func(uint64) bool) ([]Instruction, error) {
	if !l.Holds(f.FileOffset, f.Size) {
		return nil, fmt.Errorf("the function at %#x is not in the file", f.Address)
	}
	m, ok := l.modeAt(f.FileOffset)
	if !ok {
		return nil, fmt.Errorf("no symbol tells whether the code at %#x is Thumb or A32", f.Address)
	}
	code := l.data[f.FileOffset:][:f.Size]
	refs := l.references(xref.Code{Bytes: code, Address: f.Address, Thumb: m.thumb}, isAddress)
	blanked, dataSizes := l.scanner.AppendBlanked(nil, refs), l.scanner.DataSizes()
	targets := map[int]uint64{}
	for _, ref := range slices.Backward(refs) { // Of two, the first is outside the function, and tells more.
		targets[int(ref.At)] = ref.To
	}

	var list []Instruction
	for at := 0; at < len(code); {
		in := Instruction{Offset: at}
		size := dataSizes[at]
		if size > 0 {
			in.Text = l.dataText(code[at:][:size])
		} else {
			size = min(cmp.Or(m.length(code[at:]), 1), len(code)-at)
			if dataSizes[at+2] > 0 { // It is padding before a literal.
				size = min(size, 2)
			}
			in.Text = text(l.set, m.thumb, code[at:][:size], f.Address+uint64(at))
		}
		in.Bytes, in.Blanked = slices.Clone(code[at:][:size]), string(blanked[at:][:size])
		in.Target, in.HasTarget = targets[at]
		list = append(list, in)
		at += size
	}
	return list, nil
}

// references scans a function, and returns what its instructions refer to.
func (l *Lister) references(code xref.Code, isAddress func(uint64) bool) []xref.Ref {
	refs := slices.Clone(l.scanner.Scan(code).Refs)
	if l.bin.Unlinked { // Its operands are yet to be relocated.
		refs = nil
	}
	refs = slices.DeleteFunc(refs, func(ref xref.Ref) bool { return ref.Guess && !isAddress(ref.To) })
	return slices.Concat(refs, l.scanner.Cases(), l.scanner.InternalRefs())
}

func (l *Lister) dataText(data []byte) string {
	if len(data) == 4 {
		return fmt.Sprintf(".long %#x", l.bin.ByteOrder.Uint32(data))
	}
	return "(data)"
}
