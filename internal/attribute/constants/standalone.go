package constants

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/attribute/references"
	"github.com/binsize/binsize/internal/base/parallel"
	"github.com/binsize/binsize/internal/base/radix"
	"github.com/binsize/binsize/internal/names"
)

// largeSize is the size from which a constant stands alone although it has only one user.
// It then keeps its identity in a diff when it gains or loses users.
const largeSize = 1024

// chooseStandalone marks the constants that are symbols of their own, and gives
// them the constants that only they lead to. users has the user of each node of g.
func (f *finder) chooseStandalone(g uses, users []int32) {
	firstConstant := int32(len(f.nodes))
	// A constant's user can be Several only because it has several referrers, or because one of those has.
	referrers := slices.Repeat([]int32{None}, len(f.constants))
	for from := range int32(len(users)) {
		referrer := from
		if from < firstConstant {
			referrer = int32(len(users)) + users[from] // All parts of a function count as one.
		}
		for _, to := range g.from(from) {
			if to >= firstConstant && to != from && users[from] != None {
				referrers[to-firstConstant] = join(referrers[to-firstConstant], referrer)
			}
		}
	}

	// Spread the owners again, now with each standalone constant as an owner.
	owners := slices.Repeat([]int32{None}, len(users))
	for node := range firstConstant {
		owners[node] = Several
	}
	jumpTables := f.jumpTables()
	for i := range f.constants {
		c := &f.constants[i]
		large := c.Size >= largeSize && c.User != None && !jumpTables[c.Place]
		joins := c.User == Several && referrers[i] == Several
		canStandAlone := !f.graph.Nodes[c.Node].Code && !c.Marked
		c.Standalone = canStandAlone && (large || joins) || c.Text != "" && c.User == None
		if c.Standalone {
			owners[int(firstConstant)+i] = int32(i)
		}
	}
	g.spread(owners, func(node int32) bool { return node >= firstConstant && !f.constants[node-firstConstant].Standalone })
	for i := range f.constants {
		c := &f.constants[i]
		c.Holder = None
		switch owner := owners[int(firstConstant)+i]; {
		case c.Standalone:
		case owner >= 0:
			c.Holder = owner
		case c.User == Several && !f.graph.Nodes[c.Node].Code && !c.Marked:
			c.Standalone = true
		}
	}
}

// jumpTables returns the places of the jump tables. They stay with their functions however large they are.
func (f *finder) jumpTables() map[references.Place]bool {
	tables := map[references.Place]bool{}
	for _, p := range f.graph.JumpTables {
		tables[p] = true
	}
	for r := range f.graph.All() {
		if r.To.Offset != 0 && f.graph.IsGap(r.From.Node) && !f.graph.IsGap(r.To.Node) && f.graph.Nodes[r.To.Node].Code {
			tables[r.From] = true // Only the first entry has the place of a constant.
		}
	}
	return tables
}

// nameStandalone names each standalone constant that is not a string by a checksum of its contents.
func (f *finder) nameStandalone() {
	var pointers []references.Reference
	for r := range f.graph.All() {
		if f.graph.IsGap(r.From.Node) && !f.graph.Nodes[r.From.Node].Code {
			pointers = append(pointers, *r)
		}
	}
	pointers = radix.Sorted(pointers, func(r *references.Reference) uint64 { return uint64(r.From.Node)<<32 | uint64(r.From.Offset) }, nil)
	const batchSize = 1 << 12
	parallel.Batches(len(f.constants), batchSize, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if c := &f.constants[i]; c.Standalone && c.Text == "" {
				first, _ := slices.BinarySearchFunc(pointers, c.Place, func(r references.Reference, p references.Place) int { return r.From.Compare(p) })
				c.Name = fmt.Sprintf("%s%08x", names.ConstantPrefix, f.checksum(c, pointers[first:]))
			}
		}
	})
}

// checksum returns a CRC-32 of a constant that is the same wherever the linker puts things. It
// leaves out the zeros that may pad the end, and has a description of its target in place of each
// pointer. The references are in order of From, and start at the constant.
func (f *finder) checksum(c *Constant, pointers []references.Reference) uint32 {
	data := f.graph.Contents(c.Place)[:c.Size]
	var sum uint32
	pos := 0
	for _, r := range pointers {
		at := int(r.From.Offset - c.Offset)
		if r.From.Node != c.Node || at >= len(data) {
			break
		}
		if at < pos {
			continue
		}
		sum = crc32.Update(sum, crc32.IEEETable, data[pos:at])
		sum = crc32.Update(sum, crc32.IEEETable, f.describe(r.To))
		size := f.graph.PointerSize()
		if r.Kind == format.ReferenceOffset {
			size = 4
		}
		pos = min(at+size, len(data))
	}
	return crc32.Update(sum, crc32.IEEETable, bytes.TrimRight(data[pos:], "\x00"))
}

// describe returns what identifies the target of a pointer: its name or its text, or else its size.
func (f *finder) describe(p references.Place) []byte {
	node := &f.graph.Nodes[p.Node]
	size := node.Size
	if f.graph.IsGap(p.Node) {
		size = 0
		if i := f.nodeAt(p); i != None {
			target := &f.constants[int(i)-len(f.nodes)]
			if target.Text != "" {
				return []byte(target.Text)
			}
			size = uint64(target.Size) / 64 // The padding after it may differ.
		}
	} else if node.Name != "" {
		return []byte(node.Name)
	}
	return binary.LittleEndian.AppendUint64(nil, size)
}
