package dartsnapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

const byteOrderMark = "\ufeff"

// Recognize reports whether data is JSON in the format of V8's heap snapshots, which Dart's snapshot profiles use.
func Recognize(data []byte) bool {
	text := bytes.TrimLeft(data, byteOrderMark+" \t\r\n")
	return bytes.HasPrefix(text, []byte("{")) && bytes.Contains(text, []byte(`"node_fields"`))
}

// document is the JSON. Nodes and Edges are tables of numbers, row after row,
// whose columns Meta names. The edges of each node follow those of the previous one.
type document struct {
	Snapshot struct {
		Meta struct {
			NodeFields []string          `json:"node_fields"`
			NodeTypes  []json.RawMessage `json:"node_types"`
			EdgeFields []string          `json:"edge_fields"`
			EdgeTypes  []json.RawMessage `json:"edge_types"`
		} `json:"meta"`
	} `json:"snapshot"`
	Nodes   []int64  `json:"nodes"`
	Edges   []int64  `json:"edges"`
	Strings []string `json:"strings"`
}

// heap is the objects of a snapshot. An object's id is its index.
type heap []object

// root is the id of the object that stands for the snapshot as a whole.
const root = 0

type object struct {
	typ   string // the VM's class for it, such as "Code". The prefix "(RO) " marks one in a read-only image.
	name  string
	size  int64
	edges []edge
}

type edge struct {
	property string // empty for an element of an array
	to       int32
}

// follow returns the target of an object's first edge that has one of the properties, in
// their order, or none. The object may be none.
func (h heap) follow(id int32, properties ...string) int32 {
	if id == none {
		return none
	}
	// The objects that are asked have few fields. The limit keeps damaged input from taking quadratic time.
	const maxFields = 64
	edges := h[id].edges[:min(len(h[id].edges), maxFields)]
	for _, property := range properties {
		for _, e := range edges {
			if e.property == property {
				return e.to
			}
		}
	}
	return none
}

// is reports whether an object, which may be none, has a type.
func (h heap) is(id int32, typ string) bool { return id != none && h[id].typ == typ }

var errNotDart = errors.New("is a heap snapshot, but not the profile of a Dart snapshot")

func parse(data []byte) (heap, error) {
	var doc document
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte(byteOrderMark)), &doc); err != nil {
		return nil, fmt.Errorf("damaged Dart snapshot profile: %w", err)
	}
	if !slices.Contains(typeNames(doc.Snapshot.Meta.NodeTypes), "Library") {
		return nil, errNotDart
	}
	h, err := doc.objects()
	if err != nil {
		return nil, fmt.Errorf("damaged Dart snapshot profile: %w", err)
	}
	return h, nil
}

// typeNames returns the values of the column "type", which are the first item of the list.
func typeNames(list []json.RawMessage) []string {
	var names []string
	if len(list) == 0 || json.Unmarshal(list[0], &names) != nil {
		return nil
	}
	return names
}

// columns returns the index of each wanted field.
func columns(fields []string, wanted ...string) ([]int, error) {
	indexes := make([]int, len(wanted))
	for i, name := range wanted {
		indexes[i] = slices.Index(fields, name)
		if indexes[i] < 0 {
			return nil, fmt.Errorf("the field %q is missing", name)
		}
	}
	return indexes, nil
}

func isIndex(i int64, length int) bool { return i >= 0 && i < int64(length) }

func (d *document) objects() (heap, error) {
	meta := &d.Snapshot.Meta
	at, err := columns(meta.NodeFields, "type", "name", "self_size", "edge_count")
	if err != nil {
		return nil, err
	}
	width := len(meta.NodeFields)
	if len(d.Nodes) == 0 || len(d.Nodes)%width != 0 || len(d.Nodes) > math.MaxInt32 {
		return nil, errors.New("the list of nodes is incomplete")
	}
	edges, err := d.edges()
	if err != nil {
		return nil, err
	}
	types := typeNames(meta.NodeTypes)
	h := make(heap, 0, len(d.Nodes)/width)
	for row := range slices.Chunk(d.Nodes, width) {
		typ, name, size, count := row[at[0]], row[at[1]], row[at[2]], row[at[3]]
		if !isIndex(typ, len(types)) || !isIndex(name, len(d.Strings)) || !isIndex(size, math.MaxInt32) || !isIndex(count, len(edges)+1) {
			return nil, fmt.Errorf("node %d has a value that is out of range", len(h))
		}
		h = append(h, object{types[typ], d.Strings[name], size, edges[:count]})
		edges = edges[count:]
	}
	if len(edges) > 0 {
		return nil, errors.New("there are more edges than the nodes have")
	}
	return h, nil
}

func (d *document) edges() ([]edge, error) {
	meta := &d.Snapshot.Meta
	at, err := columns(meta.EdgeFields, "type", "name_or_index", "to_node")
	if err != nil {
		return nil, err
	}
	width, nodeWidth := len(meta.EdgeFields), int64(len(meta.NodeFields))
	if len(d.Edges)%width != 0 {
		return nil, errors.New("the list of edges is incomplete")
	}
	propertyType := int64(slices.Index(typeNames(meta.EdgeTypes), "property"))
	edges := make([]edge, 0, len(d.Edges)/width)
	for row := range slices.Chunk(d.Edges, width) {
		isProperty, name, to := row[at[0]] == propertyType, row[at[1]], row[at[2]]
		if !isIndex(to, len(d.Nodes)) || to%nodeWidth != 0 || isProperty && !isIndex(name, len(d.Strings)) {
			return nil, fmt.Errorf("edge %d has a value that is out of range", len(edges))
		}
		e := edge{to: int32(to / nodeWidth)}
		if isProperty {
			e.property = d.Strings[name]
		}
		edges = append(edges, e)
	}
	return edges, nil
}
