package convert

import (
	"bufio"
	"cmp"
	"fmt"
	"strconv"

	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/base/escape"
)

// callgrind writes the format that the "Callgrind Format Specification" in
// Valgrind's manual defines. Each edge of the tree is a call.
type callgrind struct {
	*view
	out                   *bufio.Writer
	objects, files, names callgrindNames
	ofNode                []callgrindFunction
	current               callgrindSite
	edges                 index[callgrindEdge]
	inclusive             []int64
}

// callgrindNames gives each name a number, which stands for it after its first use.
type callgrindNames struct {
	index[string]
	written []bool
}

// A callgrindFunction is numbers of names, plus one.
type callgrindFunction struct{ object, file, name int32 }

type callgrindSite struct {
	callgrindFunction
	lineFile, line int32
}

type callgrindEdge struct {
	from callgrindSite
	to   callgrindFunction
}

func writeCallgrind(w *bufio.Writer, v *view) error {
	c := &callgrind{view: v, out: w, ofNode: make([]callgrindFunction, v.tree.Len())}
	fmt.Fprintf(w, "# callgrind format\nversion: 1\ncreator: binsize\ncmd: %s\npositions: instr line\nevents: Bytes\nsummary: %d\n\n",
		escape.Terminal(v.title()), v.Total)
	held := make([]int64, v.tree.Len()) // by the nodes that are no functions
	var calls []call
	for r := range v.rows() {
		var holder int32
		holder, calls = v.calls(calls, r)
		held[holder] += r.size
		site := c.nodeSite(holder)
		for _, call := range calls {
			next := c.callSite(call)
			c.addEdge(site, next.callgrindFunction, r.size)
			site = next
		}
		address, _ := v.address(r)
		c.enter(site)
		if err := c.cost(address, site.line, r.size); err != nil {
			return err
		}
	}
	for n := int32(len(held) - 1); n > tree.Root; n-- {
		if parent := v.tree.Parent[n]; held[n] != 0 && parent != tree.Root {
			held[parent] += held[n]
			c.addEdge(c.nodeSite(parent), c.node(n), held[n])
		}
	}
	c.writeEdges()
	_, err := fmt.Fprintf(w, "\ntotals: %d\n", v.Total)
	return err
}

func (c *callgrind) node(n int32) callgrindFunction {
	t := c.tree
	if c.ofNode[n].name != 0 {
		return c.ofNode[n]
	}
	// Callgrind knows a function by its name alone, so a folder has its whole path.
	name, file := cmp.Or(c.branch(n), c.label(n)), ""
	if t.Kind[n].IsFunction() {
		file = c.file(call{node: n, path: t.ProfileOf(n).Functions.PathID[t.Ref[n]]})
	}
	f := callgrindFunction{file: c.fileID(file), name: c.names.id(name) + 1}
	if t.Parent[n] == tree.Root {
		f.object = c.objects.id(cmp.Or(c.mapPath(t.ProfileOf(n).Modules[t.Ref[n]].Path), name)) + 1
	} else {
		f.object = c.node(t.Parent[n]).object
	}
	c.ofNode[n] = f
	return f
}

func (c *callgrind) fileID(file string) int32 { return c.files.id(cmp.Or(file, "???")) + 1 }

func (c *callgrind) nodeSite(n int32) callgrindSite {
	f := c.node(n)
	return callgrindSite{f, f.file, 0}
}

func (c *callgrind) callSite(call call) callgrindSite {
	site := c.nodeSite(call.node)
	if site.line = call.line; call.path != c.tree.ProfileOf(call.node).Functions.PathID[c.tree.Ref[call.node]] {
		site.lineFile = c.fileID(c.file(call))
	}
	return site
}

func (c *callgrind) addEdge(from callgrindSite, to callgrindFunction, size int64) {
	id, added := c.edges.add(callgrindEdge{from, to})
	if added {
		c.inclusive = append(c.inclusive, 0)
	}
	c.inclusive[id] += size
}

func (c *callgrind) writeEdges() {
	for i, edge := range c.edges.Values {
		c.enter(edge.from)
		c.name("cfi", &c.files, edge.to.file)
		c.name("cfn", &c.names, edge.to.name)
		_, _ = c.out.WriteString("calls=1 0 0\n")
		if c.cost(0, edge.from.line, c.inclusive[i]) != nil {
			return
		}
	}
}

// enter makes a site's function and file the current ones.
func (c *callgrind) enter(site callgrindSite) {
	if site.callgrindFunction != c.current.callgrindFunction {
		if site.object != c.current.object {
			c.name("ob", &c.objects, site.object)
		}
		if site.file != c.current.file || site.file != c.current.lineFile {
			c.name("fl", &c.files, site.file)
		}
		c.name("fn", &c.names, site.name)
		c.current.lineFile = site.file
	}
	if site.lineFile != c.current.lineFile {
		c.name("fi", &c.files, site.lineFile)
	}
	c.current = site
}

func (c *callgrind) name(key string, names *callgrindNames, id int32) {
	b := append(append(c.out.AvailableBuffer(), key...), "=("...)
	b = append(strconv.AppendInt(b, int64(id), 10), ')')
	names.written = append(names.written, make([]bool, len(names.Values)-len(names.written))...)
	if !names.written[id-1] {
		names.written[id-1] = true
		b = append(append(b, ' '), escape.Terminal(names.Values[id-1])...)
	}
	_, _ = c.out.Write(append(b, '\n'))
}

func (c *callgrind) cost(address uint64, line int32, size int64) error {
	b := strconv.AppendUint(append(c.out.AvailableBuffer(), "0x"...), address, 16)
	b = strconv.AppendInt(append(b, ' '), int64(line), 10)
	b = strconv.AppendInt(append(b, ' '), size, 10)
	_, err := c.out.Write(append(b, '\n'))
	return err
}
