package dartsnapshot

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binsize/binsize/format"
	"github.com/binsize/binsize/internal/analysis/group"
	"github.com/binsize/binsize/internal/attribute/builder"
	"github.com/binsize/binsize/internal/testing/testenv"
)

// node is an object of a made-up snapshot. Each of its edges is "PROPERTY NAME", or just the name of an element.
type node struct {
	typ, name string
	size      int
	edges     []string
}

func snapshot(t testing.TB, nodes []node) []byte {
	t.Helper()
	const nodeFields = 5
	var types, texts []string
	index := func(list *[]string, text string) int {
		if !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
		return slices.Index(*list, text)
	}
	var nodeRows, edgeRows []int
	for id, n := range nodes {
		nodeRows = append(nodeRows, index(&types, n.typ), index(&texts, n.name), id, n.size, len(n.edges))
		for i, e := range n.edges {
			row := []int{0, i}
			if property, name, ok := strings.Cut(e, " "); ok {
				row, e = []int{1, index(&texts, property)}, name
			}
			edgeRows = append(edgeRows, append(row, nodeFields*slices.IndexFunc(nodes, func(to node) bool { return to.name == e }))...)
		}
	}
	data, err := json.Marshal(map[string]any{
		"snapshot": map[string]any{"meta": map[string]any{
			"node_fields": []string{"type", "name", "id", "self_size", "edge_count"}, "node_types": []any{types},
			"edge_fields": []string{"type", "name_or_index", "to_node"}, "edge_types": []any{[]string{"element", "property"}},
		}},
		"nodes": nodeRows, "edges": edgeRows, "strings": texts,
	})
	testenv.Must(t, err)
	return data
}

// small has three functions in two packages. Each size is a bit of its own.
var small = []node{
	{"ArtificialRoot", "root", 0, []string{"global_object_pool_ pool"}},
	{"ObjectPool", "pool", 1, []string{"own", "sibling", "common", "unused"}},
	{"Library", "package:a/one.dart", 0, []string{"name_ null"}},
	{"Library", "package:a/two.dart", 0, []string{"name_ null"}},
	{"Library", "package:b/b.dart", 0, []string{"name_ null"}},
	{"Null", "null", 0, nil},
	{"Class", "One", 0, []string{"library_ package:a/one.dart"}},
	{"Class", "Two", 0, []string{"library_ package:a/two.dart"}},
	{"Class", "B", 0, []string{"library_ package:b/b.dart"}},
	{"Function", "f", 2, []string{"owner_ One"}},
	{"Function", "g", 4, []string{"owner_ Two"}},
	{"Function", "h", 8, []string{"owner_ B"}},
	{"Code", "f-code", 16, []string{"owner_ f", "object_pool_ f-pool"}},
	{"Code", "g-code", 32, []string{"owner_ g", "object_pool_ g-pool"}},
	{"Code", "h-code", 64, []string{"owner_ h", "object_pool_ h-pool"}},
	{"ObjectPool", "f-pool", 0, []string{"own", "sibling", "common"}},
	{"ObjectPool", "g-pool", 0, []string{"sibling"}},
	{"ObjectPool", "h-pool", 0, []string{"common"}},
	{"CanonicalString", "own", 128, nil},
	{"CanonicalString", "sibling", 256, nil},
	{"CanonicalString", "common", 512, nil},
	{"CanonicalString", "unused", 1024, nil},
}

func profileOf(t *testing.T, data []byte) (*format.Profile, error) {
	t.Helper()
	b := builder.New(builder.Options{})
	if err := Add(b, format.Module{Name: "app.json"}, data); err != nil {
		return nil, err
	}
	p, err := b.Finish(t.Context(), func(error) {})
	testenv.Must(t, err)
	testenv.Must(t, p.Validate())
	return p, nil
}

func TestObjectsBelongToTheirUsers(t *testing.T) {
	p, err := profileOf(t, snapshot(t, small))
	testenv.Must(t, err)
	for by, want := range map[group.Dimension]map[string]int64{
		group.Package: {"package:a": 2 + 4 + 16 + 32 + 128 + 256, "package:b": 8 + 64, group.Shared: 512, group.Unowned: 1 + 1024},
		group.Symbol: {
			"One.f": 2 + 16 + 128, "Two.g": 4 + 32, "B.h": 8 + 64, `"sibling"`: 256, `"common"`: 512, `"unused"`: 1024, group.Unowned: 1,
		},
	} {
		got := map[string]int64{}
		for _, row := range group.By(p, by, p.Ranges.Size, group.Options{}) {
			got[row.Name] += row.Bytes
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("by %s (-want +got):\n%s", by, diff)
		}
	}
}

func TestBadInput(t *testing.T) {
	good := string(snapshot(t, small))
	for data, want := range map[string]string{
		good[:len(good)-9]: "damaged",
		strings.Replace(good, `"Library"`, `"closure"`, 1):    "not the profile of a Dart snapshot",
		strings.Replace(good, `"self_size"`, `"size"`, 1):     `"self_size" is missing`,
		strings.Replace(good, `"nodes":[0`, `"nodes":[99`, 1): "node 0",
		strings.Replace(good, `"edges":[`, `"edges":[1,`, 1):  "incomplete",
	} {
		if _, err := profileOf(t, []byte(data)); !Recognize([]byte(data)) || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzAdd(f *testing.F) {
	f.Add(snapshot(f, small))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := profileOf(t, data); err == nil && p.Total(format.DomainFile) != p.Modules[0].FileSize {
			t.Errorf("the sections have %d of %d bytes", p.Total(format.DomainFile), p.Modules[0].FileSize)
		}
	})
}
