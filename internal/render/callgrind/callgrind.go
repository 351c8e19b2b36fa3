// Package callgrind writes the format that KCachegrind and callgrind_annotate
// read, which the "Callgrind Format Specification" in Valgrind's manual defines.
// Each edge of the tree is written as a call.
package callgrind

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/binsize/binsize/internal/analysis/tree"
	"github.com/binsize/binsize/internal/base/escape"
	"github.com/binsize/binsize/internal/render/index"
	"github.com/binsize/binsize/internal/render/view"
)

type encoder struct {
	*view.View
	out                   *bufio.Writer
	objects, files, names nameTable
	functions             []function // by node; zero until the node is first used
	current               position   // what the next cost line applies to
	edges                 index.Table[edge]
	inclusive             []int64 // the bytes below each edge
}

// A nameTable implements the specification's name compression: a name is
// written once with its id, and after that the id stands for it.
type nameTable struct {
	names   index.Table[string]
	written []bool
}

// id returns the id of a name. Ids start at 1.
func (t *nameTable) id(name string) int32 {
	i, added := t.names.Add(name)
	if added {
		t.written = append(t.written, false)
	}
	return i + 1
}

// A function is the ids of its object file, source file and name.
type function struct{ object, file, name int32 }

// A position is a line in a function. The line may be in another file than the function.
type position struct {
	function
	lineFile, line int32
}

type edge struct {
	from position
	to   function
}

const header = "# callgrind format\nversion: 1\ncreator: binsize\n"

// Recognize reports whether a file that starts with head was written by [Write].
func Recognize(head []byte) bool { return bytes.HasPrefix(head, []byte(header)) }

// Write writes the self cost of each row, and then the inclusive cost of each edge.
func Write(w *bufio.Writer, v *view.View) error {
	e := &encoder{View: v, out: w, functions: make([]function, v.Tree.Len())}
	fmt.Fprintf(w, "%scmd: %s\npositions: instr line\nevents: Bytes\nsummary: %d\n\n", header, escape.Terminal(v.Title()), v.Total)

	contained := make([]int64, v.Tree.Len()) // the bytes in each container
	var calls []view.Call
	for r := range v.Rows() {
		var container int32
		container, calls = v.Calls(calls, r)
		contained[container] += r.Size
		at := e.nodePosition(container)
		for _, call := range calls {
			callee := e.callPosition(call)
			e.addEdge(at, callee.function, r.Size)
			at = callee
		}
		address, _ := v.Address(r)
		e.moveTo(at)
		if err := e.writeCost(address, at.line, r.Size); err != nil {
			return err
		}
	}
	// Children come after their parents, so going backwards completes each sum before it is used.
	for n := int32(len(contained) - 1); n > tree.Root; n-- {
		parent := v.Tree.Parent[n]
		if contained[n] != 0 && parent != tree.Root {
			contained[parent] += contained[n]
			e.addEdge(e.nodePosition(parent), e.function(n), contained[n])
		}
	}
	if err := e.writeEdges(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\ntotals: %d\n", v.Total)
	return err
}

// function returns the function that stands for a node.
func (e *encoder) function(n int32) function {
	if e.functions[n].name != 0 {
		return e.functions[n]
	}
	t := e.Tree
	// Readers merge functions of the same name, so a folder is named by its whole path.
	name, file := cmp.Or(e.Branch(n), e.Label(n)), ""
	if t.Kind[n].IsFunction() {
		file = e.File(e.Definition(n))
	}
	f := function{file: e.fileID(file), name: e.names.id(name)}
	switch t.Kind[n] {
	case tree.KindPackageFolder:
		f.object = e.objects.id(name)
	case tree.KindModule:
		module := &t.ProfileOf(n).Modules[t.Ref[n]]
		f.name = e.names.id(t.Name(n))
		f.object = e.objects.id(cmp.Or(e.LocalPath(module.Path), t.Name(n)))
	default:
		f.object = e.function(t.Parent[n]).object
	}
	e.functions[n] = f
	return f
}

// unknownFile is Valgrind's name for a file that is not known.
const unknownFile = "???"

func (e *encoder) fileID(file string) int32 { return e.files.id(cmp.Or(file, unknownFile)) }

func (e *encoder) nodePosition(n int32) position {
	f := e.function(n)
	return position{function: f, lineFile: f.file}
}

func (e *encoder) callPosition(call view.Call) position {
	at := e.nodePosition(call.Node)
	at.line = call.Line
	if call.Path != e.Definition(call.Node).Path {
		at.lineFile = e.fileID(e.File(call))
	}
	return at
}

func (e *encoder) addEdge(from position, to function, size int64) {
	id, added := e.edges.Add(edge{from, to})
	if added {
		e.inclusive = append(e.inclusive, 0)
	}
	e.inclusive[id] += size
}

func (e *encoder) writeEdges() error {
	for i, edge := range e.edges.Values() {
		e.moveTo(edge.from)
		e.writeName("cfi", &e.files, edge.to.file)
		e.writeName("cfn", &e.names, edge.to.name)
		_, _ = e.out.WriteString("calls=1 0 0\n") // the next write reports any error
		if err := e.writeCost(0, edge.from.line, e.inclusive[i]); err != nil {
			return err
		}
	}
	return nil
}

// moveTo writes the lines that make a position's object, file and function the current ones.
func (e *encoder) moveTo(at position) {
	if at.function != e.current.function {
		if at.object != e.current.object {
			e.writeName("ob", &e.objects, at.object)
		}
		if at.file != e.current.file || at.file != e.current.lineFile {
			e.writeName("fl", &e.files, at.file)
		}
		e.writeName("fn", &e.names, at.name)
		e.current.lineFile = at.file
	}
	if at.lineFile != e.current.lineFile {
		e.writeName("fi", &e.files, at.lineFile)
	}
	e.current = at
}

// writeName writes a line such as "fn=(3) main", or "fn=(3)" if that name was written before.
func (e *encoder) writeName(key string, table *nameTable, id int32) {
	b := append(e.out.AvailableBuffer(), key...)
	b = append(b, "=("...)
	b = strconv.AppendInt(b, int64(id), 10)
	b = append(b, ')')
	if !table.written[id-1] {
		table.written[id-1] = true
		b = append(b, ' ')
		name := escape.Terminal(table.names.Values()[id-1])
		if strings.TrimSpace(name) == "" { // a reader would take the line for a reference to an earlier name
			name = strconv.Quote(name)
		}
		b = append(b, name...)
	}
	_, _ = e.out.Write(append(b, '\n')) // a cost line follows, and reports any error
}

func (e *encoder) writeCost(address uint64, line int32, size int64) error {
	b := strconv.AppendUint(append(e.out.AvailableBuffer(), "0x"...), address, 16)
	b = strconv.AppendInt(append(b, ' '), int64(line), 10)
	b = strconv.AppendInt(append(b, ' '), size, 10)
	_, err := e.out.Write(append(b, '\n'))
	return err
}
