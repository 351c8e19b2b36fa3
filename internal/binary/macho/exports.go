package macho

import "errors"

// exportNode is a node of the trie that spells the exported names, as the
// comments on dyld_info_command in <mach-o/loader.h> describe it.
type exportNode struct {
	name     []byte // valid during the visit
	defined  bool   // whether the name is that of something at address
	address  uint64
	reexport bool
	leaf     bool
	// Offsets in the trie: the node up to its edges, and the edge that leads to it.
	from, to, edgeFrom, edgeTo int
}

func (f *reader) walkExports(visit func(*exportNode)) error {
	const reexport, kindMask, absolute = 0x08, 0x03, 0x02
	type edge struct {
		label            string
		prefix, from, to int
		target           uint64
	}
	if f.exports.Size() == 0 {
		return nil
	}
	var name []byte
	budget := len(f.exports.Data) // a walk of a tree reads no byte twice, so one that reads more has met a cycle
	for pending := []edge{{}}; len(pending) > 0; {
		e := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		name = append(name[:e.prefix], e.label...)
		c := f.cursor(f.exports)
		c.Seek(e.target)
		node := exportNode{name: name, from: c.Pos(), edgeFrom: e.from, edgeTo: e.to}
		if terminal := c.Sub(c.ULEB()); terminal.Len() > 0 {
			flags := terminal.ULEB()
			node.reexport = flags&reexport != 0
			node.defined, node.address = !node.reexport && flags&kindMask != absolute, f.BaseAddress+terminal.ULEB()
		}
		children := c.U8()
		node.to, node.leaf = c.Pos(), children == 0
		for range children {
			child := edge{prefix: len(name), from: c.Pos()}
			child.label, child.target = c.CString(), c.ULEB()
			child.to = c.Pos()
			pending = append(pending, child)
		}
		if c.Err() != nil {
			return c.Err()
		}
		budget -= c.Pos() - node.from
		if budget < 0 {
			return errors.New("its nodes form a cycle")
		}
		visit(&node)
	}
	return nil
}
